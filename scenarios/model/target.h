// What a step acts on. Roles such as "leader of orders-0" are resolved when the step fires.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/model/client_spec.h"

namespace klamm::scenarios {

struct Target {
  enum class Kind : uint8_t {
    host,         // `name`: broker-1, controller-2, billing-1, registry
    client,       // `name`: every host of that producer, consumer or mirror
    brokers,      // of the cluster `name`; with no name, of every cluster
    controllers,  // likewise, every voter
    controller,   // the active one of the cluster `name`
    clients,      // every application's hosts
    all,          // every host
    leader,       // of `partition`
    follower,     // the first replica of `partition` that is not its leader
    followers,
    that_host,    // where the last `next ...` of this list of steps happened
    coordinator,  // of the client `name`: of its group, or of a producer's transactions
    rack,         // the brokers, controllers and applications' hosts in the rack `name`, of every cluster
  };

  Kind kind = Kind::host;
  std::string name;
  PartitionName partition;

  [[nodiscard]] std::string text() const;  // as a file has it
  bool operator==(const Target&) const = default;
};

using Targets = std::vector<Target>;

// In a scenario that is served, a real client is of Kind::client. Its name is a client.id, a glob, or this and a group.
inline constexpr std::string_view group_prefix = "group ";
inline constexpr std::string_view rack_prefix = "rack ";

}  // namespace klamm::scenarios
