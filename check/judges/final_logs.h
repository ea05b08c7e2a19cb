// What became of each stored copy, by the final leaders' disks.
#pragma once

#include <vector>

#include "check/history/facts.h"

namespace klamm::check {

enum class Fate : uint8_t {
  gone,         // truncated, or missing from the disk
  uncommitted,  // on the leader, above its high watermark
  unjudged,     // its partition has no leader
  stored,
  expired,
  deleted,  // by DeleteRecords, or with its topic
  compacted,
};

class FinalLogs {
 public:
  explicit FinalLogs(const Facts& facts);

  Fate fate(CopyId id) const { return fates_[id]; }
  Marker marker(CopyId id) const { return markers_[id]; }
  // In the final log, or removed from it on purpose.
  bool is_kept(CopyId id) const { return fates_[id] >= Fate::stored; }
  // Not part of a transaction that was aborted or whose end nobody was told.
  bool is_effective(CopyId id) const;
  bool is_kept_in_effect(CopyId id) const { return is_kept(id) && is_effective(id); }
  // The kept copies, in the order of their offsets.
  const PackedList<CopyId>& log_of(PartitionId partition) const { return logs_[partition]; }
  // The last effective copy with the same key in its log. None unless that log has been compacted.
  CopyId latest_of_key(CopyId id) const;
  // Copies whose place on the leader's disk holds another key or value.
  const std::vector<CopyId>& altered() const { return altered_; }

  // The record's latest copy of which that is true.
  template <class Test>
  CopyId find_copy(RecordId record, Test test) const {
    CopyId id = facts_.records[record].last_copy;
    while (id != none && !test(id)) id = facts_.copies[id].earlier_of_record;
    return id;
  }

 private:
  void read_leader(const PartitionFacts& partition, const ReplicaFacts& leader);
  void account_for_missing(PartitionId id, const ReplicaFacts* leader);

  const Facts& facts_;
  std::vector<Fate> fates_;
  std::vector<Marker> markers_;
  std::vector<PackedList<CopyId>> logs_;
  std::vector<CopyId> altered_;
  std::map<std::pair<PartitionId, int32_t>, CopyId> latest_;
};

}  // namespace klamm::check
