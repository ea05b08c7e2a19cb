// Any text as a scenario: it is refused as bad input, or it is read, and then written and read again as the same.
#include "scenarios/file/reader.h"
#include "scenarios/file/writer.h"
#include "sim/bytes.h"
#include "sim/defect.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace klamm;
  scenarios::Scenario scenario;
  try {
    scenario = scenarios::read_scenario(sim::as_text({data, size}), "fuzz", {.fixed = size % 2 == 0}).scenario;
  } catch (const scenarios::BadInput&) {
    return 0;
  }
  KLAMM_ASSERT(scenarios::read_scenario(scenarios::write_scenario(scenario), "fuzz").scenario == scenario);
  return 0;
}
