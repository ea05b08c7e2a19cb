// Each partition as it was at each change.
//
// A long run keeps only the last frame of each `resolution`, besides those on both sides of an election, a change of
// the ISR, a truncation, a restart or an expiry.
#pragma once

#include <map>

#include "check/history/facts.h"
#include "check/timeline/timeline.h"

namespace klamm::check {

class Frames {
 public:
  explicit Frames(const Facts& facts) : facts_(facts) {}

  void observe(const sim::Event& event);

  [[nodiscard]] std::vector<Timeline::Partition> finish();
  sim::Duration resolution() const { return resolution_; }

 private:
  using Frame = Timeline::Frame;
  struct GroupPlace {
    int64_t committed = -1;
    int64_t worked_to = -1;  // after the record that it finished last
  };
  struct Track {
    std::vector<Frame> frames;  // the last is always the present
    std::map<GroupId, GroupPlace> groups;
    std::map<sim::HostId, Offset> cleaned_to;
  };
  struct Handler;

  void describe(const PartitionFacts& partition, const Track& track);
  void take(PartitionId id, sim::Instant at, bool pinned);
  bool stands_for_its_time(const Frame& frame, sim::Instant next) const;
  void thin();

  const Facts& facts_;
  std::map<PartitionId, Track> tracks_;
  std::vector<int64_t> values_;  // of the frame being taken
  sim::Duration resolution_ = 1us;
  size_t unpinned_ = 0;  // not counting each track's last
};

}  // namespace klamm::check
