#include "sim/guest/process.h"

#include <sys/wait.h>
#include <xxhash.h>

#include <csignal>
#include <cstring>

#include "sim/disk.h"
#include "sim/guest/executable.h"

namespace klamm::sim::guest {
namespace {

// Above every id that Linux gives out, so that neither kind is taken for the other.
constexpr int32_t first_process_id = 5'000'000;
constexpr int32_t process_ids = 4'000'000;
constexpr size_t most_printed_bytes = 256 << 20;
// What a line takes in memory besides its text.
constexpr size_t line_overhead = 64;

Channel first_state_on(Host& host) {
  const uint64_t seed = host.random().next();
  Channel channel{{seed, "schedule"}, {seed, "entropy"}};
  channel.process_id = first_process_id + static_cast<int32_t>(host.random().below(process_ids));
  host.name().copy(channel.host_name, sizeof channel.host_name - 1);
  return channel;
}

}  // namespace

Process::Process(World& world, Host& host, Launch launch, Hooks hooks)
    : world_(world),
      host_(host),
      launch_(std::move(launch)),
      hooks_(std::move(hooks)),
      child_(launch_, first_state_on(host)),
      channel_(child_.channel()),
      changed_(host),
      input_taken_(host),
      descriptors_(world, host, channel_, changed_, hooks_.follow) {
  descriptors_.add(make_pipe_end(input_, nullptr), 0);
  descriptors_.add(make_terminal([this](std::string_view text) { print(Stream::out, text); }), 1);
  descriptors_.add(make_terminal([this](std::string_view text) { print(Stream::error, text); }), 2);
}

int Process::run() {
  const Task stop_watcher = host_.spawn([this] {
    host_.wait_for_stop();
    channel_.signals |= uint64_t{1} << (SIGTERM - 1);
    was_told_to_stop_ = true;
    changed_.notify();
  });
  set_clocks();
  while (child_.take_turn()) {
    catch_up();
    channel_.result = serve();
    descriptors_.publish();
    set_clocks();
    input_taken_.notify();
  }
  catch_up();
  return conclude();
}

void Process::catch_up() {
  const Duration ahead = Instant{Duration{channel_.now}} - host_.now();
  if (ahead > 0s) host_.sleep(ahead, TimerKind::background);
}

void Process::set_clocks() {
  channel_.now = host_.now().time_since_epoch().count();
  // The host's calendar has only milliseconds, so it is followed only when it has been moved.
  const int64_t offset = host_.calendar_ms() * 1000 - channel_.now;
  if (std::abs(offset - channel_.calendar_offset) >= 1000) channel_.calendar_offset = offset;
}

int64_t Process::serve() {
  const ByteSpan data{channel_.data(), std::min(channel_.size, transfer_bytes)};
  const int64_t first = channel_.arguments[0];
  switch (channel_.call) {
    case Call::hello:
      is_in_control_ = true;
      descriptors_.close_the_rest();
      return 0;
    case Call::exec: check_exec(std::string{as_text(data)}); return 0;
    case Call::misbehave: throw Misbehaviour{static_cast<Misdeed>(first), std::string{as_text(data)}};
    case Call::wait: wait(Instant{Duration{first}}); return 0;
    case Call::use_disk: return use_disk(first);
    case Call::resolve: return address_of(world_, host_, as_text(data));
    default: return descriptors_.serve(data);
  }
}

// Nothing tells a program's pulses from its deadlines, so `skip` waits them all out.
void Process::wait(Instant until) {
  while (host_.now() < until && !descriptors_.publish() && !std::exchange(was_told_to_stop_, false)) {
    changed_.wait_for(until - host_.now(), TimerKind::deadline);
  }
}

// The files are real. A token write to the host's disk finds out what faults it has.
int64_t Process::use_disk(size_t bytes) {
  Disk& disk = host_.disk();
  disk.throttle();
  try {
    disk.replace("probe", as_bytes(bytes > 0 ? "." : ""));
    return 0;
  } catch (const DiskError&) {
    return disk.failed() ? -EIO : -ENOSPC;
  }
}

void Process::check_exec(const std::string& path) const {
  if (const std::optional<std::string> why = why_uncontrollable(child_.locate(path))) {
    throw Misbehaviour{Misdeed::uncontrolled, fmt::format("runs {}, which Klamm cannot control: {}", path, *why)};
  }
}

bool Process::await_room_for_input() {
  while (input_->has_reader && input_->bytes.size() >= Pipe::capacity) input_taken_.wait();
  return input_->has_reader;
}

void Process::give_input(std::string_view text) {
  input_->bytes += text;
  ++input_->arrivals;
  changed_.notify();
}

void Process::end_input() {
  input_->has_writer = false;
  changed_.notify();
}

void Process::print(Stream stream, std::string_view text) {
  std::string& line = unfinished_lines_[static_cast<size_t>(stream)];
  printed_bytes_ += text.size();
  for (size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1)) {
    printed_bytes_ += line_overhead;
    publish_line(stream, std::exchange(line, {}).append(text.substr(0, end)));
  }
  line += text;
  if (printed_bytes_ > most_printed_bytes) {
    throw Misbehaviour{Misdeed::flood, fmt::format("prints past the limit of {} MiB", most_printed_bytes >> 20)};
  }
}

void Process::publish_line(Stream stream, std::string line) {
  // The folder has another name in every run.
  for (size_t at = 0; (at = line.find(launch_.folder, at)) != std::string::npos;) {
    line.replace(at, launch_.folder.size(), "~");
  }
  host_.emit(
      LinePrinted{stream, host_.intern(line), static_cast<int64_t>(XXH3_64bits(line.data(), line.size()) >> 12)});
  host_.log(LogLevel::info, "{}", line);
  if (hooks_.on_line) hooks_.on_line(stream, line);
}

int Process::conclude() {
  for (const Stream stream : {Stream::out, Stream::error}) {
    if (!unfinished_lines_[static_cast<size_t>(stream)].empty()) print(stream, "\n");
  }
  const int status = child_.status();
  if (!is_in_control_) {
    const std::string errors = child_.early_errors();
    print(Stream::error, errors);
    throw Misbehaviour{Misdeed::crash, "cannot start: " + errors.substr(0, errors.find('\n'))};
  }
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  const int signal = WTERMSIG(status);
  if (signal == SIGTERM && host_.stop_requested()) return 0;
  if (signal == SIGSYS) throw Misbehaviour{Misdeed::uncontrolled, "runs code without Klamm's preload library"};
  const char* name = sigabbrev_np(signal);
  throw Misbehaviour{Misdeed::crash, fmt::format("crashes with SIG{} ({})", name ? name : "RT", strsignal(signal))};
}

}  // namespace klamm::sim::guest
