// A log as the leader epoch of each offset. Only one leader writes in an epoch, so two logs that agree on an offset's
// epoch hold the same record there; that lets the checker compare logs without reading them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "check/history/ids.h"

namespace klamm::check {

class LogEpochs {
 public:
  // Of offsets that the log passed over, by compaction or by starting higher up. It agrees with any epoch.
  static constexpr Epoch unknown = -1;

  struct Run {
    Offset start;
    Epoch epoch;

    bool operator==(const Run&) const = default;
  };

  Offset end() const { return end_; }
  const std::vector<Run>& runs() const { return runs_; }
  // `unknown` beyond the end too.
  Epoch epoch_at(Offset offset) const;
  bool holds(Offset offset, Epoch epoch) const;
  // Where the first later epoch begins, or else the end: what a leader answers to a consumer that checks its position.
  Offset end_of(Epoch epoch) const;
  // The first offset at which the two differ, or either ends.
  Offset common_prefix(const LogEpochs& other) const;

  void append(Offset from, Offset to, Epoch epoch);
  // Cuts the log short, or extends it with offsets of unknown epoch.
  void set_end(Offset end);
  // Makes the epochs below that offset unknown.
  void forget_below(Offset offset);
  // Appends what `other` has from this one's end up to `to`.
  void extend_from(const LogEpochs& other, Offset to);

 private:
  size_t run_at(Offset offset) const;
  Offset end_of_run(size_t index) const { return index + 1 < runs_.size() ? runs_[index + 1].start : end_; }
  void extend(Offset to, Epoch epoch);

  std::vector<Run> runs_;
  Offset end_ = 0;
};

}  // namespace klamm::check
