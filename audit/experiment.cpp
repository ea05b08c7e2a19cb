#include "audit/experiment.h"

#include <fmt/format.h>

#include <algorithm>

#include "audit/scenario_file.h"
#include "scenarios/file/reader.h"
#include "scenarios/file/writer.h"
#include "scenarios/run/run.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

using namespace std::chrono_literals;
using check::Metric;

constexpr std::string_view generated_file = "audit";

class Experiment {
 public:
  Experiment(const Setup& setup, const BatteryFault& fault, sim::Duration outage)
      : setup_(setup), fault_(fault), outage_(outage), plain_(sections_of(setup, fault, outage)) {}

  const scenarios::RunResult& plain() { return run(plain_); }
  int64_t runs() const { return std::ssize(results_); }

  HarmFound explain(Metric kind) {
    HarmFound harm{kind, plain().verdict[kind]};
    const auto finding = std::ranges::find(plain().verdict.findings, kind, &check::Finding::kind);
    if (finding != plain().verdict.findings.end()) harm.cause = finding->cause;
    const std::string_view name = check::info_of(kind).name;
    Sections file{{"about", fmt::format("From klamm audit: what is {} when {}.", name, fault_.title)}};
    file.insert(file.end(), plain_.begin(), plain_.end());
    file.push_back(expectations(plain().verdict, kind));
    if (const std::optional<Treatment> treatment = find_treatment(kind)) {
      const auto [setup, changes] = treated(setup_, *treatment, outage_);
      Sections cured = sections_of(setup, fault_, outage_);
      harm.treatment = *treatment;
      cured.push_back(expectations(run(cured).verdict, kind));
      file.push_back(fix_between(plain_, cured));
      harm.advice = capitalised(fmt::format("{}.", fmt::join(changes, "; ")));
    }
    harm.scenario = std::string{scenarios::written_by} + yaml_of(file) + "\n";
    return harm;
  }

 private:
  const scenarios::RunResult& run(const Sections& sections) {
    const std::string text = yaml_of(sections);
    if (const auto known = results_.find(text); known != results_.end()) return known->second;
    const scenarios::ParsedScenario reading = scenarios::read_scenario(text, std::string{generated_file});
    return results_[text] = scenarios::run_scenario(reading.scenario, {});
  }

  // The harm itself, and leave for the others that would fail the run.
  static Sections::value_type expectations(const check::Verdict& verdict, Metric kind) {
    scenarios::Yaml counts = scenarios::Yaml{}.add(check::info_of(kind).name, verdict[kind] > 0 ? "> 0" : "0");
    for (const check::MetricInfo& other : check::all_metrics()) {
      if (other.zero_by_default && other.metric != kind && verdict[other.metric] > 0) counts.add(other.name, "any");
    }
    return {"expect", counts};
  }

  // Null if a run refuses the settings that it leads to.
  const scenarios::RunResult* run_treated(const Treatment& treatment) try {
    return &run(sections_of(treated(setup_, treatment, outage_).setup, fault_, outage_));
  } catch (const BadInput&) {
    return nullptr;
  } catch (const protocol::BadSetting&) {
    return nullptr;
  }

  bool is_side_effect(const scenarios::RunResult& result, Metric kind) {
    return result.verdict[kind] > 0 && plain().verdict[kind] == 0;
  }

  // It must not trade the harm for a grave one, nor hide it: a partition that is stuck has its records left unjudged.
  bool ends(Metric kind, const Treatment& treatment) {
    constexpr Metric grave[] = {Metric::lost, Metric::dropped, Metric::skipped, Metric::unprocessed, Metric::stuck};
    const scenarios::RunResult* result = run_treated(treatment);
    return result != nullptr && result->verdict[kind] == 0 && result->problems.size() <= plain().problems.size() &&
           std::ranges::none_of(grave, [&](Metric other) { return is_side_effect(*result, other); });
  }

  // Adds cures until the harm is gone, first of those that may end it and then of all. Then takes away each that it
  // can.
  std::optional<Treatment> find_treatment(Metric kind) {
    Treatment treatment;
    for (const bool likely : {true, false}) {
      for (size_t place = 0; place < cures().size(); ++place) {
        const Cure& cure = cures()[place];
        if ((std::ranges::count(cure.may_end, kind) > 0) != likely) continue;
        // One against another harm helps only where the harm is gone already, and that other has come in its place.
        if (!likely && !helps_against_side_effect(cure, kind, treatment)) continue;
        treatment.insert(std::ranges::upper_bound(treatment, place), place);
        if (ends(kind, treatment)) return pruned(kind, treatment);
      }
    }
    return std::nullopt;
  }

  bool helps_against_side_effect(const Cure& cure, Metric kind, const Treatment& treatment) {
    const scenarios::RunResult* result = run_treated(treatment);
    return result != nullptr && result->verdict[kind] == 0 && std::ranges::any_of(cure.may_end, [&](Metric other) {
             return check::info_of(other).zero_by_default && is_side_effect(*result, other);
           });
  }

  Treatment pruned(Metric kind, Treatment treatment) {
    for (size_t index = treatment.size(); index-- > 0;) {
      Treatment fewer = treatment;
      fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(index));
      if (ends(kind, fewer)) treatment = std::move(fewer);
    }
    return treatment;
  }

  const Setup& setup_;
  const BatteryFault& fault_;
  sim::Duration outage_;
  Sections plain_;
  std::map<std::string, scenarios::RunResult> results_;  // by the scenario's text
};

}  // namespace

std::string without_place(const std::string& message) {
  return message.starts_with(generated_file) ? message.substr(message.find(": ") + 2) : message;
}

FaultResult try_fault(const Setup& setup, const BatteryFault& fault, sim::Duration outage,
                      std::span<const Metric> watched) {
  Experiment experiment{setup, fault, outage};
  FaultResult result{.outage = outage};
  for (const std::string& problem : experiment.plain().problems) result.problems.push_back(without_place(problem));
  for (const Metric kind : watched) {
    if (experiment.plain().verdict[kind] > 0) result.harms.push_back(experiment.explain(kind));
  }
  result.runs = experiment.runs();
  return result;
}

FaultResult find_longest_outage(const Setup& setup, const BatteryFault& fault) {
  // Where to look first. The runs decide.
  const protocol::Settings& settings = setup.producer.settings;
  const sim::Duration timeout =
      settings.duration(settings.exists("delivery.timeout.ms") ? "delivery.timeout.ms" : "request.timeout.ms");
  const sim::Duration guess = timeout == 0s ? 2 * longest_outage : std::min(timeout, 2 * longest_outage);
  std::vector<sim::Duration> first_tries{guess * 21 / 20, guess * 19 / 20};

  sim::Duration survived{};
  std::optional<sim::Duration> too_long;
  int64_t runs = 0;
  while (too_long ? *too_long - survived > std::max<sim::Duration>(*too_long / 9, 2s) : survived < longest_outage) {
    sim::Duration outage = too_long ? (survived + *too_long) / 2 : 2 * survived;
    if (!first_tries.empty() && !too_long) {
      outage = first_tries.back();
      first_tries.pop_back();
    }
    outage = std::clamp<sim::Duration>(std::chrono::round<std::chrono::seconds>(outage), survived + 1s, longest_outage);
    Experiment experiment{setup, fault, outage};
    const check::Verdict& verdict = experiment.plain().verdict;
    (verdict[Metric::lost] + verdict[Metric::dropped] > 0 ? too_long.emplace() : survived) = outage;
    ++runs;
  }
  constexpr Metric watched[] = {Metric::lost, Metric::dropped};
  FaultResult result = too_long ? try_fault(setup, fault, *too_long, watched) : FaultResult{};
  result.survived = survived;
  result.runs += runs;
  return result;
}

}  // namespace klamm::audit
