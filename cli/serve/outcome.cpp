#include "cli/serve/outcome.h"

#include "cli/terminal.h"
#include "reports/json.h"
#include "reports/junit.h"

namespace klamm::cli {

Outcome::Outcome(const CommonFlags& flags, const std::optional<std::string>& export_to,
                 const std::optional<std::string>& other, const std::string& input)
    : is_quiet_(check_outputs({flags.json, flags.junit, other},
                              input.empty() ? std::vector<std::string>{} : std::vector{input})),
      json_(open_if_asked(flags.json)),
      junit_(open_if_asked(flags.junit)),
      export_(export_to) {}

Status Outcome::report(const serve::Session& session, double wall_seconds, const std::string& replay,
                       const serve::Comparison* comparison) {
  scenarios::RunResult result = session.judgement().result;
  result.wall_seconds = wall_seconds;
  result.replay = replay;
  export_.write(session.history());
  if (comparison != nullptr) comparison->add_problem(result, reports::json_report({&result, 1}));
  if (json_) {
    const std::string json = reports::json_report({&result, 1});
    json_->write(comparison != nullptr ? comparison->added_to(json) : json);
  }
  if (junit_) junit_->write(reports::junit_report({&result, 1}));
  if (json_) json_->commit();
  if (junit_) junit_->commit();
  if (!is_quiet_) print(stdout, reports::text_report(result, output_style()));
  if (!session.judgement().asks_for_unknown) return result.passed() ? Status::passed : Status::failed;
  print_message(result.problems.back());
  return Status::bad_input;
}

}  // namespace klamm::cli
