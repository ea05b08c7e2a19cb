// The half of a group that differs from one protocol to the next: who its members are, and what state that puts it in.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "broker/groups/group_offsets.h"
#include "broker/groups/group_records.h"
#include "protocol/errors.h"
#include "protocol/events/groups.h"

namespace klamm::broker {

using protocol::events::GroupState;

class Group;

// Who a request claims to come from. The default is a client outside the group, which assigns its own partitions.
struct MemberClaim {
  std::string_view member_id = {};
  std::optional<std::string_view> instance_id = {};
  int32_t generation = -1;

  bool is_outsider() const { return generation < 0 && member_id.empty() && !instance_id; }
};

class GroupProtocol {
 public:
  explicit GroupProtocol(Group& group) : group_(group) {}
  virtual ~GroupProtocol() = default;

  // Never dead, which only the group as a whole can be.
  GroupState state() const { return state_; }
  int32_t generation() const { return generation_; }
  // "classic" and "PreparingRebalance", as the admin requests spell them.
  virtual std::string_view type_name() const = 0;
  virtual std::string_view state_name() const = 0;
  // What the members are, such as "consumer" or "connect". Empty if none ever joined.
  virtual std::string_view protocol_type() const = 0;
  virtual bool subscribes_to(const std::string& topic) const = 0;

  virtual protocol::ErrorCode leave(const MemberClaim& claim) = 0;
  virtual void hear_alarms() = 0;
  // The coordinator has moved, so the requests that wait must be answered.
  virtual void unload() {}

  // False for a share group, which takes no commit, never expires and never changes its protocol.
  virtual bool keeps_offsets() const { return true; }
  // A member of the current generation may commit any partition, whoever owns it.
  virtual protocol::ErrorCode check_commit(const MemberClaim& claim, bool is_transactional,
                                           std::span<const PartitionCommit> commits) = 0;
  // From when an offset's retention counts. Nothing while the group keeps it.
  virtual std::optional<protocol::Timestamp> ages_from(const std::string& topic,
                                                       protocol::Timestamp committed_at) const = 0;

  // What Group::store_records is to keep in the log.
  virtual GroupRecords records() const { return {}; }
  // The key of a record that it has written by itself, and that must be deleted with it.
  virtual std::optional<std::string> written_key() const { return std::nullopt; }

 protected:
  Group& group_;
  GroupState state_ = GroupState::empty;
  int32_t generation_ = 0;
};

}  // namespace klamm::broker
