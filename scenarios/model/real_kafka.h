// A release of Apache Kafka on this machine, whose own jars run as a scenario's brokers and controllers.
#pragma once

#include <string>
#include <vector>

namespace klamm::scenarios {

struct RealKafka {
  std::string folder;             // absolute; the one that holds the jars
  std::vector<std::string> jars;  // their names, sorted
  std::string version;            // "4.4.0"
  std::string java;               // the absolute path of the `java` that runs them
  int java_version = 0;           // 17; 0 if it does not say

  bool operator==(const RealKafka&) const = default;
};

}  // namespace klamm::scenarios
