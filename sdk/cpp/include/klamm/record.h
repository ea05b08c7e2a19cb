// Records, and what producers and consumers have in common.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "klamm/types.h"

namespace klamm {

using Headers = std::vector<std::pair<std::string, std::optional<std::string>>>;

struct ClientOptions {
  std::string client = "java";  // of the cluster's release; or "java 2.8", or "librdkafka"
  std::string cluster{};        // needed only where there are several
  // For a consumer: a record counts as processed once `report` says so, rather than when `poll` returns it.
  bool reports_work = false;
};

struct PartitionOffset {
  TopicPartition partition;
  int64_t offset = 0;  // the next to read
  int32_t leader_epoch = -1;
};

struct ConsumerRecord {
  TopicPartition partition;
  int64_t offset = 0;
  int32_t leader_epoch = -1;
  int64_t timestamp = -1;
  std::optional<std::string> key;
  std::optional<std::string> value;  // none: a tombstone
  Headers headers;
  int64_t trace_id = 0;        // the partition, as the checker knows it
  int32_t delivery_count = 0;  // from a ShareConsumer: which delivery this is, from 1

  // What to commit once this record is done.
  PartitionOffset next() const { return {partition, offset + 1, leader_epoch}; }
};

struct ProducerRecord {
  std::string topic;
  std::optional<std::string> key{};
  std::optional<std::string> value{};  // none: a tombstone
  std::optional<int32_t> partition{};
  std::optional<int64_t> timestamp{};
  Headers headers{};
  // These two tell the checker which record this is, and never reach the wire. Without them each send is a new record.
  int64_t number = 0;                     // 23 for shop-23; sending a number again is a resend
  const ConsumerRecord* input = nullptr;  // the record that a pipeline made this one from
};

}  // namespace klamm
