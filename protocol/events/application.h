// What a scenario's applications do with records. A record is named as in RecordHanded.
// Where a consumer's host publishes no ApplicationStarted, a record counts as processed once it is handed out.
#pragma once

#include <cstdint>

#include "protocol/events/common.h"

namespace klamm::protocol::events {

enum class CommitMode : int64_t { automatic, before, after_batch, after_record, external, none, queued, finished };

// A consuming application's process starts, before it makes its clients. Its host's other events count for `client`.
struct ApplicationStarted {
  static constexpr sim::EventType type{
      "application_started",
      "client:name commit:automatic|before|after_batch|after_record|external|none|queued|finished"};
  sim::Name client;   // "billing", for each of its instances
  CommitMode commit;  // `queued` and `finished` are a worker pool's
};

enum class Handling : int64_t {
  processed,      // the work is done (with external offsets: stored); a filter that drops the record has done its work
  deduplicated,   // recognised as done before; neither processed again nor skipped
  dead_lettered,  // the dead letter was acknowledged
  given_up,       // failed, and the application goes on to the next
  failed,         // failed, and will be tried again or stops the application
  undecodable     // as `failed`, in the deserializer
};

struct RecordHandled {
  static constexpr sim::EventType type{
      "record_handled",
      "partition:name offset leader_epoch handling:processed|deduplicated|dead_lettered|given_up|failed|undecodable"};
  sim::Name partition;
  Offset offset;
  WideEpoch leader_epoch;  // -1 if the record was never handed out
  Handling handling;
};

// How many records the application holds and means to handle yet. Published whenever that rises and when it is back
// to 0 (after the commit that follows, if any). A group with a backlog has not caught up.
struct BacklogChanged {
  static constexpr sim::EventType type{"backlog_changed", "records"};
  int64_t records;
};

// An offset was stored in the application's own database.
struct OffsetStored {
  static constexpr sim::EventType type{"offset_stored", "partition:name offset"};
  sim::Name partition;
  Offset offset;  // the next to read
};

// A mirror has committed a group's offset in its target cluster.
struct OffsetTranslated {
  static constexpr sim::EventType type{"offset_translated", "group:name partition:name upstream downstream age_us"};
  sim::Name group;  // these two are the target's
  sim::Name partition;
  Offset upstream;
  Offset downstream;
  int64_t age_us;  // since it read the group's offset in the source
};

// A producing or consuming application ends itself because of an error. Published before it closes its clients.
struct ApplicationGaveUp {
  static constexpr sim::EventType type{"application_gave_up", "client:name error:name"};
  sim::Name client;
  sim::Name error;
};

}  // namespace klamm::protocol::events
