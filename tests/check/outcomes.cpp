#include "tests/check/outcomes.h"

#include <gtest/gtest.h>

namespace klamm::check {

std::string harm(const FakeCluster& run, Settled settled) {
  const Verdict verdict = judge(run.history, settled);
  std::string text;
  for (const MetricInfo& info : all_metrics()) {
    if (!is_harm(info.metric) || verdict[info.metric] == 0) continue;
    text += (text.empty() ? "" : " ") + std::string{info.name} + "=" + std::to_string(verdict[info.metric]);
  }
  return text;
}

Finding finding(const FakeCluster& run, Metric kind) {
  for (const Finding& found : judge(run.history).findings) {
    if (found.kind == kind) return found;
  }
  ADD_FAILURE() << "no finding of " << info_of(kind).name << " among " << harm(run);
  return {};
}

std::string ruling(const FakeCluster& run, Metric kind) {
  const Finding found = finding(run, kind);
  return (found.violation ? "breaks " + found.promise : found.waiver) + (found.bug.empty() ? "" : " " + found.bug);
}

void produce(FakeCluster& run, int64_t count) {
  for (int64_t number = 1; number <= count; ++number) run.produce(number);
}

void fail_over(FakeCluster& run, Offset end, const FakeCluster::Brokers& isr, events::Election election) {
  run.elect(2, isr, election);
  run.truncate(1, end);
  run.truncate(3, end);
  run.set_isr({1, 2, 3});
}

}  // namespace klamm::check
