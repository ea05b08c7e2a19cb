// An audit as text, JSON and JUnit; docs/audit.md describes them.
#pragma once

#include "audit/audit.h"
#include "reports/text.h"

namespace klamm::reports {

[[nodiscard]] std::string audit_text(const audit::Audit& audit, const TextStyle& style = {});
[[nodiscard]] std::string audit_json(const audit::Audit& audit);
// Only the part that needs no run: what was read and assumed.
[[nodiscard]] std::string reading_json(const audit::Audit& audit);
// One test case for each fault.
[[nodiscard]] std::string audit_junit(const audit::Audit& audit);
// Each risk at the line of its setting.
[[nodiscard]] std::string audit_sarif(const audit::Audit& audit);
// In place of a verdict.
[[nodiscard]] std::string undecided_text(const audit::Statements& statements, const TextStyle& style = {});

// What to do with its text: "replace with".
[[nodiscard]] std::string_view verb_of(const audit::Edit& edit);
// The risk's advice, or that there is none.
[[nodiscard]] std::string advice_of(const audit::Risk& risk);

}  // namespace klamm::reports
