// The readers of each part of a scenario file, in the order in which they run.
#pragma once

#include "scenarios/model/builder.h"

namespace klamm::scenarios {

[[nodiscard]] protocol::Release read_release(const Node& at, std::string_view text);

void read_cluster(Context& context, const Node& node, const std::string& name);
// `fields` has the keys partitions, replicas, assignment and config.
[[nodiscard]] TopicSpec read_topic(Context& context, const Node& name, const Fields& fields);
[[nodiscard]] int32_t partition_count(const Context& context, const TopicSpec& topic);
// A broker of the cluster as of the step being read: `2` or `broker-2`.
[[nodiscard]] int32_t read_broker_id(const Context& context, const Node& node, const std::string& cluster);
[[nodiscard]] std::vector<int32_t> read_replicas(const Context& context, const Node& node, const std::string& cluster);
// One of the cluster's log directories.
[[nodiscard]] std::string read_directory(const Node& node, const ClusterSpec& cluster);

void read_producer(Context& context, const Node::Entry& entry);
void read_consumer(Context& context, const Node::Entry& entry);
void read_mirror(Context& context, const Node::Entry& entry);
void read_program(Context& context, const Node::Entry& entry);

// What the three kinds of client share: `client`, `config` and `start`. `spec.cluster` is set already.
void read_client(Context& context, const Node& name, const Fields& fields, protocol::Scope java_scope,
                 ClientSpec& spec);
void read_start(const Fields& fields, ClientSpec& spec);
// The settings of a producer inside a consumer or a mirror; `--set` knows it as NAME.output.
[[nodiscard]] protocol::Settings read_output_settings(Context& context, const Node* config, const ClientSpec& owner);
// Refuses settings that the real producer would refuse together.
void check_producer_settings(const Context& context, const ClientSpec& client, const protocol::Settings& settings);
void check_consumer_settings(const Context& context, const ClientSpec& client);
// States a transactional.id, unless there is one.
void make_transactional(const Context& context, const Node& at, const ClientSpec& client, protocol::Settings& settings);
[[nodiscard]] OnError read_on_error(Context& context, const Node& node, bool of_producer);
[[nodiscard]] SchemaSpec read_schema(Context& context, const Node& node);

[[nodiscard]] std::vector<std::string_view> broker_error_names();
[[nodiscard]] Targets read_targets(const Context& context, const Node& node);
[[nodiscard]] Condition read_condition(const Context& context, const Node& node);
[[nodiscard]] Step read_step(Context& context, const Node& node);
// `orders` or `orders-0`.
[[nodiscard]] OfTopic read_topic_or_partition(const Context& context, const Node& node);
[[nodiscard]] FaultsSpec read_faults(const Context& context, const Node& node);
[[nodiscard]] std::vector<Expectation> read_expectations(const Context& context, const Node& node);

}  // namespace klamm::scenarios
