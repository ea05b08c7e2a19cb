// Kafka's consumer, as Java's of any release or as librdkafka, with either group protocol. One fiber at a time may call
// it, apart from `wakeup`. It heartbeats from a fiber of its own.
//
//   Consumer consumer{host, config};
//   consumer.subscribe({"orders"});
//   while (!host.stop_requested())
//     for (const ConsumerRecord& record : consumer.poll(1s)) bill(record);
//   consumer.close();
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "clients/common/client_config.h"
#include "clients/consumer/record.h"

namespace klamm::sim {
class Host;
}

namespace klamm::clients {

// Failures are thrown as ClientError. Calls that block without a timeout of their own end at default.api.timeout.ms.
class Consumer {
 public:
  // Throws for settings that the real client refuses.
  Consumer(sim::Host& host, const ClientConfig& config, RecordDecoder decoder = nullptr);
  // Without `close`, as when the process exits: it commits nothing and does not leave its group.
  ~Consumer();

  // Replaces the topics. The group hands out their partitions during later polls.
  void subscribe(std::vector<std::string> topics, RebalanceListener listener = {});
  // Reads just these, without joining a group. Offsets are still committed under group.id, if there is one.
  void assign(const Partitions& partitions);
  // Gives up every partition and leaves the group.
  void unsubscribe();
  Partitions assignment() const;

  // Waits for records, for 1 ms at least, and moves the position past those that it returns. Rebalances and
  // auto-commits happen in here.
  std::vector<ConsumerRecord> poll(sim::Duration timeout);
  // Ends the present `poll`, or else the next, early. Never blocks, so other fibers and timers may call it.
  void wakeup();

  // Without offsets: the positions, that is, all that `poll` has returned.
  void commit_sync();
  void commit_sync(const std::vector<PartitionOffset>& offsets);
  // Never retried, since a retry could overwrite a later commit.
  void commit_async(CommitCallback callback = nullptr);
  void commit_async(std::vector<PartitionOffset> offsets, CommitCallback callback = nullptr);
  // For librdkafka with enable.auto.offset.store off: what its next commit sends.
  void store_offset(const PartitionOffset& offset);
  std::optional<PartitionOffset> committed(const protocol::TopicPartition& partition);
  // For Producer::send_offsets_to_transaction.
  const GroupIdentity& group_identity() const;

  // The partition must be assigned.
  protocol::Offset position(const protocol::TopicPartition& partition);
  void seek(const PartitionOffset& to);
  void seek_to_beginning(const protocol::TopicPartition& partition);
  void seek_to_end(const protocol::TopicPartition& partition);
  // A paused partition is neither fetched nor returned. Losing it in a rebalance ends the pause.
  void pause(const protocol::TopicPartition& partition);
  void resume(const protocol::TopicPartition& partition);

  // 0 if there is no such topic.
  int32_t partition_count(std::string_view topic);
  protocol::Offset beginning_offset(const protocol::TopicPartition& partition);
  // The high watermark; under read_committed, the last stable offset.
  protocol::Offset end_offset(const protocol::TopicPartition& partition);
  // Of the first record with at least that timestamp, if there is one.
  std::optional<protocol::Offset> offset_for_time(const protocol::TopicPartition& partition, protocol::Timestamp time);

  // Auto-commits, gives up its partitions and, unless it is a static member, leaves the group.
  void close(sim::Duration timeout = 30s);

 private:
  struct Parts;

  // Throws once it is closed.
  Parts& open() const;

  std::unique_ptr<Parts> parts_;
};

}  // namespace klamm::clients
