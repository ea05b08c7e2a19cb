// The grounds on which Kafka is released from a promise. Each looks for its event in the history, checks it against the
// settings, and holds only for the partitions, offsets and time that its comment gives.
#pragma once

#include "check/promises/harm_context.h"

namespace klamm::check::waivers {

using WaiverTest = Excuse (*)(const HarmContext&);

// Logs: log_waivers.cpp

// The first leader to lack that very write was elected unclean, where the setting or an operator allowed it; or its own
// disk had lost the write, and more replicas had failed than the release can bear (KIP-966).
Excuse cut_by_leader(const HarmContext& context);
// That partition, from the damaged segment's first offset and from the time of the damage.
Excuse damaged_file(const HarmContext& context);
// That cluster, once its controllers have contradicted themselves after one lost its disk.
Excuse metadata_lost(const HarmContext& context);
// That partition, from the offset and the time at which a rule that a later release mended set a replica apart.
Excuse faulty_replication(const HarmContext& context);
// A follower has no epochs for offsets below its log start, so it cannot truncate them. The start is forgotten in a
// crash, and a leader that lacks those offsets gives them to other records.
Excuse removed_and_cut(const HarmContext& context);
// KIP-207: below the offset at which the leader's epoch began.
Excuse stale_high_watermark(const HarmContext& context);
// The value that displaced this one was itself cut, by such a leader or before it was committed (KAFKA-13194).
// Or its own commit marker was, and the cleaner went by a later abort.
Excuse successor_cut(const HarmContext& context);
// That coordinator cleaned the commit away for a later one above the high watermark, which it then truncated.
Excuse commit_cleaned_early(const HarmContext& context);
// The cleaner removed that offset for a later record, which was then truncated. A tombstone is so missed. And a
// follower whose log ends in that gap comes back shorter than its leader, which has nothing to send it.
Excuse cleaned_and_cut(const HarmContext& context);
// A cleaning passed the tombstone, or the marker, when it was older than delete.retention.ms.
Excuse tombstone_aged(const HarmContext& context);
Excuse marker_cleaned(const HarmContext& context);

// A cut, a damaged file or faulty replication, of offsets above `above`, between these moments.
Excuse loss_between(const HarmContext& context, PartitionId partition, sim::Instant from, sim::Instant to,
                    Offset above = -1);

// Producers: producer_waivers.cpp

// KIP-360: between the send and its later copy the producer took a new epoch, after one of its sends had failed or a
// leader had rightly refused its sequence numbers.
Excuse sequences_reset(const HarmContext& context);
// The producer's last batch had left the log, or it had been idle for producer.id.expiration.ms.
Excuse producer_forgotten(const HarmContext& context);
// A snapshot keeps only a producer's last batch: below the offset at which that leader last loaded or cut its log.
Excuse producer_snapshot(const HarmContext& context);
// Before KIP-360 a producer began its sequence numbers again in the same epoch. A leader that has since lost the log
// above that offset knows them from the first time. So does one that an expired batch reaches just after that.
Excuse sequence_came_back(const HarmContext& context);
// KIP-360: a leader takes any sequence number from a producer that it does not know, and librdkafka takes that ack for
// all earlier batches of the partition too.
Excuse first_sequence_unchecked(const HarmContext& context);
// KAFKA-3197: the batch went to a leader again while the one behind it was out.
Excuse second_connection(const HarmContext& context);
// KAFKA-17754: a request of one transaction acted in the next, which shared its epoch.
Excuse late_request(const HarmContext& context);
// KIP-890: a write arrived after its transaction had ended, and nobody checked.
Excuse unverified_write(const HarmContext& context);
// A loss above the transaction's write, in that partition and after it.
Excuse marker_cut(const HarmContext& context);
// A loss in the partition that keeps that transactional id, while the transaction was under way; or of records that
// its coordinator had loaded and answered from before they were replicated.
Excuse transaction_state_cut(const HarmContext& context);

// Groups: group_waivers.cpp

// Between the two outputs the group's offset expired, or was set back to before their input.
Excuse offsets_moved(const HarmContext& context);
// A loss in the partition that keeps that group, between the two times that the record was read.
Excuse offsets_cut(const HarmContext& context);
// A loss of the input's own offset, after which an older commit covers other records.
Excuse input_cut(const HarmContext& context);
// KIP-447: the commit was a transaction's, and the two writers had different transactional ids.
Excuse unfenced_member(const HarmContext& context);
// KAFKA-17754: the first output was committed before any offsets had joined its transaction.
Excuse early_commit(const HarmContext& context);
// The offsets that a leader cut, where the consumer could not tell: it has no leader epochs (KIP-320), keeps its
// offsets outside Kafka or has just sought one, took a deposed leader's late answer, or a second election put the
// record back.
Excuse truncation_unseen(const HarmContext& context);
// KIP-211.
Excuse offsets_age_from_commit(const HarmContext& context);
// What handover.h found.
Excuse member_disrupted(const HarmContext& context);
// KAFKA-14196.
Excuse records_after_commit(const HarmContext& context);

// Share groups: queue_waivers.cpp

// A loss in the partition of __share_group_state that keeps that share-partition, since the record was acquired.
Excuse share_state_cut(const HarmContext& context);
// A loss at or above the record's offset, after which the group's state is about other records.
Excuse queue_cut(const HarmContext& context);
// Between the two deliveries a write of the state trailed a later one, with a start at or below the record.
Excuse late_state_write(const HarmContext& context);
// An administrator asked to move or delete the group's offsets between the two deliveries.
Excuse share_offsets_moved(const HarmContext& context);

// For harm that no promise covers.
std::optional<protocol::Rule> bug_behind(const HarmContext& context);

}  // namespace klamm::check::waivers
