// One harm as a judge finds it: its kind, how it came about, and the facts that show so. `promises/` then says whether
// Kafka allows it, and `explain/` puts it into words.
#pragma once

#include <string_view>

#include "check/counts.h"
#include "check/history/ids.h"

namespace klamm::check {

struct Breach;
struct Jump;
struct RoleChange;
struct Term;
struct Disruption;

// Results have each under its name here, with dashes: "unclean-election".
enum class Mechanism : uint8_t {
  // lost: record, send, producer; where known partition, copy, term (the leader that lacked it) and fault (damage)
  acks_zero,
  acks_one,
  unclean_election,
  single_replica,
  isr_of_one,
  power_loss,
  last_replica_standing,
  disk_loss,
  metadata_lost,
  above_high_watermark,
  never_stored,
  implied_ack,  // librdkafka took the ack of a later batch, `other`, for its own
  replication,
  missing_from_disk,

  // lost: call, which was answered with 2xx; where known fault, and the record and send that carried it
  answered_unsent,
  answered_unstored,

  // lost, aborted_reads: as above. The marker behind the copy is not what its application was told
  late_end,        // an EndTxn of an earlier transaction ended it
  late_write,      // it arrived after its transaction had ended
  marker_missing,  // its own marker never came, and a later transaction's took its place. Also stuck

  // dropped: record, send, producer; partition if a request carried it
  never_transmitted,
  given_up,
  producer_ended,
  unanswered,
  disk_full,  // with full_disk and its host. Also stuck, with partition
  first_batch_overtaken,
  batch_too_large,
  expired,
  not_serialised,
  refused,  // a finding is named after the send's error
  no_metadata,
  buffer_full,
  record_too_large,  // also unprocessed and stuck: larger than a fetch may be
  producer_closed,
  transaction_unfinished,
  input_passed,  // a pipeline's output: also group, and the input as copy

  // unnoticed: record, send, producer; or call
  acked,
  result_ignored,
  no_result,

  // expired, ghosts: record, copy, partition, send, producer; for a ghost also its call, if it has one
  retention_time,
  retention_size,
  failed_yet_stored,

  // duplicated: copy is the later and other the first. reordered: copy was sent first and stored behind other
  retry,             // without idempotence
  idempotence,       // duplicated under one sequence number
  epoch_bump,        // the producer numbered it anew at `at`
  input_duplicated,  // of a pipeline, as are the next two; with group
  input_read_again,  // without transactions
  exactly_once,      // with them
  restart,
  resend,
  late_arrival,
  overtaken,  // reordered in spite of the producer's settings. Also stale_keys

  // stale_keys: record is the last acked, and unless that is lost, copy is the last stored
  lost,
  ghost,
  tombstone_missed,  // host or group has `other` and lacks its tombstone, `copy`. Also the tombstones' invariants

  // skipped: record, copy, partition, group; consumer and jump where there was one
  error_swallowed,
  not_reported,   // also unprocessed and stuck
  never_fetched,  // of a program that is judged by its fetches. Also unprocessed and stuck
  committed_unfinished,
  removed_unread,
  offsets_expired,  // also reprocessed and repeated, as are the next and out_of_range
  offsets_expired_in_live_group,
  started_at_end,
  out_of_range,
  offset_moved,
  topic_recreated,  // at: when the old one was deleted
  lost_unread,
  late_fetch,  // with term, as are the next two
  came_back,
  missed_truncation,  // also diverged
  gap,

  // aborted_reads: record, copy, partition, group, consumer, producer
  read_uncommitted,
  abort_ignored,

  // reprocessed, repeated: record, copy, partition, group, consumer, at; other is the copy that was finished before
  redelivered,  // to a program that is judged by its fetches
  stored_twice,
  moved_cluster,
  translation_lag,  // it moved there on an offset that a mirror had translated
  never_commits,
  two_readers,  // both have the partition by assign()
  read_again,
  position_unchecked,
  revoked_uncommitted,  // read during a cooperative rebalance
  below_last_commit,
  handover,
  crash,  // with disruption, as are all down to uncommitted_at_close
  application_stopped,
  slow_poll,
  session_timeout,
  rebalance_timeout,
  member_replaced,
  transaction_aborted,
  commit_failed,
  partitions_lost,
  offset_lowered,
  uncommitted_at_close,

  // out_of_order: record, copy, partition, group, consumer, at; other was finished before it
  detour,
  no_key,
  key_moved,            // the topic gained partitions between the two
  partitioners_differ,  // the two came from different producers
  key_spread,           // one producer sent the key to both
  stored_out_of_order,
  finished_out_of_order,

  // Of a share group, with `of_queue`: record, copy, partition, group; handout and its consumer where there was one.
  // It also has some of those above, by the same names.
  delivery_limit,  // skipped, as are the next four
  rejected,
  accepted_unfinished,
  offset_reused,  // with term
  never_delivered,
  lock_expired,  // reprocessed and repeated, as are the next four; handout is the hold that should have been the last
  released,
  leader_changed,
  acknowledgement_lost,
  state_lost,
  shared_out,  // out_of_order
  not_served,  // stuck and unprocessed

  // diverged: partition, host (the follower), offset
  disk_damage,  // with fault
  stale_replica,

  // stuck, of a partition
  follower_halts,
  replicas_down,
  no_election,
  // stuck, of a producer: producer, and its oldest unanswered send
  sends_unanswered,
  // stuck and unprocessed, of a group: group, partition, and its next record and copy; consumer, if one owns that
  poison_record,
  output_refused,       // with the send, its producer, and the fault by which the application ended
  not_running,          // with the fault by which it ended, if any
  open_transaction,     // other holds back the last stable offset; with its send and producer, as for the next
  hanging_transaction,  // other arrived after its transaction had ended
  endless_rebalances,
  endless_aborts,
  no_owner,
  too_slow,
  fetch_unanswered,  // `fault` silenced the leader
  store_too_slow,    // reads of the object store outlast their fetches
  dead_end,          // `fault` is the connection that leads nowhere
  fetch_returns_nothing,
  fetched_uncommitted,  // by `consumer`, a program that is judged by its fetches

  // Any other failure of an invariant: breach, or for those judged at the end partition, host and copy
  invariant,
};

// Each mechanism says above which of these it has. The pointers lead into Facts.
struct Evidence {
  RecordId record = none;
  SendId send = none;
  CopyId copy = none;
  CopyId other = none;
  PartitionId partition = none;
  ProducerId producer = none;
  GroupId group = none;
  ConsumerId consumer = none;
  sim::HostId host = sim::no_host;
  FaultId fault = none;
  Offset offset = -1;
  sim::Instant at = never;
  const Term* term = nullptr;
  const Jump* jump = nullptr;
  const Disruption* disruption = nullptr;
  const RoleChange* full_disk = nullptr;
  const Breach* breach = nullptr;
  CallId call = none;
  HandoutId handout = none;
  bool of_queue = false;
};

// What a transactional producer is told once its epoch has ended.
inline bool is_fencing(std::string_view error) {
  return error == "PRODUCER_FENCED" || error == "INVALID_PRODUCER_EPOCH" || error == "INVALID_TXN_STATE";
}

struct Harm {
  Metric kind;
  Mechanism mechanism;
  Evidence evidence;
};

}  // namespace klamm::check
