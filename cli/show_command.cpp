// klamm show NAME
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/terminal.h"

namespace klamm::cli {

Status show_command(const std::string& name) {
  print(stdout, find_built_in(name, "no such built-in scenario").text);
  return Status::passed;
}

}  // namespace klamm::cli
