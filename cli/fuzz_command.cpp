// klamm fuzz SCENARIO
#include "cli/commands.h"

namespace klamm::cli {

Status fuzz_command(const FuzzArguments& /*arguments*/) {
  throw script::BadInput({"klamm"}, "'fuzz' is not supported yet");
}

}  // namespace klamm::cli
