#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "protocol/events/log.h"
#include "reports/html/run_page.h"
#include "reports/json.h"
#include "reports/junit.h"
#include "reports/text.h"
#include "reports/trace.h"
#include "sim/text/figures.h"
#include "sim/world.h"

namespace klamm::reports {
namespace {

using check::Metric;
using scenarios::Bound;
using scenarios::Expectation;
using scenarios::RunResult;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr Bound any{};
constexpr Bound some{.min = 1};

void add_harm(check::Verdict& verdict, Metric metric, const std::vector<std::string>& scopes, int64_t count) {
  verdict.total[static_cast<size_t>(metric)] += count;
  for (const std::string& scope : scopes) verdict.scoped[scope][static_cast<size_t>(metric)] += count;
  verdict.shares.push_back({metric, scopes, count});
}

Expectation expect(const std::string& scope, const std::string& name, Bound bound) {
  return {.quantity = {scope, name}, .bound = bound};
}

// Three records of shop are lost in orders.
RunResult result_with(const std::vector<Expectation>& expectations) {
  RunResult result{.scenario = "failover",
                   .kafka = "2.8",
                   .trace_hash = 0xabc,
                   .simulated = 47200ms,
                   .faults_played = {{"kill", 1}},
                   .replay = "klamm run failover --seed 1"};
  result.verdict.total[static_cast<size_t>(Metric::sent)] = 100;
  result.verdict.total[static_cast<size_t>(Metric::acked)] = 100;
  add_harm(result.verdict, Metric::lost, {"shop", "orders"}, 3);
  result.verdict.findings.push_back({Metric::lost,
                                     3,
                                     false,
                                     {"shop-7", "shop-8", "shop-9"},
                                     "shop-7 to shop-9",
                                     "acks-one",
                                     "the leader died first",
                                     "Set acks=all."});
  result.verdict.partitions.push_back({"orders-0", 2, {1, 2, 3}, 0, 97, 97});
  result.story.push_back({2s, check::StoryLine::Weight::fault, "broker-1 is killed"});
  result.expectations = scenarios::judge_expectations(expectations, result.verdict);
  return result;
}

TEST(Expectations, HarmFailsARunUnlessItIsNamed) {
  EXPECT_FALSE(result_with({}).passed());
  EXPECT_TRUE(result_with({expect("", "lost", any)}).passed());
  EXPECT_FALSE(result_with({expect("", "lost", any)}).shows_harm());
  EXPECT_TRUE(result_with({expect("", "lost", some)}).shows_harm());
  EXPECT_FALSE(result_with({expect("", "lost", {.min = 4})}).passed());
}

TEST(Expectations, AScopeExcusesOnlyItsOwnHarm) {
  EXPECT_TRUE(result_with({expect("orders", "lost", any)}).passed());
  EXPECT_TRUE(result_with({expect("orders", "lost", any), expect("shop", "lost", some)}).passed());
  EXPECT_FALSE(result_with({expect("clicks", "lost", any)}).passed());
}

TEST(Expectations, NamingAnInvariantExcusesOnlyItsViolations) {
  RunResult result;
  add_harm(result.verdict, Metric::violations, {"isr-holds-committed"}, 1);
  result.expectations = scenarios::judge_expectations({expect("", "isr-holds-committed", any)}, result.verdict);
  EXPECT_TRUE(result.passed());
  result.expectations = scenarios::judge_expectations({expect("", "clean-handover", any)}, result.verdict);
  EXPECT_FALSE(result.passed());
}

TEST(Expectations, AProblemFailsARunWhoseCountsHold) {
  RunResult result = result_with({expect("", "lost", some)});
  result.problems = {"a.yaml:3:1: the step never fired"};
  EXPECT_THAT(text_report(result), AllOf(StartsWith("Failed: "), HasSubstr("the step never fired")));
}

TEST(Text, TellsTheStoryTheHarmItsCauseAndTheReplay) {
  EXPECT_EQ(text_report(result_with({expect("", "lost", some)})),
            "Harm shown, as expected: failover (Kafka 2.8, seed 1, 47.2 s simulated); expected harm: 3 lost\n"
            "\n"
            "  2 s  broker-1 is killed\n"
            "\n"
            "3 records lost: shop-7 to shop-9\n"
            "  Cause   the leader died first.\n"
            "  Advice  Set acks=all.\n"
            "\n"
            "Counts    sent 100, acked 100, lost 3\n"
            "Faults    kill 1\n"
            "Expected  lost 3 (" +
                some.text() +
                ")\n"
                "Replay    klamm run failover --seed 1\n");
  EXPECT_THAT(text_report(result_with({})), HasSubstr("lost is 3, expected 0 by default"));
}

TEST(Headline, CallsHarmExpectedOnlyIfAllOfItIs) {
  RunResult result = result_with({});
  add_harm(result.verdict, Metric::duplicated, {"shop"}, 2);
  const auto remarks = [&] {
    result.expectations = scenarios::judge_expectations(
        {expect("orders", "lost", any), expect("shop", "duplicated", any)}, result.verdict);
    return headline_of(result).remarks_text();
  };
  EXPECT_EQ(remarks(), "expected harm: 3 lost, 2 duplicated");
  add_harm(result.verdict, Metric::duplicated, {"till"}, 1);
  EXPECT_EQ(remarks(), "expected harm: 3 lost; harm that does not fail the run: 3 duplicated");
  for (const Metric metric : {Metric::duplicated, Metric::max_lag})
    result.verdict.gaps[metric] = {check::Source::wire, "not shown"};
  EXPECT_EQ(remarks(), "expected harm: 3 lost; not known: duplicated");
}

TEST(Reports, NameTheBrokenPromiseAndTheWaivers) {
  RunResult result = result_with({});
  result.verdict.findings[0].violation = true;
  result.verdict.findings[0].promise = "acked-is-kept";
  result.verdict.waivers = {{"unclean-election", 7}};
  const RecordedRun run{result, "{}"};
  for (const std::string& report : {text_report(result), run_page({&run, 1}), junit_report({&result, 1})})
    EXPECT_THAT(report, AllOf(HasSubstr("acked-is-kept"), HasSubstr("unclean-election 7")));
  const auto json = nlohmann::json::parse(json_report({&result, 1}));
  EXPECT_EQ(json["findings"][0]["promise"], "acked-is-kept");
  EXPECT_EQ(json["waivers"]["unclean-election"], 7);
}

TEST(Text, FitsOneScreenAndKeepsTheFaults) {
  RunResult result = result_with({});
  for (int index = 0; index < 500; ++index) {
    result.story.push_back({3s + index * 1s, check::StoryLine::Weight::detail, std::string(1 + index % 26, 'x')});
    result.verdict.findings.push_back(result.verdict.findings.front());
    result.verdict.findings.back().cause += " and again" + std::to_string(index);
  }
  result.story.push_back({600s, check::StoryLine::Weight::fault, "broker-2 loses power"});
  const std::string report = text_report(result, {.width = 60});
  EXPECT_LE(std::count(report.begin(), report.end(), '\n'), 32);
  EXPECT_THAT(report, AllOf(HasSubstr("broker-1 is killed"), HasSubstr("broker-2 loses power")));
  for (size_t start = report.find('\n') + 1; start < report.size(); start = report.find('\n', start) + 1) {
    EXPECT_LE(report.find('\n', start) - start, 60U);
  }
}

TEST(UsersText, StaysTextInEveryReport) {
  const std::string odd =
      "</failure>\"&\x1b[2J\n\xff\xe2\x80\xae"
      "caf\xc3\xa9";
  RunResult result = result_with({});
  result.scenario = result.replay = result.story[0].text = result.verdict.findings[0].summary =
      result.verdict.findings[0].cause = odd;
  result.problems = {odd};
  EXPECT_EQ(printable(odd), "</failure>\"&\\x1b[2J\\x0a\\xff\\u202ecaf\xc3\xa9");
  for (const std::string& report :
       {text_report(result), text_line(result), junit_report({&result, 1}), json_report({&result, 1})}) {
    EXPECT_THAT(report, AllOf(Not(HasSubstr("\x1b")), Not(HasSubstr("\xff")), Not(HasSubstr("\xe2\x80\xae"))));
  }
  const std::string xml = junit_report({&result, 1});
  EXPECT_EQ(xml.find("</failure>"), xml.rfind("</failure>"));
  EXPECT_THAT(xml, HasSubstr("name=\"&lt;/failure&gt;&quot;&amp;"));
  EXPECT_THAT(nlohmann::json::parse(json_report({&result, 1}))["scenario"].get<std::string>(),
              StartsWith("</failure>\"&\x1b[2J\n"));
}

TEST(Json, HasEveryCountAndIsAListForSeveralRuns) {
  const std::vector<RunResult> results{result_with({}), result_with({expect("", "lost", some)})};
  const auto json = nlohmann::json::parse(json_report({results.data(), 1}));
  EXPECT_EQ(json["format"], 1);
  EXPECT_EQ(json["passed"], false);
  EXPECT_EQ(json["trace_hash"], "0000000000000abc");
  EXPECT_EQ(json["sim_seconds"], 47.2);
  EXPECT_EQ(json["counts"].size(), 22U);
  EXPECT_EQ(json["counts"]["lost"], 3);
  EXPECT_EQ(json["findings"][0]["records"][2], "shop-9");
  EXPECT_EQ(json["partitions"]["orders-0"]["isr"], (nlohmann::json{1, 2, 3}));
  EXPECT_EQ(nlohmann::json::parse(json_report(results))[1]["passed"], true);
  EXPECT_THAT(junit_report(results), HasSubstr("tests=\"2\" failures=\"1\""));
  EXPECT_EQ(text_total(results), "2 scenarios: 1 showed harm as expected, 0 passed, 1 failed\n");
}

TEST(Trace, NamesEachField) {
  sim::World world{1};
  const sim::Host& host = world.add_host("broker-1", [](sim::Host&) {});
  using protocol::events::LogStartMoved;
  const LogStartMoved moved{world.names().intern("orders-0"), 5, protocol::events::LogStartReason::retention_size, 1024,
                            9};
  EXPECT_EQ(trace_line({&LogStartMoved::type, sim::Instant{3ms}, host.id(), &moved}, world),
            R"({"us":3000,"host":"broker-1","event":"log_start_moved","partition":"orders-0","start_offset":5,)"
            R"("reason":"retention_size","limit":1024,"size":9})"
            "\n");
}

TEST(Words, ReadAsAPersonWouldWriteThem) {
  EXPECT_EQ(span_text(0s), "0 ms");
  EXPECT_EQ(span_text(1500ms), "1.5 s");
  EXPECT_EQ(span_text(1008min), "16 h 48 min");
  EXPECT_EQ(span_text(168h), "7 d");
  EXPECT_EQ(moment_text(100s), "100 s");
  EXPECT_EQ(size_text(1536), "1.5 KiB");
  EXPECT_EQ(counted(1234567, "record"), "1,234,567 records");
  EXPECT_EQ(list_text({"a", "b", "c", "d"}), "a, b and 2 more");
}

}  // namespace
}  // namespace klamm::reports
