// klamm show NAME [--exercise]
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/terminal.h"
#include "reports/book/lesson.h"

namespace klamm::cli {

Status show_command(const std::string& name, bool as_exercise) {
  require_scenario("show", !name.empty());
  const scenarios::BuiltIn& file = find_built_in(name, "no such built-in scenario");
  print(stdout, as_exercise ? reports::exercise_of(reports::read_lesson(file)) : std::string{file.text});
  return Status::passed;
}

}  // namespace klamm::cli
