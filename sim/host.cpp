#include "sim/host.h"

#include "sim/disk.h"
#include "sim/network.h"
#include "sim/scheduler.h"
#include "sim/sweep.h"
#include "sim/world.h"

namespace klamm::sim {
namespace {

Random stream_of_host(const World& world, const std::string& host) { return {world.seed(), "host " + host}; }

Random stream_of_disk(const World& world, const std::string& host, std::string_view disk) {
  return {world.seed(), fmt::format("disk {} {}", host, disk)};
}

}  // namespace

Host::Host(World& world, HostId id, std::string name, Main main)
    : world_(world),
      scheduler_(*world.scheduler_),
      clock_(scheduler_.clock()),
      log_level_(world.log_level_),
      id_(id),
      name_(std::move(name)),
      main_(std::move(main)),
      random_(stream_of_host(world, name_)),
      calendar_offset_(world.calendar_offset_) {}

Host::~Host() = default;

Task Host::spawn(std::function<void()> body) { return scheduler_.spawn(*this, std::move(body)); }

void Host::sleep(Duration duration, TimerKind kind) { scheduler_.wait(nullptr, duration, kind); }

void Host::yield() { scheduler_.yield(); }

Socket Host::connect(const Address& address) {
  scheduler_.check_cancelled();
  const Address target = world_.network().behind(address);
  Host* named = world_.find_host(target.host);
  return named != nullptr ? world_.network().connect(*this, named, target.port)
                          : world_.network().connect_to_address(*this, target);
}

Address Host::public_address(int32_t port) const {
  const Network& network = world_.network();
  const Address outer = network.in_front_of({name_, port});
  return outer.host == name_ && network.advertises_address(id_) ? Address{address_text(network.address_of(id_)), port}
                                                                : outer;
}

Disk& Host::disk(std::string_view name) {
  for (const auto& disk : disks_) {
    if (disk->name() == name) return *disk;
  }
  return *disks_.emplace_back(std::make_unique<Disk>(*this, std::string{name}, stream_of_disk(world_, name_, name)));
}

void Host::reseed() {
  random_ = stream_of_host(world_, name_);
  for (const auto& disk : disks_) disk->random_ = stream_of_disk(world_, name_, disk->name());
}

Name Host::intern(std::string_view text) { return world_.names().intern(text); }

const std::string& Host::text_of(Name name) const { return world_.names().text_of(name); }

void Host::publish(const EventType& type, const void* fields) {
  // A process that has been cut off tells nothing while it unwinds.
  if (!running_ && scheduler_.inside_fiber()) return;
  world_.publish(id_, type, fields);
}

void Host::note_change(Change change) { scheduler_.note_change(change); }

void Host::write_log(LogLevel level, fmt::string_view format, fmt::format_args arguments) {
  world_.write_log(level, id_, fmt::vformat(format, arguments));
}

void Host::wait_for_stop() {
  while (!stop_requested_) stop_signal_.wait();
}

void Host::exit(std::string_view reason) {
  scheduler_.check_cancelled();
  scheduler_.end_soon(*this, Ending::exited, intern(reason));
  while (true) sleep(forever);
}

void Host::start() {
  if (running_) return;
  running_ = true;
  stop_requested_ = false;
  ++incarnation_;
  const bool has_moved = world_.network().move_if_due(id_);
  if (!std::exchange(powered_, true)) world_.network().retransmit();
  emit(ProcessStarted{incarnation_});
  if (has_moved) emit(Readdressed{});
  spawn([this] {
    main_(*this);
    if (running_) scheduler_.end_soon(*this, stop_requested_ ? Ending::stopped : Ending::finished, Name::none);
  }).detach();
}

void Host::request_stop() {
  if (!running_ || stop_requested_) return;
  stop_requested_ = true;
  emit(StopRequested{});
  stop_signal_.notify();
}

void Host::kill() {
  if (running_) end_process(Ending::killed, Name::none);
}

void Host::power_off() {
  if (!powered_) return;
  powered_ = false;
  end_process(Ending::powered_off, Name::none);
}

void Host::cut_off() {
  running_ = paused_ = false;
  ended_incarnations_ = incarnation_;
  world_.network().close_all(*this);
  scheduler_.unwind_all(*this);
  sweeps_.clear();
}

void Host::end_process(Ending how, Name reason) {
  cut_off();
  if (how == Ending::powered_off) {
    uint64_t lost = 0;
    for (const auto& disk : disks_) lost += disk->lose_power();
    if (lost > 0) emit(UnsyncedDataLost{static_cast<int64_t>(lost)});
  }
  emit(ProcessEnded{how, reason});
}

void Host::pause() {
  if (!running_ || paused_) return;
  paused_ = true;
  emit(Paused{});
}

void Host::resume() {
  if (!paused_) return;
  paused_ = false;
  emit(Resumed{});
  scheduler_.release(*this);
}

void Host::skew_clock(Duration by) {
  shift_calendar(by);
  emit(ClockSkewed{to_millis(by)});
}

void Host::jump_calendar(Duration by) {
  shift_calendar(by);
  for (Sweep* sweep : sweeps_) {
    if (sweep->requested_ms_ <= calendar_ms() && sweep->timer_.armed())
      sweep->timer_.arm(sweep->timer_.remaining() - std::max<Duration>(by, 0s));
  }
}

void Host::shift_calendar(Duration by) {
  calendar_offset_ += by;
  for (Sweep* sweep : sweeps_) {
    if (sweep->requested_ms_ != INT64_MAX) sweep->schedule(sweep->requested_ms_);
  }
}

}  // namespace klamm::sim
