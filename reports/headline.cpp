#include "reports/headline.h"

#include <fmt/format.h>

#include <algorithm>

#include "reports/fuzz_report.h"
#include "reports/phrases.h"
#include "scenarios/run/evidence.h"
#include "sim/text/figures.h"

namespace klamm::reports {
namespace {

using check::Metric;
using scenarios::RunResult;
using Standing = scenarios::HarmSeen::Standing;
using Words = std::vector<std::string>;

// "50 aborted reads", "3 lost". The name may be one that only another version has.
std::string harm_text(const std::string& name, int64_t count) {
  const std::optional<Metric> metric = check::find_metric(name);
  if (metric && check::info_of(*metric).kind == check::MetricKind::invariant)
    return fmt::format("{} broken ({})", name, number_text(count));
  if (metric == Metric::failed) return counted(count, "failed send");
  std::string words = name;
  std::ranges::replace(words, '_', ' ');
  if (count == 1 && metric == Metric::offline_directories) words = "offline directory";
  if (count == 1 && words.ends_with('s')) words.pop_back();
  return fmt::format("{} {}", number_text(count), words);
}

std::string in_seeds(const std::string& what, int64_t seeds) {
  return fmt::format("{} in {}", what, counted(seeds, "seed"));
}

void add_list(Words& remarks, std::string_view label, const Words& items) {
  if (!items.empty()) remarks.push_back(fmt::format("{}: {}", label, fmt::join(items, ", ")));
}

void add_harm(Headline& headline, const Words& expected, const Words& other) {
  add_list(headline.remarks, "expected harm", expected);
  add_list(headline.remarks, headline.mood == Mood::bad ? "other harm" : "harm that does not fail the run", other);
  if (headline.mood == Mood::good && !(expected.empty() && other.empty())) headline.mood = Mood::notable;
}

void add_idleness(Words& remarks, const std::map<std::string, int64_t>& played, std::optional<int64_t> drawn) {
  if (played.empty()) {
    remarks.emplace_back("no fault played");
  } else if (drawn == 0) {
    remarks.emplace_back("no random fault played");
  }
}

std::string on_real_kafka(const std::string& version) { return version.empty() ? "" : " on real Kafka " + version; }

Words why_it_failed(const RunResult& result) {
  Words reasons;
  if (!result.problems.empty()) reasons.push_back(result.problems.front());
  if (result.problems.size() > 1) reasons.push_back(counted(std::ssize(result.problems) - 1, "more problem"));
  for (const std::string& complaint : complaints_of(result, Places::left_out)) reasons.push_back(complaint);
  return reasons;
}

Words why_it_failed(const search::Summary& summary) {
  Words reasons;
  if (summary.interrupted) reasons.emplace_back("interrupted");
  if (summary.seeds_run == 0) reasons.emplace_back("no seed ran");
  if (summary.faults_never_fired())
    reasons.emplace_back("no fault of 'faults' could fire, so check its 'from', 'targets' and 'max_down'");
  if (summary.shards_missing() > 0) {
    reasons.push_back(fmt::format("only {} of {} shards, with {} missing{}", summary.shards.size(),
                                  summary.shards.front().of, summary.shards_missing(),
                                  summary.is_share ? "" : " (--partial accepts that)"));
  }
  for (const search::Failure& failure : summary.failures)
    reasons.push_back(in_seeds(title_of(failure), static_cast<int64_t>(failure.seeds)));
  return reasons;
}

Words harm_words(const std::vector<scenarios::HarmSeen>& harms, Standing standing) {
  Words words;
  for (const scenarios::HarmSeen& harm : harms) {
    if (harm.standing == standing)
      words.push_back(harm_text(std::string{check::info_of(harm.metric).name}, harm.count));
  }
  return words;
}

Words harm_words(const std::map<std::string, search::HarmTally>& harms, const search::Summary& summary) {
  // `failed` also counts callers' calls.
  const auto sends = summary.probes.find("send failed");
  const bool no_send_failed = sends != summary.probes.end() && sends->second == 0;
  Words words;
  for (const auto& [name, harm] : harms) {
    const bool is_of_calls = name == "failed" && no_send_failed;
    words.push_back(
        in_seeds(is_of_calls ? counted(harm.count, "failed call") : harm_text(name, harm.count), harm.seeds));
  }
  return words;
}

// Of a scenario whose harm is a delay, a size or an error, and so no count.
Words expected_figures(const RunResult& result) {
  Words words;
  for (const scenarios::ExpectationResult& judged : result.expectations) {
    if (!judged.implied) words.push_back(figure_of(judged));
  }
  return words;
}

}  // namespace

std::string Headline::remarks_text() const { return fmt::to_string(fmt::join(remarks, "; ")); }

std::string Headline::rest() const { return remarks.empty() ? subject : subject + "; " + remarks_text(); }

Headline headline_of(const RunResult& result) {
  Headline headline{Mood::good, "Passed",
                    fmt::format("{} ({}, seed {}, {} simulated)", result.scenario, kafka_text(result), result.seed,
                                span_text(result.simulated)),
                    why_it_failed(result)};
  if (!result.passed() || result.shows_harm()) {
    headline.mood = result.passed() ? Mood::notable : Mood::bad;
    headline.outcome = result.passed() ? "Harm shown, as expected" : "Failed";
  }
  const std::vector<scenarios::HarmSeen> harms = scenarios::harms_in(result);
  const Words expected = harm_words(harms, Standing::expected);
  if (expected.empty() && result.shows_harm()) add_list(headline.remarks, "expected", expected_figures(result));
  add_harm(headline, expected, harm_words(harms, Standing::unforeseen));
  add_idleness(headline.remarks, result.faults_played, result.drawn_faults_played);
  for (const std::string& caveat : scenarios::caveats_of(result)) headline.remarks.push_back(caveat);
  add_list(headline.remarks, "not known", scenarios::unknown_counts(result));
  return headline;
}

Headline headline_of(const search::Summary& summary) {
  Headline headline{
      summary.passed() ? Mood::good : Mood::bad, summary.passed() ? "Passed" : "Failed",
      fmt::format("{}{}, {} of {} failed ({} simulated in {:.1f} s)", summary.scenario,
                  on_real_kafka(summary.real_kafka), number_text(static_cast<int64_t>(summary.seeds_failed)),
                  counted(static_cast<int64_t>(summary.seeds_run), "seed"), span_text(summary.simulated),
                  summary.wall_seconds),
      why_it_failed(summary)};
  if (!summary.tally) {
    headline.remarks.push_back(fmt::format(
        "not known, since Klamm {} ran the seeds: faults played, waivers, harm in passing seeds", summary.version));
    return headline;
  }
  const search::CampaignTally& tally = *summary.tally;
  add_harm(headline, harm_words(tally.expected_harm, summary), harm_words(tally.other_harm, summary));
  add_idleness(headline.remarks, tally.faults_played, tally.drawn_faults_played);
  for (const auto& [caveat, seeds] : tally.caveats) headline.remarks.push_back(in_seeds(caveat, seeds));
  add_list(headline.remarks, "not known", {tally.unknown.begin(), tally.unknown.end()});
  return headline;
}

Headline headline_of(std::span<const RunResult> results) {
  const auto failed = std::ranges::count_if(results, [](const RunResult& result) { return !result.passed(); });
  const auto harmful = std::ranges::count_if(results, &RunResult::shows_harm);
  Headline headline{
      failed > 0 ? Mood::bad : Mood::good,
      counted(std::ssize(results), "scenario") + (results.empty() ? "" : on_real_kafka(results.front().real_kafka)),
      fmt::format("{} showed harm as expected, {} passed, {} failed", harmful, std::ssize(results) - failed - harmful,
                  failed)};
  const auto remark_on = [&](std::string_view what, bool (*applies)(const RunResult&)) {
    const auto count = std::ranges::count_if(results, applies);
    if (count > 0) headline.remarks.push_back(fmt::format("{} in {}", what, count));
  };
  remark_on("harm that does not fail the run", [](const RunResult& result) {
    const std::vector<scenarios::HarmSeen> harms = scenarios::harms_in(result);
    return result.passed() && !(result.shows_harm() ? harm_words(harms, Standing::unforeseen).empty() : harms.empty());
  });
  if (failed == 0 && !headline.remarks.empty()) headline.mood = Mood::notable;
  remark_on("no fault played", [](const RunResult& result) { return result.faults_played.empty(); });
  remark_on("something left untested", [](const RunResult& result) {
    return !scenarios::caveats_of(result).empty() || (result.drawn_faults_played == 0 && !result.faults_played.empty());
  });
  remark_on("counts not known", [](const RunResult& result) { return !scenarios::unknown_counts(result).empty(); });
  return headline;
}

}  // namespace klamm::reports
