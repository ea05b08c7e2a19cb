#include "sim/task.h"

#include "sim/scheduler.h"

namespace klamm::sim {

Task::Task(Fiber& fiber) : fiber_(&fiber) { fiber.owner = this; }

void Task::take(Task& other) noexcept {
  fiber_ = std::exchange(other.fiber_, nullptr);
  if (fiber_) fiber_->owner = this;
}

void Task::join() {
  while (fiber_) fiber_->finished.wait();
}

void Task::cancel() noexcept {
  Fiber* const fiber = fiber_;
  detach();
  if (fiber) fiber->host.scheduler_.cancel(*fiber);
}

void Task::detach() noexcept {
  if (fiber_) std::exchange(fiber_, nullptr)->owner = nullptr;
}

}  // namespace klamm::sim
