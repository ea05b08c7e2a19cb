#include "klamm/host.h"

#include "sdk/cpp/session.h"
#include "sdk/cpp/translate.h"

namespace klamm {

using sdk::with_public_errors;

struct Task::Parts {
  sim::Task task;
};

Task::Task(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Task::Task(Task&& other) noexcept = default;
Task& Task::operator=(Task&& other) noexcept = default;
Task::~Task() = default;

bool Task::running() const { return parts_ && parts_->task.running(); }

void Task::join() {
  if (parts_) parts_->task.join();
}

struct File::Parts {
  sim::Disk& disk;
  sim::File file;
};

size_t File::size() const { return parts_->file.size(); }

std::string File::read() const {
  return with_public_errors([&] { return std::string{sim::as_text(parts_->file.read())}; });
}

void File::append(std::string_view bytes) {
  with_public_errors([&] {
    parts_->disk.throttle();
    parts_->file.append(sim::as_bytes(bytes));
  });
}

void File::truncate(size_t size) {
  if (size > this->size()) throw std::invalid_argument{"File::truncate: the file is shorter than that"};
  with_public_errors([&] { parts_->file.truncate(size); });
}

void File::sync() {
  with_public_errors([&] { parts_->file.sync(); });
}

const std::string& Host::name() const { return machine_.host().name(); }
uint32_t Host::incarnation() const { return machine_.host().incarnation(); }
Duration Host::now() const { return machine_.session().now(); }
int64_t Host::calendar_ms() const { return machine_.host().calendar_ms(); }
void Host::sleep(Duration duration) { machine_.host().sleep(std::clamp(duration, Duration{0}, forever)); }

int64_t Host::random(int64_t low, int64_t high) {
  if (low > high) throw std::invalid_argument{"Host::random: the range runs backwards"};
  // Unsigned, since the width of a range need not fit its own type.
  const uint64_t width = static_cast<uint64_t>(high) - static_cast<uint64_t>(low);
  sim::Random& stream = machine_.host().random();
  return static_cast<int64_t>(static_cast<uint64_t>(low) +
                              (width == UINT64_MAX ? stream.next() : stream.below(width + 1)));
}

Task Host::spawn(std::function<void()> body) {
  return Task{std::make_unique<Task::Parts>(Task::Parts{machine_.host().spawn(std::move(body))})};
}

bool Host::stop_requested() const { return machine_.host().stop_requested(); }
void Host::wait_for_stop() { machine_.host().wait_for_stop(); }
void Host::exit(std::string_view reason) { machine_.host().exit(reason); }

void Host::note(std::string_view text) {
  machine_.session().simulation().history().note(fmt::format("{}: {}", name(), text));
}

File Host::open(std::string_view path) {
  sim::Disk& disk = machine_.host().disk();
  return File{std::make_shared<File::Parts>(File::Parts{disk, with_public_errors([&] { return disk.open(path); })})};
}

std::vector<std::string> Host::list(std::string_view prefix) const {
  return with_public_errors([&] { return machine_.host().disk().list(prefix); });
}

void Host::rename(std::string_view from, std::string_view to) {
  with_public_errors([&] { machine_.host().disk().rename(from, to); });
}

void Host::remove(std::string_view path) {
  with_public_errors([&] { machine_.host().disk().remove(path); });
}

}  // namespace klamm
