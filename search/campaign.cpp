#include "search/campaign.h"

#include <algorithm>
#include <deque>
#include <map>

namespace klamm::search {
namespace {

using WallClock = std::chrono::steady_clock;
using Outcome = SeedTest::Outcome;

constexpr std::chrono::seconds shrink_cpu_limit{900};
// How long past `time` a shrinker may take to finish its last run.
constexpr std::chrono::seconds overtime{1};

// Keeps each worker on one family of seeds. Once every family has been begun, idle workers help with the rest.
class SeedDealer {
 public:
  explicit SeedDealer(const Campaign& campaign) : campaign_(campaign) {}

  std::optional<uint64_t> next(std::optional<uint64_t> last) {
    auto family = last ? waiting_.find(family_of(*last)) : waiting_.end();
    if (family == waiting_.end()) family = begin_family();
    if (family == waiting_.end())
      family = std::ranges::max_element(waiting_, {}, [](const auto& each) { return each.second.size(); });
    if (family == waiting_.end()) return std::nullopt;
    const uint64_t seed = family->second.front();
    family->second.pop_front();
    if (family->second.empty()) waiting_.erase(family);
    return seed;
  }

 private:
  using Families = std::map<uint64_t, std::deque<uint64_t>>;

  uint64_t family_of(uint64_t seed) const { return (seed - 1) / campaign_.family_size; }

  Families::iterator begin_family() {
    auto family = waiting_.end();
    for (; offset_ < campaign_.seeds.value_or(UINT64_MAX); offset_ += campaign_.shard.of) {
      const uint64_t seed = campaign_.first_seed + offset_;
      if (family == waiting_.end()) family = waiting_.try_emplace(family_of(seed)).first;
      if (family->first != family_of(seed)) break;
      family->second.push_back(seed);
    }
    return family;
  }

  const Campaign& campaign_;
  uint64_t offset_ = campaign_.shard.index - 1;
  Families waiting_;
};

// Of its time, once there is something to shrink.
double share_for_seeds(const Campaign& campaign) {
  if (!campaign.time) return 1;
  return 1 - std::clamp(std::chrono::duration<double>{campaign.time_to_shrink} / *campaign.time, 0.25, 0.75);
}

}  // namespace

void run_campaign(const Campaign& campaign, SeedTest& test) {
  const WallClock::time_point began = WallClock::now();
  const auto is_past = [&](double share_of_time, std::chrono::seconds grace = {}) {
    return campaign.time && WallClock::now() - began >= *campaign.time * share_of_time + grace;
  };

  SeedDealer dealer{campaign};
  Outcome worst = Outcome::passed;
  const auto next_seed = [&](std::optional<uint64_t> last) -> std::optional<uint64_t> {
    const bool has_enough = campaign.stop_at_failure || (campaign.shrinks && is_past(share_for_seeds(campaign)));
    if (worst == Outcome::hopeless || (worst == Outcome::failed && has_enough)) return std::nullopt;
    return dealer.next(last);
  };
  run_workers({.count = campaign.jobs,
               .cpu_limit = campaign.cpu_limit,
               .one_job_each = campaign.process_for_each_seed,
               .core_for_each = campaign.core_for_each_worker,
               .work = [&](uint64_t seed, const Send& send) { test.try_seed(seed, send); },
               .next_job = next_seed,
               .on_result = [&](JobResult result) { worst = std::max(worst, test.take_result(std::move(result))); },
               .should_abort = [&] { return campaign.interrupted() || is_past(1); }});
  if (!campaign.shrinks) return;

  const std::vector<uint64_t> failed = test.seeds_to_shrink();
  size_t next = 0;
  const auto take_shrunk = [&](const JobResult& result) {
    if (!result.messages.empty()) test.take_shrunk(result.job, result.messages);
  };
  run_workers({.count = campaign.jobs,
               .cpu_limit = shrink_cpu_limit,
               .core_for_each = campaign.core_for_each_worker,
               .work = [&](uint64_t seed, const Send& send) { test.shrink(seed, [&] { return !is_past(1); }, send); },
               .next_job =
                   [&](std::optional<uint64_t> /*last*/) {
                     return next < failed.size() ? std::optional{failed[next++]} : std::nullopt;
                   },
               .on_result = take_shrunk,
               .should_abort = [&] { return campaign.interrupted() || is_past(1, overtime); },
               .on_dropped = take_shrunk});
}

}  // namespace klamm::search
