// Records a run for its page. It only watches: the trace is the same with it and without.
//
//   Recorder recorder{scenario, Recorder::room_of_a_page};
//   recorder.watch(options);
//   scenarios::RunResult result = scenarios::run_scenario(scenario, options);
//   show(result, recorder.json());
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "scenarios/run/run.h"

namespace klamm::reports {

class Recorder {
 public:
  // In bytes. With the rest of a page this stays under 10 MB.
  static constexpr int64_t room_of_a_page = 9'500'000;

  // What does not fit in `room` is left out: first the journeys of unharmed records, from the last backwards.
  Recorder(const scenarios::Scenario& scenario, int64_t room);
  ~Recorder();

  // The recorder must outlive the run.
  void watch(scenarios::RunOptions& options);
  // Once the run has ended. It is ASCII without "<", so it can stand in a script element; assets/recording.js reads it.
  const std::string& json() const { return json_; }

 private:
  struct Recording;

  void finish(const sim::World& world, const scenarios::RunResult& result);

  const scenarios::Scenario& scenario_;
  int64_t room_;
  std::unique_ptr<Recording> recording_;
  std::string json_;
};

}  // namespace klamm::reports
