// What brokers and the object store say to each other. Kafka leaves that to its plug-ins, so these are Klamm's own.
// Each travels in a frame of Kafka's kind, without a header.
#pragma once

#include <compare>
#include <string>
#include <vector>

#include "broker/log/types.h"
#include "protocol/codec.h"
#include "protocol/message.h"

namespace klamm::broker {

inline constexpr size_t largest_store_frame = INT32_MAX;

// A topic that is made again has nothing to do with what its predecessor stored.
struct StoredPartition {
  std::string topic;
  protocol::PartitionIndex index = 0;
  protocol::Uuid topic_id;

  static void fields(auto& wire, auto& m) {
    wire(m.topic);
    wire(m.index);
    wire(m.topic_id);
  }
};

// Only one leader writes in an epoch, so segments with the same id hold the same bytes.
struct SegmentId {
  Offset base_offset = 0;
  Offset end_offset = 0;  // one past its last record
  LeaderEpoch last_epoch = 0;

  auto operator<=>(const SegmentId&) const = default;

  static void fields(auto& wire, auto& m) {
    wire(m.base_offset);
    wire(m.end_offset);
    wire(m.last_epoch);
  }
};

// Kafka's RemoteLogSegmentMetadata, with the segment's transaction index.
struct StoredSegment {
  static constexpr int16_t first_flexible = protocol::never_flexible;

  SegmentId id;
  Timestamp largest_timestamp = protocol::no_timestamp;
  int64_t size = 0;
  std::vector<EpochStart> epochs;
  std::vector<AbortedTransaction> aborted;

  static void fields(auto& wire, auto& m) {
    wire(m.id);
    wire(m.largest_timestamp);
    wire(m.size);
    wire(m.epochs);
    wire(m.aborted);
  }
};

// Each request fills in those members that it speaks of.
struct StoreResponse {
  static constexpr int16_t first_flexible = protocol::never_flexible;

  ErrorCode error = ErrorCode::none;  // OFFSET_OUT_OF_RANGE: there is no such segment
  std::vector<StoredSegment> segments;
  sim::Bytes batches;
  TimestampedOffset found;
  LogState state;

  static void fields(auto& wire, auto& m) {
    wire(m.error);
    wire(m.segments);
    wire(m.batches);
    wire(m.found.timestamp);
    wire(m.found.offset);
    wire(m.found.leader_epoch);
    wire(m.state);
  }
};

struct StoreRequest {
  static constexpr int16_t first_flexible = protocol::never_flexible;

  enum class Kind : int8_t {
    put,          // `segment`, with its `batches` and the `state` at its end
    list,         // the segments that end above `offset`
    read,         // the batches of `id` from `offset` to `end_offset`: `max_bytes` of them, and one at least
    find_time,    // the first record of `id` from `offset` on that is no older than `timestamp`
    fetch_state,  // of the log at the end of `id`
    remove,       // `id`
  };

  Kind kind = Kind::list;
  StoredPartition partition{};
  SegmentId id{};
  Offset offset = 0;
  Offset end_offset = 0;
  int64_t max_bytes = 0;
  Timestamp timestamp = 0;
  StoredSegment segment{};
  sim::Bytes batches{};
  LogState state{};

  static void fields(auto& wire, auto& m) {
    wire(m.kind);
    wire(m.partition);
    wire(m.id);
    wire(m.offset);
    wire(m.end_offset);
    wire(m.max_bytes);
    wire(m.timestamp);
    wire(m.segment);
    wire(m.batches);
    wire(m.state);
  }
};

template <class Message>
sim::Bytes store_frame(const Message& message) {
  sim::ByteBuffer buffer;
  protocol::Writer writer{buffer};
  const size_t start = writer.begin_frame();
  protocol::encode(writer, message, 0);
  writer.end_frame(start);
  return buffer.freeze();
}

}  // namespace klamm::broker
