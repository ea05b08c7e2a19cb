// The steps of a scenario: a verb, its arguments, and when it fires.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "scenarios/model/cluster_spec.h"
#include "scenarios/model/condition.h"
#include "scenarios/model/verb.h"

namespace klamm::protocol {
enum class ErrorCode : int16_t;
}

namespace klamm::scenarios {

struct OtherSide {
  Targets targets;

  bool operator==(const OtherSide&) const = default;
};

struct SlowLink {
  sim::Duration latency{};
  sim::Duration jitter{};
  double loss = 0;                   // 0 to below 1
  std::optional<int64_t> bandwidth;  // bytes a second

  bool operator==(const SlowLink&) const = default;
};

struct Intercept {
  enum class Action : uint8_t { drop_request, drop_response, delay, delay_response, error };

  protocol::ApiKey api{};
  Targets from;  // empty: anyone
  Targets to;
  int64_t nth = 1;
  std::optional<int64_t> times = 1;  // none: always, until `for` or the end
  Action action = Action::drop_request;
  sim::Duration delay{};
  protocol::ErrorCode error{};

  bool operator==(const Intercept&) const = default;
};

struct DiskFault {
  std::string dir;                         // one of log.dirs; empty: all of the host's
  std::optional<PartitionName> partition;  // corrupt: whose log; none: any
  sim::Duration latency{};                 // slow_disk

  bool operator==(const DiskFault&) const = default;
};

// `orders` or `orders-0`. For elect_preferred the topic may be `all` or `a/all`, which is no topic and a cluster.
struct OfTopic {
  std::string cluster;
  std::string topic;  // with its cluster, like every topic in the model
  std::optional<int32_t> partition;

  bool operator==(const OfTopic&) const = default;
};

struct AddPartitions {
  std::string topic;
  int32_t to = 0;

  bool operator==(const AddPartitions&) const = default;
};

struct DeleteRecords {
  OfTopic of;
  std::optional<int64_t> before;  // none: the high watermark

  bool operator==(const DeleteRecords&) const = default;
};

struct AlterConfig {
  std::string cluster;
  std::string topic;                                     // without it or `group`: the default of all brokers
  protocol::Settings settings{protocol::Scope::broker};  // what it states is set
  std::vector<std::string> unset{};
  OtherSettings other_settings{};
  std::string group{};  // named as in GroupSpec

  bool operator==(const AlterConfig&) const = default;
};

// {partition: orders-0, to: [2, 3, 1]}, {topic: orders, to: [[1, 2], [2, 4]]} or {partition, broker: 1, dir: /b}.
struct Reassign {
  struct Move {
    PartitionName partition;
    std::vector<int32_t> replicas;  // empty for a move between directories
    int32_t broker = 0;
    std::string dir;

    bool operator==(const Move&) const = default;
  };

  std::vector<Move> moves;

  bool operator==(const Reassign&) const = default;
};

// `add_broker: broker-4`. The reader has checked that it is the cluster's next.
struct AddBroker {
  std::string cluster;
  int32_t id = 0;

  bool operator==(const AddBroker&) const = default;
};

struct ResetOffsets {
  enum class To : uint8_t { earliest, latest, offset };

  std::string consumer;       // whose group
  std::optional<OfTopic> of;  // none: all of its topics
  To to = To::earliest;
  int64_t offset = 0;

  bool operator==(const ResetOffsets&) const = default;
};

struct Upgrade {
  protocol::Release to;

  bool operator==(const Upgrade&) const = default;
};

struct SetFeatures {
  std::string cluster;
  std::map<std::string, int16_t> levels;

  bool operator==(const SetFeatures&) const = default;
};

struct Step {
  using Arguments =
      std::variant<std::monostate, OtherSide, SlowLink, Intercept, DiskFault, sim::Duration, OfTopic, AddPartitions,
                   TopicSpec, DeleteRecords, AlterConfig, Reassign, AddBroker, ResetOffsets, Upgrade, SetFeatures>;

  Place place;
  // At most one of these three; with none it follows the step before at once.
  std::optional<sim::Duration> at;
  std::optional<sim::Duration> after;
  std::optional<Condition> when;
  std::optional<sim::Duration> not_before;  // how long after the step before `when` is first looked at
  std::optional<sim::Duration> within;      // how long `when` is waited for

  Verb verb{"heal"};
  Targets targets;                     // the hosts that it acts on; empty for intercept, skip and the admin verbs
  Arguments arguments;                 // of the type that the verb's shape reads
  std::optional<sim::Duration> lasts;  // `for`
  bool optional = false;
  // The fuzzer's gate: the step is passed over if it would leave more than this many brokers impaired.
  std::optional<int32_t> max_down;
  bool drawn = false;  // from `faults:`; no file can say so

  // How far it moves the clock.
  [[nodiscard]] sim::Duration skipped() const {
    return verb->acts_on == VerbRow::Class::time ? std::get<sim::Duration>(arguments) : sim::Duration{};
  }
  // "{at: 2s, kill: leader of orders-0, for: 30s}"
  [[nodiscard]] std::string text() const;
  bool operator==(const Step&) const = default;
};

}  // namespace klamm::scenarios
