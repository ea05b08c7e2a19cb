// The clusters and topics of a scenario.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "protocol/security/security.h"
#include "protocol/settings/rules.h"
#include "protocol/settings/settings.h"
#include "protocol/settings/tiering.h"
#include "scenarios/model/place.h"
#include "scenarios/model/real_kafka.h"
#include "sim/time.h"

namespace klamm::scenarios {

// Names and values that `Settings` does not keep, since the model lacks them, or lacks them in that release. They are
// kept for real brokers, and those of a cluster that another release has are kept for an upgrade.
using OtherSettings = std::vector<std::pair<std::string, std::string>>;

// The racks of several hosts, which are dealt out to them in turn.
using Racks = std::vector<std::string>;
// Of the host with that number, from 1. Empty if there are no racks.
[[nodiscard]] inline std::string rack_of(const Racks& racks, size_t number) {
  return racks.empty() ? "" : racks[(number - 1) % racks.size()];
}

// What brokers tell clients to connect to. A name follows its broker to a new address.
enum class Advertised : uint8_t { names, addresses };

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
  OtherSettings other_settings{};
  std::optional<protocol::Settings> controller_settings{};  // `controller_config`; none: they have `settings`
  OtherSettings other_controller_settings{};
  protocol::Security security{};
  std::map<std::string, std::string> features{};  // the levels that `features` states
  Racks racks{};
  std::optional<Advertised> advertised{};  // none: names, and no broker ever moves

  // Then one host stands in place of the controllers.
  [[nodiscard]] bool has_real_zookeeper() const { return real && rules.has(protocol::Rule::zookeeper); }
  // "a/controller-1" or "a/zookeeper"; where they are combined, "a/broker-1".
  [[nodiscard]] std::string controller_host(int32_t number) const;
  // With tiered storage it has one more host: "object-store" or "a/object-store".
  [[nodiscard]] bool has_object_store() const { return settings.flag(protocol::cluster_tiering_switch); }
  [[nodiscard]] std::string object_store_host() const;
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
  OtherSettings other_settings{};

  bool operator==(const TopicSpec&) const = default;
};

// The settings that the brokers keep for one group.
struct GroupSpec {
  Place place;
  std::string name;  // its id, as "billing" or "a/billing"
  protocol::Settings settings{protocol::Scope::group};

  bool operator==(const GroupSpec&) const = default;
};

// `network:` describes every link while no fault is on it. What is left out is the simulator's default.
struct NetworkSpec {
  std::optional<sim::Duration> latency;  // one way
  std::optional<sim::Duration> jitter;

  bool operator==(const NetworkSpec&) const = default;
};

}  // namespace klamm::scenarios
