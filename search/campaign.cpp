#include "search/campaign.h"

#include <algorithm>

namespace klamm::search {
namespace {

using WallClock = std::chrono::steady_clock;
using Outcome = SeedTest::Outcome;

constexpr std::chrono::seconds shrink_cpu_limit{900};
// How long past `time` a shrinker may take to finish its last run.
constexpr std::chrono::seconds overtime{1};

}  // namespace

void run_campaign(const Campaign& campaign, SeedTest& test) {
  const WallClock::time_point began = WallClock::now();
  const auto is_past = [&](double share_of_time, std::chrono::seconds grace = {}) {
    return campaign.time && WallClock::now() - began >= *campaign.time * share_of_time + grace;
  };

  uint64_t begun = 0;
  Outcome worst = Outcome::passed;
  const auto next_seed = [&]() -> std::optional<uint64_t> {
    const uint64_t offset = campaign.shard.index - 1 + begun++ * campaign.shard.of;
    if (offset >= campaign.seeds.value_or(UINT64_MAX) || worst == Outcome::hopeless) return std::nullopt;
    // Once there is something to shrink, a quarter of the time is kept for that.
    if (worst == Outcome::failed && (campaign.stop_at_failure || (campaign.shrinks && is_past(0.75))))
      return std::nullopt;
    return campaign.first_seed + offset;
  };
  run_workers({.count = campaign.jobs,
               .cpu_limit = campaign.cpu_limit,
               .one_job_each = campaign.process_for_each_seed,
               .work = [&](uint64_t seed, const Send& send) { test.try_seed(seed, send); },
               .next_job = next_seed,
               .on_result = [&](JobResult result) { worst = std::max(worst, test.take_result(std::move(result))); },
               .should_abort = [&] { return campaign.interrupted() || is_past(1); }});
  if (!campaign.shrinks) return;

  const std::vector<uint64_t> failed = test.seeds_to_shrink();
  size_t next = 0;
  const auto take_shrunk = [&](const JobResult& result) {
    if (result.end == JobResult::End::finished) test.take_shrunk(result.job, result.messages);
  };
  run_workers({.count = campaign.jobs,
               .cpu_limit = shrink_cpu_limit,
               .work = [&](uint64_t seed, const Send& send) { test.shrink(seed, [&] { return !is_past(1); }, send); },
               .next_job = [&] { return next < failed.size() ? std::optional{failed[next++]} : std::nullopt; },
               .on_result = take_shrunk,
               .should_abort = [&] { return campaign.interrupted() || is_past(1, overtime); }});
}

}  // namespace klamm::search
