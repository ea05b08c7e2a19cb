#include "scenarios/run/evidence.h"

#include <algorithm>

namespace klamm::scenarios {
namespace {

using check::Metric;

bool is_harm_unasked(const RunResult& result, Metric metric) {
  switch (metric) {
    // An echo of `lost` and `dropped`; retention at work; a disk fault itself.
    case Metric::unnoticed:
    case Metric::expired:
    case Metric::offline_directories: return false;
    case Metric::repeated: return result.verdict[metric] != result.verdict[Metric::reprocessed];
    // Nobody expects order between partitions unless they say so.
    case Metric::out_of_order:
      return std::ranges::any_of(result.verdict.findings, [](const check::Finding& finding) {
        return finding.kind == Metric::out_of_order && finding.mechanism != "no-key";
      });
    default: return true;
  }
}

HarmSeen::Standing standing_of(const RunResult& result, const check::MetricInfo& info, int64_t count) {
  int64_t allowed = 0;
  bool all_hold = true;
  for (const ExpectationResult& judged : result.expectations) {
    if (judged.metric() != info.metric) continue;
    if (!judged.holds() && judged.actual == count) return HarmSeen::Standing::failing;
    all_hold = all_hold && judged.holds();
    allowed += judged.actual;
  }
  // Violations can be allowed through their invariants.
  const bool is_covered = allowed >= count || info.metric == Metric::violations;
  return all_hold && is_covered ? HarmSeen::Standing::expected : HarmSeen::Standing::unforeseen;
}

}  // namespace

std::vector<HarmSeen> harms_in(const RunResult& result) {
  std::vector<HarmSeen> harms;
  for (const check::MetricInfo& info : check::all_metrics()) {
    const int64_t count = result.verdict[info.metric];
    if (count == 0 || !check::is_harm(info.metric) || !result.verdict.knows(info.metric)) continue;
    const bool is_named = std::ranges::count(result.expectations, info.metric, &ExpectationResult::metric) > 0;
    if (is_harm_unasked(result, info.metric) || is_named)
      harms.push_back({info.metric, count, standing_of(result, info, count)});
  }
  return harms;
}

std::vector<std::string> unknown_counts(const RunResult& result) {
  std::vector<std::string> names;
  for (const check::MetricInfo& info : check::all_metrics()) {
    if (info.kind != check::MetricKind::measure && !result.verdict.knows(info.metric)) names.emplace_back(info.name);
  }
  return names;
}

std::vector<std::string> caveats_of(const RunResult& result) {
  std::vector<std::string> caveats = result.caveats;
  caveats.insert(caveats.end(), result.verdict.caveats.begin(), result.verdict.caveats.end());
  if (result.verdict.knows(Metric::acked) && result.verdict[Metric::acked] == 0) {
    const bool sent_none = result.verdict.knows(Metric::sent) && result.verdict[Metric::sent] == 0;
    caveats.emplace_back(sent_none ? "no record sent" : "no record acked");
  }
  return caveats;
}

}  // namespace klamm::scenarios
