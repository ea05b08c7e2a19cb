// A JSON Schema (draft 7) of scenario files, made from the reader's tables of keys, words, settings and counts.
#pragma once

#include <string>

namespace klamm::scenarios {

[[nodiscard]] std::string scenario_schema();

}  // namespace klamm::scenarios
