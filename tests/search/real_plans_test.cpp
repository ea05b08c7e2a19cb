// Plans for real brokers. Nothing is run, so the jars and the Java are empty files.
#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "scenarios/file/reader.h"
#include "scenarios/file/writer.h"
#include "scenarios/run/topology.h"
#include "search/plan.h"
#include "search/player.h"
#include "search/twin_plans.h"

namespace klamm::search {
namespace {

namespace fs = std::filesystem;
using scenarios::Scenario;
using scenarios::write_scenario;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

const std::string workload = R"(
topics: {orders: {partitions: 2, replicas: 3}}
producers: {shop: {topic: orders, count: 100, every: 100ms}}
)";
const std::string with_faults = workload + "faults: {targets: [brokers, controllers], from: 2s}\n";
const std::string under_zookeeper = with_faults + "cluster: {mode: zookeeper}\n";

class RealPlans : public testing::Test {
 protected:
  RealPlans() {
    std::string pattern = fs::canonical(fs::temp_directory_path()) / "klamm-XXXXXX";
    folder = mkdtemp(pattern.data());
    fs::create_directory(folder / "bin");
    for (const char* file : {"bin/java", "kafka_2.13-3.9.1.jar", "kafka-clients-3.9.1.jar", "a-sources.jar"})
      std::ofstream{folder / file} << "";
    std::ofstream{folder / "release"} << "JAVA_VERSION=\"21.0.1\"\n";
    fs::permissions(folder / "bin/java", fs::perms::owner_all);
    setenv("JAVA_HOME", folder.c_str(), 1);
  }
  ~RealPlans() override { fs::remove_all(folder); }

  Scenario real(const std::string& text) const {
    return scenarios::read_scenario(text, "a.yaml", {.real_kafka = folder}).scenario;
  }
  static Scenario model(const std::string& text) {
    return scenarios::read_scenario(text, "a.yaml", {.kafka = "3.9.1"}).scenario;
  }

  fs::path folder;
};

TEST_F(RealPlans, EveryClusterGetsTheRelease) {
  const Scenario scenario = real("kafka: '1.1'\nclusters: {a: {}, b: {}}");
  const scenarios::RealKafka found{
      folder, {"kafka-clients-3.9.1.jar", "kafka_2.13-3.9.1.jar"}, "3.9.1", folder / "bin/java", 21};
  EXPECT_EQ(scenario.kafka.name(), "3.9.1");
  EXPECT_EQ(scenario.clusters.at(0).real, found);
  EXPECT_EQ(scenario.clusters.at(1).real, found);
}

TEST_F(RealPlans, SettingsThatTheModelLacksAreKeptWithoutAWarning) {
  const std::string text = R"(
cluster: {config: {num.io.threads: 2, group.consumer.session.timeout.ms: 50s, confluent.list: [a, b]}}
topics: {orders: {config: {preallocate: true}}}
steps: [{alter_config: {topic: orders, config: {preallocate: false}, unset: [local.retention.ms]}}]
)";
  const scenarios::ParsedScenario reading =
      scenarios::read_scenario(text, "a.yaml", {.real_kafka = folder, .settings = {"cluster:num.io.threads=3"}});
  const Scenario& scenario = reading.scenario;
  EXPECT_THAT(reading.warnings, ElementsAre());
  EXPECT_THAT(reading.applied.settings, ElementsAre("cluster:num.io.threads=3"));
  EXPECT_THAT(scenario.clusters.front().other_settings,
              ElementsAre(Pair("group.consumer.session.timeout.ms", "50000"), Pair("confluent.list", "a,b"),
                          Pair("num.io.threads", "3")));
  EXPECT_THAT(scenarios::new_topic(scenario.topics.front()).config, ElementsAre(Pair("preallocate", "true")));
  EXPECT_EQ(real(write_scenario(scenario)), scenario);
  EXPECT_THAT(write_scenario(scenario), HasSubstr("preallocate: false"));
  EXPECT_THAT(write_scenario(plan_twins(scenario, 1).model), Not(HasSubstr("preallocate")));
}

TEST_F(RealPlans, AFamilySharesAllButItsFaults) {
  for (const std::string& text : {workload, with_faults}) {
    const auto shared_part = [&](uint64_t seed) {
      Scenario plan = plan_faults(real(text), seed);
      EXPECT_TRUE(is_played_from_a_snapshot(plan));
      plan.seed.reset();
      plan.meanwhile.clear();
      return write_scenario(plan);
    };
    EXPECT_THAT(shared_part(70), HasSubstr(text == workload ? "start_up: {seed: 65, at_most: 0s}"
                                                            : "start_up: {seed: 65, at_least: 2s, at_most: 0s}"));
    EXPECT_EQ(shared_part(70), shared_part(128));
    EXPECT_NE(shared_part(70), shared_part(129));
  }
}

TEST_F(RealPlans, APlansFileIsPlannedAsItself) {
  const std::string file = write_scenario(plan_faults(real(under_zookeeper), 7));
  EXPECT_EQ(write_scenario(plan_faults(real(file), 7)), file);
}

TEST_F(RealPlans, ASeedDrawsTheFaultsThatItDrawsOnTheModel) {
  for (uint64_t seed = 1; seed <= 20; ++seed)
    EXPECT_EQ(plan_faults(real(with_faults), seed).meanwhile, plan_faults(model(with_faults), seed).steps);
}

TEST_F(RealPlans, FaultsHitZooKeeperInPlaceOfControllers) {
  std::string steps;
  for (uint64_t seed = 1; seed <= 50; ++seed) {
    for (const scenarios::Step& step : plan_faults(real(under_zookeeper), seed).meanwhile) steps += step.text();
  }
  EXPECT_THAT(steps, HasSubstr("zookeeper"));
  EXPECT_THAT(steps, Not(HasSubstr("controller-")));
}

TEST_F(RealPlans, TwinsAreTheModelsPlanUnderEachSidesNames) {
  for (uint64_t seed = 1; seed <= 50; ++seed) {
    const TwinPlans twins = plan_twins(real(under_zookeeper), seed);
    EXPECT_EQ(twins.model, plan_faults(model(under_zookeeper), seed));
    EXPECT_EQ(twins.real.meanwhile, plan_faults(real(under_zookeeper), seed).meanwhile);
    EXPECT_EQ(twins.real.clusters.front().settings, twins.model.clusters.front().settings);
    EXPECT_NO_THROW(real(write_scenario(twins.real)));
  }
  const TwinPlans twins = plan_twins(real(workload + "cluster: {mode: zookeeper}\nsteps: [{kill: zookeeper}]"), 1);
  EXPECT_EQ(twins.model.steps.at(0).text(), "{kill: controller-1}");
  EXPECT_EQ(twins.real.steps.at(0).text(), "{kill: zookeeper}");
}

}  // namespace
}  // namespace klamm::search
