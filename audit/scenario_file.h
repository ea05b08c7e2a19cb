// A fault on a subject, as the text of a plain scenario file. The audit runs nothing but these.
#pragma once

#include "audit/faults.h"

namespace klamm::audit {

// Top-level keys, each with the YAML that follows its colon.
using Sections = std::vector<std::pair<std::string, std::string>>;

[[nodiscard]] Sections sections_of(const Subject& subject, const Fault& fault, sim::Duration outage);
// The section `fix` that turns the first into the second, which may add and change keys but must take none away.
[[nodiscard]] Sections::value_type fix_between(const Sections& before, const Sections& after);
[[nodiscard]] std::string yaml_of(const Sections& sections);

}  // namespace klamm::audit
