// klamm confirm SCENARIO... --real-kafka DIR
#include <chrono>

#include "cli/commands.h"
#include "cli/crash_guard.h"
#include "cli/inputs.h"
#include "cli/report_files.h"
#include "cli/terminal.h"
#include "reports/confirmation_report.h"
#include "scenarios/run/run.h"
#include "search/plan.h"
#include "search/twin_plans.h"
#include "sim/text/words.h"

namespace klamm::cli {
namespace {

scenarios::RunResult play_side(const scenarios::Scenario& plan, sim::LogLevel log, std::string replay) {
  const CrashGuard guard{replay};
  const auto began = std::chrono::steady_clock::now();
  scenarios::RunResult result = scenarios::run_scenario(plan, {.seed = *plan.seed, .log = log});
  result.wall_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  result.replay = std::move(replay);
  return result;
}

// The same file as `klamm run --kafka` reads it, with the warnings of what the model leaves out. Nothing if it names
// what only real Kafka has.
std::optional<Input> as_input_of_the_model(const Input& input) try {
  scenarios::Overrides overrides = input.reading.applied;
  overrides.real_kafka.reset();
  overrides.kafka = input.reading.scenario.kafka.name();
  Input twin{input.argument, scenarios::read_scenario(input.text, input.reading.scenario.place.file, overrides)};
  for (const std::string& warning : twin.reading.warnings) {
    if (std::ranges::count(input.reading.warnings, warning) == 0) print_message(warning + " (on the model only)");
  }
  return twin;
} catch (const BadInput&) {
  return std::nullopt;
}

// `klamm run` does, if it plays that very plan.
std::string replay_of_side(const scenarios::Scenario& plan, const std::optional<Input>& side, const Input& both) {
  const uint64_t seed = *plan.seed;
  const bool is_same = side && search::plan_faults(side->reading.scenario, seed) == plan;
  return is_same ? side->replay(seed) : both.replay(seed, "confirm");
}

search::Confirmation confirm_once(const Input& input, const ConfirmArguments& arguments) {
  const scenarios::Scenario& scenario = input.reading.scenario;
  const search::TwinPlans plans = search::plan_twins(scenario, arguments.seed.value_or(scenario.seed.value_or(1)));
  scenarios::RunResult model =
      play_side(plans.model, arguments.log, replay_of_side(plans.model, as_input_of_the_model(input), input));
  search::Confirmation both = search::compare_runs(
      std::move(model), play_side(plans.real, arguments.log, replay_of_side(plans.real, input, input)));
  const CrashGuard guard{input.replay(both.real.seed, "confirm")};
  if (!both.agrees()) both.agreeing_seed = search::find_agreeing_seed(plans.model, both.real);
  return both;
}

}  // namespace

Status confirm_command(const ConfirmArguments& arguments) {
  require_scenario("confirm", !arguments.scenarios.empty());
  if (!arguments.overrides.real_kafka)
    throw BadInput({"klamm confirm"}, "name the folder of a release of Apache Kafka with --real-kafka");
  const std::vector<Input> inputs = read_inputs(arguments.scenarios, arguments.overrides);
  ReportFiles files{arguments, mapped(inputs, &Input::argument)};

  const reports::TextStyle style = output_style();
  const bool is_single = inputs.size() == 1;
  std::vector<search::Confirmation> all;
  for (const Input& input : inputs) {
    all.push_back(confirm_once(input, arguments));
    if (!files.is_quiet()) print(stdout, reports::confirmation_text(all.back(), style) + (is_single ? "" : "\n"));
  }
  files.write([&] { return reports::confirmation_json(all); });
  if (!files.is_quiet() && !is_single) print(stdout, reports::confirmation_total(all, style));
  return std::ranges::all_of(all, &search::Confirmation::agrees) ? Status::passed : Status::failed;
}

}  // namespace klamm::cli
