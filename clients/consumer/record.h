// What a consumer hands out, and the application's hooks into it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "clients/common/client_error.h"
#include "clients/common/group_offsets.h"
#include "clients/common/header.h"
#include "sim/bytes.h"
#include "sim/event.h"

namespace klamm::clients {

struct ConsumerRecord {
  protocol::TopicPartition partition;
  protocol::Offset offset = 0;
  protocol::LeaderEpoch leader_epoch = protocol::no_leader_epoch;
  protocol::Timestamp timestamp = protocol::no_timestamp;
  // These two are valid for as long as the record or a copy of it.
  std::optional<std::string_view> key;
  std::optional<std::string_view> value;  // none: a tombstone
  std::vector<Header> headers;
  // The partition as the trace names it.
  sim::Name partition_name = sim::Name::none;
  sim::Bytes storage;
  sim::Instant fetched_at{};
  // In a share group: which delivery this is, from 1.
  int16_t delivery_count = 0;

  // What to commit once this record is done.
  PartitionOffset next() const { return {partition, offset + 1, leader_epoch}; }
};

// Sees each record before `poll` returns it, and throws ClientError for one that it cannot read. It may block.
using RecordDecoder = std::function<void(const ConsumerRecord&)>;

// Java's RecordDeserializationException. Every `poll` throws it again, until a `seek` past the record.
class UndecodableRecord : public ClientError {
 public:
  UndecodableRecord(const ConsumerRecord& record, const std::string& why)
      : ClientError(Failure::serialization, why), record_(std::make_shared<ConsumerRecord>(record)) {}

  const ConsumerRecord& record() const { return *record_; }

 private:
  std::shared_ptr<const ConsumerRecord> record_;
};

// Adds the offset, or replaces that of the same partition.
inline void note_offset(std::vector<PartitionOffset>& offsets, PartitionOffset offset) {
  for (PartitionOffset& known : offsets) {
    if (known.partition != offset.partition) continue;
    known = std::move(offset);
    return;
  }
  offsets.push_back(std::move(offset));
}

using Partitions = std::vector<protocol::TopicPartition>;

// These run inside `poll`, `unsubscribe` or `close`, and may call the consumer. Any may be left out.
struct RebalanceListener {
  // Only the partitions that are new. A `seek` here takes the place of the committed offset.
  std::function<void(const Partitions&)> on_assigned;
  // The last chance to commit them.
  std::function<void(const Partitions&)> on_revoked;
  // Another member may own them already. Without this, and before KIP-429, `on_revoked` is called.
  std::function<void(const Partitions&)> on_lost;
};

// Runs inside a later `poll`, commit or `close`.
using CommitCallback = std::function<void(const std::optional<ClientError>&)>;

}  // namespace klamm::clients
