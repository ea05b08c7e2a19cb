// What is known of each host, and the faults that befell it.
#pragma once

#include <map>
#include <optional>

#include "check/history/fault.h"
#include "check/history/ids.h"
#include "check/history/log_epochs.h"
#include "protocol/events/application.h"
#include "protocol/events/controller.h"
#include "protocol/settings/features.h"
#include "protocol/settings/rules.h"
#include "protocol/settings/settings.h"

namespace klamm::check {

// What holds from some moment until the next of its list.
struct RulesFrom {
  sim::Instant from;
  protocol::Rules rules;
  protocol::Settings settings{};  // of a node
};

struct HostFacts {
  sim::Name name{};
  bool running = false;
  sim::Instant first_started = never;
  FaultId last_ending = none;
  std::vector<FaultId> open_faults;

  // As a node: each release after the cluster's first. One that is installed and not yet started is from `never`.
  std::vector<RulesFrom> releases;

  // As a broker
  sim::Name cluster{};
  int64_t broker = -1;
  bool registered = false;  // its current process
  events::BrokerStanding standing = events::BrokerStanding::registered_fenced;
  sim::Instant directory_failed_at = never;
  bool halted_ahead_of_leader = false;  // KAFKA-3410

  sim::Name corrupted_file{};  // the last

  bool is_object_store = false;

  // As a controller
  FaultId metadata_damage = none;

  // As a client
  sim::Name client{};
  std::optional<protocol::Rules> rules;  // none for a real client
  bool is_mirror = false;
  GroupId declared_group = none;
  bool assigns_by_hand = false;
  bool speaks_consumer_protocol = false;     // KIP-848
  std::optional<events::CommitMode> commit;  // none: no application says what becomes of its records
  int64_t backlog = 0;
  sim::Name gave_up_on{};                     // the error that ended its current or last process
  std::vector<sim::Instant> sequence_errors;  // when a send failed, or a broker refused its sequence numbers
  PackedTable<int32_t> by_serial{none};  // the producer, send or consumer that drew each of the host's serial numbers

  bool is_librdkafka() const { return rules && rules->has(protocol::Rule::librdkafka); }
  bool is_node() const { return client == sim::Name::none && !is_object_store; }
  bool is_ailing() const { return (!running && last_ending != none) || directory_failed_at != never; }
  bool is_up() const { return running && registered && standing == events::BrokerStanding::unfenced; }
};

struct ClusterFacts {
  std::optional<protocol::Rules> rules;  // if not the release's
  protocol::Settings settings;
  protocol::FeatureLevels levels;
  std::vector<RulesFrom> rules_at_levels;                // after each change of them
  std::map<int64_t, int64_t> controller_registrations;   // how many, by node
  std::map<sim::Name, events::Stated> unclean_election;  // as stated since, by topic; the empty name is the default
  Table<sim::HostId> broker_hosts{sim::no_host};
  sim::HostId store = sim::no_host;  // with tiered storage
  Offset metadata_offset = -1;       // the last that any controller applied
  sim::HostId controller = sim::no_host;
  Epoch controller_epoch = -1;
  std::map<Epoch, sim::HostId> controllers;  // by epoch
  LogEpochs metadata;                        // the committed log
  sim::Instant broken_at = never;  // when an epoch first had two controllers, or committed metadata was first replaced
  FaultId metadata_damage = none;  // the last before that

  // Whether a record at that offset is news: each new controller publishes the earlier ones again.
  bool advance_to(Offset offset) { return offset > std::exchange(metadata_offset, std::max(metadata_offset, offset)); }
};

// A change in a host's role, for the story.
struct RoleChange {
  enum class Kind : uint8_t { fenced, became_controller, directory_full, directory_failed };

  sim::Instant at;
  sim::HostId host;
  Kind kind;
  sim::Name directory{};
  uint64_t order = UINT64_MAX;  // for a directory, the number of events before it
};

}  // namespace klamm::check
