// Which brokers the active controller counts as alive: registration, sessions, fencing and controlled shutdown.
#pragma once

#include <functional>
#include <map>

#include "broker/controller/cluster_state.h"
#include "protocol/messages/broker_heartbeat.h"
#include "protocol/messages/broker_registration.h"
#include "protocol/messages/unregister_broker.h"

namespace klamm::broker {

class BrokerControl {
 public:
  // Every unfenced broker starts with a whole session. `on_expiry` is a timer's callback.
  BrokerControl(ClusterState& state, std::function<void()> on_expiry);

  protocol::BrokerRegistrationResponse decide(const protocol::BrokerRegistrationRequest& request);
  protocol::BrokerHeartbeatResponse decide(const protocol::BrokerHeartbeatRequest& request);
  protocol::UnregisterBrokerResponse decide(const protocol::UnregisterBrokerRequest& request);
  void fence_expired_brokers();

 private:
  // Only unfenced brokers have one.
  struct Session {
    Session(sim::Host& host, const std::function<void()>& on_expiry)
        : timer(host, sim::TimerKind::timeout, on_expiry) {}

    sim::Timer timer;
    Offset metadata_offset = -1;
    // In controlled shutdown: the last record that moved a partition away.
    Offset handover_offset = -1;
  };

  Session& renew_session(NodeId id);
  void fence(NodeId id);
  void unfence(NodeId id);
  // Returns whether the broker may stop now.
  bool shut_down(NodeId id);
  void hand_over_partitions(NodeId id);
  void take_directories_offline(NodeId id, const std::vector<Uuid>& offline);
  void remove_from_isrs(NodeId id, const std::function<bool(const PartitionState&)>& is_affected,
                        bool lost_data = false);
  bool leads_any(NodeId id, size_t min_replicas) const;
  bool active_brokers_have_seen(Offset offset) const;

  ClusterState& state_;
  std::function<void()> on_expiry_;
  sim::Duration session_timeout_;
  std::map<NodeId, Session> sessions_;
  std::map<NodeId, sim::Instant> farewells_;  // the last heartbeat of each broker that has shut down
};

}  // namespace klamm::broker
