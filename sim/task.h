// A handle that owns a fiber.
#pragma once

#include <utility>

namespace klamm::sim {

struct Fiber;

// Thrown from the blocking call of a fiber that is killed or cancelled. It is no std::exception: let it pass.
struct Cancelled {};

// Destroying a Task unwinds its fiber on the spot, so declare it after the members that the fiber uses.
// (A fiber that drops its own Task is unwound at its next blocking call.) When a process ends, its
// fibers are unwound newest first. Destructors must not block.
class [[nodiscard]] Task {
 public:
  Task() = default;
  Task(Task&& other) noexcept { take(other); }
  Task& operator=(Task&& other) noexcept {
    if (this != &other) {
      cancel();
      take(other);
    }
    return *this;
  }
  ~Task() { cancel(); }

  bool running() const { return fiber_ != nullptr; }
  // Blocks until the fiber's function has returned.
  void join();
  void cancel() noexcept;
  // Lets the fiber run on unowned, until it returns or its process ends.
  void detach() noexcept;

 private:
  friend class Scheduler;

  explicit Task(Fiber& fiber);
  void take(Task& other) noexcept;

  Fiber* fiber_ = nullptr;
};

}  // namespace klamm::sim
