// What running programs print of their settings: an application's log, and the answers of Kafka's tools.
#pragma once

#include "audit/read/reading.h"

namespace klamm::audit {

[[nodiscard]] bool is_printed(const Text& text);
// Also takes any text that is not whole, and refuses it if it is no log. Whether it had anything.
bool read_printed(Reading& reading, const Text& text);

}  // namespace klamm::audit
