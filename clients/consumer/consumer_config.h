// A consumer's settings as plain fields, whether they came under Java's names or librdkafka's.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "clients/common/client_config.h"
#include "protocol/events/consumer.h"
#include "protocol/rpc/backoff.h"

namespace klamm::clients {

// Simulated code takes no time, so a loop that waits less than this could spin at one instant.
inline constexpr sim::Duration shortest_wait = 1ms;

enum class Assignor : uint8_t { range, round_robin, sticky, cooperative_sticky };

struct ConsumerConfig {
  // Throws ClientError for what consumer_config_conflict finds.
  explicit ConsumerConfig(const ClientConfig& config);

  bool has(protocol::Rule rule) const { return rules.has(rule); }
  // For the consumer protocol Java has another consumer, AsyncKafkaConsumer.
  bool is_async_consumer() const { return consumer_protocol && !has(protocol::Rule::librdkafka); }

  protocol::Rules rules;
  std::string group_id;  // empty: none
  std::optional<std::string> group_instance_id;
  bool consumer_protocol;  // KIP-848
  std::optional<std::string> remote_assignor;
  std::vector<Assignor> assignors;
  // Whether every one of them allows it (KIP-429).
  bool cooperative;
  sim::Duration session_timeout;
  sim::Duration heartbeat_interval;
  sim::Duration max_poll_interval;

  bool auto_commit;
  bool auto_offset_store = true;
  sim::Duration auto_commit_interval;
  protocol::events::OffsetReset offset_reset;
  bool read_committed;

  size_t max_poll_records = 1;
  int32_t fetch_min_bytes;
  int32_t fetch_max_bytes;
  int32_t max_partition_fetch_bytes;
  sim::Duration fetch_max_wait;
  sim::Duration fetch_error_backoff;
  bool check_crcs;

  bool allow_auto_create_topics;
  std::string rack;  // client.rack
  // How long it reads from the follower that a leader has named.
  sim::Duration read_replica_lease;
  protocol::Backoff retry_backoff;
  sim::Duration request_timeout;
  sim::Duration api_timeout = sim::forever;
};

[[nodiscard]] bool asks_for_consumer_protocol(const protocol::Settings& settings);
// For a Java client that is too old for it.
[[nodiscard]] std::string consumer_protocol_refusal(protocol::Release release);
// Those of the stated settings that go with the classic protocol only.
[[nodiscard]] std::vector<std::string> stated_classic_settings(const protocol::Settings& settings);

// Why the real client would refuse these settings, if it would.
std::optional<std::string> consumer_config_conflict(const ClientConfig& config);

}  // namespace klamm::clients
