// A share consumer's place in its group, kept by heartbeats from the background fiber. Java's
// ShareHeartbeatRequestManager and ShareMembershipManager. A member gives nothing up, so there is no listener.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "clients/consumer/coordinator_link.h"
#include "protocol/messages/share_group_heartbeat.h"

namespace klamm::clients {

class ShareMembership {
 public:
  ShareMembership(ConsumerContext& context, CoordinatorLink& coordinator);

  // The client chooses it, and keeps it for life.
  const std::string& member_id() const { return member_id_; }
  // Joins, if it is no member. Throws what the coordinator has refused it with.
  void note_poll();
  // The background fiber's turn.
  void tend();
  // Tells the coordinator, if that is known.
  void leave();

 private:
  void send_heartbeat();
  void receive_heartbeat(const ClientResponse& response);
  void fail(protocol::ErrorCode error, const std::string& message);
  void lose_assignment(protocol::events::Ownership ending);
  void reconcile();

  ConsumerContext& context_;
  CoordinatorLink& coordinator_;
  const std::string member_id_;
  bool is_member_ = false;  // or on its way in
  bool is_refused_ = false;
  int32_t epoch_ = 0;
  int64_t term_ = 0;  // rises as it leaves, so that late answers are passed over
  bool heartbeat_out_ = false;
  int64_t failures_ = 0;
  std::optional<std::vector<std::string>> told_topics_;
  std::vector<protocol::ShareGroupHeartbeatResponse::TopicPartitions> target_;
  int64_t reconciled_with_ = -1;  // the version of the metadata
  std::optional<ClientError> error_;
  sim::Timer next_heartbeat_;
  sim::Timer poll_interval_;
};

}  // namespace klamm::clients
