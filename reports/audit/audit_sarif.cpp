#include "reports/audit/audit_report.h"

namespace klamm::reports {

std::string audit_sarif(const audit::Audit& /*audit*/) {
  throw audit::BadInput({"--sarif"}, "this is not supported yet");
}

}  // namespace klamm::reports
