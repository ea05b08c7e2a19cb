// Finds a release of Apache Kafka on this machine, and the Java that is to run it.
#pragma once

#include <optional>
#include <string>

#include "protocol/settings/release.h"
#include "scenarios/model/real_kafka.h"

namespace klamm::scenarios {

// `folder` is an unpacked release, or a folder of its jars. Java is $JAVA_HOME's, or else the first in $PATH; if it has
// no `release` file, its version is 0 and only a start tells whether it will do. Throws BadInput.
[[nodiscard]] RealKafka find_real_kafka(const std::string& folder);

// For an upgrade: `given` if it is of that release, else the newest that is, among the folders beside the one that was
// given and with the same owner. Throws BadInput if that one cannot run.
[[nodiscard]] std::optional<RealKafka> find_kafka_beside(const RealKafka& given, protocol::Release release);
// What to say if there is none.
[[nodiscard]] std::string missing_beside(const RealKafka& given, protocol::Release release);

// The model's release for those jars.
[[nodiscard]] protocol::Release release_of(const RealKafka& kafka);

// "Kafka 4.2.1 needs Java 17 or later; set JAVA_HOME to the folder of one".
[[nodiscard]] std::string java_advice(const RealKafka& kafka);

}  // namespace klamm::scenarios
