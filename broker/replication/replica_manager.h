// The replicas that this broker hosts: which it leads and which it follows, and the way to write to those it leads.
#pragma once

#include <string_view>

#include "broker/broker.h"
#include "protocol/errors.h"
#include "protocol/types.h"
#include "sim/bytes.h"
#include "sim/time.h"

namespace klamm::broker {

class Log;
class Partition;

// The outcome of writing to a leader's log.
struct LeaderAppend {
  protocol::ErrorCode error = protocol::ErrorCode::none;
  Partition* partition = nullptr;
  protocol::LeaderEpoch leader_epoch = -1;
  protocol::Offset base_offset = -1;
  protocol::Offset end_offset = -1;  // one past the last record: the high watermark that commits it
};

// Hears what happens to the partitions of one topic on this broker. No call may block: note it and wake a fiber.
class TopicListener {
 public:
  virtual ~TopicListener() = default;
  // Called for every new leader epoch, so also while this broker already leads.
  virtual void on_elected(protocol::PartitionIndex partition, protocol::LeaderEpoch epoch) = 0;
  // It led, and now follows, or the replica is gone or offline.
  virtual void on_resigned(protocol::PartitionIndex partition) = 0;
  // Only while leading.
  virtual void on_high_watermark(protocol::PartitionIndex /*partition*/, protocol::Offset /*high_watermark*/) {}
  // A transaction marker has just been appended to the leader's log at `offset`. It is not replicated yet.
  virtual void on_marker(protocol::PartitionIndex /*partition*/, protocol::ProducerId /*producer*/, bool /*commit*/,
                         protocol::Offset /*offset*/) {}
};

class ReplicaManager {
 public:
  explicit ReplicaManager(Broker& broker);

  // One listener for a topic; it must live as long as the process.
  void listen(std::string_view topic, TopicListener& listener);

  // Appends a coordinator's batch to a partition that this broker leads, as acks=all would (NOT_ENOUGH_REPLICAS below
  // the minimum ISR), without waiting for followers. It can block on the disk, but offsets follow the order of calls.
  LeaderAppend append(std::string_view topic, protocol::PartitionIndex partition, sim::Bytes batch);

  // Blocks until the ISR has the records. Returns the append's own error if it has one; else none,
  // NOT_ENOUGH_REPLICAS_AFTER_APPEND, NOT_LEADER_OR_FOLLOWER or REQUEST_TIMED_OUT. The records stay in the log.
  protocol::ErrorCode await_replication(const LeaderAppend& append, sim::Duration timeout);

  // Null unless this broker leads the partition. Do not keep the pointer across a blocking call.
  Log* leader_log(std::string_view topic, protocol::PartitionIndex partition);
};

}  // namespace klamm::broker
