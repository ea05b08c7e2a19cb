// The difference between two releases as text and JSON; docs/audit.md describes them.
#pragma once

#include "audit/diff/diff.h"
#include "reports/text.h"

namespace klamm::reports {

[[nodiscard]] std::string diff_text(const diff::Diff& diff, const TextStyle& style = {});
[[nodiscard]] std::string diff_json(const diff::Diff& diff);

}  // namespace klamm::reports
