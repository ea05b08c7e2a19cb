// What idempotence and transactions rest on: the batches that a leader must recognise, what gives a producer cause to
// number its batches anew, and how coordinators end transactions.
#include "check/history/facts.h"
#include "protocol/events/client.h"
#include "protocol/events/transactions.h"

namespace klamm::check {
namespace {

// ProducerStateEntry.NUM_BATCHES_TO_RETAIN.
constexpr int batches_recognised = 5;
// More than that, as some are only on deposed leaders.
constexpr size_t batches_followed = 16;

struct SequenceHandler {
  Facts& facts;
  const sim::Event& event;

  void on(const events::BatchAccepted& batch) const {
    if (batch.producer_id < 0) return;
    auto& latest = facts.partitions[facts.partition_on(event.host, batch.partition)].latest_batches[batch.producer_id];
    if (latest.size() == batches_followed) latest.pop_back();
    latest.push_front({batch.producer_epoch, batch.base_sequence, batch.count, batch.base_offset, batch.leader_epoch});
  }

  void on(const events::SequenceNotNext& batch) const {
    const PartitionId id = facts.partition_on(event.host, batch.partition);
    PartitionFacts& partition = facts.partitions[id];
    const ReplicaFacts* leader = partition.replica_on(event.host);
    if (leader == nullptr || !partition.exists()) return;
    const auto breach = [&](Offset offset, Offset reloaded_end) {
      facts.breaches.push_back(
          {Metric::retry_is_recognised, event.at, event.host, id, offset, reloaded_end, batch.producer_id});
    };
    int newer = 0;
    bool is_gone = false;
    for (const StoredBatch& stored : partition.latest_batches[batch.producer_id]) {
      const bool is_same = stored.producer_epoch == batch.producer_epoch &&
                           stored.base_sequence == batch.base_sequence && stored.count == batch.count;
      if (!leader->log.holds(stored.offset, stored.leader_epoch)) {
        // A deposed leader may hold an earlier copy there, which is no longer followed.
        const bool is_past =
            stored.offset >= leader->log.end() || leader->log.epoch_at(stored.offset) > stored.leader_epoch;
        is_gone |= is_same && is_past && stored.offset == batch.duplicate_at;
      } else if (!is_same) {
        ++newer;
      } else {
        // A replica learns a producer's batches as it appends them (UnifiedLog.append), and not those cleaned before.
        const bool has_seen_it = stored.offset >= leader->copied_compacted_to;
        if (batch.duplicate_at < 0 && newer < batches_recognised && has_seen_it)
          breach(stored.offset, leader->reloaded_end);
        return;
      }
    }
    if (is_gone) breach(batch.duplicate_at, -1);
  }

  void on(const events::ProducerExpired& expired) const {
    PartitionFacts& partition = facts.partitions[facts.partition_on(event.host, expired.partition)];
    const protocol::Settings& settings = facts.settings_of(event.host, partition.cluster);
    const bool has_own_setting = settings.exists("producer.id.expiration.ms");
    const int64_t limit =
        settings.integer(has_own_setting ? "producer.id.expiration.ms" : "transactional.id.expiration.ms");
    if (expired.idle_ms >= limit) partition.producer_expiries.push_back({event.at, event.host, expired.producer_id});
  }

  void note_error() const {
    std::vector<sim::Instant>& errors = facts.hosts[event.host].sequence_errors;
    if (errors.empty() || errors.back() != event.at) errors.push_back(event.at);
  }

  void on(const events::RecordFailed& failed) const {
    if (failed.failure == events::SendFailure::expired || failed.failure == events::SendFailure::refused) note_error();
  }

  void on(const events::ErrorReceived& received) const {
    const std::string& error = facts.text_of(received.error);
    if (error == "OUT_OF_ORDER_SEQUENCE_NUMBER" || error == "UNKNOWN_PRODUCER_ID") note_error();
  }

  void on(const events::TransactionDecided& decided) const {
    const bool committed = decided.decision == events::TransactionDecision::commit;
    facts.transaction_ends[decided.transactional_id].push_back(
        {event.at, never, committed, committed || decided.decision == events::TransactionDecision::abort});
  }

  void on(const events::TransactionCompleted& completed) const {
    std::vector<TransactionEnd>& ends = facts.transaction_ends[completed.transactional_id];
    if (ends.empty() || ends.back().completed_at != never)
      ends.push_back({never, never, completed.committed != 0, true});
    ends.back().completed_at = event.at;
  }
};

}  // namespace

bool track_sequences(Facts& facts, const sim::Event& event) {
  return dispatch<events::BatchAccepted, events::SequenceNotNext, events::ProducerExpired, events::RecordFailed,
                  events::ErrorReceived, events::TransactionDecided, events::TransactionCompleted>(
      event, SequenceHandler{facts, event});
}

}  // namespace klamm::check
