// Spring Boot: Spring Kafka, its Kafka Streams, and Spring Cloud Stream.
#pragma once

#include "audit/read/reading.h"

namespace klamm::audit {

// By the keys of its files, or by its variables and its command.
[[nodiscard]] bool is_spring(const Application& application);
// Whether it has anything for Kafka. Uses the files that are in effect.
bool read_spring(Reading& reading, const Application& application);

}  // namespace klamm::audit
