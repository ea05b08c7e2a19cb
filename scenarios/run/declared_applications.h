// The applications that a file declares. Their work is done when the steps are taken, the producers have closed and
// the programs have exited.
#pragma once

#include "scenarios/programs/callers.h"
#include "scenarios/programs/drain.h"
#include "scenarios/programs/exit_wait.h"
#include "scenarios/run/run.h"

namespace klamm::scenarios {

class DeclaredApplications final : public Applications {
 public:
  // `guests` is null unless the scenario executes something.
  DeclaredApplications(Run& run, std::shared_ptr<Guests> guests);

  void await_work() override;
  void await_exits() override;
  void await_checks() override;
  void report(RunResult& result, check::Settled settled) override;

 private:
  // For what may never come: gives up once no record has made progress for longer than any client would wait.
  bool wait_for(const world::Predicate& done);
  int64_t progress() const;
  // An application that the run must still wait for, if there is one.
  const sim::Host* awaited() const;
  std::string describe_standstill() const;
  void report_idle_producers(std::vector<std::string>& problems) const;

  Run& run_;
  const Scenario& scenario_ = run_.scenario();
  world::Simulation& simulation_ = run_.simulation();
  sim::World& world_ = simulation_.world();
  sim::Duration patience_;
  std::shared_ptr<Guests> guests_;
  std::optional<Drain> drain_;
  Programs programs_{run_.topology(), guests_};
  Callers callers_{run_.topology(), programs_.transcript()};
  ExitWait exits_{run_.topology(), programs_, patience_};
  world::Hosts producers_;  // and callers, and programs with input
  std::vector<std::string> caveats_;
  std::vector<CheckResult> checks_;
  bool stands_still_ = false;
};

}  // namespace klamm::scenarios
