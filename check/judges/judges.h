// The judges: each looks for one family of harm, and says what caused it and whether Kafka promised otherwise.
#pragma once

#include "check/explain/narrator.h"
#include "check/judges/casebook.h"
#include "check/judges/final_logs.h"

namespace klamm::check {

struct Trial {
  const Facts& facts;
  const FinalLogs& logs;
  Narrator say;
  Casebook& book;
  bool settled;

  // The producer's scopes, for a harm to a stored copy.
  Scopes scopes_of(const Copy& copy) const {
    const PartitionFacts& partition = facts.partitions[copy.partition];
    return {.client = facts.records[copy.record].client, .topic = partition.topic, .partition = partition.name};
  }
  const ProducerFacts& producer_of(const Copy& copy) const { return facts.producers[facts.sends[copy.send].producer]; }
  // "offset 7 of orders-0"
  std::string place_of(const Copy& copy) const;
  // Whether the release has none of the known bugs by which replicas lose records or diverge.
  bool promises_replication() const;
};

// The advice for a violation that no setting explains.
inline constexpr std::string_view broken_promise =
    "No setting should be needed: Kafka promises this. Please report it, with the replay command.";

// Whether a leader of the partition was allowed to lack committed records.
bool had_excused_loss(const PartitionFacts& partition);

// The application was told that the record is written, and it is in no final log.
void file_lost(const Trial& trial, RecordId record);
// It was not told so, and the record is in no final log.
void file_dropped(const Trial& trial, RecordId record);
void file_unnoticed(const Trial& trial, RecordId record, const Scopes& scopes);

void judge_sends(const Trial& trial);     // lost, dropped, unnoticed, expired, ghosts
void judge_order(const Trial& trial);     // duplicated, reordered, stale_keys
void judge_reading(const Trial& trial);   // skipped, unprocessed, aborted_reads
void judge_repeats(const Trial& trial);   // reprocessed, repeated, out_of_order, clean-handover
void judge_replicas(const Trial& trial);  // diverged, and the invariants of logs
void judge_progress(const Trial& trial);  // stuck, replicas-catch-up
void take_measures(const Trial& trial);

// The full log directory that kept the partition from being led at that moment, if one did.
const RoleChange* find_full_disk(const Facts& facts, const PartitionFacts& partition, sim::Instant at);
Explanation explain_full_disk(const Facts& facts, const RoleChange& full);

// For the records that a group skips or repeats because its offsets expired.
Mechanism expiry_mechanism(const Trial& trial, const Expiry& expiry);
Explanation explain_expiry(const Trial& trial, const GroupFacts& group, const Expiry& expiry);

// Why a group has not read on in a partition.
struct Stall {
  Mechanism mechanism;
  Explanation explanation;
};
Stall explain_stall(const Trial& trial, const GroupFacts& group, CopyId next);

}  // namespace klamm::check
