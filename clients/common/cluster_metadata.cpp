#include "clients/common/cluster_metadata.h"

#include <algorithm>
#include <charconv>

#include "clients/common/client_error.h"
#include "protocol/messages/metadata.h"

namespace klamm::clients {
namespace {

using protocol::ErrorCode;
using protocol::Rule;

sim::Address parse_address(std::string_view server, bool port_is_optional) {
  if (const size_t scheme = server.find("://"); scheme != std::string_view::npos) server.remove_prefix(scheme + 3);
  const size_t colon = server.rfind(':');
  sim::Address address{std::string{server.substr(0, colon)}, 9092};
  if (colon == std::string_view::npos && port_is_optional) return address;
  const char* const end = server.data() + server.size();
  if (colon != std::string_view::npos) {
    const auto [stop, error] = std::from_chars(server.data() + colon + 1, end, address.port);
    if (error == std::errc{} && stop == end) return address;
  }
  throw ClientError{Failure::config, "bootstrap.servers needs HOST:PORT, not " + std::string{server}};
}

std::vector<Node> bootstrap_nodes(const ClientConfig& config) {
  std::vector<Node> nodes;
  for (const std::string& server : config.settings.list("bootstrap.servers")) {
    nodes.push_back(
        {protocol::NodeId::of(-1 - std::ssize(nodes)), parse_address(server, config.rules.has(Rule::librdkafka))});
  }
  if (nodes.empty()) throw ClientError{Failure::config, "bootstrap.servers names no server"};
  return nodes;
}

sim::Duration refresh_interval(const ClientConfig& config) {
  if (!config.rules.has(Rule::librdkafka)) return config.settings.duration("metadata.max.age.ms");
  const sim::Duration interval = config.settings.duration("topic.metadata.refresh.interval.ms");
  return interval == 0s ? sim::forever : interval;
}

}  // namespace

protocol::Backoff retry_backoff(const ClientConfig& config) {
  const sim::Duration initial = config.settings.duration("retry.backoff.ms");
  if (!config.rules.has(Rule::retry_backoff_grows)) return {initial, initial};
  const sim::Duration maximum = config.settings.duration("retry.backoff.max.ms");
  return {std::min(initial, maximum), maximum};
}

ClusterMetadata::ClusterMetadata(sim::Host& host, const ClientConfig& config, Options options)
    : host_(host),
      options_(options),
      first_version_with_epochs_(config.rules.first_metadata_version_with_epochs()),
      follows_hints_(config.rules.has(Rule::leader_hints)),
      backoff_(retry_backoff(config)),
      max_age_(refresh_interval(config)),
      bootstrap_nodes_(bootstrap_nodes(config)),
      nodes_(bootstrap_nodes_),
      cluster_id_(config.cluster_id),
      updated_(host) {}

TopicMetadata& ClusterMetadata::topic(std::string_view name) {
  auto found = topics_.find(name);
  if (found == topics_.end()) found = topics_.emplace(name, TopicMetadata{.name = std::string{name}}).first;
  return found->second;
}

void ClusterMetadata::use(TopicMetadata& topic) {
  // `skip` jumps over the refresh that would have forgotten an idle topic.
  const bool refreshes_work = !update_requested_;
  if (topic.wanted && refreshes_work && host_.now() - topic.last_used > options_.max_idle + max_age_) forget(topic);
  topic.last_used = host_.now();
  if (topic.wanted) return;
  topic.wanted = true;
  topic.answered = false;
  topic_added_meanwhile_ = true;
  unchanged_answers_ = 0;
  allowed_at_ = {};
  update_requested_ = true;
  if (requested_) requested_->notify();
}

void ClusterMetadata::forget(TopicMetadata& topic) {
  topic = {.name = std::move(topic.name)};
  changed();
}

const std::string* ClusterMetadata::name_of(const protocol::Uuid& topic_id) const {
  for (const auto& [name, topic] : topics_) {
    if (topic.wanted && topic.id == topic_id) return &name;
  }
  return nullptr;
}

const Node* ClusterMetadata::find_node(protocol::NodeId id) const {
  // A bootstrap server's id may equal `no_node`.
  if (id < 0) return nullptr;
  const auto found = std::ranges::find(nodes_, id, &Node::id);
  return found == nodes_.end() ? nullptr : &*found;
}

void ClusterMetadata::request_update() {
  if (!std::exchange(update_requested_, true) && requested_) requested_->notify();
}

void ClusterMetadata::request_prompt_update() {
  request_update();
  if (std::exchange(unchanged_answers_, 0) <= 1) return;
  allowed_at_ = std::min(allowed_at_, refreshed_at_ + backoff_.initial);
  if (requested_) requested_->notify();
}

void ClusterMetadata::note_epoch(TopicMetadata& topic, protocol::PartitionIndex index, protocol::LeaderEpoch epoch) {
  if (static_cast<size_t>(index) >= topic.partitions.size()) return;
  PartitionMetadata& partition = topic.partitions[index];
  if (partition.last_seen_epoch == protocol::no_leader_epoch || epoch <= partition.last_seen_epoch) return;
  partition.last_seen_epoch = epoch;
  request_update();
  changed();
}

bool ClusterMetadata::follow_hint(TopicMetadata& topic, protocol::PartitionIndex index, const Node& leader,
                                  protocol::LeaderEpoch epoch) {
  if (!follows_hints_ || leader.id < 0 || static_cast<size_t>(index) >= topic.partitions.size()) return false;
  PartitionMetadata& partition = topic.partitions[index];
  if (epoch <= partition.last_seen_epoch) return false;
  if (const auto known = std::ranges::find(nodes_, leader.id, &Node::id); known != nodes_.end()) {
    known->address = leader.address;
  } else {
    nodes_.push_back(leader);
  }
  partition = {leader.id, epoch, epoch};
  changed();
  return true;
}

protocol::MetadataRequest ClusterMetadata::begin_update() {
  topic_added_meanwhile_ = false;
  protocol::MetadataRequest request;
  request.allow_auto_topic_creation = options_.allow_auto_topic_creation;
  request.topics.emplace();
  for (const auto& [name, topic] : topics_) {
    if (topic.wanted) request.topics->push_back({.name = name});
  }
  return request;
}

void ClusterMetadata::update(const protocol::MetadataResponse& response, int16_t version) {
  update_requested_ = topic_added_meanwhile_;
  refreshed_at_ = host_.pulse_now();
  failures_ = 0;
  ++unchanged_answers_;
  if (response.cluster_id) cluster_id_ = *response.cluster_id;
  controller_ = response.controller_id;
  nodes_.clear();
  for (const auto& broker : response.brokers) nodes_.push_back({broker.node_id, {broker.host, broker.port}});

  for (size_t position = 0; position < response.topics.size(); ++position) {
    const auto& answer = response.topics[position];
    const auto found = answer.name ? topics_.find(*answer.name) : topics_.end();
    if (found == topics_.end() || !found->second.wanted) continue;
    TopicMetadata& topic = found->second;
    if (topic.answered && host_.now() - topic.last_used >= options_.max_idle) {
      forget(topic);
      continue;
    }
    topic.answered = true;
    topic.error = answer.error_code;
    update_partitions(topic, response, position, version >= first_version_with_epochs_);
  }
  allowed_at_ = refreshed_at_ + backoff_.delay(std::max<int64_t>(unchanged_answers_ - 1, 0), host_.random());
  changed();
}

void ClusterMetadata::update_partitions(TopicMetadata& topic, const protocol::MetadataResponse& response,
                                        size_t position, bool has_epochs) {
  const auto& answer = response.topics[position];
  if (protocol::needs_metadata(answer.error_code)) update_requested_ = true;
  // Another id is another topic of the same name, whose epochs start again.
  if (answer.error_code != ErrorCode::none || answer.topic_id != topic.id) topic.partitions.clear();
  topic.id = answer.topic_id;
  if (answer.error_code != ErrorCode::none) return;

  topic.partitions.resize(answer.partitions.size());
  for (const auto& news : answer.partitions) {
    if (static_cast<size_t>(news.partition_index) >= topic.partitions.size()) continue;
    if (protocol::needs_metadata(news.error_code)) update_requested_ = true;
    PartitionMetadata& partition = topic.partitions[news.partition_index];
    const protocol::LeaderEpoch epoch = has_epochs ? news.leader_epoch : protocol::no_leader_epoch;
    if (epoch == protocol::no_leader_epoch || epoch > partition.last_seen_epoch) unchanged_answers_ = 0;
    if (epoch == protocol::no_leader_epoch || epoch >= partition.last_seen_epoch) {
      partition = {news.leader_id, epoch, epoch};
    }
    if (!find_node(partition.leader)) partition.leader = protocol::no_node;
  }
}

void ClusterMetadata::fail_update() {
  unchanged_answers_ = 0;
  allowed_at_ = host_.pulse_now() + backoff_.delay(failures_++, host_.random());
}

void ClusterMetadata::rebootstrap() {
  update_requested_ = true;
  if (nodes_ == bootstrap_nodes_) return;
  nodes_ = bootstrap_nodes_;
  controller_ = protocol::no_node;
  for (auto& [name, topic] : topics_) topic.partitions.clear();
  changed();
}

void ClusterMetadata::add_bootstrap_servers() {
  for (const Node& server : bootstrap_nodes_) {
    if (std::ranges::count(nodes_, server.address, &Node::address) == 0) nodes_.push_back(server);
  }
}

void ClusterMetadata::changed() {
  ++version_;
  updated_.notify();
}

}  // namespace klamm::clients
