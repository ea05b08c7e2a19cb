// What goes into a log's calls, and what comes out.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "protocol/errors.h"
#include "protocol/types.h"
#include "sim/bytes.h"

namespace klamm::broker {

using protocol::ErrorCode;
using protocol::LeaderEpoch;
using protocol::Offset;
using protocol::ProducerEpoch;
using protocol::ProducerId;
using protocol::Timestamp;

enum class AppendOrigin : uint8_t {
  client,       // sequences are checked, and control batches refused
  coordinator,  // group and transaction state, and markers
  replication,  // the leader has checked it all
};

// KIP-890: ties a write to the verification that preceded it. A marker in between voids it.
enum class VerificationGuard : int64_t { none = 0 };

struct AppendOptions {
  LeaderEpoch leader_epoch = 0;
  AppendOrigin origin = AppendOrigin::client;
  VerificationGuard guard = VerificationGuard::none;
  // A marker of transaction version 2, which must carry a bumped epoch.
  bool marker_bumps_epoch = false;
  // The Produce request that brought a client's batch.
  int64_t connection = 0;
  int32_t correlation_id = 0;
};

struct AppendResult {
  ErrorCode error = ErrorCode::none;
  Offset base_offset = protocol::no_offset;
  Offset end_offset = protocol::no_offset;  // one past the last record
  Timestamp log_append_time = protocol::no_timestamp;
  bool is_duplicate = false;  // nothing was written, and the offsets are the first copy's
  int32_t bad_record = -1;    // the index of the record that the error is about, if it is about one (KIP-467)
};

// Where a read stops.
enum class Isolation : uint8_t { log_end, high_watermark, last_stable_offset };

struct AbortedTransaction {
  ProducerId producer_id;
  Offset first_offset;
  Offset last_offset;         // of the marker
  Offset last_stable_offset;  // once it had ended

  static void fields(auto& wire, auto& m) {
    wire(m.producer_id);
    wire(m.first_offset);
    wire(m.last_offset);
    wire(m.last_stable_offset);
  }
};

struct ReadResult {
  ErrorCode error = ErrorCode::none;
  // From the batch that holds the offset, or the next after a gap. It may end in part of a batch, as in Kafka.
  sim::Bytes records;
  // Only with Isolation::last_stable_offset.
  std::vector<AbortedTransaction> aborted;
  // The byte limit fell inside the first batch.
  bool first_batch_incomplete = false;
};

struct EpochEnd {
  LeaderEpoch epoch = protocol::no_leader_epoch;
  Offset end_offset = protocol::no_offset;
};

struct EpochStart {
  LeaderEpoch epoch;
  Offset start_offset;

  static void fields(auto& wire, auto& m) {
    wire(m.epoch);
    wire(m.start_offset);
  }
};

// What a log needs to go on from the end of a segment without the records before it.
struct LogState {
  Offset offset = 0;
  std::vector<EpochStart> epochs{};
  sim::Bytes producers{};  // a .snapshot file, if there was one

  static void fields(auto& wire, auto& m) {
    wire(m.offset);
    wire(m.epochs);
    wire(m.producers);
  }
};

// What the object store is given of a segment.
struct SegmentCopy {
  sim::Bytes batches;
  std::vector<AbortedTransaction> aborted;
  LogState state;
};

struct TimestampedOffset {
  Timestamp timestamp = protocol::no_timestamp;
  Offset offset = protocol::no_offset;
  LeaderEpoch leader_epoch = protocol::no_leader_epoch;
};

}  // namespace klamm::broker
