// The steps of a served scenario, and those that are posted while it runs.
#pragma once

#include <deque>
#include <optional>

#include "scenarios/run/sequence.h"
#include "serve/traffic.h"

namespace klamm::serve {

class Steps {
 public:
  Steps(scenarios::Stage& stage, Outputs& outputs) : stage_(stage), outputs_(outputs), faults_(stage) {}

  // It is time 0.
  void begin();
  bool has_begun() const { return listed_.has_value(); }
  // Throws Refusal. The reply comes from `answer`.
  void post(int64_t connection, scenarios::Step step);
  // Replies for the steps that have fired or failed. Changes nothing in the world.
  void answer();
  // Fails whatever has not fired.
  void cut_short();
  // A posted step that fails is told to whoever posted it, and is not among these.
  const std::vector<std::string>& problems() const { return problems_; }
  scenarios::Faults& faults() { return faults_; }
  // Once the world has settled.
  void note_idle_interceptions();

 private:
  struct Posted {
    int64_t connection;
    std::vector<scenarios::Step> step;
    std::vector<std::string> problems;
    std::optional<scenarios::Sequence> sequence;
  };

  void start_lists();
  void start(Posted& posted) { posted.sequence.emplace(posted.step, stage_, faults_, posted.problems); }

  scenarios::Stage& stage_;
  Outputs& outputs_;
  scenarios::Faults faults_;
  std::vector<std::string> problems_;
  std::optional<scenarios::Sequence> listed_;
  std::optional<scenarios::Sequence> meanwhile_;
  // The agenda refers to them for as long as it lives.
  std::deque<Posted> posted_;
  std::vector<Posted*> unanswered_;
};

}  // namespace klamm::serve
