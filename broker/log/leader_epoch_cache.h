// The offset at which each leader epoch starts (KIP-101), kept in leader-epoch-checkpoint.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "broker/log/log_folder.h"
#include "broker/log/types.h"

namespace klamm::broker {

class LeaderEpochCache {
 public:
  LeaderEpoch latest() const { return entries_.empty() ? protocol::no_leader_epoch : entries_.back().epoch; }
  LeaderEpoch earliest() const { return entries_.empty() ? protocol::no_leader_epoch : entries_.front().epoch; }
  LeaderEpoch epoch_at(Offset offset) const;
  // Those that have offsets in [from, to). None starts below `from`.
  std::vector<EpochStart> entries_between(Offset from, Offset to) const;
  // `answers_below_first`: Rule::epoch_answer_below_first_epoch.
  EpochEnd end_of(LeaderEpoch epoch, Offset log_end, bool answers_below_first) const;

  // Entries that would no longer be in order give way.
  void assign(LeaderEpoch epoch, Offset start_offset) {
    if (epoch != latest() || (epoch >= 0 && start_offset < entries_.back().start_offset)) add(epoch, start_offset);
  }
  void truncate_from_end(Offset end_offset);
  void truncate_from_start(Offset start_offset);

  void load(const LogFolder& folder);
  // The epochs of a log without a folder start at 0 and hold nothing, so they wait for its first write.
  void save_if_changed(const LogFolder& folder) {
    if (changed_ && folder.exists()) save(folder);
  }

 private:
  using Entry = EpochStart;

  void add(LeaderEpoch epoch, Offset start_offset);
  void add(Entry entry, std::string_view line);
  void drop_last();
  void save(const LogFolder& folder);

  std::vector<Entry> entries_;
  std::string lines_;  // of the file, one for each entry: a long one is not formatted again in each epoch
  bool changed_ = false;
};

}  // namespace klamm::broker
