// Follows every record from its send to its fate. A pipeline's output has the name of its input, so the two are one
// journey.
#pragma once

#include <map>

#include "check/history/facts.h"
#include "check/timeline/timeline.h"
#include "sim/network.h"

namespace klamm::check {

// It taps the network only to learn which broker each connection leads to.
class Journeys final : public sim::Tap {
 public:
  Journeys(const Facts& facts, OnHop on_hop) : facts_(facts), on_hop_(std::move(on_hop)) {}

  // After the history has seen the event.
  void observe(const sim::Event& event);
  Verdict inspect(const Passage& passage, sim::Bytes& bytes) override;
  // Hands on the hops that are known only at the end, and returns the records of each finding.
  std::vector<std::vector<Timeline::HarmedRecord>> finish(std::span<const Finding> findings);

 private:
  struct Handler;

  CopyPlace place_of(CopyId id) const;
  void emit_record(RecordId id, Hop hop) const;
  void emit_copy(CopyId id, Hop hop) const;
  void conclude_copies();
  void conclude_jumps();

  const Facts& facts_;
  OnHop on_hop_;
  Table<sim::HostId> servers_{sim::no_host};   // by connection
  Table<sim::HostId> sent_to_{sim::no_host};   // by send, the last time
  Table<std::vector<SendId>> batches_;         // by Send::batch
  Table<std::vector<SendId>> in_transaction_;  // by producer
  Table<Offset> committed_to_;                 // by partition
  CopyId next_copy_ = 0;
  // Each as it was before the present event.
  std::map<std::pair<PartitionId, sim::HostId>, LogEpochs> logs_;
  std::map<std::pair<PartitionId, sim::Name>, Offset> group_offsets_;
};

}  // namespace klamm::check
