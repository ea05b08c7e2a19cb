// Causes for measures. A delay or a size is no harm by itself, so it is explained only when someone asks about it.
#pragma once

#include <optional>
#include <string_view>

#include "check/verdict.h"

namespace klamm::check {

// Why the figure is as high as it is in that scope, or in the whole run. Nothing if the history shows no reason.
std::optional<Finding> explain_measure(const History& history, const Verdict& verdict, Metric metric,
                                       std::string_view scope);

}  // namespace klamm::check
