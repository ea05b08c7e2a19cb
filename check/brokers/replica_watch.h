// Follows each real broker's replicas by their files: what they hold, when they lead, and how far they have committed.
#pragma once

#include "check/brokers/watched.h"

namespace klamm::brokers {

// Is told what leaders do with their logs.
class LeaderListener {
 public:
  virtual ~LeaderListener() = default;

  // It was not the leader before.
  virtual void took_over(WatchedNode& /*node*/, Replica& /*replica*/) {}
  // Before the log's own event.
  virtual void appended(WatchedNode& /*node*/, Replica& /*replica*/, protocol::BatchView /*batch*/) {}
  virtual void committed(WatchedNode& /*node*/, Replica& /*replica*/) {}
};

class ReplicaWatch {
 public:
  explicit ReplicaWatch(Watched& watched) : watched_(watched) {}

  void listen(LeaderListener& listener) { listeners_.push_back(&listener); }

  void file_changed(WatchedNode& node, const FileTouch& touch);
  void idle(WatchedNode& node);

  // The broker has shown that it has this log open. Null if it has no such folder.
  Replica* open(WatchedNode& node, const TopicPartition& partition);
  // Null unless the broker acts as its leader.
  Replica* led(WatchedNode& node, const TopicPartition& partition);
  // A broker notes each epoch in the log's folder as it takes over (Partition.makeLeader).
  void look_for_new_epoch(WatchedNode& node, const TopicPartition& partition);
  void lead(WatchedNode& node, Replica& replica, LeaderEpoch epoch);
  // For the leaders of that topic, or with no name of all.
  void note_new_settings(std::string_view topic);

  // What a leader has shown of itself. Without a last stable offset, its open transactions decide that.
  void raise_high_watermark(WatchedNode& node, Replica& replica, Offset to, Offset last_stable_offset = -1);
  void raise_start(WatchedNode& node, Replica& replica, Offset to);

 private:
  void look(WatchedNode& node, Replica& replica);
  void note_append(WatchedNode& node, Replica& replica, protocol::BatchView batch);
  void note_removed_segments(WatchedNode& node, Replica& replica, int64_t size_before);
  void note_swap(WatchedNode& node, const TopicPartition& partition, const FileTouch& touch);
  void note_folder(WatchedNode& node, const TopicPartition& partition);
  void note_failure(WatchedNode& node, const FileTouch& touch);
  void follow(WatchedNode& node, Replica& replica);
  void announce_leader(const WatchedNode& node, const Replica& replica);

  Watched& watched_;
  std::vector<LeaderListener*> listeners_;
};

}  // namespace klamm::brokers
