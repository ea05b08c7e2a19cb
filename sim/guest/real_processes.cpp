#include "sim/guest/real_processes.h"

#include <fmt/core.h>
#include <linux/futex.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <utility>

#include "sim/child_process.h"
#include "sim/guest/executable.h"
#include "sim/guest/surroundings.h"
#include "sim/guest/watchdog.h"

namespace klamm::sim::guest {
namespace {

constexpr size_t most_early_errors = 4096;

thread_local std::vector<RealProcesses*> all_real_processes;

template <size_t Size>
void put_text(char (&to)[Size], std::string_view text) {
  to[text.copy(to, Size - 1)] = '\0';
}

// `kept` become its first descriptors, and it has no others. A fork would copy the tables of all Klamm's memory.
pid_t spawn_stub(std::span<const int> kept, const std::vector<std::string>& arguments,
                 const std::vector<std::string>& environment) {
  const int count = static_cast<int>(kept.size());
  const int spare = std::max(count, std::ranges::max(kept) + 1);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int index = 0; index < count; ++index) posix_spawn_file_actions_adddup2(&actions, kept[index], spare + index);
  for (int index = 0; index < count; ++index) posix_spawn_file_actions_adddup2(&actions, spare + index, index);
  posix_spawn_file_actions_addclosefrom_np(&actions, count);
  posix_spawn_file_actions_addchdir_np(&actions, "/");
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  // In a group of its own, since Ctrl-C is for Klamm alone.
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  pid_t process = 0;
  const int error = posix_spawn(&process, stub_program, &actions, &attributes, exec_pointers(arguments).data(),
                                exec_pointers(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error{error, std::generic_category(), stub_program};
  return process;
}

// As waitpid gives it; nothing while it runs. The copies in a snapshot are not this process's children.
std::optional<int> status_if_ended(pid_t process) {
  std::string line;
  if (!std::getline(std::ifstream{fmt::format("/proc/{}/stat", process)}, line)) return SIGKILL;
  if (line.at(line.rfind(')') + 2) != 'Z') return std::nullopt;
  return std::stoi(line.substr(line.rfind(' ')));
}

void ring(Channel& process) {
  process.bell = 1;
  // The last process in its place may not have died yet.
  syscall(SYS_futex, &process.bell, FUTEX_WAKE, INT_MAX);
}

}  // namespace

RealProcesses::RealProcesses(std::string_view host, const Launch& launch, const MemoryFile& shared_pages)
    : launch_(launch),
      shared_pages_(shared_pages),
      machine_(*static_cast<Machine*>(memory_.map())),
      early_errors_(memfd_create("klamm-errors", MFD_CLOEXEC), "memfd_create") {
  put_text(machine_.host_name, host);
  put_text(machine_.scenario_folder,
           std::filesystem::weakly_canonical(launch.folder.empty() ? "/" : launch.folder).native());
  put_text(machine_.library, std::filesystem::absolute(find_preload_library()).lexically_normal().native());
  put_text(machine_.channels[0].heritage.folder, home_path);
  all_real_processes.push_back(this);
}

RealProcesses::~RealProcesses() {
  kill_all();
  std::erase(all_real_processes, this);
}

const std::vector<RealProcesses*>& RealProcesses::all() { return all_real_processes; }

void RealProcesses::start(Channel& process) {
  const RealDescriptor library{open(machine_.library, O_RDONLY | O_CLOEXEC), "the preload library"};
  const RealDescriptor nothing{open("/dev/null", O_RDWR | O_CLOEXEC), "/dev/null"};
  std::vector<std::string> environment = environment_for(launch_);
  environment.push_back(fmt::format("LD_PRELOAD=/proc/self/fd/{}", library_descriptor));
  static_assert(library_descriptor == 3 && machine_descriptor == 4 && pages_descriptor == 5);
  const std::array kept{nothing.number(), nothing.number(),     early_errors_.number(),
                        library.number(), memory_.descriptor(), shared_pages_.descriptor()};
  machine_.launcher_id = getpid();
  process.kernel_id = spawn_stub(kept, launch_.arguments, environment);
}

Request RealProcesses::take_turn(Channel& process) {
  if (process.kernel_id == 0) {
    start(process);
  } else {
    ring(process);
  }
  return await_call(machine_, process);
}

Request RealProcesses::give_order(Channel& process, Order order) {
  process.order = order;
  return take_turn(process);
}

Request RealProcesses::await_call(Machine& in, Channel& process) {
  Watchdog watchdog{process.kernel_id, launch_.watchdog};
  constexpr timespec interval{.tv_nsec = std::chrono::nanoseconds{Watchdog::interval}.count()};
  while (in.bell.exchange(0) == 0) {
    if (syscall(SYS_futex, &in.bell, FUTEX_WAIT, 0, &interval) == 0 || errno != ETIMEDOUT) continue;
    if (const std::optional<int> status = status_if_ended(process.kernel_id)) return {Call::exit, {*status}};
    watchdog.look();
  }
  return in.request;
}

void RealProcesses::kill(Channel& process) {
  const pid_t id = std::exchange(process.kernel_id, 0);
  if (id <= 0) return;
  ::kill(id, SIGKILL);
  while (waitpid(id, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void RealProcesses::kill_all() {
  for (Channel& process : machine_.processes()) kill(process);
}

std::string RealProcesses::take_early_errors() {
  std::string text(most_early_errors, '\0');
  text.resize(std::max<ssize_t>(pread(early_errors_.number(), text.data(), text.size(), early_errors_taken_), 0));
  early_errors_taken_ = lseek(early_errors_.number(), 0, SEEK_CUR);
  return text;
}

void RealProcesses::remember_originals() {
  void* memory = mmap(nullptr, sizeof(Machine), PROT_READ | PROT_WRITE, MAP_SHARED, memory_.descriptor(), 0);
  require_call(memory != MAP_FAILED, "mmap");
  originals_ = static_cast<Machine*>(memory);
  // Other copies have written there too.
  early_errors_taken_ = lseek(early_errors_.number(), 0, SEEK_CUR);
}

void RealProcesses::adopt_copies() {
  CopyOrder& order = originals_->copy_order;
  order.process_group = getpid();
  put_text(order.machine, memory_.path());
  put_text(order.pages, shared_pages_.path());
  for (Channel& original : originals_->processes()) {
    if (original.kernel_id == 0) continue;
    original.order = Order::copy;
    ring(original);
    const Request answer = await_call(*originals_, original);
    errno = answer.call == Call::copied ? static_cast<int>(-answer.arguments[0]) : ESRCH;
    require_call(errno < 0, "copying a program");
    machine_.channels[originals_->slot_of(original)].kernel_id = static_cast<int32_t>(answer.arguments[0]);
  }
  munmap(std::exchange(originals_, nullptr), sizeof(Machine));
}

}  // namespace klamm::sim::guest
