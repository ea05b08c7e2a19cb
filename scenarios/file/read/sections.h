// The readers of each part of a scenario file, in the order in which they run.
#pragma once

#include "check/counts.h"
#include "scenarios/file/read/node.h"
#include "scenarios/model/validation.h"

namespace klamm::scenarios {

// These two take null for a key that is left out.
[[nodiscard]] inline std::vector<Node::Entry> entries_of(const Node* node) {
  return node != nullptr ? node->entries() : std::vector<Node::Entry>{};
}
[[nodiscard]] StatedSettings read_config(const Node* node);
// Refuses a name that an earlier item of the list gave.
void add_once(const Node& item, std::vector<std::string>& names, const std::string& name);

void read_cluster(ScenarioBuilder& builder, const Node& node, const std::string& name);
[[nodiscard]] std::vector<protocol::Acl> read_acls(const Node& node, const protocol::Security& security);
// `node` and `fields` are the cluster's, which has its settings and rules by now.
void read_security(ScenarioBuilder& builder, const Node& node, const Fields& fields, ClusterSpec& cluster);
// `fields` has the keys partitions, replicas, assignment and config.
[[nodiscard]] TopicSpec read_topic(ScenarioBuilder& builder, const Node& name, const Fields& fields);
void read_group(ScenarioBuilder& builder, const Node::Entry& entry);
// A broker of the cluster as of the step being read: `2` or `broker-2`.
[[nodiscard]] int32_t read_broker_id(const ScenarioBuilder& builder, const Node& node, const std::string& cluster);
[[nodiscard]] std::vector<int32_t> read_replicas(const ScenarioBuilder& builder, const Node& node,
                                                 const std::string& cluster);

void read_producer(ScenarioBuilder& builder, const Node::Entry& entry);
void read_consumer(ScenarioBuilder& builder, const Node::Entry& entry);
void read_mirror(ScenarioBuilder& builder, const Node::Entry& entry);
void read_database(ScenarioBuilder& builder, const Node::Entry& entry);
void read_program(ScenarioBuilder& builder, const Node::Entry& entry);
void read_caller(ScenarioBuilder& builder, const Node::Entry& entry);
void read_check(ScenarioBuilder& builder, const Node::Entry& entry);
// Once all hosts are known: refuses any of `names` that is some host's own.
void check_host_names(const ScenarioBuilder& builder);
// Text in which {id} stands for a record's name.
[[nodiscard]] std::string read_template(const Node& node);

// What the three kinds of client share: `client`, `config`, `start` and `rack`. `spec.cluster` is set already.
void read_client(ScenarioBuilder& builder, const Node& name, const Fields& fields, protocol::Scope java_scope,
                 ClientSpec& spec);
// When and where it starts: `start` and `rack`.
void read_start(const ScenarioBuilder& builder, const Fields& fields, ClientSpec& spec);
// The settings of a producer inside a consumer or a mirror; `--set` knows it as NAME.output.
[[nodiscard]] protocol::Settings read_output_settings(ScenarioBuilder& builder, const Node* config,
                                                      const ClientSpec& owner);
// States a transactional.id, unless there is one.
void make_transactional(const ScenarioBuilder& builder, const Node& at, const ClientSpec& client,
                        protocol::Settings& settings);
[[nodiscard]] OnError read_on_error(ScenarioBuilder& builder, const Node& node, bool of_producer);
[[nodiscard]] std::string read_schema(ScenarioBuilder& builder, const Node& node);

[[nodiscard]] std::vector<std::string_view> broker_error_names();
[[nodiscard]] Targets read_targets(const ScenarioBuilder& builder, const Node& node);
[[nodiscard]] Condition read_condition(const ScenarioBuilder& builder, const Node& node);
[[nodiscard]] Step read_step(ScenarioBuilder& builder, const Node& node);
[[nodiscard]] std::pair<Quantity, const check::MetricInfo*> read_quantity(const ScenarioBuilder& builder,
                                                                          const Node& node, const std::string& text);
[[nodiscard]] FaultsSpec read_faults(const ScenarioBuilder& builder, const Node& node);
[[nodiscard]] std::vector<Expectation> read_expectations(const ScenarioBuilder& builder, const Node& node);

}  // namespace klamm::scenarios
