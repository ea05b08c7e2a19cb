// Kafka's share consumer (KIP-932), with the calls and the behaviour of Java's. Failures are thrown as KafkaError.
#pragma once

#include <functional>
#include <memory>

#include "klamm/consumer.h"

namespace klamm {

enum class Acknowledge : uint8_t {
  accept = 1,
  release,  // to be delivered again, unless this was its last delivery
  reject,
  renew,  // its lock begins anew, and a later `poll` returns it again
};

// What became of one partition's acknowledgements.
struct Acknowledged {
  TopicPartition partition;
  std::vector<int64_t> offsets;
  std::optional<KafkaError> error;
};

class ShareConsumer {
 public:
  // bootstrap.servers is filled in, and the host's name as client.id and group.id.
  explicit ShareConsumer(Host& host, const Config& config = {}, const ClientOptions& options = {});
  // Without `close`, as when the process exits: it acknowledges nothing and does not leave its group.
  ~ShareConsumer();

  void subscribe(const std::vector<std::string>& topics);
  void unsubscribe();

  // Accepts all that the last poll returned. With share.acknowledgement.mode=explicit, `acknowledge` each first.
  std::vector<ConsumerRecord> poll(Duration timeout);
  // Ends the present `poll`, or else the next, early. For other fibers.
  void wakeup();
  // Tells the checker what became of a record. Needs ClientOptions::reports_work.
  void report(const ConsumerRecord& record, Outcome outcome = Outcome::processed);

  // It leaves with the next poll, commit or `close`.
  void acknowledge(const ConsumerRecord& record, Acknowledge type = Acknowledge::accept);
  std::vector<Acknowledged> commit_sync();
  void commit_async();
  // Runs inside a later `poll`, commit or `close`, and must not call the consumer.
  void on_acknowledged(const std::function<void(const Acknowledged&)>& callback);
  // None until a leader has told it.
  std::optional<Duration> lock_duration() const;

  // Sends what has been acknowledged, and releases the rest.
  void close(Duration timeout = 30s);

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

}  // namespace klamm
