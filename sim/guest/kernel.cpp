#include "sim/guest/kernel.h"

#include <sys/wait.h>

#include "sim/disk.h"
#include "sim/guest/files/system_files.h"
#include "sim/guest/host_names.h"
#include "sim/guest/surroundings.h"

namespace klamm::sim::guest {
namespace {

// Above every id that Linux gives out, so that neither kind is taken for the other.
constexpr int32_t first_process_id = 5'000'000;
constexpr int32_t process_ids = 4'000'000;
constexpr int32_t no_parent = 1;
// Libraries take a monotonic time near 0 for "long ago". Java seeds `new Random()` with it, so each host has its own.
constexpr Duration least_uptime = 1'000'000s;
constexpr int status_after_signal = 128;

bool is_live(const Channel& process) { return process.state == Channel::State::live; }

}  // namespace

Kernel::Kernel(World& world, Host& host, FileSystem& files, Launch launch, Hooks hooks)
    : world_(world),
      host_(host),
      file_system_(files),
      launch_(std::move(launch)),
      hooks_(std::move(hooks)),
      real_(host.name(), launch_, files.storage().pages),
      machine_(real_.machine()),
      changed_(host),
      input_(host, machine_, changed_),
      output_(host, hooks_.on_line, launch_.is_quoted, launch_.secrets),
      sockets_({world, host, machine_, hooks_, changed_}),
      files_(files, make_root(files, launch_, host.name(), hosts_file(world, hooks_)), machine_, hooks_) {
  draw_luck();
  machine_.timer_slack = launch_.timer_slack.count();
  machine_.address = world.network().address_of(host.id());
  machine_.uptime = host.random().between(least_uptime, 2 * least_uptime).count();
  machine_.last_id = first_id_ = first_process_id + static_cast<int32_t>(host.random().below(process_ids));
  machine_.channels_used = 1;
  Channel& first = machine_.channels[0];
  first.state = Channel::State::live;
  first.id = first.group_id = first.session_id = first_id_;
  first.parent_id = no_parent;
  first.heritage.user_id = user_id_of(launch_);
  first.heritage.file_mask = S_IWGRP | S_IWOTH;
  first.heritage.descriptors_used = 3;
  first.descriptors[0].object = input_.reading_end();
  for (const Stream stream : {Stream::out, Stream::error}) {
    const ObjectId terminal = machine_.create(Kind::terminal, O_RDWR);
    machine_.object(terminal).count = static_cast<uint64_t>(stream);
    first.descriptors[stream == Stream::out ? 1 : 2].object = terminal;
  }
}

void Kernel::draw_luck() {
  seed_ = world_.seed();
  machine_.schedule_key = host_.random().next();
  std::construct_at(&machine_.entropy(), host_.random().next(), "entropy");
}

int Kernel::run() {
  const Task stop_watcher = host_.spawn([this] {
    host_.wait_for_stop();
    signal(launch_.stop_signal);
  });
  while (!is_over()) give_turn(await_runnable());
  real_.kill_all();
  return conclude();
}

void Kernel::signal(int number) {
  if (!status_) machine_.signal(machine_.channels[0], number);
  changed_.notify();
}

bool Kernel::is_over() const {
  return status_ && std::ranges::none_of(stopping_orphans_, [&](int32_t id) { return machine_.find_process(id); });
}

Duration Kernel::clock() const {
  return launch_.sleeps_through_skips ? host_.pulse_now().time_since_epoch() : host_.now().time_since_epoch();
}

void Kernel::publish() {
  if (seed_ != world_.seed()) draw_luck();
  machine_.now = machine_.host_time = clock().count();
  // The host's calendar has only milliseconds, so it is followed only when it has been moved.
  const int64_t offset = host_.calendar_ms() * 1000 - machine_.now;
  if (std::abs(offset - machine_.calendar_offset) >= 1000) machine_.calendar_offset = offset;
  machine_.sync_latency = machine_.disk_latency = 0;
  for (const Mount& mount : file_system_.mounts()) {
    machine_.sync_latency = std::max(machine_.sync_latency, mount.disk().sync_latency().count());
    machine_.disk_latency = std::max(machine_.disk_latency, mount.disk().added_latency().count());
  }
  machine_.has_links = file_system_.has_links();
  file_system_.write_back_mapped();
  sockets_.publish();
  input_.publish();
}

Channel& Kernel::await_runnable() {
  while (true) {
    publish();
    Channel* luckiest = nullptr;
    int64_t earliest = INT64_MAX;
    const auto luck_of = [&](const Channel& each) {
      return scramble(scramble(machine_.schedule_key + machine_.now) + each.id);
    };
    for (Channel& process : machine_.processes()) {
      if (!is_live(process)) continue;
      earliest = std::min(earliest, process.wakes_at);
      if (process.wakes_at > machine_.now && !machine_.roused.has(machine_.slot_of(process))) continue;
      if (!luckiest || luck_of(process) > luck_of(*luckiest)) luckiest = &process;
    }
    if (luckiest) return *luckiest;
    // Nothing tells a program's pulses from its deadlines.
    changed_.wait_for(Duration{earliest - machine_.now},
                      launch_.sleeps_through_skips ? TimerKind::background : TimerKind::deadline);
  }
}

void Kernel::give_turn(Channel& process) {
  machine_.roused.remove(machine_.slot_of(process));
  while (true) {
    const Request request = real_.take_turn(process);
    machine_.read_ahead.file = 0;
    take_posted(process);
    catch_up(machine_.now);
    if (request.call == Call::exit) return end(process, static_cast<int>(request.arguments[0]));
    if (request.call == Call::wait) {
      process.wakes_at = request.arguments[0];
      if (hooks_.on_idle && process.wakes_at > machine_.now) hooks_.on_idle();
      return;
    }
    machine_.result = serve(process, request, {machine_.data, std::min(request.size, transfer_bytes)});
    publish();
  }
}

void Kernel::take_posted(Channel& process) {
  for (size_t at = 0; at < machine_.posted_size;) {
    const Posted& posted = *reinterpret_cast<const Posted*>(machine_.posted + at);
    catch_up(posted.time);
    serve(process, posted.request, {machine_.posted + at + sizeof posted, posted.request.size});
    at += Posted::room_for(posted.request.size);
  }
  machine_.posted_size = 0;
}

void Kernel::catch_up(int64_t time) {
  const Duration ahead = Duration{time} - clock();
  if (ahead > 0s) host_.sleep(ahead, TimerKind::background);
}

int64_t Kernel::serve(Channel& process, const Request& request, ByteSpan data) {
  const int64_t first = request.arguments[0];
  switch (request.call) {
    case Call::nothing: return 0;
    case Call::misbehave: throw Misbehaviour{static_cast<Misdeed>(first), std::string{as_text(data)}};
    case Call::close: close(static_cast<ObjectId>(first)); return 0;
    case Call::print: output_.print(static_cast<Stream>(first), as_text(data)); return 0;
    default: return request.call < Call::follow ? sockets_.serve(request, data) : files_.serve(process, request, data);
  }
}

void Kernel::close(ObjectId id) {
  sockets_.close(id);
  files_.close(id);
  machine_.object(id).kind = Kind::unused;
}

void Kernel::end(Channel& process, int status) {
  real_.kill(process);
  const bool is_first = process.id == first_id_;
  if (process.stage != Channel::Stage::running) {
    const std::string errors = real_.take_early_errors();
    output_.print(Stream::error, errors);
    if (is_first) load_failure_ = "cannot start: " + errors.substr(0, errors.find('\n'));
  }
  files_.drop_locks(process);
  for (Descriptor& each : std::span{process.descriptors, static_cast<size_t>(process.heritage.descriptors_used)}) {
    const ObjectId id = std::exchange(each, {}).object;
    if (id != 0) machine_.release(id, [this](ObjectId ended) { close(ended); });
  }
  if (is_first) status_ = status;
  // A wrapper that dies of a stop has not passed it on.
  const bool was_stopped = host_.stop_requested() && WIFSIGNALED(status) && WTERMSIG(status) == launch_.stop_signal &&
                           (is_first || std::ranges::count(stopping_orphans_, process.id) > 0);
  for (Channel& child : machine_.processes()) {
    if (child.state == Channel::State::unused || child.parent_id != process.id) continue;
    child.parent_id = no_parent;
    if (!is_live(child)) child.state = Channel::State::unused;
    if (!is_live(child) || !was_stopped) continue;
    machine_.signal(child, launch_.stop_signal);
    stopping_orphans_.push_back(child.id);
  }
  process.status = status;
  tell_parent(process);
}

void Kernel::tell_parent(Channel& process) {
  Channel* parent = machine_.find_process(process.parent_id);
  process.state = parent && !parent->heritage.reaps_no_child ? Channel::State::zombie : Channel::State::unused;
  if (!parent) return;
  ++parent->children;
  machine_.signal(*parent, SIGCHLD);
}

int Kernel::conclude() {
  output_.flush();
  if (!load_failure_.empty()) throw Misbehaviour{Misdeed::crash, load_failure_};
  const int status = *status_;
  const int signal = WIFEXITED(status) ? WEXITSTATUS(status) - status_after_signal : WTERMSIG(status);
  if (signal == launch_.stop_signal && host_.stop_requested()) return 0;
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  const char* name = sigabbrev_np(signal);
  throw Misbehaviour{Misdeed::crash, fmt::format("crashes with SIG{} ({})", name ? name : "RT", strsignal(signal))};
}

}  // namespace klamm::sim::guest
