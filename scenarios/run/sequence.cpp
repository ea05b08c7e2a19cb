#include "scenarios/run/sequence.h"

#include <algorithm>

namespace klamm::scenarios {

void note_failure(const Step& step, std::string_view what, std::vector<std::string>& problems) {
  if (!step.optional) problems.push_back(step.place.describe(fmt::format("the step {} {}", step.text(), what)));
}

Sequence::Sequence(const std::vector<Step>& steps, Topology& topology, Faults& faults,
                   std::vector<std::string>& problems)
    : steps_(steps), topology_(topology), faults_(faults), problems_(problems) {
  const auto awaits_moment = [](const Step& step) { return step.when && step.when->kind == Condition::Kind::moment; };
  if (std::ranges::any_of(steps, awaits_moment)) world_.observe(*this);
  await_next();
}

world::Action Sequence::for_this_step(world::Action action) {
  return [this, step = next_, action = std::move(action)] {
    if (next_ == step) action();
  };
}

// Through the agenda even if there is nothing to wait for, so that a `for` that ends just now is undone first.
void Sequence::await_next() {
  open_ended_ = false;
  awaited_moment_ = nullptr;
  if (skip_ends_ <= world_.now() && finished()) return;
  agenda_.at(std::max(world_.now(), skip_ends_), for_this_step([this] {
               if (finished()) return;
               const Step& step = steps_[next_];
               if (step.not_before) {
                 agenda_.at(world_.now() + *step.not_before, for_this_step([this, &step] { await_condition(step); }));
               } else if (step.when) {
                 await_condition(step);
               } else {
                 await_time(step);
               }
             }));
}

void Sequence::await_condition(const Step& step) {
  open_ended_ = !step.within;
  const Condition& condition = *step.when;
  world::Predicate holds =
      condition.kind == Condition::Kind::moment ? watch_for(condition.quantity) : topology_.watch(condition);
  agenda_.when([this, awaited = next_, holds = std::move(holds)] { return next_ != awaited || holds(); },
               for_this_step([this] { take(); }), step.within ? world_.now() + *step.within : sim::Instant::max(),
               for_this_step([this] { miss("its condition did not come true in time"); }));
}

void Sequence::await_time(const Step& step) {
  const auto take_at = [this](sim::Instant time) {
    open_ended_ = false;
    agenda_.at(time, for_this_step([this] { take(); }));
  };
  const sim::Instant origin = world_.origin() - (topology_.serve_hooks() ? topology_.serve_hooks()->skipped() : 0s);
  if (!step.at) {
    open_ended_ = true;
    const auto stops_are_over = [this] {
      if (next_ > 0 && faults_.is_under_way(steps_[next_ - 1])) return false;
      return std::ranges::none_of(stopping_,
                                  [](const sim::Host* host) { return host->running() && host->stop_requested(); });
    };
    agenda_.when(stops_are_over,
                 for_this_step([this, take_at, &step] { take_at(world_.now() + step.after.value_or(0s)); }));
  } else if (origin + *step.at >= world_.now()) {
    take_at(origin + *step.at);
  } else {
    miss(fmt::format("its time had passed when its turn came, at {:.3f} s", sim::to_seconds(world_.now() - origin)));
  }
}

void Sequence::take() {
  const Step& step = steps_[next_++];
  stopping_.clear();
  topology_.point_at(that_host_);
  const auto on_failure = [this, &step](const std::string& cause) {
    note_failure(step, "failed: " + cause, problems_);
  };
  try {
    world::Hosts hit = faults_.apply(step, on_failure);
    if (step.verb->has(VerbRow::awaited)) stopping_ = std::move(hit);
    if (topology_.serve_hooks() == nullptr) skip_ends_ = world_.now() + step.skipped();
  } catch (const StepFailure& failure) {
    on_failure(failure.what());
  }
  await_next();
}

void Sequence::miss(std::string_view why) {
  const Step& step = steps_[next_];
  note_failure(step, fmt::format("never fired: {}", why), problems_);
  // Later steps were written for a world in which this one had happened.
  next_ = step.optional ? next_ + 1 : steps_.size();
  stopping_.clear();
  await_next();
}

bool Sequence::give_up() {
  if (!open_ended_) return false;
  const bool follows_long_step = next_ > 0 && faults_.is_under_way(steps_[next_ - 1]);
  const std::string_view awaited = follows_long_step ? steps_[next_ - 1].verb->name : "stop";
  miss(steps_[next_].when ? "its condition did not come true"
                          : fmt::format("the {} before it did not finish", awaited));
  return true;
}

void Sequence::cut_short(std::string_view why) {
  skip_ends_ = {};
  while (!finished()) miss(why);
}

world::Predicate Sequence::watch_for(const Quantity& moment) {
  awaited_moment_ = find_moment(moment.name);
  awaited_subjects_.clear();
  if (awaited_moment_->of == Moment::Of::group && !moment.scope.empty()) {
    awaited_subjects_ = {topology_.group_of(moment.scope)};
  } else if (!moment.scope.empty()) {
    awaited_subjects_ = topology_.simulation().history().partitions_of(topology_.name(moment.scope));
    awaited_subjects_.push_back(topology_.name(moment.scope));
  }
  return [this] { return awaited_moment_ == nullptr; };
}

void Sequence::observe(const sim::Event& event) {
  if (!awaited_moment_) return;
  const std::optional<sim::Name> subject = awaited_moment_->subject_of(event);
  if (!subject) return;
  if (!awaited_subjects_.empty() && std::ranges::count(awaited_subjects_, *subject) == 0) return;
  awaited_moment_ = nullptr;
  that_host_ = &world_.host(event.host);
}

}  // namespace klamm::scenarios
