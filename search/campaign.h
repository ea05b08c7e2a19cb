// The search room tries many seeds, and makes what fails small. A campaign is its loop: it runs the seeds in worker
// processes, and then shrinks one seed of each kind of failure. `klamm fuzz`, the audit and C++ tests each bring a
// SeedTest; that of a scenario is behind fuzz.h:
//
//   const Summary summary = fuzz(scenario, {.seeds = 1000, .jobs = usable_cores()});
//   for (const Failure& failure : summary.failures) print(failure.plan);
#pragma once

#include "search/workers.h"

namespace klamm::search {

struct Shard {
  uint64_t index = 1;  // from 1
  uint64_t of = 1;

  auto operator<=>(const Shard&) const = default;
};

struct Campaign {
  uint64_t first_seed = 1;
  std::optional<uint64_t> seeds;  // none: until the time is up
  // Takes every `of`-th seed of that range.
  Shard shard;
  std::optional<std::chrono::microseconds> time;  // shrinking included
  int jobs = 1;
  std::chrono::seconds cpu_limit{300};  // for each seed
  bool process_for_each_seed = false;
  bool core_for_each_worker = false;
  // Seeds 1 to this many, and so on, are cheaper in one worker than in several.
  uint64_t family_size = 1;
  // What a failure wants of `time`. It gets a quarter at least, and three quarters at most.
  std::chrono::seconds time_to_shrink{0};
  bool stop_at_failure = false;
  bool shrinks = true;
  // If this says yes, the campaign ends with what it has found.
  std::function<bool()> interrupted = [] { return false; };
};

// The const members run in a worker, and what they send comes back to the others.
class SeedTest {
 public:
  enum class Outcome : uint8_t { passed, failed, hopeless };  // the last: further seeds would only waste time

  virtual ~SeedTest() = default;

  virtual void try_seed(uint64_t seed, const Send& send) const = 0;
  virtual Outcome take_result(JobResult result) = 0;

  // Asked once the seeds have been tried.
  virtual std::vector<uint64_t> seeds_to_shrink() { return {}; }
  // `go_on` says whether there is time for another run.
  virtual void shrink(uint64_t /*seed*/, const std::function<bool()>& /*go_on*/, const Send& /*send*/) const {}
  // With what the shrinker had sent when it ended, died or ran out of time. Not called if that is nothing.
  virtual void take_shrunk(uint64_t /*seed*/, const std::vector<std::string>& /*messages*/) {}
};

// Without `time` or an interruption, what is tried does not depend on the machine or on `jobs`.
void run_campaign(const Campaign& campaign, SeedTest& test);

}  // namespace klamm::search
