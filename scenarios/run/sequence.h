// One list of steps, each taken at its moment.
#pragma once

#include <string>
#include <vector>

#include "scenarios/model/moment.h"
#include "scenarios/run/faults.h"

namespace klamm::scenarios {

// Adds why the step failed to `problems`, unless it is optional.
void note_failure(const Step& step, std::string_view what, std::vector<std::string>& problems);

class Sequence final : public sim::Observer {
 public:
  // Puts the first step on the agenda.
  Sequence(const std::vector<Step>& steps, Topology& topology, Faults& faults, std::vector<std::string>& problems);

  bool finished() const { return next_ == steps_.size(); }
  // Stops waiting for a step that has no time, and goes on if that is optional. False if there is no such step.
  bool give_up();
  // Ends the list for good; what is left of it never fired.
  void cut_short(std::string_view why);

  void observe(const sim::Event& event) override;

 private:
  void await_next();
  void await_condition(const Step& step);
  void await_time(const Step& step);
  void take();
  void miss(std::string_view why);
  // Wraps an action so that it does nothing once its step has been given up.
  world::Action for_this_step(world::Action action);
  world::Predicate watch_for(const Quantity& moment);

  const std::vector<Step>& steps_;
  Topology& topology_;
  Faults& faults_;
  std::vector<std::string>& problems_;
  sim::World& world_ = topology_.simulation().world();
  world::Agenda& agenda_ = topology_.simulation().agenda();
  size_t next_ = 0;
  // What the step before must do to have finished.
  sim::Instant skip_ends_;
  world::Hosts stopping_;
  bool open_ended_ = false;

  const Moment* awaited_moment_ = nullptr;
  std::vector<sim::Name> awaited_subjects_;
  sim::Host* that_host_ = nullptr;
};

}  // namespace klamm::scenarios
