// Kafka's consumer, with the calls and the behaviour of the real one. Failures are thrown as KafkaError.
#pragma once

#include <functional>
#include <memory>

#include "klamm/host.h"
#include "klamm/record.h"

namespace klamm {

using Partitions = std::vector<TopicPartition>;

// These run inside `poll`, `unsubscribe` or `close`, and may call the consumer.
struct RebalanceListener {
  std::function<void(const Partitions&)> on_assigned{};
  std::function<void(const Partitions&)> on_revoked{};
  std::function<void(const Partitions&)> on_lost{};  // left out: `on_revoked` is called
};

enum class Outcome : uint8_t {
  processed,
  deduplicated,  // recognised as done before
  dead_lettered,
  given_up,  // it failed, and the application goes on to the next
};

class Consumer {
 public:
  using CommitCallback = std::function<void(const std::optional<KafkaError>&)>;

  // bootstrap.servers is filled in, and the host's name as client.id and group.id.
  explicit Consumer(Host& host, const Config& config = {}, const ClientOptions& options = {});
  // Without `close`, as when the process exits: it commits nothing and does not leave its group.
  ~Consumer();

  void subscribe(const std::vector<std::string>& topics, const RebalanceListener& listener = {});
  void assign(const Partitions& partitions);
  void unsubscribe();
  Partitions assignment() const;

  // World::settle takes the application to be at work on these records until it polls again.
  std::vector<ConsumerRecord> poll(Duration timeout);
  // Ends the present `poll`, or else the next, early. For other fibers.
  void wakeup();
  // Tells the checker what became of a record. Needs ClientOptions::reports_work.
  void report(const ConsumerRecord& record, Outcome outcome = Outcome::processed);

  // Without offsets: all that `poll` has returned.
  void commit_sync();
  void commit_sync(const std::vector<PartitionOffset>& offsets);
  void commit_async(const CommitCallback& callback = nullptr);
  void commit_async(const std::vector<PartitionOffset>& offsets, const CommitCallback& callback = nullptr);
  // For librdkafka with enable.auto.offset.store off.
  void store_offset(const PartitionOffset& offset);
  std::optional<int64_t> committed(const TopicPartition& partition);

  int64_t position(const TopicPartition& partition);
  void seek(const TopicPartition& partition, int64_t offset);
  void pause(const TopicPartition& partition);
  void resume(const TopicPartition& partition);

  int32_t partition_count(std::string_view topic);
  int64_t beginning_offset(const TopicPartition& partition);
  int64_t end_offset(const TopicPartition& partition);
  std::optional<int64_t> offset_for_time(const TopicPartition& partition, int64_t timestamp);

  void close(Duration timeout = 30s);

 private:
  friend class Producer;
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

}  // namespace klamm
