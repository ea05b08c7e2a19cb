// What goes into a producer, and what comes back.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "clients/common/client_error.h"
#include "clients/common/header.h"
#include "protocol/types.h"
#include "sim/event.h"

namespace klamm::clients {

// The record that another was made from, as a consumer was handed it.
struct RecordInput {
  sim::Name partition = sim::Name::none;
  protocol::Offset offset = protocol::no_offset;
  protocol::LeaderEpoch leader_epoch = protocol::no_leader_epoch;
};

struct ProducerRecord {
  std::string topic;
  std::optional<std::string> key;
  std::optional<std::string> value;  // none: a tombstone
  std::optional<protocol::PartitionIndex> partition;
  std::optional<protocol::Timestamp> timestamp;
  std::vector<Header> headers;
  // These two tell the checker which record this is, and never reach the wire.
  int64_t number = 0;  // 23 for shop-23; 0: the client's next, or that of the input
  RecordInput input;
};

struct RecordMetadata {
  protocol::PartitionIndex partition = -1;
  protocol::Offset offset = protocol::no_offset;  // stays so with acks=0
  protocol::Timestamp timestamp = protocol::no_timestamp;
};

struct SendResult {
  RecordMetadata metadata;
  std::optional<ClientError> error;
};

// Runs on the producer's own fiber, or inside `send` if that fails at once. It must not block or throw.
using SendCallback = std::function<void(const SendResult&)>;

struct Delivery;

// The outcome of one send. A failure that is read through it counts as noticed by the application.
class SendFuture {
 public:
  explicit SendFuture(std::shared_ptr<Delivery> delivery) : delivery_(std::move(delivery)) {}

  bool done() const;
  // Waits for the outcome. If the time runs out first, that is a `timeout` error, and the record may yet be stored.
  SendResult wait(sim::Duration timeout = sim::forever) const;
  // As `wait`, but throws the ClientError.
  RecordMetadata get(sim::Duration timeout = sim::forever) const;

 private:
  std::shared_ptr<Delivery> delivery_;
};

}  // namespace klamm::clients
