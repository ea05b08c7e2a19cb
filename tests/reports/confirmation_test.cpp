// The comparison of `klamm confirm`, on results that are made up.
#include "search/confirmation.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "reports/confirmation_report.h"
#include "scenarios/file/reader.h"
#include "scenarios/run/run.h"

namespace klamm::search {
namespace {

using check::Metric;
using scenarios::RunResult;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

RunResult calm_run() { return {.scenario = "orders", .kafka = "4.2.1", .faults_played = {{"kill", 1}}}; }

RunResult harmed(Metric kind, int64_t count, const std::string& mechanism, bool violation = false,
                 RunResult result = calm_run()) {
  result.verdict.total[static_cast<size_t>(kind)] += count;
  result.verdict.total[static_cast<size_t>(Metric::violations)] += violation ? 1 : 0;
  result.verdict.findings.push_back({.kind = kind, .count = count, .violation = violation, .mechanism = mechanism});
  return result;
}

RunResult expecting(const std::string& name, int64_t at_least, int64_t actual) {
  RunResult result = calm_run();
  result.expectations.push_back({{.quantity = {.name = name}, .bound = {.min = at_least}}, false, actual});
  return result;
}

std::vector<std::string> differences(const RunResult& model, const RunResult& real) {
  return compare_runs(model, real).differences();
}

TEST(Confirmation, CountsAgreeWithinTenOrAFactorOfTwo) {
  for (const auto& [one, other, agree] : std::initializer_list<std::tuple<int64_t, int64_t, bool>>{
           {1, 11, true}, {1, 12, false}, {10, 20, true}, {10, 21, false}, {400, 800, true}, {400, 801, false}}) {
    EXPECT_EQ(compare_runs(harmed(Metric::lost, one, "m"), harmed(Metric::lost, other, "m")).agrees(), agree) << other;
    EXPECT_EQ(counts_agree(other, one), agree) << other;
  }
}

TEST(Confirmation, AHarmOfOneRunIsADifferenceHoweverSmall) {
  EXPECT_THAT(differences(calm_run(), calm_run()), IsEmpty());
  EXPECT_THAT(differences(harmed(Metric::lost, 1, "m"), calm_run()), ElementsAre("only the model has lost"));
  EXPECT_THAT(differences(calm_run(), harmed(Metric::exits, 1, "m")), ElementsAre("only the real brokers have exits"));
}

TEST(Confirmation, OrderBetweenPartitionsIsNoHarmButThatOfAKeyIs) {
  EXPECT_THAT(differences(harmed(Metric::out_of_order, 50, "no-key"), calm_run()), IsEmpty());
  EXPECT_THAT(differences(harmed(Metric::out_of_order, 1, "key-moved"), calm_run()),
              ElementsAre("only the model has out_of_order"));
}

TEST(Confirmation, ExitsAgreeWhetherOrNotTheyAreExplained) {
  RunResult unexplained = harmed(Metric::exits, 1, "exit");
  unexplained.verdict.findings.clear();
  EXPECT_THAT(differences(unexplained, harmed(Metric::exits, 1, "exit")), IsEmpty());
}

TEST(Confirmation, MechanismsAndViolationsMustBeTheSame) {
  const RunResult model = harmed(Metric::lost, 5, "unclean-election");
  for (const RunResult& real :
       {harmed(Metric::lost, 5, "power-loss"), harmed(Metric::lost, 5, "unclean-election", true),
        harmed(Metric::lost, 1, "power-loss", false, model)})
    EXPECT_THAT(differences(model, real), ElementsAre("lost has other mechanisms"));
}

TEST(Confirmation, WhatTheRealRunCannotKnowIsListedAndNotCompared) {
  RunResult model = harmed(Metric::isr_holds_committed, 1, "m", true, expecting("elections", 1, 1));
  RunResult real = calm_run();
  real.verdict.gaps.emplace(Metric::isr_holds_committed, check::Gap{check::Source::broker, "it is in memory"});
  real.problems = {"orders.yaml:9:1: 'elections' is not known: it is in memory"};
  real.asks_for_unknown = true;
  const Confirmation both = compare_runs(model, real);
  EXPECT_TRUE(both.agrees());
  EXPECT_THAT(both.not_compared, ElementsAre("isr-holds-committed", "elections"));
  EXPECT_EQ(meets_expect(real), std::nullopt);
  EXPECT_THAT(reports::confirmation_text(both), HasSubstr("Not compared  isr-holds-committed, elections\n"));

  real.problems.insert(real.problems.begin(), "the step never fired");
  EXPECT_FALSE(compare_runs(model, real).agrees());
}

TEST(Confirmation, RunsThatDidNotPlayTheScenarioNeverAgree) {
  RunResult stuck = calm_run();
  stuck.problems = {"the step never fired"};
  EXPECT_THAT(differences(calm_run(), stuck),
              ElementsAre("the real brokers did not play the scenario: the step never fired"));
  EXPECT_THAT(differences(stuck, calm_run()), ElementsAre(HasSubstr("the model did not play")));
  EXPECT_THAT(differences(stuck, stuck), ElementsAre(HasSubstr("neither run played")));
  RunResult idle = calm_run();
  idle.faults_played.clear();
  EXPECT_THAT(differences(calm_run(), idle), ElementsAre("no fault was played on the real brokers"));
}

TEST(Confirmation, AnExpectedMeasureMustHoldInBothOrNeither) {
  EXPECT_THAT(differences(expecting("skew", 80, 90), expecting("skew", 80, 50)),
              ElementsAre("skew is as expected (>= 80) only on the model"));
  EXPECT_THAT(differences(expecting("max_lag", 80, 90), expecting("max_lag", 80, 900)), IsEmpty());
  EXPECT_THAT(differences(expecting("acked", 100, 100), expecting("acked", 100, 99)), IsEmpty());
  EXPECT_FALSE(compare_runs(expecting("acked", 5, 5), expecting("acked", 5, 0)).agrees());
}

TEST(Confirmation, ChecksMustEndAlike) {
  RunResult model = calm_run();
  RunResult real = calm_run();
  model.checks = {{"balance", true}};
  real.checks = {{"balance", false}};
  EXPECT_THAT(differences(model, real), ElementsAre("the check balance has another outcome"));
  EXPECT_THAT(differences(real, real), IsEmpty());
}

TEST(Confirmation, SaysWhenTheExpectedHarmIsInNeither) {
  const Confirmation both = compare_runs(expecting("lost", 1, 0), expecting("lost", 1, 0));
  EXPECT_TRUE(both.agrees());
  EXPECT_THAT(reports::confirmation_text(both), HasSubstr("neither has the harm that the file expects (lost)"));
}

TEST(Confirmation, NamesASeedWithWhichTheModelAgrees) {
  // Where the leader is decides whether anything is lost.
  const scenarios::Scenario plan = scenarios::read_scenario(R"(
topics: {orders: {replicas: 1}}
producers: {shop: {topic: orders, count: 5}}
steps: [{at: 1s, wipe: broker-1, for: 1s}]
)",
                                                            "orders.yaml", {})
                                       .scenario;
  const auto run = [&](uint64_t seed) { return scenarios::run_scenario(plan, {.seed = seed}); };
  for (uint64_t own = 1; own <= 4; ++own) {
    const std::optional<uint64_t> seed = find_agreeing_seed(plan, run(own));
    ASSERT_GT(seed, own);
    EXPECT_EQ(run(*seed).verdict[Metric::lost], run(own).verdict[Metric::lost]);
  }

  const RunResult real = harmed(Metric::reordered, 1, "m", false, run(1));
  EXPECT_EQ(find_agreeing_seed(plan, real), std::nullopt);

  Confirmation both = compare_runs(calm_run(), real);
  both.agreeing_seed = 7;
  EXPECT_FALSE(both.agrees());
  EXPECT_THAT(reports::confirmation_json({&both, 1}), HasSubstr("plays these steps with seed 7"));
}

TEST(Confirmation, ReportsShowBothSidesAndMarkDifferences) {
  RunResult real = harmed(Metric::lost, 90, "m");
  real.real_kafka = "4.2.1";
  const Confirmation both = compare_runs(harmed(Metric::lost, 9, "m"), real);
  const std::string text = reports::confirmation_text(both);
  EXPECT_THAT(text, testing::StartsWith("Differ: orders (the model and real Kafka 4.2.1, seed 1); lost is 9 on"));
  EXPECT_THAT(text, HasSubstr("\n! lost    9 (m)   90 (m)\n"));
  const nlohmann::json json = nlohmann::json::parse(reports::confirmation_json({&both, 1}));
  EXPECT_EQ(json["agrees"], false);
  EXPECT_EQ(json["real"]["counts"]["lost"], 90);
  EXPECT_FALSE(json["model"].contains("real_kafka"));
}

}  // namespace
}  // namespace klamm::search
