// A log as the leader epoch of each offset. Only one leader writes in an epoch, so two logs that agree on an offset's
// epoch hold the same record there; that lets the checker compare logs without reading them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace klamm::check {

class LogEpochs {
 public:
  // Of offsets that the log passed over, by compaction or by starting higher up. It agrees with any epoch.
  static constexpr int64_t unknown = -1;

  struct Run {
    int64_t start;
    int64_t epoch;
  };

  int64_t end() const { return end_; }
  const std::vector<Run>& runs() const { return runs_; }
  // `unknown` beyond the end too.
  int64_t epoch_at(int64_t offset) const;
  bool holds(int64_t offset, int64_t epoch) const;
  // Where the first later epoch begins, or else the end: what a leader answers to a consumer that checks its position.
  int64_t end_of(int64_t epoch) const;
  // The first offset at which the two differ, or either ends.
  int64_t common_prefix(const LogEpochs& other) const;

  void append(int64_t from, int64_t to, int64_t epoch);
  // Cuts the log short, or extends it with offsets of unknown epoch.
  void set_end(int64_t end);
  // Makes the epochs below that offset unknown.
  void forget_below(int64_t offset);
  // Appends what `other` has from this one's end up to `to`.
  void extend_from(const LogEpochs& other, int64_t to);

 private:
  size_t run_at(int64_t offset) const;
  int64_t end_of_run(size_t index) const { return index + 1 < runs_.size() ? runs_[index + 1].start : end_; }
  void extend(int64_t to, int64_t epoch);

  std::vector<Run> runs_;
  int64_t end_ = 0;
};

}  // namespace klamm::check
