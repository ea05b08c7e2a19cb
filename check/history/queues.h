// How far a share group has got. It has no position: each record is done with, or may yet come.
#pragma once

#include "check/harm.h"
#include "check/history/facts.h"

namespace klamm::check {

// The partition of one of Kafka's own topics for a key with that hash; none while there is no such topic.
PartitionId partition_for(const Facts& facts, sim::Name topic, int64_t hash);
// Where the state of that share-partition is kept.
PartitionId state_partition_of(const Facts& facts, const QueuePartition& partition);

// Real clients that do not say what they finish. To them, a record is processed when they accept it.
bool is_judged_by_acknowledgements(const Facts& facts, const GroupFacts& group);
// Its leader has confirmed that it will not come again.
bool is_closed(const QueueFacts& queue, CopyId copy);
// That, or its leader has had nothing to hand out for longer than any lock lasts.
bool is_behind(const Facts& facts, const QueueFacts& queue, CopyId copy);
// The first committed copy from that offset on that may yet be delivered.
CopyId next_in_queue(const Facts& facts, const QueueFacts& queue, PartitionId partition, Offset from = 0);
bool is_drained(const Facts& facts, const GroupFacts& group);
// Each running member has been given partitions.
bool has_all_at_work(const Facts& facts, const GroupFacts& group);
// Any copy of the record has been handed out.
bool was_handed_out(const Facts& facts, const QueueFacts& queue, RecordId record);

// Why that hold did not end the record's deliveries: lock_expired, released, crash, leader_changed,
// acknowledgement_lost, offset_moved or state_lost.
Mechanism why_returned(const Facts& facts, const QueueFacts& queue, const Handout& handout);
// What ended its holder's process before it was done with it, if anything did.
FaultId end_of_holder(const Facts& facts, const QueueFacts& queue, const Handout& handout);

}  // namespace klamm::check
