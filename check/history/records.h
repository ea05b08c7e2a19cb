// What is known of each record: every time that it was sent, and every copy that a leader stored.
#pragma once

#include <optional>

#include "check/history/history.h"
#include "check/history/ids.h"
#include "protocol/events/producer.h"

namespace klamm::check {

// One producer client; a restart makes another.
struct ProducerFacts {
  sim::HostId host;
  sim::Name client;
  events::ProducerStarted settings;
  sim::Instant started_at;
  bool is_real = false;  // see Sources::add_real_client
  bool live = true;
  FaultId ending = none;  // of its process
  int64_t unanswered = 0;
  std::vector<SendId> in_transaction;
  std::vector<sim::Instant> sequence_resets;

  bool transactional() const { return settings.transactional_id != sim::Name::none; }
};

enum class Answer : uint8_t { none, acked, failed };

// Enough of a content_hash() to tell whether a value is the one that was sent; 0 for none. A key keeps its whole hash,
// since it is looked up by that.
using ValueHash = uint32_t;

struct Send {
  RecordId record;
  ProducerId producer;
  CopyId input;  // what a pipeline made it from
  ValueHash value_hash;
  sim::Instant at;
  sim::Instant answered_at = never;
  PartitionId partition = none;  // known once it is transmitted
  int32_t batch = none;          // its last
  int32_t transmissions = 0;
  Answer answer = Answer::none;
  bool taken_over = false;  // see RecordTakenOver
  events::SendFailure failure{};
  sim::Name error{};
  sim::Name retried_for{};  // the last error that made its batch go again
  Offset offset = -1;
  std::optional<events::TransactionOutcome> told;
  sim::Instant outwaited_at = never;  // the application stopped waiting, and never learned of a success
};

struct Record {
  RecordName name;
  sim::Name client;
  sim::Name topic;
  RecordId origin;  // itself, unless it was made from another
  int32_t key;      // numbered by topic and content; none without a key
  int64_t key_hash;
  SendId first_send;
  SendId last_send;
  SendId acked_send = none;  // the last; in a transaction, once the commit is reported
  CopyId last_copy = none;
  Answer reported = Answer::none;
  bool aborted = false;
  bool noticed = false;
};

// How a copy's transaction ended in its partition.
enum class Marker : uint8_t { not_transactional, open, committed, aborted };

struct Copy {
  RecordId record;
  SendId send;
  PartitionId partition;
  sim::HostId leader;
  Offset offset;
  Epoch epoch;
  sim::Instant at;
  sim::Instant readable_at = never;  // when a high watermark first passed it
  sim::Instant marked_at = never;
  CopyId earlier_of_record = none;
  CopyId earlier_at_offset = none;
  Marker marker = Marker::not_transactional;
};

// A call of send() that held its caller.
struct Block {
  SendId send;
  sim::Duration length;
  bool for_metadata;  // else mostly for memory
};

// How a coordinator ended a transaction.
struct TransactionEnd {
  sim::Instant decided_at;  // never: the coordinator died before it told so
  sim::Instant completed_at;
  bool committed;
  bool by_request;

  sim::Instant known_at() const { return std::min(decided_at, completed_at); }
};

// A transaction that the coordinator, not its producer, ended.
struct ForcedAbort {
  sim::Instant at;
  sim::Name transactional_id;
  bool timed_out;  // else its producer was fenced
  int64_t timeout_ms;
};

}  // namespace klamm::check
