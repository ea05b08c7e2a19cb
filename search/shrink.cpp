#include "search/shrink.h"

#include <algorithm>

#include "scenarios/file/reader.h"
#include "scenarios/file/writer.h"
#include "scenarios/run/run.h"
#include "search/edits.h"

namespace klamm::search {
namespace {

using scenarios::Scenario;

constexpr int max_runs = 400;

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
  std::erase_if(scenario.expect, [&](const scenarios::Expectation& each) {
    const std::optional<check::Metric> metric = check::find_metric(each.quantity.name);
    const bool is_invariant = check::info_of(*metric).kind == check::MetricKind::invariant;
    return each.quantity.name != kind && !(kind == "violations" && is_invariant);
  });
  for (const check::MetricInfo& metric : check::all_metrics()) {
    if (metric.zero_by_default && metric.name != kind)
      scenario.expect.push_back({.quantity = {.name = std::string{metric.name}}});
  }
}

// Drops each `any` that lets nothing pass, and states the expectation that fails even if it is implied.
void tidy_expectations(FailingRun& failing, const std::string& kind) {
  std::vector<scenarios::Expectation>& expect = failing.scenario.expect;
  std::erase_if(expect, [&](const scenarios::Expectation& each) {
    return each.quantity.name != kind && each.bound == scenarios::Bound{} &&
           failing.result.verdict.value(each.quantity.name) == 0;
  });
  for (const scenarios::ExpectationResult& each : failing.result.expectations) {
    if (!each.holds() && std::ranges::count(expect, each.expectation.quantity, &scenarios::Expectation::quantity) == 0)
      expect.insert(expect.begin(), each.expectation);
  }
}

class Shrinker {
 public:
  Shrinker(FailingRun failing, const Scenario& original, const Signature& signature, const std::function<bool()>& go_on)
      : best_(std::move(failing)), original_(original), signature_(signature), go_on_(go_on) {}

  FailingRun run() {
    expect_only(best_.scenario, signature_.kind);
    best_.result.expectations = scenarios::judge_expectations(best_.scenario.expect, best_.result.verdict);
    for (bool improved = true; improved;) {
      improved = apply(remove_steps);
      if (is_harm(signature_)) improved = apply(shrink_workload) || improved;
      improved = apply(restore_tuning) || improved;
      improved = apply(simplify_steps) || improved;
    }
    tidy_expectations(best_, signature_.kind);
    return std::move(best_);
  }

 private:
  bool apply(EditStage stage) {
    bool improved = false;
    std::vector<Edit> edits = stage(best_.scenario, original_);
    for (size_t next = 0; next < edits.size() && runs_ < max_runs && go_on_();) {
      Scenario candidate = best_.scenario;
      edits[next](candidate);
      if (candidate == best_.scenario || !accept(candidate)) {
        ++next;
        continue;
      }
      improved = true;
      edits = stage(best_.scenario, original_);
    }
    return improved;
  }

  // Through its file, so that what is kept is valid, and is what `klamm run` will play.
  bool accept(const Scenario& candidate) {
    try {
      Scenario read =
          scenarios::read_scenario(scenarios::write_scenario(candidate), candidate.place.file, {.allow_exec = true})
              .scenario;
      ++runs_;
      scenarios::RunResult result = scenarios::run_scenario(read, {.seed = *candidate.seed});
      const std::vector<Diagnosis> diagnoses = diagnose(result);
      if (diagnoses.empty() || diagnoses.front().signature != signature_) return false;
      if (!result.problems.empty() && signature_.kind != unfinished_kind && signature_.kind != program_kind)
        return false;
      if (signature_.kind == unfinished_kind &&
          subject_of(result.problems.front()) != subject_of(best_.result.problems.front()))
        return false;
      best_ = {candidate, std::move(result)};
      return true;
    } catch (const scenarios::BadInput&) {
      return false;
    }
  }

  FailingRun best_;
  const Scenario& original_;
  const Signature& signature_;
  const std::function<bool()>& go_on_;
  int runs_ = 0;
};

}  // namespace

FailingRun shrink(FailingRun failing, const Scenario& original, const Signature& signature,
                  const std::function<bool()>& go_on) {
  return Shrinker{std::move(failing), original, signature, go_on}.run();
}

}  // namespace klamm::search
