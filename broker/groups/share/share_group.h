// A share group at its group coordinator: who its members are, and which partitions each fetches. It has no offsets:
// what became of the records is with the share coordinator (broker/share/shares.h), where this only starts and ends it.
#pragma once

#include <map>

#include "broker/groups/alarm.h"
#include "broker/groups/group.h"
#include "broker/groups/share/share_state.h"
#include "broker/share/share_settings.h"
#include "protocol/messages/initialize_share_group_state.h"
#include "protocol/messages/share_group_heartbeat.h"

namespace klamm::broker {

class ShareGroup final : public GroupProtocol {
 public:
  using Heartbeat = protocol::ShareGroupHeartbeatRequest;
  using Initialization = protocol::InitializeShareGroupStateRequest;

  // The pointer is good until the caller blocks. A group of another kind is GROUP_ID_NOT_FOUND, even if it is empty.
  struct Lookup {
    ShareGroup* group = nullptr;
    ErrorCode error = ErrorCode::none;
  };
  static Lookup find(Broker& broker, const std::string& group_id, bool may_create = false);

  explicit ShareGroup(Group& group);

  void restore(const GroupRecords& records);
  Deferred<protocol::ShareGroupHeartbeatResponse> heartbeat(const Heartbeat& request, const std::string& client_id);
  const ShareGroupState& stored() const { return stored_; }

  // shared_partitions.cpp. Each change of a partition's state is noted before the share coordinator is asked for it,
  // and again when it has answered. `store` what was noted.
  void begin_initializing(const Initialization& request);
  void end_initializing(const Initialization& request, bool succeeded);
  // Returns the topic's partitions that have a state, or may have.
  PartitionSet begin_deleting(const protocol::Uuid& topic_id);
  void end_deleting(const protocol::Uuid& topic_id);
  void forget_topic(const protocol::Uuid& topic_id);
  Deferred<ErrorCode> store();

  std::string_view type_name() const override { return "share"; }
  std::string_view state_name() const override { return state_ == GroupState::empty ? "Empty" : "Stable"; }
  std::string_view protocol_type() const override { return "share"; }
  bool subscribes_to(const std::string& /*topic*/) const override { return false; }
  ErrorCode leave(const MemberClaim& /*claim*/) override { return ErrorCode::unknown_member_id; }
  void hear_alarms() override;
  bool keeps_offsets() const override { return false; }
  ErrorCode check_commit(const MemberClaim& /*claim*/, bool /*is_transactional*/,
                         std::span<const PartitionCommit> /*commits*/) override {
    return ErrorCode::group_id_not_found;
  }
  std::optional<Timestamp> ages_from(const std::string& /*topic*/, Timestamp /*committed_at*/) const override {
    return std::nullopt;
  }
  GroupRecords records() const override { return to_share_records(group_.id(), stored_); }

 private:
  ErrorCode check_member(const Heartbeat& request) const;
  protocol::ShareGroupHeartbeatResponse keep_member(const Heartbeat& request, const std::string& client_id);
  void remove_member(const std::string& member_id);
  void renew_session(const std::string& member_id);
  void update_targets(bool subscription_changed);
  bool has_unassigned_partitions() const;
  int64_t hash_topics() const;
  void update_state();

  // shared_partitions.cpp
  Initialization missing_states() const;
  static void initialize(Broker& broker, const Initialization& request, ErrorCode store_error);

  Broker& broker_;
  ShareSettings settings_;
  ShareGroupState stored_;
  std::map<std::string, Alarm> sessions_;
  std::map<protocol::Uuid, sim::Instant> initializing_since_;
};

}  // namespace klamm::broker
