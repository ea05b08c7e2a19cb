#include "reports/recording/recorder.h"

#include "reports/recording/recording.h"

namespace klamm::reports {

Recorder::Recorder(const scenarios::Scenario& scenario, int64_t room) : scenario_(scenario), room_(room) {}

Recorder::~Recorder() = default;

void Recorder::watch(scenarios::RunOptions& options) {
  options.on_begin = [this](const check::History& history) { recording_ = std::make_unique<Recording>(history); };
  options.on_end = [this](const check::History& /*history*/, const scenarios::RunResult& result) {
    json_ = recording_json(*recording_, scenario_, result, room_);
  };
}

}  // namespace klamm::reports
