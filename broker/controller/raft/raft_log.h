// The metadata log in memory: a snapshot, then whole batches, each of one epoch. RaftStore keeps its copy on disk.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "protocol/types.h"
#include "sim/bytes.h"

namespace klamm::broker::raft {

using protocol::NodeId;
using protocol::Offset;
using Epoch = protocol::LeaderEpoch;

// Where a log ends. The greater of two positions is the more up-to-date log.
struct LogPosition {
  Epoch epoch = 0;
  Offset offset = 0;

  auto operator<=>(const LogPosition&) const = default;
};

struct Batch {
  Epoch epoch = 0;
  Offset base_offset = 0;
  Offset end_offset = 0;
  sim::Bytes bytes;
};

// Stands for all of a log up to `end`, which is committed (KIP-630). A new log has an empty one.
struct Snapshot {
  LogPosition end;
  sim::Bytes bytes;
};

// The record batches in `bytes`, up to the first that is torn or fails its checksum.
std::vector<Batch> split_batches(const sim::Bytes& bytes);

class RaftLog {
 public:
  const Snapshot& snapshot() const { return snapshot_; }
  LogPosition start() const { return snapshot_.end; }
  LogPosition end() const;
  // The greatest epoch up to `epoch` that the log has, and where it ends. Nothing for one that ends before its start.
  LogPosition end_of(Epoch epoch) const;
  // The batches that begin at or after `from` and end at or before `to`.
  std::span<const Batch> read(Offset from, Offset to) const;
  std::span<const Batch> batches() const { return batches_; }

  // Whether the batch continues the log.
  bool accepts(const Batch& batch) const;
  void append(Batch batch);
  // Drops every batch that reaches past `offset`. If the snapshot does too, nothing is left.
  void truncate_to(Offset offset);
  // The oldest batches, once there are enough of them below `committed` to be worth a snapshot.
  std::span<const Batch> due_for_snapshot(Offset committed) const;
  // Puts a snapshot in place of the batches that it stands for.
  void compact(Snapshot snapshot);
  // Puts it in place of everything.
  void reset(Snapshot snapshot);

  // How many leading batches have stood unchanged since mark_saved().
  size_t saved_batches() const { return saved_batches_; }
  void mark_saved() { saved_batches_ = batches_.size(); }

 private:
  Snapshot snapshot_;
  std::vector<Batch> batches_;
  size_t saved_batches_ = 0;
};

}  // namespace klamm::broker::raft
