// The groups whose partitions of __consumer_offsets this broker leads.
#pragma once

#include <map>
#include <memory>

#include "broker/groups/group.h"

namespace klamm::broker {

class GroupCoordinator final : private StateTopic::Owner {
 public:
  using Groups = std::map<std::string, std::shared_ptr<Group>, std::less<>>;

  // No group and no error: this broker would coordinate it. The pointer is good until the caller blocks.
  struct Lookup {
    Group* group = nullptr;
    ErrorCode error = ErrorCode::none;
  };

  explicit GroupCoordinator(Broker& broker);

  Lookup find(std::string_view group_id) const;
  Lookup find_or_create(const std::string& group_id);
  // Deletes an empty group with its offsets.
  Deferred<ErrorCode> remove(std::string_view group_id);

  // Else its requests are refused, and the members of such groups time out.
  bool speaks_consumer_protocol() const;
  const Groups& groups() const { return groups_; }
  const GroupConfig& config() const { return context_.config; }
  const StateTopic& topic() const { return context_.topic; }

 private:
  void load(protocol::PartitionIndex partition, std::span<const sim::Bytes> log) override;
  void unload(protocol::PartitionIndex partition) override;
  void apply_marker(protocol::PartitionIndex partition, ProducerId producer, bool commit, Offset offset) override;

  Group& create(const std::string& group_id, protocol::PartitionIndex partition);
  void drop_dead_groups();
  void run_alarms();
  void run_expiry();

  GroupContext context_;
  Groups groups_;
  size_t topic_count_ = 0;
  sim::Task alarms_;
  sim::Task expiry_;
};

}  // namespace klamm::broker
