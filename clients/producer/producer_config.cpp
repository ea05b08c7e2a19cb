#include "clients/producer/producer_config.h"

#include <algorithm>

#include "clients/common/client_error.h"
#include "clients/common/cluster_metadata.h"

namespace klamm::clients {
namespace {

using protocol::Rule;

constexpr std::string_view in_flight_setting = "max.in.flight.requests.per.connection";

[[noreturn]] void refuse(const std::string& reason) { throw ClientError{Failure::config, reason}; }

}  // namespace

ClientConfig with_derived_settings(ClientConfig config) {
  protocol::Settings& settings = config.settings;
  if (config.rules.has(Rule::librdkafka) && settings.has_value("transactional.id") &&
      !settings.is_stated("socket.timeout.ms")) {
    const int64_t timeout_ms = std::clamp<int64_t>(settings.integer("transaction.timeout.ms") - 100, 900, 300'000);
    settings.set("socket.timeout.ms", std::to_string(timeout_ms));
  }
  return config;
}

ProducerConfig::ProducerConfig(const ClientConfig& config)
    : rules(config.rules), retry_backoff(clients::retry_backoff(config)) {
  const protocol::Settings& settings = config.settings;
  acks = static_cast<int16_t>(settings.integer("acks"));
  retries = settings.integer("retries");
  max_in_flight = settings.integer(in_flight_setting);
  if (settings.has_value("transactional.id")) transactional_id = settings.text("transactional.id");
  transaction_timeout = settings.duration("transaction.timeout.ms");
  linger = settings.duration("linger.ms");
  request_timeout = settings.duration("request.timeout.ms");
  batch_size = settings.integer("batch.size");
  compression = protocol::find_compression(settings.text("compression.type")).value_or(protocol::Compression::none);

  settle_idempotence(settings);
  if (is_librdkafka()) {
    read_librdkafka(settings);
  } else {
    read_java(settings);
  }
}

void ProducerConfig::settle_idempotence(const protocol::Settings& settings) {
  if (!rules.has(Rule::idempotence_and_transactions)) return transactional_id.reset();
  const bool stated = settings.is_stated("enable.idempotence");
  const bool by_default = rules.has(Rule::idempotence_by_default) && !is_librdkafka();
  idempotent = stated ? settings.flag("enable.idempotence") : by_default || transactional_id;
  if (transactional_id && !idempotent) refuse("transactional.id needs enable.idempotence=true");
  if (!idempotent) return;

  const size_t in_flight_limit = rules.has(Rule::idempotence_allows_five_in_flight) ? 5 : 1;
  if (!settings.is_stated("acks")) acks = -1;
  if (!settings.is_stated("retries")) retries = INT32_MAX;
  if (!settings.is_stated(in_flight_setting)) max_in_flight = in_flight_limit;

  const bool asked_for = stated || transactional_id;
  const auto conflict = [&](bool refused, const std::string& need) {
    if (refused) refuse((transactional_id ? "transactional.id needs " : "enable.idempotence=true needs ") + need);
    idempotent = false;
  };
  if (retries == 0) conflict(asked_for, "retries above 0");
  if (acks != -1) conflict(asked_for, "acks=all");
  if (max_in_flight > in_flight_limit) {
    conflict(asked_for || rules.has(Rule::default_idempotence_limits_in_flight),
             std::string{in_flight_setting} + " of at most " + std::to_string(in_flight_limit));
  }
}

void ProducerConfig::read_java(const protocol::Settings& settings) {
  max_block = settings.duration("max.block.ms");
  if (rules.has(Rule::transaction_calls_time_out)) transaction_call_timeout = max_block;
  metadata_max_idle = settings.duration("metadata.max.idle.ms");
  max_request_size = settings.integer("max.request.size");
  buffer_memory = settings.integer("buffer.memory");
  ignores_keys = settings.flag("partitioner.ignore.keys");
  adapts_to_load = settings.flag("partitioner.adaptive.partitioning.enable");
  availability_timeout = settings.duration("partitioner.availability.timeout.ms");
  // Only 0.10.2 has it.
  if (settings.flag("block.on.buffer.full")) max_block = sim::forever;

  if (!rules.has(Rule::delivery_timeout)) return;
  delivery_timeout = settings.duration("delivery.timeout.ms");
  if (delivery_timeout >= linger + request_timeout) return;
  if (settings.is_stated("delivery.timeout.ms")) {
    refuse("delivery.timeout.ms must be at least linger.ms + request.timeout.ms, which is " +
           std::to_string(sim::to_millis(linger + request_timeout)));
  }
  delivery_timeout = linger + request_timeout;
}

void ProducerConfig::read_librdkafka(const protocol::Settings& settings) {
  max_request_size = settings.integer("message.max.bytes");
  batch_size = std::min(batch_size, max_request_size);
  buffer_memory = settings.integer("queue.buffering.max.kbytes") * 1024;
  max_batch_records = settings.integer("batch.num.messages");
  if (const int64_t limit = settings.integer("queue.buffering.max.messages"); limit > 0) max_queued_records = limit;
  socket_timeout = settings.duration("socket.timeout.ms");
  topic_propagation = settings.duration("topic.metadata.propagation.max.ms");
  creates_topics = !settings.is_stated("allow.auto.create.topics") || settings.flag("allow.auto.create.topics");
  max_block = socket_timeout;
  transaction_call_timeout = transaction_timeout;

  delivery_timeout = settings.duration("message.timeout.ms");
  if (transactional_id) {
    if (!settings.is_stated("message.timeout.ms")) delivery_timeout = transaction_timeout;
    if (delivery_timeout > transaction_timeout) refuse("message.timeout.ms must be at most transaction.timeout.ms");
    if (socket_timeout > transaction_timeout + 100ms) {
      refuse("socket.timeout.ms must be at most transaction.timeout.ms + 100");
    }
  }
  if (delivery_timeout == 0s) delivery_timeout = sim::forever;
  if (settings.is_stated("linger.ms") && delivery_timeout <= linger)
    refuse("message.timeout.ms must be above linger.ms");
}

std::optional<std::string> producer_config_conflict(const ClientConfig& config) {
  try {
    const ProducerConfig accepted{with_derived_settings(config)};
    return std::nullopt;
  } catch (const ClientError& error) {
    return error.what();
  }
}

}  // namespace klamm::clients
