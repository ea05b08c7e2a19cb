// The judges: each looks for one family of harm, and says by which mechanism it came about and what shows so.
#pragma once

#include "check/judges/final_logs.h"
#include "check/judges/findings.h"

namespace klamm::check {

struct JudgeContext {
  const Facts& facts;
  const FinalLogs& logs;
  Findings& findings;
  bool settled;

  // The producer's scopes, for a harm to a stored copy.
  Scopes scopes_of(const Copy& copy) const { return scopes_in(copy.partition, facts.records[copy.record].client); }
  Scopes scopes_in(PartitionId id, sim::Name client = {}) const {
    return {.client = client, .topic = facts.partitions[id].topic, .partition = facts.partitions[id].name};
  }
  // All that follows from a send, or from a copy.
  Evidence of_send(SendId id) const {
    const Send& send = facts.sends[id];
    return {.record = send.record, .send = id, .partition = send.partition, .producer = send.producer};
  }
  Evidence of_copy(CopyId id, CopyId other = none) const {
    const Copy& copy = facts.copies[id];
    return {.record = copy.record,
            .send = copy.send,
            .copy = id,
            .other = other,
            .partition = copy.partition,
            .producer = facts.sends[copy.send].producer};
  }
  // For a harm to a group, whoever sent the record.
  Evidence of_reading(const GroupFacts& group, CopyId id, ConsumerId consumer = none) const {
    const Copy& copy = facts.copies[id];
    return {.record = copy.record,
            .copy = id,
            .partition = copy.partition,
            .group = facts.id_of(group),
            .consumer = consumer};
  }
};

void judge_sends(const JudgeContext& judging);       // lost, dropped, unnoticed, expired, ghosts, input-has-output
void judge_calls(const JudgeContext& judging);       // lost, unnoticed and ghosts of HTTP calls
void judge_order(const JudgeContext& judging);       // duplicated, reordered, stale_keys
void judge_reading(const JudgeContext& judging);     // skipped, unprocessed, aborted_reads, tombstone-reaches-consumers
void judge_repeats(const JudgeContext& judging);     // reprocessed, repeated, out_of_order, clean-handover
void judge_queues(const JudgeContext& judging);      // those of the last two that are about share groups, and stuck
void judge_replicas(const JudgeContext& judging);    // diverged, stored-as-sent
void judge_compaction(const JudgeContext& judging);  // compaction-keeps-latest, tombstone-reaches-replicas
void judge_breaches(const JudgeContext& judging);    // the invariants that failed as the world ran
void judge_progress(const JudgeContext& judging);    // stuck, replicas-catch-up
void take_measures(const JudgeContext& judging);

// The application was told that the record is written, and it is in no final log.
Harm find_loss(const JudgeContext& judging, RecordId record);
// It was not told so, and the record is in no final log.
Harm find_drop(const JudgeContext& judging, RecordId record);
// Whether that topic keeps a record with the call's name.
bool is_kept_in(const JudgeContext& judging, const Call& call, sim::Name topic);
// Why the marker behind that copy is not of the kind that its transaction's was.
Mechanism find_wrong_marker(const Facts& facts, CopyId copy, bool should_commit);

// The full log directory that kept the partition from being led at that moment, if one did.
const RoleChange* find_full_disk(const Facts& facts, const PartitionFacts& partition, sim::Instant at);

// Why a group has not read on in a partition.
class Stalls {
 public:
  Stalls(const JudgeContext& judging, const GroupFacts& group);
  Harm at(Metric kind, CopyId next) const;

 private:
  const JudgeContext& judging_;
  const GroupFacts& group_;
  FaultId ending_ = none;  // the last of any of its processes
  SendId refused_output_ = none;
};

}  // namespace klamm::check
