// Each partition as it was at each change: its leader, its ISR, every replica's log, and how far each group has come.
//
// A long run keeps only the last frame of each `resolution`, besides those on both sides of an election, a change of
// the ISR, a truncation, a restart or an expiry.
#pragma once

#include <map>
#include <string>

#include "check/history/facts.h"

namespace klamm::reports {

class Frames {
 public:
  explicit Frames(const check::Facts& facts) : facts_(facts) {}

  void observe(const sim::Event& event);

  // The user's partitions: first those whose logs were cut, then the busiest.
  [[nodiscard]] std::vector<check::PartitionId> partitions() const;
  // As assets/recording.js reads them.
  [[nodiscard]] std::string packed_frames(check::PartitionId partition) const;
  sim::Duration resolution() const { return resolution_; }

 private:
  struct Frame {
    sim::Instant at;
    bool pinned = false;
    std::vector<int64_t> values;
  };
  struct GroupPlace {
    int64_t committed = -1;
    int64_t worked_to = -1;  // after the record that it finished last
  };
  struct Track {
    std::vector<Frame> frames;  // the last is always the present
    std::map<check::GroupId, GroupPlace> groups;
    std::map<sim::HostId, int64_t> cleaned_to;
  };
  struct Handler;

  void describe(const check::PartitionFacts& partition, const Track& track);
  void take(check::PartitionId id, sim::Instant at, bool pinned);
  bool stands_for_its_time(const Frame& frame, sim::Instant next) const;
  void thin();

  const check::Facts& facts_;
  std::map<check::PartitionId, Track> tracks_;
  std::vector<int64_t> values_;  // of the frame being taken
  sim::Duration resolution_ = 1us;
  size_t unpinned_ = 0;  // not counting each track's last
};

}  // namespace klamm::reports
