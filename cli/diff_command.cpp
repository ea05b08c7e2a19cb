// klamm diff SCENARIO --kafka A --kafka B
#include "cli/commands.h"
#include "cli/crash_guard.h"
#include "cli/inputs.h"
#include "cli/report_files.h"
#include "cli/terminal.h"
#include "reports/audit/diff_report.h"
#include "scenarios/run/run.h"
#include "search/plan.h"

namespace klamm::cli {

Status diff_command(const DiffArguments& arguments) {
  require_scenario("diff", !arguments.scenario.empty());
  const scenarios::Place command{"klamm diff"};
  if (arguments.scenario == "-") throw BadInput(command, "standard input cannot be read twice; name a file");
  if (arguments.releases.size() != 2) throw BadInput(command, "name two releases, as in --kafka 2.8 --kafka 4.2");
  std::vector<Input> inputs;
  for (const std::string& release : arguments.releases) {
    scenarios::Overrides overrides = arguments.overrides;
    overrides.kafka = release;
    inputs.push_back(read_input(arguments.scenario, overrides));
  }
  ReportFiles files{arguments, {arguments.scenario}};

  const auto run = [&](size_t side, uint64_t seed) {
    const CrashGuard guard{inputs[side].replay(seed)};
    return scenarios::run_scenario(search::plan_faults(inputs[side].reading.scenario, seed), {.seed = seed});
  };
  const scenarios::Scenario& first = inputs[0].reading.scenario;
  const diff::Diff diff =
      diff::compare(first, inputs[1].reading.scenario, first.seed.value_or(1), arguments.seeds, run);
  files.write([&] { return reports::diff_json(diff); });
  if (!files.is_quiet()) print(stdout, reports::diff_text(diff, output_style()));
  return Status::passed;
}

}  // namespace klamm::cli
