#include "cli/serve/outcome.h"

#include "cli/terminal.h"
#include "reports/json.h"
#include "reports/junit.h"

namespace klamm::cli {

Status Outcome::report(const serve::Session& session, double wall_seconds, const std::string& replay,
                       const serve::Comparison* comparison) {
  scenarios::RunResult result = session.result();
  result.wall_seconds = wall_seconds;
  result.replay = replay;
  export_.write(session.history());
  const auto json = [&] { return reports::json_report({&result, 1}); };
  if (comparison != nullptr) comparison->add_problem(result, json());
  files_.write([&] { return comparison != nullptr ? comparison->added_to(json()) : json(); },
               [&] { return reports::junit_report({&result, 1}); });
  if (!is_quiet()) print(stdout, reports::text_report(result, output_style()));
  if (!result.asks_for_unknown) return result.passed() ? Status::passed : Status::failed;
  print_message(result.problems.back());
  return Status::bad_input;
}

}  // namespace klamm::cli
