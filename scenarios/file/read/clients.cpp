// Reads what all clients have in common, and `mirrors`.
#include <fmt/core.h>

#include <algorithm>

#include "clients/common/client_error.h"
#include "clients/consumer/consumer_config.h"
#include "clients/producer/producer_config.h"
#include "clients/schemas/avro_schema.h"
#include "scenarios/file/read/sections.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

using protocol::Rule;
using protocol::Scope;

void read_kind_of_client(const Context& context, const Node* node, Scope java_scope, ClientSpec& spec) {
  protocol::Release release = context.scenario.kafka;
  bool librdkafka = false;
  if (node != nullptr) {
    const std::string text = lower_case(node->word());
    constexpr std::string_view java = "java";
    librdkafka = text == "librdkafka";
    if (librdkafka) {
      release = protocol::default_release;
    } else if (text.starts_with("librdkafka")) {
      node->refuse("choosing a release of librdkafka is not supported yet; write 'librdkafka'");
    } else if (!text.starts_with(java)) {
      constexpr std::string_view kinds[] = {java, "librdkafka"};
      node->refuse(fmt::format("unknown client {}{}", in_quotes(text), suggestion(text, kinds)));
    } else if (text != java) {
      release = read_release(*node, trim(text.substr(java.size())));
    }
  }
  spec.settings = protocol::Settings{librdkafka ? Scope::librdkafka : java_scope, release};
  spec.rules = context.with_bugs(protocol::Rules{release});
  spec.rules.set(Rule::librdkafka, librdkafka);
}

// An address that names no broker could never be reached.
void check_bootstrap_servers(const Context& context, const ClientSpec& client, const protocol::Settings& settings) {
  for (const std::string& address : settings.list("bootstrap.servers")) {
    const std::string host = address.substr(0, address.find(':'));
    const Context::Named* named = context.find(host);
    if (named != nullptr && named->kind == Context::Kind::broker && address == host + ":9092") continue;
    const std::vector<std::string_view> brokers = context.names_of({Context::Kind::broker});
    const std::string_view near = nearest(host, brokers);
    throw BadInput(client.place, fmt::format("bootstrap.servers of {}: no simulated broker listens there; leave it "
                                             "out, or write addresses such as '{}:9092'",
                                             in_quotes(client.name), near.empty() ? brokers.front() : near));
  }
}

}  // namespace

void read_client(Context& context, const Node& name, const Fields& fields, Scope java_scope, ClientSpec& spec) {
  spec.place = name.place();
  spec.name = name.word();
  read_kind_of_client(context, fields.find("client"), java_scope, spec);
  context.read_settings(fields.find("config"), spec.settings, {spec.name});
  read_start(fields, spec);
}

void read_start(const Fields& fields, ClientSpec& spec) {
  if (const Node* start = fields.find("start")) {
    constexpr std::string_view manual[] = {"manual"};
    const bool is_word = start->word().find_first_of("0123456789") == std::string::npos;
    spec.start = is_word && start->index_among(manual) == 0 ? std::nullopt : std::optional{start->duration()};
  }
}

protocol::Settings read_output_settings(Context& context, const Node* config, const ClientSpec& owner) {
  protocol::Settings settings{owner.rules.has(Rule::librdkafka) ? Scope::librdkafka : Scope::producer,
                              owner.settings.release()};
  context.read_settings(config, settings, {owner.name + ".output"});
  return settings;
}

void check_producer_settings(const Context& context, const ClientSpec& client, const protocol::Settings& settings) {
  check_bootstrap_servers(context, client, settings);
  if (const std::optional<std::string> conflict = clients::producer_config_conflict({settings, client.rules})) {
    throw BadInput(client.place,
                   fmt::format("the producer of {} would not start: {}", in_quotes(client.name), *conflict));
  }
}

void check_consumer_settings(const Context& context, const ClientSpec& client) {
  check_bootstrap_servers(context, client, client.settings);
  if (client.settings.text("group.protocol") != "classic") {
    throw BadInput(client.place, "group.protocol: the consumer protocol of KIP-848 is not supported yet");
  }
  if (const std::optional<std::string> conflict = clients::consumer_config_conflict({client.settings, client.rules})) {
    throw BadInput(client.place,
                   fmt::format("the consumer of {} would not start: {}", in_quotes(client.name), *conflict));
  }
}

void make_transactional(const Context& context, const Node& at, const ClientSpec& client,
                        protocol::Settings& settings) {
  if (!client.rules.has(Rule::idempotence_and_transactions) ||
      !context.scenario.find_cluster(client.cluster)->rules.has(Rule::idempotence_and_transactions)) {
    at.refuse("transactions need Kafka 0.11 or later, on the client and on the brokers");
  }
  if (!settings.has_value("transactional.id")) settings.set("transactional.id", client.name);
}

OnError read_on_error(Context& context, const Node& node, bool of_producer) {
  using Action = OnError::Action;
  const auto action = [&](const Node& word) {
    return of_producer ? word.choice(spellings::producer_reactions) : word.choice(spellings::consumer_reactions);
  };
  OnError on_error = of_producer ? ProducerSpec{}.on_error : ConsumerSpec{}.on_error;
  if (!node.is_map()) {
    on_error.action = action(node);
    return on_error;
  }
  const Fields fields{node, keys::on_error};
  on_error.action = action(fields.need("do"));
  // A fix that changes `do` leaves the other keys behind, so these are not errors.
  const auto find_if_used = [&](std::string_view key, bool is_used, std::string_view use) {
    const Node* value = fields.find(key);
    if (value != nullptr && !is_used)
      context.warn(value->place(), fmt::format("'{}' has an effect only with {}", key, use));
    return is_used ? value : nullptr;
  };
  const bool retries = on_error.action == Action::retry;
  if (const Node* attempts = find_if_used("attempts", retries, "'do: retry'")) on_error.attempts = attempts->times();
  if (const Node* backoff = find_if_used("backoff", retries, "'do: retry'")) on_error.backoff = backoff->duration();
  if (const Node* then = find_if_used("then", on_error.attempts.has_value(), "a number of 'attempts'")) {
    on_error.then = action(*then);
    if (on_error.then == Action::retry) then->refuse("to retry without end, leave out 'attempts' and 'then'");
  }
  const bool parks = on_error.action == Action::dead_letter || on_error.then == Action::dead_letter;
  if (const Node* topic = find_if_used("topic", parks, "dead-letter")) {
    on_error.topic = context.use_topic(*topic, topic->word(), Context::Use::made_on_demand);
  }
  return on_error;
}

SchemaSpec read_schema(Context& context, const Node& node) {
  if (context.find("registry") == nullptr || context.find("registry")->kind != Context::Kind::registry) {
    context.add_host(node, "registry", Context::Kind::registry);
  }
  // JSON in quotes is YAML too, and so keeps to the same limits.
  const Source inner{node.place().describe("schema"), node.is_map() ? "" : node.text()};
  const std::string json = node.is_map() ? json_text(node) : json_text(parse_document(inner));
  try {
    return {clients::AvroSchema{json}.text()};
  } catch (const clients::ClientError& error) {
    node.refuse(fmt::format("this is no Avro schema: {}", error.what()));
  }
}

void read_mirror(Context& context, const Node::Entry& entry) {
  const Fields fields{entry.value, keys::mirror};
  MirrorSpec mirror;
  context.add_client(entry.key, entry.key.word(), Context::Kind::mirror);
  mirror.cluster = context.cluster(fields.need("from"), fields.need("from").word()).name;
  mirror.to = context.cluster(fields.need("to"), fields.need("to").word()).name;
  if (mirror.to == mirror.cluster) fields.need("to").refuse("a mirror copies to another cluster than it reads");
  read_client(context, entry.key, fields, Scope::consumer, mirror);
  for (const Node& item : fields.need("topics").list()) {
    const std::string written = item.word();
    const std::string topic{cluster_of(written) == mirror.cluster ? without_cluster(written) : written};
    context.use_topic(item, in_cluster(mirror.cluster, topic));
    context.use_topic(item, in_cluster(mirror.to, topic), Context::Use::made_on_demand);
    if (std::count(mirror.topics.begin(), mirror.topics.end(), topic) > 0)
      item.refuse(in_quotes(topic) + " is listed twice");
    mirror.topics.push_back(topic);
  }
  if (mirror.topics.empty()) fields.need("topics").refuse("the list is empty");
  const Node* output = fields.find("output");
  mirror.producer_settings = read_output_settings(
      context, output != nullptr ? Fields{*output, keys::mirror_output}.find("config") : nullptr, mirror);
  const Node* transactional = fields.find("transactional");
  mirror.transactional =
      (transactional != nullptr && transactional->flag()) || mirror.producer_settings.has_value("transactional.id");
  if (mirror.transactional)
    make_transactional(context, transactional != nullptr ? *transactional : entry.key, mirror,
                       mirror.producer_settings);
  check_consumer_settings(context, mirror);
  check_producer_settings(context, mirror, mirror.producer_settings);
  context.scenario.mirrors.push_back(std::move(mirror));
}

}  // namespace klamm::scenarios
