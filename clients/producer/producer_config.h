// A producer's settings as plain values, with Kafka's adjustments made and its conflicts refused.
#pragma once

#include <optional>
#include <string>

#include "clients/common/client_config.h"
#include "protocol/records/compression.h"
#include "protocol/rpc/backoff.h"

namespace klamm::clients {

struct ProducerConfig {
  // Throws ClientError.
  explicit ProducerConfig(const ClientConfig& config);

  bool is_librdkafka() const { return rules.has(protocol::Rule::librdkafka); }

  protocol::Rules rules;
  int16_t acks = 0;
  int64_t retries = 0;
  size_t max_in_flight = 0;
  bool idempotent = false;
  std::optional<std::string> transactional_id;
  sim::Duration transaction_timeout{};
  // How long a call such as commit_transaction waits.
  sim::Duration transaction_call_timeout = sim::forever;

  sim::Duration linger{};
  sim::Duration request_timeout{};
  sim::Duration delivery_timeout = sim::forever;  // stays so before KIP-91
  sim::Duration max_block{};
  sim::Duration metadata_max_idle = sim::forever;
  protocol::Backoff retry_backoff{};

  protocol::Compression compression = protocol::Compression::none;
  size_t batch_size = 0;
  size_t max_request_size = 0;
  size_t buffer_memory = 0;

  // Of the built-in partitioner (KIP-794).
  bool ignores_keys = false;
  bool adapts_to_load = false;
  sim::Duration availability_timeout{};

  // librdkafka's alone.
  size_t max_batch_records = SIZE_MAX;
  size_t max_queued_records = SIZE_MAX;
  sim::Duration socket_timeout{};
  sim::Duration topic_propagation{};
  bool creates_topics = true;

 private:
  void read_java(const protocol::Settings& settings);
  void read_librdkafka(const protocol::Settings& settings);
  void settle_idempotence(const protocol::Settings& settings);
};

// The config that the producer's connections go by: librdkafka derives a transactional one's socket timeout.
ClientConfig with_derived_settings(ClientConfig config);

// Why the real client would refuse to start with these settings, if it would.
std::optional<std::string> producer_config_conflict(const ClientConfig& config);

}  // namespace klamm::clients
