// The small types that the rest of the library shares.
#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>

namespace klamm {

using namespace std::chrono_literals;

// Simulated time.
using Duration = std::chrono::microseconds;
inline constexpr Duration forever{INT64_MAX / 8};

// Kafka's own settings by name. Values are as in a scenario file: "all", "7d", "16KiB".
using Config = std::map<std::string, std::string>;

struct TopicPartition {
  std::string topic;
  int32_t partition = 0;

  auto operator<=>(const TopicPartition&) const = default;
};

struct TopicOptions {
  int32_t partitions = 0;  // 0, here and below: the brokers' default
  int32_t replicas = 0;
  Config config{};
};

// What a client throws or reports.
class KafkaError : public std::runtime_error {
 public:
  // The name must outlive the error.
  KafkaError(std::string_view name, const char* message) : std::runtime_error(message), name_(name) {}

  // As under `errors.` in a result: "NOT_ENOUGH_REPLICAS", "TIMEOUT", "COMMIT_FAILED".
  std::string_view name() const { return name_; }

 private:
  std::string_view name_;
};

// The disk is full or has failed.
class DiskError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What the classes of this library hold of the simulator. None of it is for users.
namespace sdk {
class Machine;
class Session;
class StoreLog;
}  // namespace sdk

}  // namespace klamm
