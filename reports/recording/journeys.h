// Follows every record from its send to its fate. A pipeline's output has the name of its input, so the two are one
// journey.
#pragma once

#include <map>

#include "check/verdict.h"
#include "reports/recording/sheets.h"
#include "sim/network.h"

namespace klamm::reports {

// It taps the network only to learn which broker each connection leads to.
class Journeys final : public sim::Tap {
 public:
  explicit Journeys(const check::Facts& facts) : facts_(facts), sheets_(facts) {}

  // After the history has seen the event.
  void observe(const sim::Event& event);
  Verdict inspect(const Passage& passage, sim::Bytes& bytes) override;
  // Adds what is known only at the end.
  void conclude(std::span<const check::Finding> findings);

  const Sheets& sheets() const { return sheets_; }

 private:
  struct Handler;

  void conclude_copies();
  void conclude_jumps();

  const check::Facts& facts_;
  Sheets sheets_;
  check::Table<sim::HostId> servers_{sim::no_host};          // by connection
  check::Table<sim::HostId> sent_to_{sim::no_host};          // by send, the last time
  check::Table<std::vector<check::SendId>> batches_;         // by Send::batch
  check::Table<std::vector<check::SendId>> in_transaction_;  // by producer
  check::Table<int64_t> committed_to_;                       // by partition
  check::CopyId next_copy_ = 0;
  // Each as it was before the present event.
  std::map<std::pair<check::PartitionId, sim::HostId>, check::LogEpochs> logs_;
  std::map<std::pair<check::PartitionId, sim::Name>, int64_t> group_offsets_;
};

}  // namespace klamm::reports
