#include "search/confirmation.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "scenarios/run/evidence.h"
#include "scenarios/run/run.h"

namespace klamm::search {
namespace {

using check::Metric;
using scenarios::ExpectationResult;
using scenarios::RunResult;

constexpr int64_t tolerated_difference = 10;
constexpr int64_t tolerated_factor = 2;
constexpr uint64_t other_seeds_tried = 30;

// A violation and a harm that Kafka allows are not the same, even by one mechanism.
std::set<std::string> mechanisms_of(const RunResult& result, Metric metric) {
  std::set<std::string> mechanisms;
  for (const check::Finding& finding : result.verdict.findings) {
    if (finding.kind == metric) mechanisms.insert((finding.violation ? "violation: " : "") + finding.mechanism);
  }
  return mechanisms;
}

std::string count_with(int64_t count, const std::set<std::string>& mechanisms) {
  return mechanisms.empty() ? std::to_string(count) : fmt::format("{} ({})", count, fmt::join(mechanisms, ", "));
}

SideBySide compare_harm(const RunResult& model, const RunResult& real, const check::MetricInfo& harm) {
  const int64_t in_model = model.verdict[harm.metric];
  const int64_t in_real = real.verdict[harm.metric];
  const std::set<std::string> of_model = mechanisms_of(model, harm.metric);
  const std::set<std::string> of_real = mechanisms_of(real, harm.metric);
  SideBySide row{std::string{harm.name}, count_with(in_model, of_model), count_with(in_real, of_real)};
  if (in_model == 0 || in_real == 0) {
    row.difference = fmt::format("only {} {}", in_real == 0 ? "the model has" : "the real brokers have", harm.name);
  } else if (of_model != of_real && harm.kind != check::MetricKind::measure) {
    // A measure, as `exits` is, has a finding only where one was asked for.
    row.difference = fmt::format("{} has other mechanisms", harm.name);
  } else if (!counts_agree(in_model, in_real)) {
    row.difference = fmt::format("{} is {} on the model and {} on the real brokers", harm.name, in_model, in_real);
  }
  return row;
}

// As in the report of a run: nobody expects order between partitions unless they say so.
bool is_only_between_partitions(const RunResult& result) {
  return std::ranges::count(scenarios::harms_in(result), Metric::out_of_order, &scenarios::HarmSeen::metric) == 0;
}

void compare_harms(Confirmation& both) {
  for (const check::MetricInfo& info : check::all_metrics()) {
    // Each violation is compared as the harm or invariant that it is, if that can be known.
    if (!check::is_harm(info.metric) || info.metric == Metric::violations) continue;
    if (!both.model.verdict.knows(info.metric) || !both.real.verdict.knows(info.metric)) {
      both.not_compared.emplace_back(info.name);
    } else if (info.metric == Metric::out_of_order && is_only_between_partitions(both.model) &&
               is_only_between_partitions(both.real)) {
      continue;
    } else if (both.model.verdict[info.metric] != 0 || both.real.verdict[info.metric] != 0) {
      both.rows.push_back(compare_harm(both.model, both.real, info));
    }
  }
}

// Where the harm is a delay, a size or an error, only the file says how much of it is harm.
SideBySide compare_figure(const ExpectationResult& model, const ExpectationResult& real) {
  const check::MetricInfo& info = check::info_of(model.metric());
  SideBySide row{model.expectation.quantity.text(), check::figure_text(info.unit, model.actual),
                 check::figure_text(info.unit, real.actual)};
  const bool is_near = info.kind == check::MetricKind::count && (model.actual == 0) == (real.actual == 0) &&
                       counts_agree(model.actual, real.actual);
  if (model.holds() != real.holds() && !is_near) {
    row.difference = fmt::format("{} is as expected ({}) only on the {}", row.name, model.expectation.bound.text(),
                                 model.holds() ? "model" : "real brokers");
  }
  return row;
}

void compare_expected(Confirmation& both) {
  for (const ExpectationResult& model : both.model.expectations) {
    if (model.implied) continue;
    const std::string name = model.expectation.quantity.text();
    const auto real = std::ranges::find(both.real.expectations, model.expectation, &ExpectationResult::expectation);
    if (real == both.real.expectations.end()) {
      if (std::ranges::count(both.not_compared, name) == 0) both.not_compared.push_back(name);
    } else if (!check::is_harm(model.metric())) {
      both.rows.push_back(compare_figure(model, *real));
    } else if (model.asks_for_harm() && model.actual == 0 && real->actual == 0) {
      both.absent_harms.push_back(name);
    }
  }
}

void compare_checks(Confirmation& both) {
  const auto outcome = [](const RunResult& result, const std::string& name) {
    const auto check = std::ranges::find(result.checks, name, &scenarios::CheckResult::name);
    if (check == result.checks.end()) return "not run";
    return check->passed ? "passed" : "failed";
  };
  const bool model_ran_more = both.model.checks.size() > both.real.checks.size();
  for (const scenarios::CheckResult& check : (model_ran_more ? both.model : both.real).checks) {
    SideBySide row{"check " + check.name, outcome(both.model, check.name), outcome(both.real, check.name)};
    if (row.model != row.real) row.difference = fmt::format("the {} has another outcome", row.name);
    both.rows.push_back(std::move(row));
  }
}

// That the file expects a figure which is not known does not keep a run from playing.
std::vector<std::string> problems_of_play(const RunResult& result) {
  std::vector<std::string> problems = result.problems;
  while (result.asks_for_unknown && !problems.empty() && problems.back().find("' is not known: ") != std::string::npos)
    problems.pop_back();
  return problems;
}

// Runs that did not play the scenario confirm nothing, even if they went wrong alike.
void compare_play(Confirmation& both) {
  const std::vector<std::string> of_model = problems_of_play(both.model);
  const std::vector<std::string> of_real = problems_of_play(both.real);
  if (!of_model.empty() || !of_real.empty()) {
    const std::string_view who = of_real.empty()    ? "the model did not play"
                                 : of_model.empty() ? "the real brokers did not play"
                                                    : "neither run played";
    both.rows.push_back({"problems", std::to_string(of_model.size()), std::to_string(of_real.size()),
                         fmt::format("{} the scenario: {}", who, (of_real.empty() ? of_model : of_real).front())});
  }
  if (both.model.faults_played.empty() != both.real.faults_played.empty()) {
    const bool model_has_none = both.model.faults_played.empty();
    both.rows.push_back({"any fault", model_has_none ? "no" : "yes", model_has_none ? "yes" : "no",
                         fmt::format("no fault was played on the {}", model_has_none ? "model" : "real brokers")});
  }
}

}  // namespace

bool counts_agree(int64_t one, int64_t other) {
  const auto [smaller, larger] = std::minmax(one, other);
  return larger - smaller <= tolerated_difference || larger <= tolerated_factor * smaller;
}

std::vector<std::string> Confirmation::differences() const {
  std::vector<std::string> all;
  for (const SideBySide& row : rows) {
    if (!row.difference.empty()) all.push_back(row.difference);
  }
  return all;
}

Confirmation compare_runs(RunResult model, RunResult real) {
  Confirmation both{std::move(model), std::move(real)};
  compare_play(both);
  compare_harms(both);
  compare_expected(both);
  compare_checks(both);
  return both;
}

std::optional<uint64_t> find_agreeing_seed(const scenarios::Scenario& plan, const RunResult& real) {
  // Each run would start them anew, which takes seconds.
  if (!plan.programs.empty()) return std::nullopt;
  for (uint64_t tried = 1; tried <= other_seeds_tried; ++tried) {
    const uint64_t seed = real.seed + tried;
    if (compare_runs(scenarios::run_scenario(plan, {.seed = seed}), real).agrees()) return seed;
  }
  return std::nullopt;
}

std::optional<bool> meets_expect(const RunResult& result) {
  const bool holds = std::ranges::all_of(result.expectations, &ExpectationResult::holds);
  return holds && result.asks_for_unknown ? std::nullopt : std::optional{holds};
}

}  // namespace klamm::search
