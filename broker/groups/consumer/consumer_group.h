// A group under the consumer protocol (KIP-848): its members' timers, and storing what their heartbeats change.
#pragma once

#include <map>

#include "broker/groups/alarm.h"
#include "broker/groups/consumer/membership.h"
#include "broker/groups/group.h"

namespace klamm::broker {

using ConsumerAnswer = Deferred<protocol::ConsumerGroupHeartbeatResponse>;

class ConsumerGroup final : public GroupProtocol {
 public:
  explicit ConsumerGroup(Group& group) : GroupProtocol(group), context_(group.context()) {}

  void restore(const GroupRecords& records);
  void heartbeat(const ConsumerHeartbeat& request, const std::string& client_id, const ConsumerAnswer& answer);

  const ConsumerGroupState& consumers() const { return consumers_; }

  std::string_view type_name() const override { return "consumer"; }
  std::string_view state_name() const override;
  std::string_view protocol_type() const override { return "consumer"; }
  bool subscribes_to(const std::string& topic) const override;
  ErrorCode leave(const MemberClaim& claim) override;
  void hear_alarms() override;
  ErrorCode check_commit(const MemberClaim& claim, bool is_transactional,
                         std::span<const PartitionCommit> commits) override;
  std::optional<Timestamp> ages_from(const std::string& topic, Timestamp committed_at) const override;
  GroupRecords records() const override;

 private:
  struct Alarms {
    Alarms(sim::Host& host, sim::Signal& bell) : session(host, bell), revocation(host, bell) {}

    Alarm session;
    Alarm revocation;
  };

  protocol::ConsumerGroupHeartbeatResponse keep_member(const ConsumerHeartbeat& request, const std::string& client_id);
  protocol::ConsumerGroupHeartbeatResponse take_farewell(const ConsumerHeartbeat& request);
  void remove_member(ConsumerGroupState::Members::iterator member, RemovalReason reason, int64_t timeout_ms);
  Alarms& alarms_of(const std::string& member_id);
  void update_state();

  GroupContext& context_;
  ConsumerGroupState consumers_;
  std::map<std::string, Alarms> alarms_;
};

}  // namespace klamm::broker
