// The keys of a Spring Boot application that Spring does not hand to Kafka.
#pragma once

#include "audit/read/reading.h"
#include "audit/read/spring/environment.h"

namespace klamm::audit {

// Of those that nothing has asked for: warns of what Spring ignores, and doubts what the code may hand to Kafka.
void report_stray_keys(Reading& reading, const SpringEnvironment& environment);

}  // namespace klamm::audit
