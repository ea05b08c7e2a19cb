// A group under the consumer protocol (KIP-848): its members' timers, and storing what their requests change.
//
// Members that speak the classic protocol can be among them. The coordinator assigns for those too: a heartbeat tells
// one when to join again, its join does the work of a consumer's heartbeat, and its sync fetches what that gave it.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "broker/groups/alarm.h"
#include "broker/groups/classic/member.h"
#include "broker/groups/consumer/membership.h"
#include "broker/groups/group.h"

namespace klamm::broker {

using ConsumerAnswer = Deferred<protocol::ConsumerGroupHeartbeatResponse>;

class ConsumerGroup final : public GroupProtocol, public std::enable_shared_from_this<ConsumerGroup> {
 public:
  explicit ConsumerGroup(Group& group);

  void restore(const GroupRecords& records);
  // The members of a classic group.
  void inherit(ConsumerGroupState consumers);

  // Whatever removes or replaces a member may turn the group classic, which ends this object.
  void heartbeat(const ConsumerHeartbeat& request, const std::string& client_id, const ConsumerAnswer& answer);
  std::vector<ErrorCode> leave_together(std::span<const MemberClaim> claims);

  // For classic members.
  void join(const protocol::JoinGroupRequest& request, const std::string& client_id, int16_t version,
            const JoinAnswer& answer);
  void sync(const protocol::SyncGroupRequest& request, const SyncAnswer& answer);
  ErrorCode heartbeat(const MemberClaim& claim);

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
  using Stored = std::function<void(ErrorCode)>;

  struct Replaced {
    std::string member_id;
    std::string client_id;
  };

  struct Alarms {
    Alarms(sim::Host& host, sim::Signal& bell)
        : session(host, bell), revocation(host, bell), join(host, bell), sync(host, bell) {}

    void renew_session(sim::Duration timeout) {
      session_timeout = timeout;
      session.arm(timeout, sim::TimerKind::timeout);
    }

    sim::Duration session_timeout{};
    Alarm session;
    Alarm revocation;
    // Of a classic member.
    Alarm join;
    Alarm sync;
    bool owes_join = false;
  };

  // consumer_group.cpp: heartbeats, timers and storage
  HeartbeatContext surroundings();
  protocol::ConsumerGroupHeartbeatResponse keep_member(const ConsumerHeartbeat& request, const std::string& client_id);
  void take_farewell(const ConsumerHeartbeat& request, const ConsumerAnswer& answer);
  std::optional<Replaced> live_holder_of(const std::optional<std::string>& instance_id, std::string_view successor_id);
  void remove_member(ConsumerGroupState::Members::iterator member, RemovalReason reason, int64_t timeout_ms);
  void close_ranks(Stored stored);
  Alarms& alarms_of(const std::string& member_id);
  void update_state();
  void store(Stored stored);

  // classic_members.cpp
  ErrorCode check_join(const protocol::JoinGroupRequest& request);
  FoundConsumer find_classic(const MemberClaim& claim);
  bool all_support(std::string_view protocol_name) const;
  bool is_behind(const ConsumerMember& member) const;
  void await_join(const std::string& member_id);
  void renew_classic_session(const std::string& member_id);
  bool may_downgrade() const;
  void downgrade(int32_t generation, bool must_rebalance, Stored stored);

  GroupContext& context_;
  ConfigMap own_settings_;  // what `config_` was made of
  GroupConfig::ConsumerProtocol config_;
  ConsumerGroupState consumers_;
  std::map<std::string, Alarms> alarms_;
  // Most heartbeats change nothing, and are answered without a look at the records.
  uint64_t changes_ = 1;
  uint64_t changes_stored_ = 0;
};

}  // namespace klamm::broker
