#include "sim/guest/child.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <system_error>

#include "sim/guest/executable.h"
#include "sim/guest/watchdog.h"

namespace klamm::sim::guest {
namespace {

constexpr rlim_t stack_bytes = 8 << 20;
constexpr size_t most_early_errors = 4096;

void require_call(bool succeeded, const char* call) {
  if (!succeeded) throw std::system_error{errno, std::generic_category(), call};
}

void set_limit(int resource, rlim_t amount) {
  const rlimit limit{amount, amount};
  setrlimit(resource, &limit);
}

// Leaves the new process nothing of Klamm's that could differ between runs.
void start_afresh() {
  // Ctrl-C is for Klamm alone.
  setpgid(0, 0);
  // Some containers refuse this; addresses then differ between runs, which few programs show.
  personality(ADDR_NO_RANDOMIZE);
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  for (int descriptor = first_file; descriptor < library_descriptor; ++descriptor) close(descriptor);
  set_limit(RLIMIT_NOFILE, first_simulated);
  set_limit(RLIMIT_CORE, 0);
  set_limit(RLIMIT_STACK, stack_bytes);
}

}  // namespace

RealDescriptor::RealDescriptor(int number, const char* call) : number_(number) { require_call(number >= 0, call); }

RealDescriptor::~RealDescriptor() { close(number_); }

Child::Child(const Launch& launch, const Channel& first_state)
    : launch_(launch),
      memory_(memfd_create("klamm-channel", MFD_CLOEXEC), "memfd_create"),
      early_errors_(memfd_create("klamm-errors", MFD_CLOEXEC), "memfd_create") {
  require_call(ftruncate(memory_.number(), channel_bytes) == 0, "ftruncate");
  void* memory = mmap(nullptr, channel_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, memory_.number(), 0);
  require_call(memory != MAP_FAILED, "mmap");
  channel_ = new (memory) Channel{first_state};
}

Child::~Child() {
  process_.reset();
  if (bell_ >= 0) close(bell_);
  munmap(channel_, channel_bytes);
}

void Child::start() {
  const RealDescriptor library{open(find_preload_library().c_str(), O_RDONLY | O_CLOEXEC), "the preload library"};
  const RealDescriptor nothing{open("/dev/null", O_RDWR | O_CLOEXEC), "/dev/null"};
  int ends[2];
  require_call(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0, "socketpair");
  bell_ = ends[0];
  const RealDescriptor far_bell{ends[1], "socketpair"};
  const timeval interval{.tv_usec = Watchdog::interval.count()};
  setsockopt(bell_, SOL_SOCKET, SO_RCVTIMEO, &interval, sizeof interval);

  std::vector<std::string> environment = launch_.environment;
  // By descriptor, since LD_PRELOAD cannot hold a path with a space, and the path would shift the program's addresses.
  environment.push_back(fmt::format("LD_PRELOAD=/proc/self/fd/{}", library_descriptor));
  const std::vector<char*> argument_pointers = exec_pointers(launch_.arguments);
  const std::vector<char*> environment_pointers = exec_pointers(environment);
  const std::pair<int, int> placements[] = {
      {library.number(), library_descriptor}, {memory_.number(), memory_descriptor},
      {far_bell.number(), bell_descriptor},   {early_errors_.number(), STDERR_FILENO},
      {nothing.number(), STDIN_FILENO},       {nothing.number(), STDOUT_FILENO}};
  process_.emplace(SIGKILL, [&] {
    bool is_ready = chdir(launch_.folder.c_str()) == 0;
    for (const auto& [from, to] : placements) is_ready = is_ready && dup2(from, to) == to && fcntl(to, F_SETFD, 0) == 0;
    if (is_ready) {
      start_afresh();
      channel_->running_thread = getpid();
      execve(launch_.path.c_str(), argument_pointers.data(), environment_pointers.data());
    }
    dprintf(is_ready ? STDERR_FILENO : early_errors_.number(), "%s: %s\n",
            is_ready ? launch_.path.c_str() : "cannot set up its folder and descriptors (is 'ulimit -n' below 1024?)",
            std::strerror(errno));
    return 127;
  });
}

bool Child::take_turn() {
  constexpr char ring = 0;
  if (bell_ < 0) {
    start();
  } else {
    // If it has died meanwhile, the next read says so.
    while (send(bell_, &ring, 1, MSG_NOSIGNAL) < 0 && errno == EINTR) {
    }
  }
  if (await_call()) return true;
  status_ = process_->end();
  return false;
}

bool Child::await_call() {
  Watchdog watchdog{process_->id(), launch_.watchdog};
  while (true) {
    char ring = 0;
    const ssize_t count = recv(bell_, &ring, 1, 0);
    if (count >= 0 || (errno != EINTR && errno != EAGAIN)) return count > 0;
    if (errno == EAGAIN) watchdog.look(channel_->running_thread);
  }
}

std::string Child::early_errors() const {
  std::string text(most_early_errors, '\0');
  text.resize(std::max<ssize_t>(pread(early_errors_.number(), text.data(), text.size(), 0), 0));
  return text;
}

std::string Child::locate(const std::string& path) const {
  return path.starts_with('/') ? path : fmt::format("/proc/{}/cwd/{}", process_->id(), path);
}

}  // namespace klamm::sim::guest
