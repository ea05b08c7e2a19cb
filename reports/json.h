// A run's result as JSON, in format 1, and what all JSON reports share; docs/results.md describes it.
#pragma once

#include <span>
#include <string>

#include "scenarios/run/result.h"

namespace klamm::reports {

// An object for one result, and a list for any other number.
[[nodiscard]] std::string json_report(std::span<const scenarios::RunResult> results);

// These two are templates, so that no header includes the JSON library.

// In ASCII, so that nothing in it can steer a terminal; invalid UTF-8 becomes U+FFFD.
template <class Json>
[[nodiscard]] std::string json_text(const Json& json, int indent = 2) {
  return json.dump(indent, ' ', true, Json::error_handler_t::replace) + "\n";
}

// A time is in seconds.
template <class Json>
[[nodiscard]] Json json_figure(check::Unit unit, int64_t value) {
  return unit == check::Unit::time ? Json(sim::to_seconds(sim::Duration{value})) : Json(value);
}

}  // namespace klamm::reports
