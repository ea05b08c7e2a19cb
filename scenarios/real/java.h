// Runs a class of a release's jars, and makes out why it has failed.
#pragma once

#include <string>
#include <vector>

#include "scenarios/model/real_kafka.h"
#include "sim/guest/file_system.h"
#include "sim/guest/launch.h"

namespace klamm::real {

// In the folder of the jars, if it has been prepared.
inline constexpr std::string_view class_archive = "classes.jsa";

// Writes the settings of the loggers that releases come with into the working folder. `arguments` begin with options
// of the JVM, if any, and go on with the class.
[[nodiscard]] sim::guest::Launch launch_java(const scenarios::RealKafka& kafka, sim::guest::FileSystem& files,
                                             const std::vector<std::string>& arguments);

// Maven's jars of a broker come without one, and Kafka then logs nothing.
[[nodiscard]] bool has_logger(const scenarios::RealKafka& kafka);

// The last error that a JVM has logged or thrown, with its root cause.
class Complaint {
 public:
  void hear(std::string_view line);
  // If there was none, its last line.
  [[nodiscard]] std::string text() const;

 private:
  std::string error_;
  std::string cause_;
  std::string last_line_;
  bool takes_cause_ = false;
};

// Runs it to its end in a world of its own, on which no scenario or seed bears, and gives what its working folder then
// holds. Throws std::runtime_error with its complaint.
[[nodiscard]] sim::guest::FileSystem::Image run_tool(const scenarios::RealKafka& kafka,
                                                     const sim::guest::FileSystem::Image& files,
                                                     const std::vector<std::string>& arguments);

}  // namespace klamm::real
