// A member's place in a group of the consumer protocol, and the heartbeats that keep it and bring its assignments.
// Java's ConsumerHeartbeatRequestManager, with the states of ConsumerMembershipManager.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "clients/consumer/coordinator_link.h"

namespace klamm::protocol {
struct ConsumerGroupHeartbeatRequest;
struct ConsumerGroupHeartbeatResponse;
}  // namespace klamm::protocol

namespace klamm::clients {

// What the coordinator wants a member to hold.
struct TargetAssignment {
  std::map<protocol::Uuid, std::vector<protocol::PartitionIndex>> partitions;  // sorted
  // Counts the changes since the join, so that the return to an earlier assignment is acknowledged too. 0: none yet.
  int64_t number = 0;

  bool operator==(const TargetAssignment&) const = default;
};

class ConsumerMembership {
 public:
  enum class State : uint8_t {
    unjoined,
    active,  // with epoch 0 until the coordinator has answered
    fenced,
    stale,   // its polls were too far apart
    failed,  // for good
  };

  ConsumerMembership(ConsumerContext& context, CoordinatorLink& coordinator);

  bool is_active() const { return state_ == State::active; }
  // Whatever partitions it still has may be another member's by now.
  bool is_dropped() const { return state_ != State::active && state_ != State::unjoined; }
  const std::string& member_id() const { return member_id_; }
  int32_t epoch() const { return epoch_; }
  // With the last epoch that it had, even once it is dropped, so that the coordinator refuses a zombie's transaction.
  const GroupIdentity& identity() const { return identity_; }
  // Changes when it joins and when it is out, so that news of an earlier membership can be told apart.
  int64_t term() const { return term_; }

  const TargetAssignment& target() const { return target_; }
  const TargetAssignment& held() const { return held_; }
  // Tells the coordinator at once.
  void acknowledge(TargetAssignment held);
  // Brings the next heartbeat forward.
  void hasten();

  // The application is alive, and holds nothing that it has lost: the member joins if it is not in the group.
  // Throws ClientError if it has failed.
  void note_poll();
  // A static member leaves for a while only, and its partitions wait for it.
  void leave();
  // The background fiber's work, whenever it wakes.
  void tend();

 private:
  void begin_term(State state);
  void say_farewell();
  void send_heartbeat();
  void send(protocol::ConsumerGroupHeartbeatRequest request);
  void receive_heartbeat(const ClientResponse& response, int64_t term);
  void accept(const protocol::ConsumerGroupHeartbeatResponse& answer);
  void handle_error(protocol::ErrorCode error, const std::optional<std::string>& message);
  void retry();

  ConsumerContext& context_;
  const ConsumerConfig& config_;
  CoordinatorLink& coordinator_;
  // Made up by the client, and kept for its life (KIP-1082).
  const std::string member_id_;
  GroupIdentity identity_;
  State state_ = State::unjoined;
  std::optional<ClientError> failure_;
  int32_t epoch_ = 0;
  int64_t term_ = 0;
  TargetAssignment target_;
  TargetAssignment held_;

  // A heartbeat carries only what the coordinator has not been told. After an error it is told everything again.
  struct Told {
    std::vector<std::string> topics;
    TargetAssignment held;
  };
  std::optional<Told> told_;
  bool owes_farewell_ = false;
  bool is_urgent_ = false;
  int64_t requests_out_ = 0;
  int64_t failures_ = 0;
  sim::Duration interval_{0};  // as the coordinator last named it
  sim::Timer next_heartbeat_;
  sim::Timer backoff_;
  sim::Timer poll_interval_;
};

}  // namespace klamm::clients
