// Any bytes as a file for `klamm audit`: they give something to try faults on, or are refused as bad input.
#include "audit/audit.h"
#include "audit/read/files.h"
#include "scenarios/model/place.h"
#include "sim/bytes.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace klamm;
  const audit::File file{"fuzz", std::string{sim::as_text({data, size})}};
  try {
    static_cast<void>(audit::prepare(audit::read_files({&file, 1}), {}));
  } catch (const scenarios::BadInput&) {
    return 0;
  }
  return 0;
}
