// A simulated machine, as the user's function on it sees it: its clock, its fibers and its files.
//
// A function that is killed is unwound by an exception from the call that it is blocked in. That is no std::exception;
// let it pass, and do not block in a destructor.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "klamm/types.h"

namespace klamm {

// Owns a fiber, and unwinds it when it is destroyed.
class [[nodiscard]] Task {
 public:
  Task(Task&& other) noexcept;
  Task& operator=(Task&& other) noexcept;
  ~Task();

  bool running() const;
  // Blocks until its function has returned.
  void join();

 private:
  friend class Host;
  struct Parts;

  explicit Task(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

// A file behind a page cache. A kill keeps all that was written. A power loss keeps what was synced, and perhaps a
// torn part of the rest. The calls throw DiskError.
class File {
 public:
  size_t size() const;
  std::string read() const;
  void append(std::string_view bytes);
  void truncate(size_t size);
  // Blocks for the disk's latency.
  void sync();

 private:
  friend class Host;
  struct Parts;

  explicit File(std::shared_ptr<Parts> parts) : parts_(std::move(parts)) {}

  std::shared_ptr<Parts> parts_;
};

class Host {
 public:
  explicit Host(sdk::Machine& machine) : machine_(machine) {}
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;

  const std::string& name() const;
  // 1 for the first process, 2 after a restart.
  uint32_t incarnation() const;

  // Since time 0. Computing takes no time; only blocking calls do.
  Duration now() const;
  // Milliseconds since 1970 by this host's calendar, which can be skewed.
  int64_t calendar_ms() const;
  void sleep(Duration duration);
  // From the seed. Both ends are included.
  int64_t random(int64_t low, int64_t high);
  // The new fiber first runs when the caller blocks. Fibers switch only there, so they need no locks.
  Task spawn(std::function<void()> body);

  // As by SIGTERM. A process that has not returned 30 s later is ended.
  bool stop_requested() const;
  void wait_for_stop();
  // Ends the process as `exit(1)` does, without failing the test.
  [[noreturn]] void exit(std::string_view reason);
  // Adds a line to the story that a failure prints.
  void note(std::string_view text);

  // Creates the file if it is missing. Creating, renaming and removing are durable at once.
  File open(std::string_view path);
  // Every path that begins with `prefix`, sorted.
  std::vector<std::string> list(std::string_view prefix = "") const;
  void rename(std::string_view from, std::string_view to);
  void remove(std::string_view path);

  sdk::Machine& machine() const { return machine_; }

 private:
  sdk::Machine& machine_;
};

}  // namespace klamm
