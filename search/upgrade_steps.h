// Draws the steps that change a cluster's release or its feature levels. Each gives nothing where there is none to
// draw.
#pragma once

#include <optional>

#include "search/victims.h"

namespace klamm::search {

// Only to a release on which the nodes start.
std::optional<scenarios::Step> draw_upgrade(const scenarios::Scenario& scenario, const Victims& victims);
// The controller may refuse it. It never takes a protocol away from the clients that speak it.
std::optional<scenarios::Step> draw_feature_change(const scenarios::Scenario& scenario);

}  // namespace klamm::search
