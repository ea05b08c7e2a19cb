#include "audit/read/printed/blocks.h"

#include <algorithm>

#include "audit/read/printed/brokers.h"
#include "audit/read/printed/printed_text.h"
#include "protocol/settings/definitions.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

using Kind = Block::Kind;
using protocol::Scope;

constexpr size_t longest_value = 1000;

bool is_wanted(Kind kind, std::string_view name) {
  const auto is_modelled = [&](Scope scope) {
    return protocol::find_definition(scope, name) != nullptr && name != "bootstrap.servers" &&
           name != "metadata.broker.list";
  };
  switch (kind) {
    case Kind::producer: return is_modelled(Scope::producer);
    case Kind::consumer: return is_modelled(Scope::consumer);
    case Kind::librdkafka: return is_modelled(Scope::librdkafka) || is_listed(name, "background_event_cb dr_msg_cb");
    case Kind::broker: return is_of_use_in_a_broker(name) || is_listed(name, "node.id broker.id");
    case Kind::streams:
      return name.ends_with(".exception.handler") ||
             is_listed(name,
                       "application.id processing.guarantee replication.factor errors.dead.letter.queue.topic.name");
    case Kind::worker:
      return name.ends_with(".storage.replication.factor") || name.ends_with(".storage.topic") || name == "group.id";
    case Kind::connector:
      return name.ends_with("replication.factor") || (name.starts_with("emit.") && name.ends_with(".enabled")) ||
             is_listed(name, "name exactly.once.support errors.tolerance errors.deadletterqueue.topic.name");
    case Kind::other: return false;
  }
  return false;
}

// "a,b" of "[class a, class b]".
std::string as_in_a_file(std::string_view printed) {
  if (printed == "null" || printed == "[hidden]" || printed == "[redacted]") return "";
  if (!printed.starts_with('[')) return std::string{printed.substr(printed.starts_with("class ") ? 6 : 0)};
  std::string items;
  for (const std::string_view item : split(printed.substr(1, printed.find(']') - 1), ','))
    items.append(items.empty() ? "" : ",").append(item.substr(item.starts_with("class ") ? 6 : 0));
  return items;
}

std::string_view without_last_number(std::string_view id) {
  const size_t end = id.find_last_not_of("0123456789");
  return end != std::string_view::npos && end + 1 < id.size() && id[end] == '-' ? id.substr(0, end) : id;
}

}  // namespace

std::string_view Block::value(std::string_view name) const {
  const auto found = values.find(name);
  return found == values.end() ? std::string_view{} : found->second.text;
}

void Block::add(std::string_view name, std::string_view printed, int64_t at) {
  const bool had_ended = has_ended();
  ++entries;
  if (!had_ended) last_name = name.substr(0, longest_value);
  if (kind == Kind::librdkafka && name == "default_topic_conf") lacks_its_topic = true;
  if (!is_wanted(kind, name) || values.size() > longest_value) return;
  if (printed.ends_with(',')) printed.remove_suffix(1);
  // No setting is printed so, and so this is what is left of a line that was cut.
  if (printed.starts_with('[') != printed.ends_with(']')) return;
  Printed value{as_in_a_file(printed.substr(0, longest_value)), at};
  if (!value.text.empty() && is_listed(name, "transactional.id group.instance.id zookeeper.connect"))
    value.text = "set";
  const auto [known, is_new] = values.emplace(name, value);
  if (is_new) return;
  // A topic's own comes second, and wins.
  if (kind == Kind::librdkafka && value.text != "inherit") known->second = value;
  if (is_javas_client() && !had_ended && known->second.text != value.text) is_mixed = true;
}

Kind kind_of_block(std::string_view class_name) {
  if (class_name == "ProducerConfig") return Kind::producer;
  if (class_name == "ConsumerConfig") return Kind::consumer;
  if (class_name == "KafkaConfig") return Kind::broker;
  if (class_name == "StreamsConfig") return Kind::streams;
  if (is_listed(class_name, "DistributedConfig StandaloneConfig")) return Kind::worker;
  const bool is_of_a_connector = is_listed(class_name,
                                           "ConnectorConfig SourceConnectorConfig SinkConnectorConfig "
                                           "MirrorConnectorConfig MirrorTaskConfig MirrorSourceConfig "
                                           "MirrorSourceTaskConfig MirrorCheckpointConfig MirrorHeartbeatConfig");
  return is_of_a_connector ? Kind::connector : Kind::other;
}

Purpose purpose_of(const Block& client) {
  using enum Purpose::Kind;
  const std::string_view id = client.value("client.id");
  const auto behind = [&](std::string_view prefix) { return without_last_number(id.substr(prefix.size())); };
  if (id.ends_with("-restore-consumer") || id.ends_with("-global-consumer") ||
      contains_any(id, {"|offset-syncs-", "|checkpoints-", "KafkaStore-reader-", "CruiseControlMetrics",
                        "-schemahistory", "-dbhistory"}) ||
      starts_with_any(id, {"connector-dlq-producer-", "connector-offset-producer-", "kafka-delayed-retry-topic-",
                           "confluent.monitoring.interceptor.", "confluent-metrics-reporter",
                           "confluent-telemetry-reporter", "__remote_log_metadata_client_"}))
    return {internal};
  if (has_part(id, "-StreamThread-") || has_part(client.value("partition.assignment.strategy"), ".kafka.streams."))
    return {streams, client.value("group.id")};
  if (id.ends_with("|replication-consumer")) return {mirror};
  for (const std::string_view prefix : {"connector-producer-", "connector-consumer-"}) {
    if (id.starts_with(prefix)) return {connector, behind(prefix)};
  }
  for (const std::string_view prefix : {"kafka-producer-", "kafka-consumer-"}) {
    if (id.starts_with(prefix)) return {channel, behind(prefix)};
  }
  constexpr std::string_view of_dead_letters = "kafka-dead-letter-topic-producer-kafka-consumer-";
  if (id.starts_with(of_dead_letters)) return {dead_letters, behind(of_dead_letters)};
  return {application, client.value("group.id").starts_with(sinks_group) ? client.value("group.id") : ""};
}

std::string likeness_of(const Block& block) {
  std::string key{static_cast<char>(block.kind)};
  if (block.kind == Kind::broker)
    return key.append(block.value("node.id")).append("|").append(block.value("broker.id"));
  const Purpose purpose = purpose_of(block);
  const std::string_view id = block.value("client.id");
  for (const bool flag : {block.is_mixed, block.says_idempotent, block.lacks_its_topic, is_workers_id(id)})
    key += flag ? '1' : '0';
  key.append(1, static_cast<char>(purpose.kind)).append(purpose.owner).append("|").append(block.version);
  for (const auto& [name, value] : block.values) {
    if (name == "client.id") continue;
    const bool is_id = name == "group.id" || name.ends_with("_cb");
    key.append("|").append(name).append("=").append(is_id && !value.text.empty() ? "set" : value.text);
  }
  return key;
}

bool is_workers_id(std::string_view id) {
  return id.ends_with("-offsets") || id.ends_with("-statuses") || id.ends_with("-configs") ||
         id.ends_with("-configs-leader");
}

}  // namespace klamm::audit
