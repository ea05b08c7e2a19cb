#include "reports/relevance.h"

#include <algorithm>

#include "sim/text/words.h"

namespace klamm::reports {

using check::Finding;
using check::Metric;
using scenarios::ExpectationResult;
using scenarios::RunResult;

int relevance(const RunResult& result, const Finding& finding) {
  int rank = 2;
  for (const ExpectationResult& expectation : result.expectations) {
    if (!expectation.counts(finding)) continue;
    if (!expectation.holds()) rank = 0;
    if (expectation.asks_for_harm()) rank = std::min(rank, 1);
  }
  // A measure is explained on request; that matters only if the run is about it.
  if (!check::is_harm(finding.kind) && rank > 0) return result.replay_fixed.empty() ? 3 : 1;
  const auto restates = [&](const Finding& other) { return &other < &finding && other.cause == finding.cause; };
  const bool is_echo = finding.kind == Metric::unnoticed || std::ranges::any_of(result.verdict.findings, restates);
  // Nobody expects order between partitions unless they say so.
  return is_echo || (rank == 2 && finding.mechanism == "no-key") ? 3 : rank;
}

bool counts_as_harm(const RunResult& result, Metric metric) {
  const auto matters = [&](const Finding& finding) { return finding.kind == metric && relevance(result, finding) < 3; };
  if (metric == Metric::out_of_order) return std::ranges::any_of(result.verdict.findings, matters);
  return check::is_harm(metric) && result.verdict[metric] > 0;
}

std::vector<const Finding*> findings_to_show(const RunResult& result) {
  const std::vector<Finding>& all = result.verdict.findings;
  std::vector<std::pair<int, size_t>> ranked;
  for (size_t index = 0; index < all.size(); ++index) {
    int rank = relevance(result, all[index]);
    if (rank == 3) continue;
    // A finding is as relevant as any that restates it.
    for (const Finding& other : all) {
      if (other.cause == all[index].cause) rank = std::min(rank, relevance(result, other));
    }
    ranked.emplace_back(rank, index);
  }
  std::sort(ranked.begin(), ranked.end());
  return mapped(ranked, [&](const auto& entry) { return &all[entry.second]; });
}

}  // namespace klamm::reports
