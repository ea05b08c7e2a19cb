// One group's committed offsets, and the commits that do not count yet: unreplicated, or in an open transaction.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "broker/groups/group_records.h"
#include "sim/event.h"

namespace klamm::broker {

struct PartitionCommit {
  protocol::TopicPartition partition;
  OffsetCommitValue value;
};

class GroupOffsets {
 public:
  struct Committed {
    OffsetCommitValue value;
    protocol::Offset log_offset = protocol::no_offset;  // of two commits, the one later in the log wins
    sim::Name partition_name = sim::Name::none;         // interned when first published
  };
  using Map = std::map<protocol::TopicPartition, Committed>;
  // The entries whose offset has just changed.
  using Changes = std::vector<Map::value_type*>;
  using WriteId = uint64_t;

  Map& committed() { return committed_; }
  const Map& committed() const { return committed_; }
  bool empty() const { return committed_.empty() && pending_.empty(); }
  bool has_pending(const protocol::TopicPartition& partition) const;

  // Notes a batch on its way to the log. `producer` is no_producer_id outside a transaction.
  WriteId begin_write(protocol::ProducerId producer, std::vector<PartitionCommit> commits);
  // A transaction's commits wait for its marker if they are in the log at all, as they would after a reload.
  Changes end_write(WriteId write, bool succeeded, protocol::Offset log_offset);
  Changes end_transaction(protocol::ProducerId producer, bool commit, protocol::Offset marker_offset);

  // Returns the partitions that had a committed offset.
  std::vector<protocol::TopicPartition> remove_if(const std::function<bool(const protocol::TopicPartition&)>& goes);

 private:
  struct Pending {
    WriteId write;
    protocol::ProducerId producer;
    std::vector<PartitionCommit> commits;
    protocol::Offset log_offset = protocol::no_offset;
  };

  void apply(Pending& pending, Changes& changes);

  Map committed_;
  std::vector<Pending> pending_;
  WriteId writes_ = 0;
};

}  // namespace klamm::broker
