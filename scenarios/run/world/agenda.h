// What is to be done to a world later, at a time or once something holds; and running the world meanwhile.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "sim/world.h"

namespace klamm::world {

using Action = std::function<void()>;
using Predicate = std::function<bool()>;

// For a question to the history, whose answer changes only with an event; most turns of the world publish none.
Predicate once_per_event(const sim::World& world, Predicate question);

// Whether a run may jump over quiet time. The outcome is the same.
enum class Pace : bool { wait, skip };

// Actions run outside every fiber, and before whatever else is due at their time.
class Agenda {
 public:
  explicit Agenda(sim::World& world) : world_(world) {}

  void at(sim::Instant time, Action action);
  // At once if the condition holds already; else at the very event that makes it true. If `deadline` comes first,
  // it does `otherwise` instead.
  void when(Predicate condition, Action action, sim::Instant deadline = sim::Instant::max(), Action otherwise = {});
  // One at a time. It is no timed action, and never cuts a skip in two, so the world runs as it would without it.
  void pause_at(sim::Instant time, Action action);
  // Lets the world jump over quiet time until then.
  void skip_until(sim::Instant time) { skip_until_ = std::max(skip_until_, time); }
  // The latest of all instants if nothing is timed.
  sim::Instant next_time() const;
  bool has_timed_actions() const { return next_time() != sim::Instant::max(); }
  bool empty() const { return timed_.empty() && awaited_.empty(); }
  // Does all timed actions now, in their order.
  void hasten();

  // Runs until `done` (if any) holds, which gives true, or until `end`.
  bool run_until(const Predicate& done, sim::Instant end, Pace pace = Pace::wait);

 private:
  struct Awaited {
    Predicate condition;
    Action action;
    sim::Instant deadline;
    Action otherwise;
  };

  bool take_next(sim::Instant due);

  sim::World& world_;
  std::multimap<sim::Instant, Action> timed_;
  std::vector<Awaited> awaited_;
  sim::Instant skip_until_;
  sim::Instant pause_ = sim::Instant::max();
  Action on_pause_;
};

}  // namespace klamm::world
