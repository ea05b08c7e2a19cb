// The steps of a served scenario, and those that are posted while it runs.
#pragma once

#include <deque>

#include "scenarios/run/run.h"
#include "serve/traffic.h"

namespace klamm::serve {

class Steps {
 public:
  Steps(scenarios::Run& run, Outputs& outputs) : run_(run), outputs_(outputs) {}

  // It is time 0.
  void begin();
  bool has_begun() const { return has_begun_; }
  // Throws Refusal. The reply comes from `answer`; a failure that is told there does not fail the run.
  void post(int64_t connection, scenarios::Step step);
  // Replies for the steps that have fired or failed. Changes nothing in the world.
  void answer();
  // Fails whatever has not fired.
  void cut_short();

 private:
  struct Posted {
    int64_t connection;
    std::vector<scenarios::Step> step;
    std::vector<std::string> problems;
    scenarios::Sequence* sequence = nullptr;
  };

  void start_lists();
  void start(Posted& posted) { posted.sequence = &run_.play(posted.step, &posted.problems); }

  scenarios::Run& run_;
  Outputs& outputs_;
  bool has_begun_ = false;
  // The agenda refers to them for as long as it lives.
  std::deque<Posted> posted_;
  std::vector<Posted*> unanswered_;
};

}  // namespace klamm::serve
