// Reads the arguments of the verbs that go through the admin client.
#include <fmt/core.h>

#include "protocol/settings/definitions.h"
#include "scenarios/file/read/sections.h"
#include "scenarios/model/limits.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

using protocol::Rule;
using Kind = Context::Kind;

std::string read_topic_name(const Context& context, const Node& node) {
  context.require(node, node.word(), {Kind::topic}, "topic");
  return node.word();
}

// {topic: orders}, {partition: orders-0} or {topic: orders, partition: 0}.
OfTopic read_topic_fields(const Context& context, const Fields& fields) {
  const Node* partition = fields.find("partition");
  if (partition == nullptr) return read_topic_or_partition(context, fields.need("topic"));
  const Node* topic = fields.find("topic");
  const PartitionName name = context.partition(
      *partition, topic == nullptr ? partition->word()
                                   : fmt::format("{}-{}", read_topic_name(context, *topic), partition->integer()));
  return {std::string{cluster_of(name.topic)}, name.topic, name.index};
}

OfTopic read_of_topic(const Context& context, const Node& node) {
  return node.is_map() ? read_topic_fields(context, Fields{node, keys::of_topic})
                       : read_topic_or_partition(context, node);
}

void require_rule(const Context& context, const Node& node, const std::string& cluster, Rule rule,
                  std::string_view release) {
  if (context.cluster(node, cluster).rules.has(rule)) return;
  node.refuse(
      fmt::format("this needs Kafka {} or later, and the cluster runs {}", release, context.scenario.kafka.name()));
}

AddPartitions read_add_partitions(Context& context, const Node& node) {
  const Fields fields{node, keys::add_partitions};
  const AddPartitions add{read_topic_name(context, fields.need("topic")),
                          fields.need("to").small_integer(1, limits::partitions)};
  context.grow_topic(fields.need("to"), add.topic, add.to);
  return add;
}

TopicSpec read_create_topic(Context& context, const Node& node) {
  const Node no_fields{.source = node.source};
  const Fields fields{node.is_map() ? node : no_fields, keys::create_topic};
  const Node* name = node.is_map() ? fields.one_of({"topic", "name"}) : &node;
  TopicSpec topic = read_topic(context, name != nullptr ? *name : fields.need("topic"), fields);
  context.grow_topic(node, topic.name, partition_count(context, topic));
  return topic;
}

DeleteRecords read_delete_records(const Context& context, const Node& node) {
  DeleteRecords deletion;
  if (node.is_map()) {
    const Fields fields{node, keys::delete_records};
    deletion.of = read_topic_fields(context, fields);
    if (const Node* before = fields.find("before")) deletion.before = before->integer();
  } else {
    deletion.of = read_topic_or_partition(context, node);
  }
  require_rule(context, node, deletion.of.cluster, Rule::delete_records, "0.11");
  return deletion;
}

AlterConfig read_alter_config(Context& context, const Node& node) {
  const Fields fields{node, keys::alter_config};
  AlterConfig change;
  const Node* subject = fields.one_of({"topic", "cluster"});
  if (fields.find("topic") != nullptr) change.topic = read_topic_name(context, *subject);
  const std::string cluster =
      fields.find("cluster") != nullptr ? subject->word() : std::string{cluster_of(change.topic)};
  change.cluster = context.cluster(subject != nullptr ? *subject : node, cluster).name;
  const protocol::Scope scope = change.topic.empty() ? protocol::Scope::broker : protocol::Scope::topic;
  change.settings = protocol::Settings{scope, context.scenario.kafka};
  const Node* unset = fields.find("unset");
  context.read_settings(unset != nullptr ? fields.find("config") : &fields.need("config"), change.settings, {});
  for (const Node& item : unset != nullptr ? unset->list() : std::span<const Node>{}) {
    change.unset.push_back(lower_case(item.word()));
    if (protocol::find_definition(scope, change.unset.back()) == nullptr)
      item.refuse(protocol::explain_unknown_setting(scope, item.word()));
  }
  std::vector<std::string_view> names(change.unset.begin(), change.unset.end());
  for (const protocol::Settings::Stated& stated : change.settings.stated()) names.push_back(stated.name);
  for (const std::string_view name : names) {
    if (change.topic.empty() && !protocol::is_dynamic(name))
      node.refuse(fmt::format("'{}' cannot be changed on a running broker", name));
  }
  return change;
}

void read_moves(Context& context, const Node& node, Reassign& reassign) {
  const Fields fields{node, keys::move};
  const OfTopic of = read_topic_fields(context, fields);
  const Node* destination = fields.one_of({"to", "dir"});
  if (destination == nullptr) node.refuse("say where to, with a list of brokers in 'to', or with 'broker' and 'dir'");
  const int32_t partitions = context.find(of.topic)->partitions;
  const bool for_each_partition =
      !of.partition && destination->is_list() && !destination->items.empty() && destination->items.front().is_list();
  if (for_each_partition && std::ssize(destination->items) != partitions) {
    destination->refuse(fmt::format("it lists {} partitions, and {} has {}", destination->items.size(),
                                    in_quotes(of.topic), partitions));
  }
  context.add_moves(node, of.partition ? 1 : partitions);
  for (int32_t index = of.partition.value_or(0); index <= of.partition.value_or(partitions - 1); ++index) {
    Reassign::Move move{.partition = {of.topic, index}};
    if (fields.find("dir") != nullptr) {
      require_rule(context, *destination, of.cluster, Rule::moves_between_directories, "1.1");
      move.broker = read_broker_id(context, fields.need("broker"), of.cluster);
      move.dir = read_directory(*destination, context.cluster(node, of.cluster));
    } else {
      static_cast<void>(fields.one_of({"to", "broker"}));
      move.replicas = read_replicas(context, for_each_partition ? destination->items[index] : *destination, of.cluster);
    }
    reassign.moves.push_back(std::move(move));
  }
}

Reassign read_reassign(Context& context, const Node& node) {
  Reassign reassign;
  for (const Node& item : node.list()) read_moves(context, item, reassign);
  if (reassign.moves.empty()) node.refuse("expected a move such as {partition: orders-0, to: [2, 3, 1]}");
  return reassign;
}

// Nothing, {} or true, after a verb that needs no argument.
bool is_bare(const Node& node) { return node.is_null() || (node.is_map() && node.keys.empty()) || node.is("true"); }

OfTopic read_elect_preferred(const Context& context, const Node& node) {
  if (is_bare(node)) return {.cluster = context.cluster(node, "").name};
  if (node.is_map() || context.find(node.word()) != nullptr || folded(without_cluster(node.word())) != "all")
    return read_of_topic(context, node);
  return {.cluster = context.cluster_of_name(node, node.word()).name};
}

AddBroker read_add_broker(Context& context, const Node& node) {
  const std::string cluster = context.cluster_of_name(node, is_bare(node) ? "" : node.word()).name;
  const int32_t id = context.add_broker(node, cluster);
  const std::string next = in_cluster(cluster, fmt::format("broker-{}", id));
  if (!is_bare(node) && !node.is(next) && !node.is(std::to_string(id)))
    node.refuse(fmt::format("the next broker is '{}', not {}", next, in_quotes(node.word())));
  return {cluster, id};
}

ResetOffsets read_reset_offsets(const Context& context, const Node& node) {
  const Fields fields{node, keys::reset_offsets};
  ResetOffsets reset{.consumer = fields.need("group").word()};
  context.require(fields.need("group"), reset.consumer, {Kind::consumer}, "consumer");
  if (fields.find("topic") != nullptr || fields.find("partition") != nullptr)
    reset.of = read_topic_fields(context, fields);
  if (const Node& to = fields.need("to"); has_unit(to.word())) {
    reset.to = to.choice(spellings::offset_resets);
  } else {
    reset.to = ResetOffsets::To::offset;
    reset.offset = to.integer();
  }
  return reset;
}

}  // namespace

OfTopic read_topic_or_partition(const Context& context, const Node& node) {
  const std::string text = node.word();
  const std::string cluster{cluster_of(text)};
  if (context.find(text) != nullptr || !split_number(text)) return {cluster, read_topic_name(context, node)};
  const PartitionName partition = context.partition(node, text);
  return {cluster, partition.topic, partition.index};
}

Step::Arguments read_admin_arguments(Context& context, Verb verb, const Node& node) {
  switch (verb) {
    case Verb::add_partitions: return read_add_partitions(context, node);
    case Verb::create_topic: return read_create_topic(context, node);
    case Verb::delete_topic: {
      const std::string topic =
          read_topic_name(context, node.is_map() ? Fields{node, keys::delete_topic}.need("topic") : node);
      return OfTopic{std::string{cluster_of(topic)}, topic};
    }
    case Verb::delete_records: return read_delete_records(context, node);
    case Verb::alter_config: return read_alter_config(context, node);
    case Verb::reassign: return read_reassign(context, node);
    case Verb::elect_preferred: return read_elect_preferred(context, node);
    case Verb::add_broker: return read_add_broker(context, node);
    case Verb::reset_offsets: return read_reset_offsets(context, node);
    default: return read_of_topic(context, node);
  }
}

}  // namespace klamm::scenarios
