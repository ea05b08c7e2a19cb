// A broker's parts for share groups (KIP-932), beside the groups themselves, which groups/share/ keeps.
//
// The leader of a partition hands out its records and takes their acknowledgements. It stores what became of each with
// the share coordinator, which is whoever leads the right partition of __share_group_state, through the persister.
#pragma once

#include "broker/share/coordinator/share_coordinator.h"
#include "broker/share/leader/share_leader.h"
#include "broker/share/persister.h"

namespace klamm::broker {

struct Shares {
  explicit Shares(Broker& broker);

  ShareCoordinator coordinator;
  Persister persister;
  ShareLeader leader;
};

}  // namespace klamm::broker
