// Real clients as targets, in a scenario that is served.
#pragma once

#include <string_view>

#include "scenarios/model/step.h"

namespace klamm::scenarios {

// Such a target is of Kind::client. Its name is a client.id, a glob, or this and a group id.
inline constexpr std::string_view group_prefix = "group ";

// Its connections are all that Klamm holds of a real client.
[[nodiscard]] constexpr bool acts_on_network(Verb verb) { return verb <= Verb::intercept; }

}  // namespace klamm::scenarios
