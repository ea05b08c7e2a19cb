// Kafka's share consumer (KIP-932), as Java's. The members of its group read a topic as a queue: a record is locked to
// one of them until that acknowledges it, or the lock runs out. One fiber at a time may call it, apart from `wakeup`.
//
//   ShareConsumer consumer{host, config};
//   consumer.subscribe({"orders"});
//   while (!host.stop_requested())
//     for (const ConsumerRecord& record : consumer.poll(1s)) bill(record);  // the next poll accepts them
//   consumer.close();
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "clients/common/client_config.h"
#include "clients/consumer/record.h"
#include "clients/share/acknowledgements.h"

namespace klamm::sim {
class Host;
}

namespace klamm::clients {

// Failures are thrown as ClientError.
class ShareConsumer {
 public:
  // Runs inside a later `poll`, commit or `close`, and must not call the consumer.
  using Callback = std::function<void(const AcknowledgementResult&)>;

  // Throws for settings that the real client refuses.
  ShareConsumer(sim::Host& host, const ClientConfig& config, RecordDecoder decoder = nullptr);
  // Without `close`, as when the process exits: it acknowledges nothing and does not leave its group.
  ~ShareConsumer();

  // Replaces the topics. It joins in the next `poll`.
  void subscribe(std::vector<std::string> topics);
  void unsubscribe();

  // In implicit mode it accepts all that the last one returned; in explicit mode all of that must be acknowledged.
  // Records whose locks have been renewed are returned again, and none besides. A record that the decoder refuses is
  // released, and thrown as UndecodableRecord.
  std::vector<ConsumerRecord> poll(sim::Duration timeout);
  // Ends the present `poll`, or else the next, early. Never blocks.
  void wakeup();

  // Explicit mode only: of a record of the last poll, or the one that it threw for. It leaves with the next poll,
  // commit or `close`, and is not sent again if the leader has changed or the connection broke.
  void acknowledge(const protocol::TopicPartition& partition, protocol::Offset offset, AcknowledgeType type);
  // In implicit mode these accept all that the last poll returned.
  std::vector<AcknowledgementResult> commit_sync();
  void commit_async();
  void set_callback(Callback callback);
  // None until a leader has told it.
  std::optional<sim::Duration> lock_duration() const;

  // Sends what has been acknowledged, releases the rest, and leaves the group.
  void close(sim::Duration timeout = 30s);

 private:
  struct Parts;

  // Throws once it is closed.
  Parts& open() const;

  std::unique_ptr<Parts> parts_;
};

}  // namespace klamm::clients
