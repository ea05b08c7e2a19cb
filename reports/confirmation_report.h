// What `klamm confirm` found: the model and the real brokers side by side.
#pragma once

#include <span>
#include <string>

#include "reports/text.h"
#include "search/confirmation.h"

namespace klamm::reports {

[[nodiscard]] std::string confirmation_text(const search::Confirmation& both, const TextStyle& style = {});
// "3 scenarios: the runs agree in 2, and differ in 1".
[[nodiscard]] std::string confirmation_total(std::span<const search::Confirmation> all, const TextStyle& style = {});
// An object for one, and a list for any other number.
[[nodiscard]] std::string confirmation_json(std::span<const search::Confirmation> all);

}  // namespace klamm::reports
