// Reads what all clients have in common.
#include <fmt/format.h>

#include <algorithm>

#include "clients/common/client_error.h"
#include "clients/schemas/avro_schema.h"
#include "scenarios/file/read/sections.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

using protocol::Rule;
using protocol::Scope;

// A list-valued setting may be written as a YAML list.
std::string setting_text(const Node& value) {
  if (!value.is_list()) return value.text();
  return fmt::to_string(fmt::join(mapped(value.items, &Node::word), ","));
}

}  // namespace

void add_once(const Node& item, std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::count(names, name) > 0) item.refuse(in_quotes(name) + " is listed twice");
  names.push_back(name);
}

std::string read_template(const Node& node) {
  if (node.is_map() || node.is_list())
    node.refuse(R"(YAML reads braces and brackets as its own; put the text in single quotes, as in '{"id": "{id}"}')");
  return node.text();
}

StatedSettings read_config(const Node* node) {
  StatedSettings config;
  for (const Node::Entry& entry : entries_of(node)) {
    const auto text = [&value = entry.value](bool is_list) { return is_list ? setting_text(value) : value.text(); };
    config.push_back({entry.key, entry.value, entry.key.scalar, text,
                      entry.value.is_map() ? "; write each name in full, with its dots" : punctuation_hint(entry)});
  }
  return config;
}

void read_client(ScenarioBuilder& builder, const Node& name, const Fields& fields, Scope java_scope, ClientSpec& spec) {
  spec.place = name.place();
  spec.name = name.word();
  const Node* kind = fields.find("client");
  choose_client(builder, kind != nullptr ? *kind : name, kind != nullptr ? kind->text() : "java", java_scope, spec);
  configure(builder, spec.settings, read_config(fields.find("config")), {spec.name});
  read_start(builder, fields, spec);
  if (spec.racks.empty() && spec.settings.exists("client.rack") &&
      spec.settings.text("client.rack") == rack_placeholder)
    name.fail(fmt::format("{} has client.rack {}, but no 'rack'", spec.name, rack_placeholder));
}

void read_start(const ScenarioBuilder& builder, const Fields& fields, ClientSpec& spec) {
  if (const Node* racks = fields.find("rack"))
    spec.racks = mapped(racks->list(), [&](const Node& rack) { return checked_rack(builder, rack, rack.text()); });
  if (const Node* start = fields.find("start")) {
    constexpr std::string_view manual[] = {"manual"};
    const bool is_word = start->word().find_first_of("0123456789") == std::string::npos;
    spec.start = is_word && start->index_among(manual) == 0 ? std::nullopt : std::optional{start->duration()};
  }
}

protocol::Settings read_output_settings(ScenarioBuilder& builder, const Node* config, const ClientSpec& owner) {
  protocol::Settings settings{owner.rules.has(Rule::librdkafka) ? Scope::librdkafka : Scope::producer,
                              owner.settings.release()};
  configure(builder, settings, read_config(config), {owner.name + ".output"});
  return settings;
}

void make_transactional(const ScenarioBuilder& builder, const Node& at, const ClientSpec& client,
                        protocol::Settings& settings) {
  if (!client.rules.has(Rule::idempotence_and_transactions) ||
      !builder.scenario.find_cluster(client.cluster)->rules.has(Rule::idempotence_and_transactions)) {
    at.refuse("transactions need Kafka 0.11 or later, on the client and on the brokers");
  }
  if (!settings.has_value("transactional.id")) settings.set("transactional.id", client.name);
}

OnError read_on_error(ScenarioBuilder& builder, const Node& node, bool of_producer) {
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
      builder.warn(value->place(), fmt::format("'{}' has an effect only with {}", key, use));
    return is_used ? value : nullptr;
  };
  const bool retries = on_error.action == Action::retry;
  if (const Node* attempts = find_if_used("attempts", retries, "'do: retry'")) on_error.attempts = attempts->times();
  if (const Node* backoff = find_if_used("backoff", retries, "'do: retry'")) on_error.backoff = backoff->duration();
  if (const Node* then = find_if_used("then", on_error.attempts.has_value(), "a number of 'attempts'")) {
    on_error.then = action(*then);
    if (on_error.then == Action::retry) then->refuse("to retry without end, leave out 'attempts' and 'then'");
  }
  if (const Node* topic = find_if_used("topic", on_error.may_dead_letter(), "dead-letter"))
    on_error.topic = builder.use_topic(*topic, topic->word(), TopicUse::made_on_demand);
  if (const Node* whole_batch = fields.find("whole_batch")) {
    if (of_producer) whole_batch->refuse("this is for consumers; each of a producer's sends fails by itself");
    on_error.whole_batch = whole_batch->flag();
  }
  return on_error;
}

std::string read_schema(ScenarioBuilder& builder, const Node& node) {
  if (!builder.is("registry", {Named::Kind::registry})) builder.add_host(node, "registry", Named::Kind::registry);
  // JSON in quotes is YAML too, and so keeps to the same limits.
  const SourceText inner{node.place().describe("schema"), node.is_map() ? "" : node.text()};
  const std::string json = node.is_map() ? json_text(node) : json_text(parse_document(inner));
  try {
    return clients::AvroSchema{json}.text();
  } catch (const clients::ClientError& error) {
    node.refuse(fmt::format("this is no Avro schema: {}", error.what()));
  }
}

}  // namespace klamm::scenarios
