#include "search/shrink.h"

#include <algorithm>
#include <map>

#include "scenarios/file/reader.h"
#include "scenarios/file/writer.h"
#include "search/edits.h"

namespace klamm::search {
namespace {

using scenarios::RunResult;
using scenarios::Scenario;

constexpr int max_runs = 400;
// With real programs or brokers a run can take seconds.
constexpr int max_dear_runs = 40;

// Whether the failure is harm that happened, which a smaller run can show too. A shortfall, such as too few records
// acked, would come true of itself with fewer records.
bool is_harm(const Signature& signature) { return !signature.mechanism.empty(); }

// The two words after its place, which tell one kind of problem from another: "the step", "shop exits".
std::string_view subject_of(std::string_view problem) {
  if (const size_t colon = problem.find(": "); colon != std::string_view::npos) problem.remove_prefix(colon + 2);
  return problem.substr(0, problem.find(' ', problem.find(' ') + 1));
}

// Keeps the expectations of that kind, and lifts the others.
void expect_only(Scenario& scenario, const std::string& kind) {
  // Unless `exits` is named, a program that exits fails the run.
  const bool lets_programs_exit = scenario.executes() && scenarios::expects_exits(scenario) && kind != "exits";
  std::erase_if(scenario.expect, [&](const scenarios::Expectation& each) {
    const std::optional<check::Metric> metric = check::find_metric(each.quantity.name);
    const bool is_invariant = check::info_of(*metric).kind == check::MetricKind::invariant;
    return each.quantity.name != kind && !(kind == "violations" && is_invariant);
  });
  for (const check::MetricInfo& metric : check::all_metrics()) {
    if (metric.zero_by_default && metric.name != kind)
      scenario.expect.push_back({.quantity = {.name = std::string{metric.name}}});
  }
  if (lets_programs_exit) scenario.expect.push_back({.quantity = {.name = "exits"}});
}

// Drops each `any` that lets nothing pass, and states the expectation that fails even if it is implied.
void tidy_expectations(std::vector<scenarios::Expectation>& expect, const RunResult& result, const std::string& kind) {
  std::erase_if(expect, [&](const scenarios::Expectation& each) {
    return each.quantity.name != kind && each.bound == scenarios::Bound{} &&
           result.verdict.value(each.quantity.name) == 0;
  });
  for (const scenarios::ExpectationResult& each : result.expectations) {
    if (!each.holds() && std::ranges::count(expect, each.expectation.quantity, &scenarios::Expectation::quantity) == 0)
      expect.insert(expect.begin(), each.expectation);
  }
}

class Shrinker {
 public:
  Shrinker(Scenario plan, const Shrinking& shrinking, Player& player)
      : best_(std::move(plan)), shrinking_(shrinking), player_(player) {}

  void run() {
    if (best_.has_real_processes()) return run_dear_stages();
    if (!fails_again()) return;
    for (bool improved = true; improved;) {
      improved = apply(remove_steps);
      if (is_harm(signature_)) improved = apply(shrink_workload) || improved;
      improved = apply(restore_tuning) || improved;
      improved = apply(simplify_steps) || improved;
    }
  }

 private:
  // A few bold tries, and first those that share the plan's start-up.
  void run_dear_stages() {
    runs_left_ = max_dear_runs;
    expect_only(best_, signature_.kind);
    const Scenario calm = without_faults(best_);
    const bool needs_faults = !accept(calm);
    // A check may count on all of the workload, and if it fails anyway nothing tells whether it does.
    const bool can_do_with_less = needs_faults || best_.checks.empty();
    if (needs_faults) outcome_without_faults_ = outcome_of(calm);
    while (can_do_with_less && apply(remove_steps)) {
    }
    accept_first({with_plain_steps(best_, 1), with_plain_steps(best_, 2), with_plain_steps(best_, std::nullopt)});
    // Each of these pays for a start-up of its own.
    const Scenario untuned = without_tuning(best_, shrinking_.original);
    const bool may_halve = can_do_with_less && is_harm(signature_);
    accept_first({may_halve ? with_half_the_workload(untuned, shrinking_.original) : untuned, untuned});
    // It was as small as it gets, and has yet to be reported.
    if (shrinking_.go_on()) accept(Scenario{best_});
  }

  void accept_first(const std::vector<Scenario>& candidates) {
    for (const Scenario& candidate : candidates) {
      if (candidate == best_ || !shrinking_.go_on() || accept(candidate)) return;
    }
  }

  bool fails_again() {
    const Scenario plan = best_;
    expect_only(best_, signature_.kind);
    return keep(best_, player_.play(plan, [&](RunResult result, const Probes& /*probes*/) {
      result.expectations = scenarios::judge_expectations(best_.expect, result.verdict);
      return report_of(best_, result);
    }));
  }

  bool apply(EditStage stage) {
    bool improved = false;
    std::vector<Edit> edits = stage(best_, shrinking_.original);
    for (size_t next = 0; next < edits.size() && runs_left_ > 0 && shrinking_.go_on();) {
      Scenario candidate = best_;
      edits[next](candidate);
      if (candidate == best_ || !accept(candidate)) {
        ++next;
        continue;
      }
      improved = true;
      edits = stage(best_, shrinking_.original);
    }
    return improved;
  }

  bool accept(const Scenario& candidate) {
    // Else it would fail for what was taken away, and not for its faults.
    if (outcome_without_faults_ && outcome_of(without_faults(candidate)) != outcome_without_faults_) return false;
    const std::string text = scenarios::write_scenario(candidate);
    if (candidate.has_real_processes() && outcomes_.contains(text)) return false;
    return keep(candidate, play(candidate, text));
  }

  // The kind and mechanism of its failure, which are empty if it passes.
  Signature outcome_of(const Scenario& plan) {
    const std::string text = scenarios::write_scenario(plan);
    if (!outcomes_.contains(text)) play(plan, text);
    return outcomes_.at(text);
  }

  // Through its file, so that what is kept is valid, and is what `klamm run` will play.
  std::string play(const Scenario& candidate, const std::string& text) try {
    scenarios::Overrides overrides{.allow_exec = true};
    if (const scenarios::RealKafka* real = candidate.real_kafka()) overrides.real_kafka = real->folder;
    const Scenario read = scenarios::read_scenario(text, candidate.place.file, overrides).scenario;
    --runs_left_;
    std::string report = player_.play(read, [&](const RunResult& result, const Probes& /*probes*/) {
      const bool has_problem = !result.problems.empty() && signature_.kind != program_kind;
      if (has_problem && signature_.kind != unfinished_kind)
        return to_json({.failures = {{.diagnosis = {{std::string{unfinished_kind}}, result.problems.front()}}}});
      return report_of(candidate, result);
    });
    if (candidate.has_real_processes()) outcomes_[text] = diagnosis_in(report).signature;
    return report;
  } catch (const scenarios::BadInput&) {
    outcomes_[text] = {std::string{unfinished_kind}, "refused"};
    return {};
  }

  // Empty if the run passed.
  std::string report_of(Scenario plan, const RunResult& result) const {
    std::vector<Diagnosis> diagnoses = diagnose(result);
    if (diagnoses.empty()) return {};
    Diagnosis& diagnosis = diagnoses.front();
    if (diagnosis.signature != signature_) return to_json({.failures = {{.diagnosis = diagnosis}}});
    if (plan.has_real_processes() && plan == without_faults(plan))
      diagnosis.advice = "It fails with no fault at all." + (diagnosis.advice.empty() ? "" : " " + diagnosis.advice);
    tidy_expectations(plan.expect, result, signature_.kind);
    return to_json({.failures = {failure_of(std::move(plan), std::move(diagnosis), &result)}});
  }

  static Diagnosis diagnosis_in(const std::string& report) {
    return report.empty() ? Diagnosis{} : summary_from_json(report).failures.at(0).diagnosis;
  }

  bool keep(const Scenario& candidate, const std::string& report) {
    const Diagnosis diagnosis = diagnosis_in(report);
    if (diagnosis.signature != signature_) return false;
    if (signature_.kind == unfinished_kind && subject_of(diagnosis.cause) != subject_of(shrinking_.diagnosis.cause))
      return false;
    best_ = candidate;
    shrinking_.on_smaller(report);
    return true;
  }

  Scenario best_;
  const Shrinking& shrinking_;
  const Signature& signature_ = shrinking_.diagnosis.signature;
  Player& player_;
  int runs_left_ = max_runs;
  // Of plans with real processes, by their text.
  std::map<std::string, Signature> outcomes_;
  std::optional<Signature> outcome_without_faults_;
};

}  // namespace

void shrink(Scenario plan, const Shrinking& shrinking, Player& player) {
  Shrinker{std::move(plan), shrinking, player}.run();
}

}  // namespace klamm::search
