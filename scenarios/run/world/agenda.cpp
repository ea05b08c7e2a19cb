#include "scenarios/run/world/agenda.h"

#include <algorithm>

namespace klamm::world {

Predicate once_per_event(const sim::World& world, Predicate question) {
  return [&world, question = std::move(question), asked_at = UINT64_MAX, answer = false]() mutable {
    if (std::exchange(asked_at, world.event_count()) != world.event_count()) answer = question();
    return answer;
  };
}

void Agenda::at(sim::Instant time, Action action) { timed_.emplace(time, std::move(action)); }

void Agenda::when(Predicate condition, Action action, sim::Instant deadline, Action otherwise) {
  if (condition()) {
    action();
  } else {
    awaited_.push_back({std::move(condition), std::move(action), deadline, std::move(otherwise)});
  }
}

void Agenda::pause_at(sim::Instant time, Action action) {
  pause_ = time;
  on_pause_ = std::move(action);
}

sim::Instant Agenda::next_time() const {
  sim::Instant next = timed_.empty() ? sim::Instant::max() : timed_.begin()->first;
  for (const Awaited& each : awaited_) next = std::min(next, each.deadline);
  return next;
}

void Agenda::hasten() {
  while (take_next(sim::Instant::max())) {
  }
}

bool Agenda::take_next(sim::Instant due) {
  Action action;
  const auto met = std::ranges::find_if(
      awaited_, [&](const Awaited& each) { return each.condition() || each.deadline <= world_.now(); });
  if (met != awaited_.end()) {
    action = std::move(met->condition() ? met->action : met->otherwise);
    awaited_.erase(met);
  } else if (!timed_.empty() && timed_.begin()->first <= due) {
    action = std::move(timed_.extract(timed_.begin()).mapped());
  } else {
    return false;
  }
  action();
  return true;
}

bool Agenda::run_until(const Predicate& done, sim::Instant end, Pace pace) {
  const Predicate done_or_met = [&] {
    return (done && done()) || std::ranges::any_of(awaited_, [](const Awaited& each) { return each.condition(); });
  };
  while (true) {
    if (world_.now() >= pause_) {
      pause_ = sim::Instant::max();
      std::exchange(on_pause_, nullptr)();
      continue;
    }
    if (take_next(world_.now())) continue;
    if (done && done()) return true;
    if (world_.now() >= end) return false;
    const sim::Duration span = std::min(end, next_time()) - world_.now();
    const Predicate& interrupt = awaited_.empty() ? done : done_or_met;
    if (pace == Pace::skip || world_.now() < skip_until_) {
      world_.skip_until(interrupt, span);
    } else {
      world_.run_until(interrupt, std::min(span, pause_ - world_.now()));
    }
  }
}

}  // namespace klamm::world
