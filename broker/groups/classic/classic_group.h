// A group under the classic protocol, in which all members pass from one generation to the next together:
//
//   empty -> preparing_rebalance -> completing_rebalance -> stable
//            (collects JoinGroup)   (waits for the leader's SyncGroup, and stores it)
//
// A join, a leave or a timeout leads back to preparing_rebalance.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "broker/groups/classic/member.h"
#include "broker/groups/group.h"

namespace klamm::broker {

class ClassicGroup final : public GroupProtocol, public std::enable_shared_from_this<ClassicGroup> {
 public:
  using Members = std::map<std::string, Member, std::less<>>;

  explicit ClassicGroup(Group& group);

  void restore(const GroupMetadataValue& metadata);
  // group.max.size may be lower here than at the coordinator that stored it.
  void rebalance_if_too_large();

  // For a change of protocol. Tells those that wait for an answer to join again.
  void interrupt();
  // Makes this new group a stable one with the members of a consumer group, and stores it. They share a protocol.
  void inherit(int32_t generation, const std::vector<Heir>& heirs, bool must_rebalance,
               std::function<void(ErrorCode)> stored);

  void join(const protocol::JoinGroupRequest& request, const std::string& client_id, int16_t version,
            const JoinAnswer& answer);
  void sync(const protocol::SyncGroupRequest& request, const SyncAnswer& answer);
  ErrorCode heartbeat(const MemberClaim& claim);

  const std::optional<std::string>& protocol_name() const { return protocol_name_; }
  const Members& members() const { return members_; }

  std::string_view type_name() const override { return "classic"; }
  std::string_view state_name() const override;
  std::string_view protocol_type() const override { return protocol_type_; }
  bool subscribes_to(const std::string& topic) const override;
  ErrorCode leave(const MemberClaim& claim) override;
  void hear_alarms() override;
  void unload() override;
  ErrorCode check_commit(const MemberClaim& claim, bool is_transactional,
                         std::span<const PartitionCommit> commits) override;
  std::optional<Timestamp> ages_from(const std::string& topic, Timestamp committed_at) const override;
  std::optional<std::string> written_key() const override;

 private:
  using Assignments = std::vector<protocol::SyncGroupRequest::Assignment>;

  // classic_group.cpp: members, state and storage
  sim::Host& host() const { return context_.broker.host; }
  bool has(protocol::Rule rule) const { return context_.broker.has(rule); }
  Member* find_member(std::string_view member_id);
  Member* find_static_member(std::string_view instance_id);
  Member& insert_member(const std::string& member_id);
  ErrorCode check_member(const MemberClaim& claim);
  ErrorCode check_generation(const MemberClaim& claim);
  void remove_member(Member& member, RemovalReason reason, int64_t timeout_ms);
  void end_session(Member& member);
  void enter(GroupState state);
  sim::Bytes stored_value(const Assignments* assignments) const;
  void store(const Assignments* assignments, std::function<void(ErrorCode)> done);

  // join.cpp: who gets in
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

  // rebalance.cpp: from one generation to the next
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

  GroupContext& context_;
  Timestamp state_timestamp_;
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
};

}  // namespace klamm::broker
