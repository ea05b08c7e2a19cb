#include "reports/recording/recorder.h"

#include "check/history/history.h"
#include "reports/recording/recording.h"
#include "sim/world.h"

namespace klamm::reports {

class Recorder::Watcher final : public sim::Observer {
 public:
  explicit Watcher(const check::Facts& facts) : recording{facts, Activity{facts}, Frames{facts}, Journeys{facts}} {
    facts.world.observe(*this);
    facts.world.network().add_tap(recording.journeys);
  }

  void observe(const sim::Event& event) override {
    if (event.host == sim::no_host) return;
    recording.activity.observe(event);
    recording.frames.observe(event);
    recording.journeys.observe(event);
  }

  Recording recording;
};

Recorder::Recorder(const scenarios::Scenario& scenario, int64_t room) : scenario_(scenario), room_(room) {}

Recorder::~Recorder() = default;

void Recorder::watch(scenarios::RunOptions& options) {
  options.on_begin = [this](const check::History& history) { watcher_ = std::make_unique<Watcher>(history.facts()); };
  options.on_end = [this](const check::History& /*history*/, const scenarios::RunResult& result) {
    json_ = recording_json(watcher_->recording, scenario_, result, room_);
  };
}

}  // namespace klamm::reports
