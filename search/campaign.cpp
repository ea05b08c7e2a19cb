#include "search/campaign.h"

#include <fmt/core.h>

#include "protocol/events/common.h"
#include "scenarios/file/writer.h"
#include "search/workers.h"
#include "search/fuzz.h"

namespace klamm::search {
namespace {

using WallClock = std::chrono::steady_clock;

constexpr std::chrono::seconds seed_cpu_limit{300};
constexpr std::chrono::seconds shrink_cpu_limit{900};
// How long past `time` a shrinker may take to finish its last run.
constexpr std::chrono::seconds overtime{1};

class Director {
 public:
  Director(const scenarios::Scenario& scenario, const Campaign& campaign) : scenario_(scenario), campaign_(campaign) {
    const std::string identity =
        fmt::format("{} {} {}", scenarios::write_scenario(scenario), campaign.first_seed, campaign.seeds.value_or(0));
    summary_.scenario = scenario.name;
    summary_.fingerprint = fmt::format("{:016x}", static_cast<uint64_t>(protocol::events::content_hash(identity)));
    summary_.shards = {campaign.shard};
  }

  Summary run() {
    try_seeds();
    if (campaign_.shrinks) shrink_failures();
    summary_.interrupted = campaign_.interrupted();
    summary_.wall_seconds = std::chrono::duration<double>(elapsed()).count();
    return std::move(summary_);
  }

 private:
  WallClock::duration elapsed() const { return WallClock::now() - began_; }
  bool is_past(double share_of_time) const { return campaign_.time && elapsed() >= *campaign_.time * share_of_time; }

  std::optional<uint64_t> next_seed() {
    const uint64_t offset = campaign_.shard.index - 1 + seeds_begun_++ * campaign_.shard.of;
    if (offset >= campaign_.seeds.value_or(UINT64_MAX)) return std::nullopt;
    // Once there is something to shrink, a quarter of the time is kept for that.
    if (summary_.seeds_failed > 0 && (campaign_.stop_at_failure || (campaign_.shrinks && is_past(0.75))))
      return std::nullopt;
    for (const Failure& failure : summary_.failures) {
      if (failure.diagnosis.signature.stalls()) return std::nullopt;
    }
    return campaign_.first_seed + offset;
  }

  Summary summary_of(const JobResult& result) const {
    if (result.end == JobResult::End::answered) return summary_from_json(result.text);
    if (result.end == JobResult::End::crashed) {
      return lost_seed(scenario_, result.job,
                       {{std::string{crash_kind}, result.text}, "its process died: " + result.text});
    }
    return lost_seed(
        scenario_, result.job,
        {{std::string{hang_kind}}, fmt::format("it was still running after {} s of CPU time", seed_cpu_limit.count())});
  }

  void try_seeds() {
    supervise({.workers = campaign_.jobs,
               .cpu_limit = seed_cpu_limit,
               .work = [this](uint64_t seed) { return to_json(try_seed(scenario_, seed, campaign_.log)); },
               .next_job = [this] { return next_seed(); },
               .on_result =
                   [this](const JobResult& result) {
                     summary_.add(summary_of(result));
                     campaign_.on_progress(summary_);
                   },
               .should_abort = [this] { return campaign_.interrupted() || is_past(1); }});
  }

  void shrink_failures() {
    std::vector<Failure>& failures = summary_.failures;
    size_t next = 0;
    supervise(
        {.workers = campaign_.jobs,
         .cpu_limit = shrink_cpu_limit,
         .work =
             [&](uint64_t index) {
               return to_json(
                   {.failures = {shrink_failure(scenario_, failures[index], [this] { return !is_past(1); })}});
             },
         .next_job = [&]() -> std::optional<uint64_t> {
           while (next < failures.size() && !failures[next].diagnosis.signature.can_be_shrunk()) ++next;
           return next < failures.size() ? std::optional{next++} : std::nullopt;
         },
         .on_result =
             [&](const JobResult& result) {
               // If the shrinker died, the whole plan stands.
               if (result.end == JobResult::End::answered)
                 failures[result.job] = summary_from_json(result.text).failures.at(0);
               campaign_.on_progress(summary_);
             },
         .should_abort =
             [this] { return campaign_.interrupted() || (campaign_.time && elapsed() > *campaign_.time + overtime); }});
  }

  const scenarios::Scenario& scenario_;
  const Campaign& campaign_;
  WallClock::time_point began_ = WallClock::now();
  uint64_t seeds_begun_ = 0;
  Summary summary_;
};

}  // namespace

Summary run_campaign(const scenarios::Scenario& scenario, const Campaign& campaign) {
  return Director{scenario, campaign}.run();
}

}  // namespace klamm::search
