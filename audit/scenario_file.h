// A fault on a setup, as a plain scenario file. The audit runs nothing but these.
#pragma once

#include "audit/faults.h"
#include "scenarios/file/yaml.h"

namespace klamm::audit {

// Top-level keys, each with its value.
using Sections = std::vector<std::pair<std::string, scenarios::Yaml>>;

[[nodiscard]] Sections sections_of(const Setup& setup, const BatteryFault& fault, sim::Duration outage);
// The section `fix` that turns the first into the second, which may add and change keys but must take none away.
[[nodiscard]] Sections::value_type fix_between(const Sections& before, const Sections& after);
[[nodiscard]] std::string yaml_of(const Sections& sections);

}  // namespace klamm::audit
