#include "serve/steps.h"

#include <algorithm>

#include "scenarios/model/limits.h"

namespace klamm::serve {

void Steps::begin() {
  // The story leaves out what came before time 0.
  for (const Posted& posted : posted_) {
    if (posted.sequence && posted.sequence->finished() && posted.problems.empty())
      run_.simulation().history().note(fmt::format("the step {} has been taken", posted.step.front().text()));
  }
  start_lists();
}

void Steps::start_lists() {
  has_begun_ = true;
  run_.begin_steps();
  for (Posted* posted : unanswered_) {
    if (!posted->sequence) start(*posted);
  }
}

void Steps::post(int64_t connection, scenarios::Step step) {
  if (std::ssize(posted_) >= scenarios::limits::steps)
    throw Refusal{400, fmt::format("this is past the limit of {} steps; POST /reset", scenarios::limits::steps)};
  Posted& posted = posted_.emplace_back();
  posted.connection = connection;
  posted.step.push_back(std::move(step));
  unanswered_.push_back(&posted);
  if (has_begun() || !posted.step.front().at) start(posted);
}

void Steps::answer() {
  std::erase_if(unanswered_, [&](const Posted* posted) {
    if (!posted->sequence || !posted->sequence->finished()) return false;
    const bool failed = !posted->problems.empty();
    const bool is_for_admin = posted->step.front().verb->acts_on == scenarios::VerbRow::Class::admin;
    if (!failed && is_for_admin && !run_.administrators_are_idle()) return false;
    const std::string json = failed ? Refusal{409, posted->problems.front()}.json() : "{}\n";
    outputs_.push_back({Output::Kind::reply, posted->connection, sim::Bytes::copy_of(json), failed ? 409 : 200});
    return true;
  });
}

void Steps::cut_short() {
  const std::string_view why = has_begun() ? "the run ended first" : "no client produced or joined a group";
  if (!has_begun()) start_lists();
  run_.cut_steps_short(why);
  for (const Posted* posted : unanswered_) std::ranges::copy(posted->problems, std::back_inserter(run_.problems()));
}

}  // namespace klamm::serve
