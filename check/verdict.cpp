#include "check/verdict.h"

#include <fmt/core.h>

#include "check/history/fetching.h"
#include "check/history/history.h"
#include "check/history/queues.h"
#include "check/judges/judges.h"
#include "sim/defect.h"

namespace klamm::check {
namespace {

std::vector<PartitionSummary> summarise_partitions(const History& history) {
  const Facts& facts = history.facts();
  std::vector<PartitionSummary> summaries;
  for (const PartitionFacts& partition : facts.partitions) {
    if (partition.internal || !partition.exists()) continue;
    const PartitionState state = *history.partition(partition.name);
    std::vector<int64_t> isr{state.isr.begin(), state.isr.end()};
    std::ranges::sort(isr);
    summaries.push_back(
        {facts.text_of(partition.name), state.leader_id, std::move(isr), state.start, state.end, state.high_watermark});
  }
  return summaries;
}

void add_limits_of_silence(const Facts& facts, Verdict& verdict) {
  using enum Metric;
  const Gap gap =
      facts.sources.has_programs()
          ? Gap{Source::program, "cannot be known of a program that does not print the id of each record", true}
          : Gap{Source::wire, "the wire does not show it; report it with POST /history", true};
  for (const Metric metric : {out_of_order, aborted_reads, max_lag, max_delay, max_rate})
    verdict.gaps.emplace(metric, gap);
}

void add_limits_of_fetches(const Facts& facts, const GroupFacts& group, Verdict& verdict) {
  using enum Metric;
  add_limits_of_silence(facts, verdict);
  const std::string& client = facts.text_of(group.clients.empty() ? group.name : group.clients.front());
  if (group.fetching.as_reported.get(processed) > 0)
    verdict.caveats.push_back(client + " prints only the odd id, and is judged by its fetches and commits");
  for (PartitionId id = 0; id < std::ssize(facts.partitions) && group.fetching.commits; ++id) {
    const CopyId copy = group.progress.get(id).client != sim::Name::none ? first_uncommitted(facts, group, id) : none;
    if (copy == none || is_abandoned(facts, group, copy)) continue;
    return verdict.caveats.push_back(
        fmt::format("{} has not committed all that it fetched, and may not have finished it", client));
  }
}

}  // namespace

int64_t Verdict::value(std::string_view name, std::string_view scope) const {
  if (const std::string_view error = error_in(name); !error.empty()) {
    const auto found = errors.find({std::string{scope}, std::string{error}});
    return found == errors.end() ? 0 : found->second;
  }
  const std::optional<Metric> metric = find_metric(name);
  KLAMM_ASSERT(metric);
  if (scope.empty()) return (*this)[*metric];
  const auto found = scoped.find(scope);
  return found == scoped.end() ? 0 : found->second[static_cast<size_t>(*metric)];
}

int64_t Verdict::value_outside(Metric metric, std::span<const std::string> scopes) const {
  int64_t count = 0;
  for (const Share& share : shares) {
    const bool is_inside = std::ranges::find_first_of(share.scopes, scopes) != share.scopes.end();
    if (share.metric == metric && !is_inside) count += share.count;
  }
  return count;
}

const Gap* Verdict::gap_in(Metric metric) const {
  const auto found = gaps.find(metric);
  return found != gaps.end() ? &found->second : nullptr;
}

bool Verdict::knows(Metric metric) const {
  const Gap* gap = gap_in(metric);
  // Harm that is found is true, whatever else went unseen.
  return gap == nullptr || (gap->is_lower_bound && is_harm(metric) && (*this)[metric] > 0);
}

Verdict judge(const History& history, Settled settled) {
  const Facts& facts = history.facts();
  const FinalLogs logs{facts};
  Findings findings{facts};
  const JudgeContext judging{facts, logs, findings, settled == Settled::yes};
  judge_sends(judging);
  judge_calls(judging);
  judge_order(judging);
  judge_reading(judging);
  judge_repeats(judging);
  judge_queues(judging);
  judge_replicas(judging);
  judge_compaction(judging);
  judge_breaches(judging);
  judge_progress(judging);
  take_measures(judging);
  Verdict verdict = findings.close();
  verdict.partitions = summarise_partitions(history);
  for (const MetricInfo& info : all_metrics()) {
    if (const std::optional<Gap> gap = facts.sources.gap_in(info.metric)) verdict.gaps.emplace(info.metric, *gap);
  }
  for (const GroupFacts& group : facts.groups) {
    if (group.is_judged_by_fetches()) add_limits_of_fetches(facts, group, verdict);
    if (is_judged_by_acknowledgements(facts, group)) add_limits_of_silence(facts, verdict);
  }
  if (facts.sources.has_unreadable())
    verdict.caveats.emplace_back("the checker could not read all that the brokers received, sent or stored");
  // Beside programs, a scenario can still expect such harm of its own producers.
  if (facts.sources.is_served())
    std::erase_if(verdict.findings, [&](const Finding& finding) { return !verdict.knows(finding.kind); });
  return verdict;
}

}  // namespace klamm::check
