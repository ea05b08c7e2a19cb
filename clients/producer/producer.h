// Kafka's producer, as Java's of any release or as librdkafka. It sends from a fiber of its own.
//
//   Producer producer{host, config};
//   producer.send({.topic = "orders", .value = "1"}).get();
//   producer.close();
#pragma once

#include <memory>
#include <string_view>

#include "clients/common/client_config.h"
#include "clients/common/group_offsets.h"
#include "clients/producer/record.h"

namespace klamm::sim {
class Host;
}

namespace klamm::clients {

class Partitioner;

class Producer {
 public:
  // Throws ClientError for settings that the real client refuses. A partitioner replaces the configured one.
  Producer(sim::Host& host, const ClientConfig& config, std::shared_ptr<Partitioner> partitioner = nullptr);
  // Without `close`, as when the process exits: what is still buffered vanishes, and no callback runs.
  ~Producer();

  // Blocks up to max.block.ms for metadata and memory. Every failure arrives through the future and the callback.
  SendFuture send(ProducerRecord record, SendCallback callback = nullptr);
  // For a record whose serializer threw. Java serialises inside `send`, so it counts as a send that failed.
  SendFuture reject(const ProducerRecord& record, const ClientError& error, SendCallback callback = nullptr);
  // Waits for the outcome of every earlier send.
  void flush();
  // Blocks up to max.block.ms, then throws ClientError.
  int32_t partition_count(std::string_view topic);
  // Delivers what is buffered and aborts an open transaction. What is left when the time is up fails.
  void close(sim::Duration timeout = sim::forever);

  // These throw ClientError. After a `timeout`, make the same call again. After any other error abort the transaction,
  // unless the producer is `broken`: then only a new one can go on.
  void init_transactions();
  void begin_transaction();
  void send_offsets_to_transaction(std::vector<PartitionOffset> offsets, const GroupIdentity& group);
  void commit_transaction();
  void abort_transaction();
  // Fenced, or in another state that it cannot leave.
  bool broken() const;

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

}  // namespace klamm::clients
