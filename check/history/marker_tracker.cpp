#include "check/history/marker_tracker.h"

#include <ranges>

namespace klamm::check {

bool MarkerTracker::track(const sim::Event& event) {
  if (event.is<events::PartitionTransactionChanged>()) {
    note_marker(event, event.as<events::PartitionTransactionChanged>());
  } else if (event.is<events::BecameLeader>()) {
    note_leader(event, event.as<events::BecameLeader>());
  } else {
    return false;
  }
  return true;
}

void MarkerTracker::note_marker(const sim::Event& event, const events::PartitionTransactionChanged& change) {
  if (change.open != 0) return;
  const PartitionId id = facts_.partition_on(event.host, change.partition);
  PartitionFacts& partition = facts_.partitions[id];
  const auto open = partition.open_transactions.extract(change.producer_id);
  if (open.empty() && !producers_.contains(id)) return;
  OfProducer& producer = producers_[id][change.producer_id];
  const size_t first = producer.copies.size();
  const ReplicaFacts* leader = partition.replica_on(event.host);

  for (const Written& earlier : producer.markers | std::views::reverse) {
    if (leader == nullptr || (earlier.offset < change.offset && leader->log.holds(earlier.offset, earlier.epoch)))
      break;
    for (size_t index = earlier.first; index < earlier.end; ++index) {
      const CopyId write = producer.copies[index];
      const Copy& copy = facts_.copies[write];
      if (leader->log.epoch_at(copy.offset) != copy.epoch) continue;
      producer.copies.push_back(write);
      producer.has_replaced = true;
    }
  }
  if (!open.empty()) producer.copies.insert(producer.copies.end(), open.mapped().begin(), open.mapped().end());
  const Epoch epoch = leader != nullptr ? leader->log.epoch_at(change.offset) : LogEpochs::unknown;
  producer.markers.push_back({change.committed != 0 ? Marker::committed : Marker::aborted, event.at, change.offset,
                              epoch, first, producer.copies.size()});
  apply(producer, producer.markers.back());
}

// A second election can bring back the marker that the first one cut.
void MarkerTracker::note_leader(const sim::Event& event, const events::BecameLeader& became) {
  if (producers_.empty()) return;
  const PartitionId id = facts_.partition_on(event.host, became.partition);
  const auto found = producers_.find(id);
  const ReplicaFacts* leader = facts_.partitions[id].replica_on(event.host);
  if (found == producers_.end() || leader == nullptr) return;
  for (const OfProducer& producer : found->second | std::views::values) {
    if (!producer.has_replaced) continue;
    for (const Written& marker : producer.markers) {
      if (leader->log.epoch_at(marker.offset) == marker.epoch) apply(producer, marker);
    }
  }
}

void MarkerTracker::apply(const OfProducer& producer, const Written& marker) {
  for (size_t index = marker.first; index < marker.end; ++index) {
    Copy& copy = facts_.copies.edit(producer.copies[index]);
    copy.marker = marker.kind;
    copy.marked_at = marker.at;
  }
}

}  // namespace klamm::check
