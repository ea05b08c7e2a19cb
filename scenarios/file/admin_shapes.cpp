// The arguments of the administrator's verbs: for each shape its keys, reader and writer.
#include <fmt/core.h>

#include "protocol/settings/definitions.h"
#include "scenarios/file/shapes.h"
#include "scenarios/model/limits.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

using protocol::Rule;
using Kind = Named::Kind;

std::string read_topic_name(const ScenarioBuilder& builder, const Node& node) {
  return checked_topic(builder, node, node.text());
}

OfTopic read_topic_or_partition(const ScenarioBuilder& builder, const Node& node) {
  return topic_or_partition(builder, node, node.word());
}

constexpr Key whole_topic{"topic", "text", "A topic"};
constexpr Key one_partition{"partition", "text", "A partition as orders-0, or beside topic its number"};
constexpr Key topic_keys[] = {whole_topic};
constexpr Key partition_keys[] = {whole_topic, one_partition};

// {topic: orders}, {partition: orders-0} or {topic: orders, partition: 0}.
OfTopic read_topic_fields(const ScenarioBuilder& builder, const Fields& fields) {
  const Node* partition = fields.find("partition");
  if (partition == nullptr) return read_topic_or_partition(builder, fields.need("topic"));
  const Node* topic = fields.find("topic");
  const PartitionName name = builder.partition(
      *partition, topic == nullptr ? partition->word()
                                   : fmt::format("{}-{}", read_topic_name(builder, *topic), partition->integer()));
  return {std::string{cluster_of(name.topic)}, name.topic, name.index};
}

Yaml topic_fields(const OfTopic& of) { return Yaml{}.add("topic", of.topic).add("partition", of.partition); }

void read_whole_topic(ScenarioBuilder& builder, const Node& node, Step& step) {
  const std::string topic = read_topic_name(builder, node.is_map() ? Fields{node, topic_keys}.need("topic") : node);
  step.arguments = OfTopic{std::string{cluster_of(topic)}, topic};
}

void read_of_topic(ScenarioBuilder& builder, const Node& node, Step& step) {
  step.arguments =
      node.is_map() ? read_topic_fields(builder, Fields{node, partition_keys}) : read_topic_or_partition(builder, node);
}

// Nothing, {} or true, after a verb that needs no argument.
bool is_bare(const Node& node) { return node.is_null() || (node.is_map() && node.keys.empty()) || node.is("true"); }

void read_any_partitions(ScenarioBuilder& builder, const Node& node, Step& step) {
  const bool is_all = is_bare(node) || (!node.is_map() && builder.find(node.word()) == nullptr &&
                                        folded(without_cluster(node.word())) == "all");
  if (!is_all) return read_of_topic(builder, node, step);
  step.arguments = OfTopic{.cluster = builder.cluster_of_name(node, is_bare(node) ? "" : node.word()).name};
}

Yaml write_of_topic(const Step& step) {
  const auto& of = std::get<OfTopic>(step.arguments);
  if (of.partition) return topic_fields(of);
  return of.topic.empty() ? in_cluster(of.cluster, "all") : of.topic;
}

void require_rule(const ScenarioBuilder& builder, const Node& node, const std::string& cluster, Rule rule,
                  std::string_view release) {
  if (builder.cluster(node, cluster).rules.has(rule)) return;
  node.refuse(
      fmt::format("this needs Kafka {} or later, and the cluster runs {}", release, builder.scenario.kafka.name()));
}

constexpr Key more_partitions_keys[] = {whole_topic, {"to", "integer", "How many it then has", keys::required}};

void read_more_partitions(ScenarioBuilder& builder, const Node& node, Step& step) {
  const Fields fields{node, more_partitions_keys};
  const AddPartitions add{read_topic_name(builder, fields.need("topic")),
                          fields.need("to").small_integer(1, limits::partitions)};
  builder.grow_topic(fields.need("to"), add.topic, add.to);
  step.arguments = add;
}

Yaml write_more_partitions(const Step& step) {
  const auto& add = std::get<AddPartitions>(step.arguments);
  return Yaml{}.add("topic", add.topic).add("to", add.to);
}

constexpr Key new_topic_keys[] = {
    whole_topic, {"name", "text", "The same as topic"}, keys::topic[0], keys::topic[1], keys::topic[2], keys::topic[3]};

void read_new_topic(ScenarioBuilder& builder, const Node& node, Step& step) {
  const Node no_fields{.source = node.source};
  const Fields fields{node.is_map() ? node : no_fields, new_topic_keys};
  const Node* name = node.is_map() ? fields.one_of({"topic", "name"}) : &node;
  TopicSpec topic = read_topic(builder, name != nullptr ? *name : fields.need("topic"), fields);
  builder.grow_topic(node, topic.name, builder.scenario.partition_count(topic));
  step.arguments = std::move(topic);
}

Yaml write_new_topic(const Step& step) {
  const auto& topic = std::get<TopicSpec>(step.arguments);
  return with_topic(Yaml{}.add("topic", topic.name), topic);
}

constexpr Key log_start_keys[] = {
    whole_topic,
    one_partition,
    {"before", "integer", "The new log start; else the high watermark"},
};

void read_log_start(ScenarioBuilder& builder, const Node& node, Step& step) {
  auto& deletion = step.arguments.emplace<DeleteRecords>();
  if (node.is_map()) {
    const Fields fields{node, log_start_keys};
    deletion.of = read_topic_fields(builder, fields);
    if (const Node* before = fields.find("before")) deletion.before = before->integer();
  } else {
    deletion.of = read_topic_or_partition(builder, node);
  }
  require_rule(builder, node, deletion.of.cluster, Rule::delete_records, "0.11");
}

Yaml write_log_start(const Step& step) {
  const auto& deletion = std::get<DeleteRecords>(step.arguments);
  return topic_fields(deletion.of).add("before", deletion.before);
}

constexpr Key config_change_keys[] = {
    whole_topic,
    {"group", "text", "A group's id"},
    {"cluster", "text", "Whose brokers, where there are several clusters"},
    {"config", "topic_config|broker_config|group_config", "Settings to set"},
    {"unset", "[text]", "Settings to remove"},
};

void read_config_change(ScenarioBuilder& builder, const Node& node, Step& step) {
  const Fields fields{node, config_change_keys};
  auto& change = step.arguments.emplace<AlterConfig>();
  const Node* subject = fields.one_of({"topic", "group", "cluster"});
  const Node* unset = fields.find("unset");
  const StatedSettings config = read_config(unset != nullptr ? fields.find("config") : &fields.need("config"));
  if (fields.find("group") != nullptr) {
    change = group_change(builder, *subject, subject->word(), config);
    require_group_in_use(builder, *subject, change.group);
  } else {
    if (fields.find("topic") != nullptr) change.topic = read_topic_name(builder, *subject);
    const std::string cluster =
        fields.find("cluster") != nullptr ? subject->word() : std::string{cluster_of(change.topic)};
    change.cluster = builder.cluster(subject != nullptr ? *subject : node, cluster).name;
    change.settings = protocol::Settings{change.topic.empty() ? protocol::Scope::broker : protocol::Scope::topic,
                                         builder.scenario.kafka};
    change.other_settings = configure(builder, change.settings, config);
  }
  const protocol::Scope scope = change.settings.scope();
  for (const Node& item : unset != nullptr ? unset->list() : std::span<const Node>{}) {
    change.unset.push_back(lower_case(item.word()));
    const bool is_only_real = builder.real && protocol::is_unmodelled(scope, change.unset.back());
    if (protocol::find_definition(scope, change.unset.back()) == nullptr && !is_only_real)
      item.refuse(protocol::explain_unknown_setting(scope, item.word()));
  }
  std::vector<std::string_view> names(change.unset.begin(), change.unset.end());
  for (const protocol::Settings::Stated& stated : change.settings.stated()) names.push_back(stated.name);
  for (const std::string_view name : names) {
    if (scope == protocol::Scope::broker && !protocol::is_unmodelled(scope, name) && !protocol::is_dynamic(name))
      node.refuse(fmt::format("'{}' cannot be changed on a running broker", name));
  }
}

Yaml write_config_change(const Step& step) {
  const auto& change = std::get<AlterConfig>(step.arguments);
  Yaml map = !change.group.empty()  ? Yaml{}.add("group", change.group)
             : change.topic.empty() ? Yaml{}.unless("cluster", change.cluster, {})
                                    : Yaml{}.add("topic", change.topic);
  return map.set("config", Yaml{change.settings, change.other_settings}).add("unset", change.unset);
}

constexpr Key move_keys[] = {
    whole_topic,
    one_partition,
    {"to", "[[broker]]", "The new replicas, or a list of them for each partition"},
    {"broker", "broker", "With dir: whose replica"},
    {"dir", "text", "One of log.dirs"},
};

void read_move(ScenarioBuilder& builder, const Node& node, Reassign& reassign) {
  const Fields fields{node, move_keys};
  const OfTopic of = read_topic_fields(builder, fields);
  const Node* destination = fields.one_of({"to", "dir"});
  if (destination == nullptr) node.refuse("say where to, with a list of brokers in 'to', or with 'broker' and 'dir'");
  const int32_t partitions = builder.find(of.topic)->partitions;
  const bool for_each_partition =
      !of.partition && destination->is_list() && !destination->items.empty() && destination->items.front().is_list();
  if (for_each_partition && std::ssize(destination->items) != partitions) {
    destination->refuse(fmt::format("it lists {} partitions, and {} has {}", destination->items.size(),
                                    in_quotes(of.topic), partitions));
  }
  builder.moves.add(node, of.partition ? 1 : partitions);
  for (int32_t index = of.partition.value_or(0); index <= of.partition.value_or(partitions - 1); ++index) {
    Reassign::Move move{.partition = {of.topic, index}};
    if (fields.find("dir") != nullptr) {
      require_rule(builder, *destination, of.cluster, Rule::moves_between_directories, "1.1");
      move.broker = read_broker_id(builder, fields.need("broker"), of.cluster);
      move.dir = checked_directory(*destination, builder.cluster(node, of.cluster), destination->word());
    } else {
      static_cast<void>(fields.one_of({"to", "broker"}));
      move.replicas = read_replicas(builder, for_each_partition ? destination->items[index] : *destination, of.cluster);
    }
    reassign.moves.push_back(std::move(move));
  }
}

void read_moves(ScenarioBuilder& builder, const Node& node, Step& step) {
  auto& reassign = step.arguments.emplace<Reassign>();
  for (const Node& item : node.list()) read_move(builder, item, reassign);
  if (reassign.moves.empty()) node.refuse("expected a move such as {partition: orders-0, to: [2, 3, 1]}");
}

Yaml write_moves(const Step& step) {
  const auto one = [](const Reassign::Move& move) {
    return Yaml{}
        .add("partition", move.partition)
        .add("to", move.replicas)
        .unless("broker", move.broker, 0)
        .unless("dir", move.dir, {});
  };
  return Yaml{std::get<Reassign>(step.arguments).moves, one}.or_lone();
}

void read_next_broker(ScenarioBuilder& builder, const Node& node, Step& step) {
  const std::string cluster = builder.cluster_of_name(node, is_bare(node) ? "" : node.word()).name;
  const int32_t id = builder.add_broker(node, cluster);
  const std::string next = in_cluster(cluster, fmt::format("broker-{}", id));
  if (!is_bare(node) && !node.is(next) && !node.is(std::to_string(id)))
    node.refuse(fmt::format("the next broker is '{}', not {}", next, in_quotes(node.word())));
  step.arguments = AddBroker{cluster, id};
}

Yaml write_next_broker(const Step& step) {
  const auto& add = std::get<AddBroker>(step.arguments);
  return in_cluster(add.cluster, fmt::format("broker-{}", add.id));
}

constexpr Key group_offsets_keys[] = {
    {"group", "text", "A consumer", keys::required},
    whole_topic,
    one_partition,
    {"to", "offset_reset|integer", "Where", keys::required},
};

void read_group_offsets(ScenarioBuilder& builder, const Node& node, Step& step) {
  const Fields fields{node, group_offsets_keys};
  ResetOffsets reset{.consumer = fields.need("group").word()};
  builder.require(fields.need("group"), reset.consumer, {Kind::consumer, Kind::test_host}, "consumer");
  if (const ConsumerSpec* consumer = builder.scenario.find_consumer(reset.consumer);
      consumer != nullptr && consumer->shares)
    fields.need("group").refuse("resetting a share group is not supported yet");
  if (fields.find("topic") != nullptr || fields.find("partition") != nullptr)
    reset.of = read_topic_fields(builder, fields);
  if (const Node& to = fields.need("to"); has_unit(to.word())) {
    reset.to = to.choice(spellings::offset_resets);
  } else {
    reset.to = ResetOffsets::To::offset;
    reset.offset = to.integer();
  }
  step.arguments = reset;
}

Yaml write_group_offsets(const Step& step) {
  const auto& reset = std::get<ResetOffsets>(step.arguments);
  Yaml map = (reset.of ? topic_fields(*reset.of) : Yaml{}).add("group", reset.consumer);
  if (reset.to == ResetOffsets::To::offset) return map.add("to", reset.offset);
  return map.add("to", spelling_of(reset.to, spellings::offset_resets));
}

}  // namespace

namespace shapes {

const Shape topic{"text|delete_topic", {"delete_topic", topic_keys}, read_whole_topic, write_of_topic};
const Shape topic_or_partition{"text|of_topic", {"of_topic", partition_keys}, read_of_topic, write_of_topic};
const Shape any_partitions{"text|nothing|of_topic", {"of_topic", partition_keys}, read_any_partitions, write_of_topic};
const Shape new_topic{"text|create_topic", {"create_topic", new_topic_keys}, read_new_topic, write_new_topic};
const Shape more_partitions{
    "add_partitions", {"add_partitions", more_partitions_keys}, read_more_partitions, write_more_partitions};
const Shape log_start{"text|delete_records", {"delete_records", log_start_keys}, read_log_start, write_log_start};
const Shape config_change{
    "alter_config", {"alter_config", config_change_keys}, read_config_change, write_config_change};
const Shape moves{"[move]", {"move", move_keys}, read_moves, write_moves};
const Shape next_broker{"anything", {}, read_next_broker, write_next_broker};
const Shape group_offsets{
    "reset_offsets", {"reset_offsets", group_offsets_keys}, read_group_offsets, write_group_offsets};

}  // namespace shapes
}  // namespace klamm::scenarios
