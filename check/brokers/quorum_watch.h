// Follows the voters' metadata logs, and reads each record once it is committed, which is before any broker acts on it.
#pragma once

#include "check/brokers/decisions.h"
#include "check/brokers/stored_records.h"
#include "protocol/messages/fetch.h"

namespace klamm::brokers {

class QuorumWatch {
 public:
  static constexpr std::string_view topic = "__cluster_metadata";

  QuorumWatch(Watched& watched, Decisions& decisions, int32_t voters)
      : watched_(watched), decisions_(decisions), majority_(voters / 2 + 1) {}

  void started(const WatchedNode& node);
  void file_changed(const WatchedNode& node, const FileTouch& touch);
  void hear(const WatchedNode& node, const protocol::FetchRequest& request);
  void answer(const WatchedNode& node, const protocol::FetchResponse& response);
  // Any other request to the controller.
  void answer(const WatchedNode& node);

 private:
  struct Voter {
    SegmentTail tail;
    LeaderEpoch led_epoch = -1;  // -1 unless it leads
    Offset elected_at = 0;
    Offset read_to = 0;
    std::map<NodeId, Offset> reached{};  // durably, by each voter in that epoch
  };

  void take_over(const WatchedNode& node, Voter& voter, protocol::BatchView batch);
  void count_votes(const WatchedNode& node, Voter& voter);
  void commit(const WatchedNode& node, Voter& voter, Offset end);
  void apply(const WatchedNode& node, std::string_view record);
  void change_partition(const WatchedNode& node, const stored::PartitionChange& change);
  void change_config(const WatchedNode& node, const stored::Config& change);

  Watched& watched_;
  Decisions& decisions_;
  size_t majority_;
  std::map<sim::HostId, Voter> voters_;
  Offset committed_ = 0;
  LeaderEpoch latest_epoch_ = -1;
};

}  // namespace klamm::brokers
