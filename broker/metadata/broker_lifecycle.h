// A broker's side of its session: it registers, heartbeats, and asks for leave to shut down.
#pragma once

#include "broker/metadata/controller_channel.h"
#include "broker/metadata/metadata_follower.h"
#include "protocol/messages/broker_heartbeat.h"
#include "protocol/messages/broker_registration.h"

namespace klamm::broker {

class BrokerLifecycle {
 public:
  BrokerLifecycle(sim::Host& host, ControllerLocator& locator, MetadataFollower& follower);

  // See ClusterLink.
  bool join(std::vector<Uuid> online_directories, BrokerEpoch previous_epoch);
  void leave();
  BrokerEpoch epoch() const { return epoch_; }
  void report_failed_directory(const Uuid& directory);

 private:
  void keep_session();
  void register_process();
  std::optional<protocol::BrokerHeartbeatResponse> heartbeat(sim::Duration patience);
  void send_heartbeat_now();
  void shut_down_under_kraft();
  void shut_down_under_zookeeper();

  sim::Host& host_;
  const NodeConfig& config_;
  ControllerLocator& locator_;
  MetadataFollower& follower_;
  sim::Duration interval_;
  sim::Duration patience_;
  protocol::BrokerRegistrationRequest registration_;
  protocol::BrokerHeartbeatRequest heartbeat_;
  BrokerEpoch epoch_ = no_broker_epoch;
  bool has_been_unfenced_ = false;
  bool heartbeat_is_due_ = false;
  sim::Signal due_;
  std::optional<ControllerChannel> channel_;
  sim::Task session_;
};

}  // namespace klamm::broker
