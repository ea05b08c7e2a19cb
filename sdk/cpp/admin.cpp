#include "klamm/admin.h"

#include "sdk/cpp/session.h"
#include "sdk/cpp/translate.h"

namespace klamm {

using sdk::inward;
using sdk::with_public_errors;

struct Admin::Parts : clients::Admin {
  using clients::Admin::Admin;
};

Admin::Admin(Host& host, const std::string& cluster) {
  sdk::Machine& machine = host.machine();
  const world::Hosts& brokers = machine.session().cluster_named(scenarios::Origin{"Admin"}, cluster).brokers();
  parts_ = std::make_unique<Parts>(machine.host(), world::addresses_of(brokers));
}

Admin::~Admin() = default;

void Admin::create_topic(const std::string& topic, const TopicOptions& options) {
  clients::NewTopic request{.name = topic, .config = options.config};
  if (options.partitions != 0) request.partitions = options.partitions;
  if (options.replicas != 0) request.replicas = options.replicas;
  with_public_errors([&] { parts_->create_topics({request}); });
}

void Admin::delete_topic(const std::string& topic) {
  with_public_errors([&] { parts_->delete_topic(topic); });
}

void Admin::add_partitions(const std::string& topic, int32_t total) {
  with_public_errors([&] { parts_->add_partitions(topic, total); });
}

std::vector<PartitionInfo> Admin::describe_topic(const std::string& topic) {
  const clients::TopicDescription description = with_public_errors([&] { return parts_->describe_topic(topic); });
  return mapped(description.partitions, [](const auto& each) {
    return PartitionInfo{each.leader, {each.replicas.begin(), each.replicas.end()}, {each.isr.begin(), each.isr.end()}};
  });
}

Config Admin::topic_config(const std::string& topic) {
  return with_public_errors([&] { return parts_->describe_topic_config(topic); });
}

void Admin::alter_topic_config(const std::string& topic, const Config& changes) {
  with_public_errors([&] { parts_->alter_topic_config(topic, {changes.begin(), changes.end()}); });
}

Config Admin::group_config(const std::string& group) {
  return with_public_errors([&] { return parts_->describe_group_config(group); });
}

void Admin::alter_group_config(const std::string& group, const Config& changes) {
  with_public_errors([&] { parts_->alter_group_config(group, {changes.begin(), changes.end()}); });
}

void Admin::reassign(const TopicPartition& partition, const std::vector<int32_t>& replicas) {
  with_public_errors([&] { parts_->reassign(inward(partition), protocol::node_ids(replicas)); });
}

void Admin::elect_preferred(const TopicPartition& partition) {
  with_public_errors([&] { parts_->elect_preferred({inward(partition)}); });
}

void Admin::delete_records(const TopicPartition& partition, int64_t before) {
  with_public_errors([&] { parts_->delete_records(inward(partition), protocol::Offset::of(before)); });
}

void Admin::set_group_offset(const std::string& group, const TopicPartition& partition, int64_t offset) {
  with_public_errors([&] { parts_->set_group_offsets(group, {{inward(partition), protocol::Offset::of(offset)}}); });
}

}  // namespace klamm
