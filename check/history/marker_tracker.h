// Gives each transactional write the marker that follows it in the leader's log.
#pragma once

#include <map>
#include <vector>

#include "check/history/facts.h"

namespace klamm::check {

// An election can cut a marker and spare the writes. The new leader then ends them with a marker of its own, which
// may be of the other kind, and retention can remove both before the final logs are read.
class MarkerTracker {
 public:
  explicit MarkerTracker(Facts& facts) : facts_(facts) {}
  // Returns whether it has a use for events of that type.
  bool track(const sim::Event& event);

 private:
  struct Written {
    Marker kind;
    sim::Instant at;
    Offset offset;
    Epoch epoch;
    size_t first;  // the range of `copies` that it ended
    size_t end;
  };
  struct OfProducer {
    std::vector<Written> markers;
    std::vector<CopyId> copies;
    bool has_replaced = false;  // some copy has had two markers
  };

  void note_marker(const sim::Event& event, const events::PartitionTransactionChanged& change);
  void note_leader(const sim::Event& event, const events::BecameLeader& became);
  void apply(const OfProducer& producer, const Written& marker);

  Facts& facts_;
  std::map<PartitionId, std::map<protocol::ProducerId, OfProducer>> producers_;
};

}  // namespace klamm::check
