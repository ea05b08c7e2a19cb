#include "scenarios/run/run.h"

#include <gtest/gtest.h>

#include "scenarios/file/reader.h"
#include "sim/child_process.h"

namespace klamm::scenarios {
namespace {

Scenario with_steps(const std::string& steps) {
  const std::string opening = R"(
topics: {orders: {partitions: 1, replicas: 3}}
producers: {shop: {topic: orders, count: 40, every: 100ms}}
consumers: {billing: {topics: [orders]}}
steps: )";
  return read_scenario(opening + steps, "test.yaml").scenario;
}

TEST(Pause, LeavesNoMarkOnTheTrace) {
  const Scenario scenario = with_steps("[{at: 1s, kill: leader of orders-0, for: 2s}, {at: 20s, skip: 2h}]");
  const uint64_t unpaused = run_scenario(scenario, {}).trace_hash;
  for (const sim::Duration time : std::initializer_list<sim::Duration>{0s, 1s, 1234567us, 3s, 1h}) {
    scenarios::Run run{scenario, {}};
    run.start();
    const sim::World& world = run.simulation().world();
    std::vector<sim::Duration> pauses;
    run.pause_at(time, [&] { pauses.push_back(world.now() - world.origin()); });
    EXPECT_EQ(run.finish().trace_hash, unpaused);
    EXPECT_EQ(pauses, std::vector<sim::Duration>{time == 1h ? 2h + 20s : time});
  }
}

TEST(Pause, AForkTakesItsOwnStepsAndLeavesTheOriginalAlone) {
  const Scenario scenario = with_steps("[]");
  const std::vector<Step> kill = with_steps("[{kill: leader of orders-0, for: 20s}]").steps;
  scenarios::Run run{scenario, {}};
  run.start();
  run.pause_at(2s, [&] {
    sim::ChildProcess fork{SIGKILL, [&] {
                             run.play(kill);
                             return run.finish().verdict[check::Metric::elections] > 0 ? 0 : 1;
                           }};
    EXPECT_EQ(fork.wait(), 0);
  });
  const RunResult original = run.finish();
  EXPECT_EQ(original.verdict[check::Metric::elections], 0);
  EXPECT_EQ(original.trace_hash, run_scenario(scenario, {}).trace_hash);
}

}  // namespace
}  // namespace klamm::scenarios
