#include "clients/consumer/consumer_config.h"

#include <algorithm>

#include "clients/common/client_error.h"
#include "clients/common/cluster_metadata.h"
#include "clients/consumer/assignors.h"
#include "sim/text/figures.h"

namespace klamm::clients {

using protocol::Rule;
using protocol::Settings;
using protocol::events::OffsetReset;

namespace {

// A setting that the release lacks reads as `otherwise`.
bool flag_or(const Settings& settings, std::string_view name, bool otherwise) {
  return settings.exists(name) ? settings.flag(name) : otherwise;
}

bool is_set_to(const Settings& settings, std::string_view name, std::string_view value) {
  return settings.exists(name) && settings.text(name) == value;
}

std::vector<Assignor> assignors_of(const Settings& settings) {
  std::vector<Assignor> assignors;
  for (const std::string& name : settings.list("partition.assignment.strategy")) {
    assignors.push_back(find_assignor(name).value());
  }
  return assignors;
}

std::optional<std::string> assignor_conflict(const ClientConfig& config) {
  const std::vector<Assignor> assignors = assignors_of(config.settings);
  if (assignors.empty()) return "partition.assignment.strategy must name at least one assignor";
  const auto cooperative = std::count(assignors.begin(), assignors.end(), Assignor::cooperative_sticky);
  if (config.rules.has(Rule::librdkafka) && cooperative > 0 && cooperative < std::ssize(assignors)) {
    return "librdkafka cannot mix cooperative-sticky with other assignors in partition.assignment.strategy";
  }
  return std::nullopt;
}

std::optional<std::string> timeout_conflict(const ClientConfig& config) {
  const Settings& settings = config.settings;
  const sim::Duration session = settings.duration("session.timeout.ms");
  if (config.rules.has(Rule::librdkafka)) {
    if (settings.duration("max.poll.interval.ms") < session) {
      return "max.poll.interval.ms must be at least session.timeout.ms";
    }
    return std::nullopt;
  }
  if (settings.duration("heartbeat.interval.ms") >= session) {
    return "heartbeat.interval.ms must be less than session.timeout.ms";
  }
  if (!config.rules.has(Rule::consumer_api_timeout) &&
      settings.duration("request.timeout.ms") <= std::max(session, settings.duration("fetch.max.wait.ms"))) {
    return "before release 2.0, request.timeout.ms must exceed both session.timeout.ms and fetch.max.wait.ms";
  }
  return std::nullopt;
}

std::optional<std::string> consumer_protocol_conflict(const ClientConfig& config) {
  if (!config.rules.has(Rule::consumer_group_protocol)) return consumer_protocol_refusal(config.rules.release());
  const std::vector<std::string> stated = stated_classic_settings(config.settings);
  if (stated.empty()) return std::nullopt;
  return list_text(stated, stated.size()) + " cannot be set with group.protocol=consumer; " +
         (stated.front() == "partition.assignment.strategy"
              ? "the brokers assign the partitions, by group.remote.assignor"
              : "the group's consumer." + stated.front() + " or the brokers' group.consumer." + stated.front() +
                    " decides");
}

}  // namespace

bool asks_for_consumer_protocol(const Settings& settings) { return is_set_to(settings, "group.protocol", "consumer"); }

std::string consumer_protocol_refusal(protocol::Release release) {
  return "group.protocol=consumer (KIP-848) came in Kafka 4.0, and this client is of " + release.name();
}

std::vector<std::string> stated_classic_settings(const Settings& settings) {
  std::vector<std::string> stated;
  for (const char* name : {"session.timeout.ms", "heartbeat.interval.ms", "partition.assignment.strategy"}) {
    if (settings.is_stated(name)) stated.emplace_back(name);
  }
  return stated;
}

std::optional<std::string> consumer_config_conflict(const ClientConfig& config) {
  if (asks_for_consumer_protocol(config.settings)) return consumer_protocol_conflict(config);
  if (!config.rules.has(Rule::librdkafka) && config.settings.is_stated("group.remote.assignor"))
    return "group.remote.assignor cannot be set with group.protocol=classic";
  if (auto conflict = assignor_conflict(config)) return conflict;
  return timeout_conflict(config);
}

ConsumerConfig::ConsumerConfig(const ClientConfig& config)
    : rules(config.rules), consumer_protocol(asks_for_consumer_protocol(config.settings)) {
  if (const auto conflict = consumer_config_conflict(config)) throw ClientError(Failure::config, *conflict);
  const Settings& settings = config.settings;

  group_id = settings.text("group.id");
  if (has(Rule::static_membership) && settings.has_value("group.instance.id")) {
    group_instance_id = settings.text("group.instance.id");
  }
  if (const std::string_view name = settings.text("group.remote.assignor"); !name.empty()) remote_assignor = name;
  assignors = assignors_of(settings);
  cooperative = std::all_of(assignors.begin(), assignors.end(),
                            [](Assignor assignor) { return assignor == Assignor::cooperative_sticky; });
  session_timeout = settings.duration("session.timeout.ms");
  heartbeat_interval = std::max(settings.duration("heartbeat.interval.ms"), shortest_wait);
  max_poll_interval = settings.duration("max.poll.interval.ms");

  auto_commit = settings.flag("enable.auto.commit") && !group_id.empty();
  auto_commit_interval = std::max(settings.duration("auto.commit.interval.ms"), shortest_wait);
  const std::string_view reset = settings.text("auto.offset.reset");
  offset_reset = reset == "earliest" ? OffsetReset::earliest
                 : reset == "none"   ? OffsetReset::none
                                     : OffsetReset::latest;
  read_committed = is_set_to(settings, "isolation.level", "read_committed");

  fetch_min_bytes = settings.integer("fetch.min.bytes");
  fetch_max_bytes = settings.integer("fetch.max.bytes");
  check_crcs = settings.flag("check.crcs");
  if (settings.exists("client.rack")) rack = settings.text("client.rack");
  read_replica_lease = has(Rule::librdkafka) ? 5min : settings.duration("metadata.max.age.ms");
  allow_auto_create_topics = flag_or(settings, "allow.auto.create.topics", true);
  retry_backoff = clients::retry_backoff(config);
  retry_backoff.initial = std::max(retry_backoff.initial, shortest_wait);
  retry_backoff.maximum = std::max(retry_backoff.maximum, shortest_wait);

  if (has(Rule::librdkafka)) {
    auto_offset_store = settings.flag("enable.auto.offset.store");
    if (settings.duration("auto.commit.interval.ms") == sim::Duration{0}) auto_commit_interval = sim::forever;
    max_partition_fetch_bytes = settings.integer("fetch.message.max.bytes");
    fetch_max_wait = settings.duration("fetch.wait.max.ms");
    fetch_error_backoff = settings.duration("fetch.error.backoff.ms");
    request_timeout = settings.duration("socket.timeout.ms");
    api_timeout = request_timeout;
  } else {
    max_poll_records = settings.integer("max.poll.records");
    max_partition_fetch_bytes = settings.integer("max.partition.fetch.bytes");
    fetch_max_wait = settings.duration("fetch.max.wait.ms");
    // Java asks again at once, and spins until its metadata has caught up.
    fetch_error_backoff = retry_backoff.initial;
    // Java's clock has to tick before even a timeout of 0 has passed.
    request_timeout = std::max(settings.duration("request.timeout.ms"), shortest_wait);
    if (has(Rule::consumer_api_timeout)) api_timeout = settings.duration("default.api.timeout.ms");
  }
}

}  // namespace klamm::clients
