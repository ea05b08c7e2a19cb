// One group: its offsets and its records, which stay as it passes from one protocol to another. Nothing here blocks.
//
// Its members are kept by a GroupProtocol: classic/, consumer/ or share/. A group is dead once it is unloaded or has
// expired.
#pragma once

#include <functional>
#include <memory>
#include <set>

#include "broker/coordination/deferred.h"
#include "broker/coordination/state_topic.h"
#include "broker/groups/group_config.h"
#include "broker/groups/group_offsets.h"
#include "broker/groups/group_protocol.h"
#include "broker/groups/group_replay.h"
#include "sim/sweep.h"

namespace klamm::broker {

using protocol::events::RemovalReason;

// What the groups of one coordinator share.
struct GroupContext {
  GroupContext(Broker& running_broker, StateTopic::Owner& coordinator);

  Broker& broker;
  const GroupConfig config;
  StateTopic topic;
  sim::Signal bell;  // some group's alarm has rung
  sim::Sweep expiry;
  int64_t newest_topic_offset = 0;  // of the last metadata image that brought a topic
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
  // An empty classic group.
  Group(GroupContext& context, std::string id, protocol::PartitionIndex partition);

  // Takes up what the log holds.
  void restore(StoredGroup stored);
  void unload();

  const std::string& id() const { return id_; }
  protocol::PartitionIndex partition() const { return partition_; }
  GroupState state() const { return is_dead_ ? GroupState::dead : protocol_->state(); }
  const GroupOffsets& offsets() const { return offsets_; }

  // These last until the group is unloaded or changes its protocol.
  GroupProtocol& protocol() const { return *protocol_; }
  // Null if it speaks another.
  template <class Protocol>
  Protocol* as() const {
    return dynamic_cast<Protocol*>(protocol_.get());
  }
  template <class Protocol>
  Protocol& switch_to() {
    KLAMM_ASSERT(state() == GroupState::empty);
    replace_protocol(std::make_shared<Protocol>(*this));
    return *as<Protocol>();
  }
  // Of a group with members, which the caller hands to the new protocol.
  template <class Protocol>
  Protocol& convert_to() {
    replace_protocol(std::make_shared<Protocol>(*this));
    publish_conversion();
    return *as<Protocol>();
  }

  void commit(const MemberClaim& claim, const CommitTransaction& transaction, std::vector<PartitionCommit> commits,
              const Deferred<ErrorCode>& answer);
  void end_transaction(ProducerId producer, bool commit, Offset marker_offset);
  void delete_offsets(const std::set<protocol::TopicPartition>& partitions, const Deferred<ErrorCode>& answer);
  // Each of these may leave the group dead.
  void remove(const Deferred<ErrorCode>& answer);
  void expire_offsets();
  void forget_topic(std::string_view topic);

  // For its protocol.

  GroupContext& context() const { return context_; }
  void on_state_changed();
  void publish_removal(std::string_view member_id, std::string_view client_id, RemovalReason reason,
                       int64_t timeout_ms);
  // The group lives until `done` is called, though it may be dead by then. The error is one for a client.
  void write(sim::Bytes batch, StateTopic::Completion done, VerificationGuard guard = VerificationGuard::none);
  // `done` is called once the ISR has the protocol's records as they are now. One write is out at a time, and takes all
  // changes so far.
  void store_records(std::function<void(ErrorCode)> done = [](ErrorCode /*error*/) {});
  // Writes the record of the protocol's written_key. The same batch deletes what an earlier protocol left in the log.
  void write_own_record(const sim::Bytes& key, const sim::Bytes& value, std::function<void(ErrorCode)> done);

 private:
  // group.cpp: state and storage
  sim::Host& host() const { return context_.broker.host; }
  void replace_protocol(std::shared_ptr<GroupProtocol> next);
  int64_t classic_member_count() const;
  void publish_state();
  void publish_conversion();
  void write_records();

  // group_commits.cpp: offsets and their expiry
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
  std::shared_ptr<GroupProtocol> protocol_;
  bool is_dead_ = false;
  GroupOffsets offsets_;

  GroupRecords stored_records_;
  std::vector<std::function<void(ErrorCode)>> awaiting_store_;
  bool is_storing_ = false;
  uint32_t protocol_changes_ = 0;  // a write that outlives its protocol says nothing of what the log now holds
};

}  // namespace klamm::broker
