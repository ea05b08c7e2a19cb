// klamm run SCENARIO...
#include <chrono>

#include "cli/commands.h"
#include "cli/crash_guard.h"
#include "cli/determinism.h"
#include "cli/inputs.h"
#include "cli/report_files.h"
#include "cli/terminal.h"
#include "reports/export.h"
#include "reports/html/run_page.h"
#include "reports/json.h"
#include "reports/junit.h"
#include "reports/recording/recorder.h"
#include "reports/trace.h"
#include "scenarios/run/run.h"
#include "search/plan.h"
#include "sim/text/words.h"

namespace klamm::cli {
namespace {

using scenarios::RunResult;

// Nothing if the run hit a defect, which it reports.
std::optional<RunResult> run_once(const Input& input, const RunArguments& arguments, std::optional<OutputFile>& trace,
                                  reports::Recorder& recorder) {
  const uint64_t seed = arguments.seed.value_or(input.reading.scenario.seed.value_or(1));
  scenarios::RunOptions options{.seed = seed, .log = arguments.log};
  if (arguments.html) recorder.watch(options);
  // Events are published inside simulated hosts, where an error of ours must not land.
  std::optional<BadInput> trace_error;
  if (trace) {
    options.on_event = [&](const sim::Event& event, const sim::World& world) {
      try {
        if (!trace_error) trace->write(reports::trace_line(event, world));
      } catch (const BadInput& error) {
        trace_error = error;
      }
    };
  }
  if (arguments.export_to) {
    options.on_end = [disks = reports::Export{arguments.export_to}, before = options.on_end](const auto& history,
                                                                                             const auto& result) {
      if (before) before(history, result);
      disks.write(history);
    };
  }
  DeterminismCheck determinism;
  if (arguments.check_determinism) determinism.watch_first_run(options);
  const CrashGuard guard{input.replay(seed)};
  const auto began = std::chrono::steady_clock::now();
  try {
    const scenarios::Scenario plan = search::plan_faults(input.reading.scenario, seed);
    RunResult result = arguments.break_point ? run_with(*arguments.break_point, plan, options)
                                             : scenarios::run_scenario(plan, options);
    if (trace_error) throw BadInput{*trace_error};
    result.wall_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    result.replay = input.replay(seed);
    result.replay_fixed = input.replay_fixed(seed);
    if (const auto difference = arguments.check_determinism ? determinism.repeat(plan, result) : std::nullopt) {
      if (!plan.executes()) throw sim::Defect{*difference};
      result.problems.push_back(plan.place.describe(*difference));
      result.replay += " --check-determinism";
    }
    return result;
  } catch (const BadInput&) {
    throw;
  } catch (const std::exception& error) {
    print(stderr, defect_text(error.what(), input.replay(seed)));
    return std::nullopt;
  }
}

}  // namespace

Status run_command(const RunArguments& arguments) {
  require_scenario("run", !arguments.scenarios.empty());
  const std::vector<Input> inputs = read_inputs(arguments.scenarios, arguments.overrides);
  const bool is_single = inputs.size() == 1;
  if (arguments.trace && !is_single) throw BadInput({"--trace"}, "a trace is of one run; name one scenario");
  if (arguments.export_to && !is_single) throw BadInput({"--export"}, "this is of one run; name one scenario");
  ReportFiles files{arguments, mapped(inputs, &Input::argument), arguments.trace};
  const bool is_quiet = files.is_quiet();
  std::optional<OutputFile> trace = open_if_asked(arguments.trace);

  const reports::TextStyle style = output_style();
  std::vector<RunResult> results;
  std::vector<reports::RecordedRun> recorded;
  for (const Input& input : inputs) {
    reports::Recorder recorder{input.reading.scenario, reports::Recorder::room_of_a_page / std::ssize(inputs)};
    std::optional<RunResult> result = run_once(input, arguments, trace, recorder);
    if (!result) continue;
    if (!is_quiet && !is_single) print(stdout, reports::text_line(*result, style));
    if (arguments.html) recorded.push_back({*result, recorder.json()});
    results.push_back(std::move(*result));
  }

  // The trace up to a defect helps to find it. A report that lacks a run would mislead.
  const bool is_complete = results.size() == inputs.size();
  if (trace) trace->commit();
  if (is_complete) {
    files.write([&] { return reports::json_report(results); }, [&] { return reports::junit_report(results); },
                [&] { return reports::run_page(recorded); });
  }

  bool passed = true;
  for (const RunResult& result : results) {
    passed = passed && result.passed();
    if (!is_quiet && (is_single || !result.passed()))
      print(stdout, (is_single ? "" : "\n") + reports::text_report(result, style));
  }
  if (!is_quiet && !is_single) print(stdout, reports::text_total(results, style));
  if (!is_complete) return Status::defect;
  return passed ? Status::passed : Status::failed;
}

}  // namespace klamm::cli
