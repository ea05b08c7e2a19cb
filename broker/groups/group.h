// One group and its offsets. Nothing here blocks. It speaks the consumer protocol (consumer/), or the classic one:
//
//   empty -> preparing_rebalance -> completing_rebalance -> stable
//            (collects JoinGroup)   (waits for the leader's SyncGroup, and stores it)
//
// A join, a leave or a timeout leads back to preparing_rebalance. A group is dead once it is unloaded or has expired.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "broker/coordination/state_topic.h"
#include "broker/groups/consumer/consumer_records.h"
#include "broker/groups/consumer/membership.h"
#include "broker/groups/group_config.h"
#include "broker/groups/group_offsets.h"
#include "broker/groups/group_replay.h"
#include "broker/groups/classic/member.h"
#include "protocol/events/groups.h"
#include "sim/sweep.h"

namespace klamm::broker {

using protocol::events::GroupState;

// What the groups of one coordinator share.
struct GroupContext {
  GroupContext(Broker& running_broker, StateTopic::Owner& coordinator);

  Broker& broker;
  const GroupConfig config;
  StateTopic topic;
  sim::Signal bell;  // some group's alarm has rung
  sim::Sweep expiry;
};

// Who a request claims to come from. The default is a client outside the group, which assigns its own partitions.
struct MemberClaim {
  std::string_view member_id = {};
  std::optional<std::string_view> instance_id = {};
  int32_t generation = -1;
};

// The transaction that a commit belongs to, if any.
struct CommitTransaction {
  ProducerId producer_id = protocol::no_producer_id;
  ProducerEpoch producer_epoch = protocol::no_producer_epoch;
  VerificationGuard guard = VerificationGuard::none;

  explicit operator bool() const { return producer_id != protocol::no_producer_id; }
};

class Group : public std::enable_shared_from_this<Group> {
 public:
  using Members = std::map<std::string, Member, std::less<>>;

  Group(GroupContext& context, std::string id, protocol::PartitionIndex partition);

  // Takes up what the log holds.
  void restore(StoredGroup stored_group);
  void unload();

  void join(const protocol::JoinGroupRequest& request, const std::string& client_id, int16_t version,
            const JoinAnswer& answer);
  void sync(const protocol::SyncGroupRequest& request, const SyncAnswer& answer);
  ErrorCode heartbeat(const MemberClaim& claim);
  ErrorCode leave(const MemberClaim& claim);
  void consumer_heartbeat(const ConsumerHeartbeat& request, const std::string& client_id,
                          const Deferred<protocol::ConsumerGroupHeartbeatResponse>& answer);
  void hear_alarms();

  void commit(const MemberClaim& claim, const CommitTransaction& transaction, std::vector<PartitionCommit> commits,
              const Deferred<ErrorCode>& answer);
  void end_transaction(ProducerId producer, bool commit, Offset marker_offset);
  void delete_offsets(const std::set<protocol::TopicPartition>& partitions, const Deferred<ErrorCode>& answer);
  // Each of these may leave the group dead.
  void remove(const Deferred<ErrorCode>& answer);
  void expire_offsets();
  void forget_topic(std::string_view topic);

  protocol::PartitionIndex partition() const { return partition_; }
  GroupState state() const { return state_; }
  // "PreparingRebalance", as the admin requests spell it.
  std::string_view state_name() const;
  // Null under the classic protocol.
  const ConsumerGroupState* consumers() const { return consumers_ ? &*consumers_ : nullptr; }
  bool subscribes_to(const std::string& topic) const;
  const std::string& protocol_type() const { return protocol_type_; }
  const std::optional<std::string>& protocol_name() const { return protocol_name_; }
  const Members& members() const { return members_; }
  const GroupOffsets& offsets() const { return offsets_; }

 private:
  using RemovalReason = protocol::events::RemovalReason;
  using Assignments = std::vector<protocol::SyncGroupRequest::Assignment>;

  struct ConsumerAlarms {
    ConsumerAlarms(sim::Host& host, sim::Signal& bell) : session(host, bell), revocation(host, bell) {}

    Alarm session;
    Alarm revocation;
  };

  // group.cpp: members, state and storage
  sim::Host& host() const { return context_.broker.host; }
  bool has(protocol::Rule rule) const { return context_.broker.has(rule); }
  Member* find_member(std::string_view member_id);
  Member* find_static_member(std::string_view instance_id);
  Member& insert_member(const std::string& member_id);
  ErrorCode check_member(const MemberClaim& claim);
  ErrorCode check_generation(const MemberClaim& claim);
  void remove_member(Member& member, RemovalReason reason, int64_t timeout_ms);
  void publish_removal(const Member& member, RemovalReason reason, int64_t timeout_ms);
  void end_session(Member& member);
  void enter(GroupState state);
  void publish_state();
  void store(const Assignments* assignments, std::function<void(ErrorCode)> done);
  ErrorCode translate_write_error(ErrorCode error) const;

  // group_join.cpp: who gets in
  bool has_room_for(const Member* member) const;
  bool supports(const protocol::JoinGroupRequest& request) const;
  bool all_support(std::string_view protocol_name) const;
  std::string new_member_id(std::string_view prefix);
  void join_without_id(const protocol::JoinGroupRequest& request, const std::string& client_id, int16_t version,
                       const JoinAnswer& answer);
  void join_with_id(const protocol::JoinGroupRequest& request, const std::string& client_id, const JoinAnswer& answer);
  void add_member(const std::string& member_id, const protocol::JoinGroupRequest& request, const std::string& client_id,
                  const JoinAnswer& answer);
  void replace_static_member(Member& member, const protocol::JoinGroupRequest& request, int16_t version,
                             const JoinAnswer& answer);
  void rename(Member& member, const std::string& member_id);
  protocol::JoinGroupResponse join_response(const Member& member) const;

  // group_rebalance.cpp: from one generation to the next
  void prepare_rebalance();
  sim::Duration rebalance_timeout() const;
  void complete_join_if_all_joined();
  void end_join_wait();
  void complete_join();
  std::string select_protocol() const;
  void note_subscriptions();
  static sim::Bytes assignment_of(std::string_view member_id, const Assignments& assignments);
  void distribute(const Assignments& assignments);
  protocol::SyncGroupResponse sync_response(const Member& member) const;
  void end_sync_wait();

  // consumer/group_consumers.cpp: the consumer protocol
  void restore_consumers(ConsumerRecords records);
  protocol::ConsumerGroupHeartbeatResponse keep_consumer(const ConsumerHeartbeat& request,
                                                         const std::string& client_id);
  protocol::ConsumerGroupHeartbeatResponse take_farewell(const ConsumerHeartbeat& request);
  ErrorCode expel_consumer(const MemberClaim& claim);
  void hear_consumer_alarms();
  void remove_consumer(ConsumerGroupState::Members::iterator member, RemovalReason reason, int64_t timeout_ms);
  ConsumerAlarms& alarms_of(const std::string& member_id);
  void follow_consumers();
  void turn_classic();
  void store_consumers(std::function<void(ErrorCode)> done);
  void write_consumers();

  // group_commits.cpp: offsets and their expiry
  ErrorCode check_commit(const MemberClaim& claim, bool is_transactional);
  void publish_offsets(const GroupOffsets::Changes& changes, protocol::events::CommitSource source);
  sim::Name partition_name(GroupOffsets::Map::value_type& entry);
  Timestamp expiry_of(const GroupOffsets::Map::value_type& entry) const;
  void schedule_expiry();
  void write_tombstones(const std::vector<protocol::TopicPartition>& removed, bool may_end_group = true,
                        const std::optional<Deferred<ErrorCode>>& answer = {});

  GroupContext& context_;
  std::string id_;
  protocol::PartitionIndex partition_;
  sim::Name name_;
  sim::Name partition_name_;

  GroupState state_ = GroupState::empty;
  Timestamp state_timestamp_;
  int32_t generation_ = 0;
  std::string protocol_type_;  // empty if no member ever joined
  std::optional<std::string> protocol_name_;
  std::string leader_id_;
  Members members_;
  // KIP-394: ids that were handed out and have not joined yet.
  std::map<std::string, Alarm, std::less<>> promised_ids_;
  // Unknown unless the members are consumers.
  std::optional<std::set<std::string>> subscribed_topics_;

  Alarm join_wait_;
  Alarm sync_wait_;
  // KIP-134: while an empty group waits for more members, how much longer it could.
  std::optional<sim::Duration> initial_delay_left_;
  bool member_added_in_delay_ = false;

  std::optional<ConsumerGroupState> consumers_;
  std::map<std::string, ConsumerAlarms> consumer_alarms_;
  ConsumerRecords stored_records_;
  std::vector<std::function<void(ErrorCode)>> awaiting_store_;
  bool is_storing_ = false;

  GroupOffsets offsets_;
};

}  // namespace klamm::broker
