// Follows the transaction log of a lone ZooKeeper, which syncs each change before it tells anyone of it.
#pragma once

#include "check/brokers/decisions.h"

namespace klamm::brokers {

class ZooKeeperWatch {
 public:
  ZooKeeperWatch(Watched& watched, Decisions& decisions) : watched_(watched), decisions_(decisions) {}

  // It will take up what its last process wrote and did not sync.
  void started(const WatchedNode& node) { read_on(node); }
  void file_changed(const WatchedNode& node, const FileTouch& touch);
  bool has_session_of(int32_t broker) const { return sessions_.contains(NodeId::of(broker)); }

 private:
  void read_on(const WatchedNode& node);
  void apply(const WatchedNode& node, int64_t session, int32_t type, protocol::Reader& change);
  void write(const WatchedNode& node, int64_t session, std::string_view path, std::string_view data);
  void assign(const WatchedNode& node, const std::string& topic, std::string_view data);

  Watched& watched_;
  Decisions& decisions_;
  std::map<std::string, size_t> bytes_read_;  // of each log file
  std::map<NodeId, int64_t> sessions_;
  std::map<TopicPartition, std::vector<NodeId>> assignments_;
  int64_t controller_epoch_ = 0;
};

}  // namespace klamm::brokers
