// Puts together each application from its files and its container, and has its framework's reader take it.
#pragma once

#include "audit/read/reading.h"

namespace klamm::audit {

// Whether it is a file of Spring Boot, Quarkus or MicroProfile.
[[nodiscard]] bool is_of_an_application(const Text& text);
// With those of `reading.applications`.
void read_applications(Reading& reading, const std::vector<const Text*>& texts);

}  // namespace klamm::audit
