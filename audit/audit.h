// The audit reads a team's own settings files, tries a battery of faults on all that they describe, and looks for the
// cure of each harm. docs/audit.md tells what the result means.
//
//   const Options options{.jobs = 2};
//   const File file{"server.properties", text};
//   Audit audit = prepare(read_files({&file, 1}, {}), options);
//   run(audit, options);
//   for (const Risk& risk : audit.risks) print(risk.cause, risk.advice);
#pragma once

#include "audit/experiment.h"

namespace klamm::audit {

struct Options {
  std::optional<protocol::Release> kafka;
  std::optional<protocol::Release> java;
  sim::Duration outage = std::chrono::seconds{60};
  std::vector<check::Metric> fail_on{check::Metric::lost, check::Metric::dropped, check::Metric::skipped};
  int jobs = 1;
};

struct Risk : HarmFound {
  const BatteryFault* fault = nullptr;
  size_t setup = 0;
  bool fails = false;  // the audit
  std::vector<Edit> edits;
  Place place;  // of the setting that is to change; failing that, of the client or the cluster

  // The command line fills in these.
  std::string file;
  std::string replay;
};

// How long a producer can do without its cluster.
struct OutageLimit {
  size_t setup = 0;
  sim::Duration survived{};
  std::optional<sim::Duration> too_long;
};

struct Audit {
  Statements statements;
  std::vector<Cluster> clusters;
  std::vector<Setup> setups;  // which point into the two above
  std::vector<check::Metric> watched;
  std::vector<check::Metric> fail_on;
  std::vector<const BatteryFault*> tried;
  std::vector<Risk> risks;  // in the battery's order
  std::vector<OutageLimit> outage_limits;
  int64_t runs = 0;

  // The one that the harm came to.
  [[nodiscard]] const Client& client_of(const Risk& risk) const;
  [[nodiscard]] bool passed() const;
  // Whether it passes with each release of the Java client that had to be guessed.
  [[nodiscard]] std::map<std::string, bool> verdicts_by_client() const;
};

// Builds what is to be tried, and throws BadInput if that cannot be.
[[nodiscard]] Audit prepare(Statements statements, const Options& options);
// Of statements with no doubt. In worker processes. Throws sim::Defect if one of them crashes.
void run(Audit& audit, const Options& options);

}  // namespace klamm::audit
