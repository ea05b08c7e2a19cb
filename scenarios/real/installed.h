// Finds a release of Apache Kafka on this machine, and the Java that is to run it.
#pragma once

#include <string>

#include "protocol/settings/release.h"
#include "scenarios/model/real_kafka.h"

namespace klamm::scenarios {

// `folder` is an unpacked release, or a folder of its jars. Java is $JAVA_HOME's, or else the first in $PATH; if it has
// no `release` file, its version is 0 and only a start tells whether it will do. Throws BadInput.
[[nodiscard]] RealKafka find_real_kafka(const std::string& folder);

// The model's release for those jars.
[[nodiscard]] protocol::Release release_of(const RealKafka& kafka);

// "Kafka 4.2.1 needs Java 17 or later; set JAVA_HOME to the folder of one".
[[nodiscard]] std::string java_advice(const RealKafka& kafka);

}  // namespace klamm::scenarios
