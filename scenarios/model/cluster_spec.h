// The clusters and topics of a scenario.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/settings/rules.h"
#include "protocol/settings/settings.h"
#include "scenarios/model/place.h"
#include "scenarios/model/real_kafka.h"
#include "sim/time.h"

namespace klamm::scenarios {

// Its hosts are broker-1, ... and controller-1, ...; in a cluster with a name, a/broker-1 and a/controller-1.
struct ClusterSpec {
  Place place;
  std::string name;  // empty where there is only one
  int32_t brokers = 3;
  int32_t controllers = 1;
  bool combined = false;  // the controllers run on the first `controllers` brokers
  // Only what the file states: the runner lowers the internal topics' replication to fit. Brokers have log.dirs here.
  protocol::Settings settings{protocol::Scope::broker};
  protocol::Rules rules{protocol::default_release};  // the release's, with `mode`, `bugs` and feature levels applied
  std::optional<int64_t> disk_size;                  // `disk: {size}`, of each log directory, in bytes
  std::optional<sim::Duration> disk_latency;         // `disk: {latency}`
  std::optional<RealKafka> real;                     // --real-kafka; no file holds it

  [[nodiscard]] std::vector<std::string> log_directories() const {
    return settings.list(settings.has_value("log.dirs") ? "log.dirs" : "log.dir");
  }
  bool operator==(const ClusterSpec&) const = default;
};

using Assignment = std::vector<std::vector<int32_t>>;  // broker ids by partition, the preferred leader first

struct TopicSpec {
  Place place;
  std::string name;                   // "orders" or "a/orders"
  std::optional<int32_t> partitions;  // none: the broker's default, or the assignment's
  std::optional<int32_t> replicas;
  Assignment assignment;
  protocol::Settings settings{protocol::Scope::topic};

  bool operator==(const TopicSpec&) const = default;
};

// `network:` describes every link while no fault is on it. What is left out is the simulator's default.
struct NetworkSpec {
  std::optional<sim::Duration> latency;  // one way
  std::optional<sim::Duration> jitter;

  bool operator==(const NetworkSpec&) const = default;
};

}  // namespace klamm::scenarios
