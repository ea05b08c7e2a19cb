// The states that one partition of __share_group_state holds, and the rules for changing them.
//
// A change holds in memory at once, and adds its record to a batch. take_batch hands that to be written, and end_batch
// undoes its changes if it never reached the log.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "broker/broker.h"
#include "broker/share/coordinator/share_records.h"
#include "broker/share/share_key.h"
#include "protocol/messages/delete_share_group_state.h"
#include "protocol/messages/initialize_share_group_state.h"
#include "protocol/messages/read_share_group_state.h"
#include "protocol/messages/read_share_group_state_summary.h"
#include "protocol/messages/write_share_group_state.h"
#include "protocol/records/batch_builder.h"

namespace klamm::broker {

class ShareShard {
 public:
  struct Answer {
    protocol::ErrorCode error = protocol::ErrorCode::none;
    ShareSnapshot state = {};  // for reads
  };

  // Passes over records that it cannot read.
  ShareShard(const Broker& broker, std::span<const sim::Bytes> log);

  Answer serve(const ShareKey& key, const protocol::InitializeShareGroupStateRequest::Partition& asked);
  Answer serve(const ShareKey& key, const protocol::ReadShareGroupStateRequest::Partition& asked);
  Answer serve(const ShareKey& key, const protocol::WriteShareGroupStateRequest::Partition& asked);
  Answer serve(const ShareKey& key, const protocol::DeleteShareGroupStateRequest::Partition& asked);
  Answer serve(const ShareKey& key, const protocol::ReadShareGroupStateSummaryRequest::Partition& asked);
  void forget_topic(const protocol::Uuid& topic_id);
  // Writes anew the snapshots that are older than the interval, since they keep the log from being pruned.
  void copy_cold_snapshots(int64_t interval_ms);

  // Empty if nothing has changed.
  sim::Bytes take_batch();
  // `offset` is no_offset if the batch is not in the log.
  void end_batch(protocol::Offset offset, bool is_committed);

  // When the oldest snapshot was written. Nothing once all are copies, so that an idle log stops growing.
  std::optional<protocol::Timestamp> oldest_snapshot_time() const;
  // Nothing below this is needed, once the ISR has the last snapshot or deletion. Batches that are out do not count.
  protocol::Offset first_needed_offset() const { return first_needed_; }
  protocol::Offset last_snapshot_offset() const { return last_snapshot_; }

 private:
  struct Entry {
    ShareSnapshot state;
    // The highest so far, which fence those below.
    protocol::LeaderEpoch leader_epoch = protocol::no_leader_epoch;
    int32_t state_epoch = -1;
    int64_t updates = 0;
    protocol::Offset snapshot_offset = 0;
  };

  bool exists(const ShareKey& key) const;
  protocol::ErrorCode check_topic(const ShareKey& key) const;
  void update(const ShareKey& key, ShareUpdate update);
  void stage(const ShareKey& key, std::optional<ShareSnapshot> snapshot);
  void remember(const ShareKey& key);
  void replay(const ShareKey& key, std::optional<ShareSnapshot> snapshot);
  void replay(const ShareKey& key, const ShareUpdate& update);
  void place_snapshot(const ShareKey& key, protocol::Offset offset);
  void find_first_needed();

  const Broker& broker_;
  int64_t updates_per_snapshot_;
  std::map<ShareKey, Entry> entries_;
  protocol::Offset first_needed_ = 0;
  protocol::Offset last_snapshot_ = protocol::no_offset;
  bool is_committed_ = true;

  std::optional<protocol::BatchBuilder> batch_;
  std::map<ShareKey, std::optional<Entry>> before_batch_;
  std::vector<std::pair<ShareKey, int32_t>> snapshots_in_batch_;  // each with its place in it
};

}  // namespace klamm::broker
