// Kafka's producer, with the calls and the behaviour of the real one.
#pragma once

#include <functional>
#include <memory>

#include "klamm/host.h"
#include "klamm/record.h"

namespace klamm {

class Consumer;

struct SendResult {
  int32_t partition = -1;
  int64_t offset = -1;  // stays so with acks=0
  int64_t timestamp = -1;
  std::optional<KafkaError> error;
};

class SendFuture {
 public:
  bool done() const;
  // If the time runs out first, the error is TIMEOUT, and the record may yet be stored.
  SendResult wait(Duration timeout = forever) const;
  // As `wait`, but throws the error.
  SendResult get(Duration timeout = forever) const;

 private:
  friend class Producer;
  struct Parts;

  explicit SendFuture(std::shared_ptr<const Parts> parts) : parts_(std::move(parts)) {}

  std::shared_ptr<const Parts> parts_;
};

class Producer {
 public:
  // It must not block or throw.
  using Callback = std::function<void(const SendResult&)>;

  // bootstrap.servers and client.id are filled in.
  explicit Producer(Host& host, const Config& config = {}, const ClientOptions& options = {});
  // Without `close`, as when the process exits: what is still buffered vanishes.
  ~Producer();

  // Blocks up to max.block.ms for metadata and memory. Every failure arrives through the future and the callback.
  SendFuture send(ProducerRecord record, Callback callback = nullptr);
  void flush();
  int32_t partition_count(std::string_view topic);
  void close(Duration timeout = forever);

  // These throw KafkaError. After a TIMEOUT, make the same call again. After any other error abort the transaction,
  // unless the producer is `broken`: then only a new one can go on.
  void init_transactions();
  void begin_transaction();
  void send_offsets_to_transaction(const std::vector<PartitionOffset>& offsets, const Consumer& consumer);
  void commit_transaction();
  void abort_transaction();
  bool broken() const;

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

}  // namespace klamm
