#include "tests/broker/replication/test_cluster.h"

#include <algorithm>
#include <stdexcept>

#include "protocol/events/controller.h"
#include "protocol/events/log.h"
#include "protocol/events/replication.h"
#include "protocol/messages/create_topics.h"
#include "protocol/messages/metadata.h"
#include "protocol/records/batch_builder.h"
#include "sim/disk.h"
#include "sim/network.h"

namespace klamm::broker {
namespace {

namespace events = protocol::events;

constexpr NodeId controller_id = 100;
// For the metadata log to reach the brokers.
constexpr sim::Duration propagation = 50ms;

}  // namespace

TestCluster::TestCluster(const ClusterSetup& setup) : world_(setup.seed) {
  world_.observe(*this);
  const protocol::Release release = protocol::find_release(setup.release).value();
  NodeConfig config{.cluster_id = "klamm",
                    .voters = {{controller_id, {"controller", controller_port}}},
                    .settings = protocol::Settings{protocol::Scope::broker, release},
                    .rules = protocol::Rules{release}};
  for (const auto& [name, value] : setup.broker_config) config.settings.set(name, value);
  for (const std::string& bug : setup.bugs) config.rules.set_bug(*protocol::find_bug(bug), true);
  for (const NodeId id : std::vector<NodeId>{controller_id, 1, 2, 3}) {
    config.node_id = id;
    config.is_controller = id == controller_id;
    config.is_broker = !config.is_controller;
    const std::string name = config.is_broker ? "broker-" + std::to_string(id) : "controller";
    world_.add_host(name, [config](sim::Host& host) { run_node(host, config); }).start();
  }
  client_ = &world_.add_host("client", [](sim::Host& host) { host.wait_for_stop(); });
  client_->start();
  run_until([this] { return unfenced_ == 3; });

  protocol::CreateTopicsRequest::Topic topic{"t", -1, -1, {{0, setup.replicas}}};
  for (const auto& [name, value] : setup.topic_config) topic.configs.push_back({name, value});
  const auto created = call(1, protocol::CreateTopicsRequest{.topics = {topic}}).topics.at(0);
  if (created.error_code != ErrorCode::none) throw std::runtime_error(created.error_message.value_or("no topic"));
  topic_id_ = created.topic_id;
  run_for(2s);
}

void TestCluster::observe(const sim::Event& event) {
  switch (event.type->id) {
    case events::BrokerStandingChanged::type.id:
      unfenced_ += event.as<events::BrokerStandingChanged>().standing == events::BrokerStanding::unfenced ? 1 : 0;
      break;
    case events::PartitionChanged::type.id:
      leader_ = NodeId::of(event.as<events::PartitionChanged>().leader);
      leader_epoch_ = static_cast<int32_t>(event.as<events::PartitionChanged>().leader_epoch);
      ++partition_changes_;
      break;
    case events::LogOpened::type.id: log_ends_[event.host] = event.as<events::LogOpened>().end_offset; break;
    case events::LogAppended::type.id: log_ends_[event.host] = event.as<events::LogAppended>().end_offset; break;
    case events::LogTruncated::type.id: log_ends_[event.host] = event.as<events::LogTruncated>().end_offset; break;
    case events::BecameLeader::type.id:
      high_watermarks_[event.host] = event.as<events::BecameLeader>().high_watermark;
      break;
    case events::HighWatermarkMoved::type.id:
      high_watermarks_[event.host] = event.as<events::HighWatermarkMoved>().high_watermark;
      break;
    default: break;
  }
}

void TestCluster::on_client(std::function<void(sim::Host&)> job) {
  client_->spawn([host = client_, job = std::move(job)] { job(*host); }).detach();
}

void TestCluster::run_until(const std::function<bool()>& done, sim::Duration limit) {
  if (!world_.run_until(done, limit)) throw std::runtime_error("the cluster did not get there in time");
}

void TestCluster::stop(NodeId id) {
  broker(id).request_stop();
  run_until([&] { return !broker(id).running(); });
  run_for(propagation);
}

void TestCluster::cut(NodeId one, NodeId other) {
  world_.network().block(broker(one).id(), broker(other).id());
  world_.network().block(broker(other).id(), broker(one).id());
}

void TestCluster::heal() {
  for (const auto& host : world_.hosts()) world_.network().heal(host->id());
}

Ids TestCluster::isr() {
  if (leader_ < 0 || !broker(leader_).running()) return {};
  Ids ids = call(leader_, protocol::MetadataRequest{}).topics.at(0).partitions.at(0).isr_nodes;
  std::sort(ids.begin(), ids.end());
  return ids;
}

void TestCluster::await_isr(const Ids& ids) {
  while (true) {
    const int64_t seen = partition_changes_;
    run_for(propagation);
    if (isr() == ids) return;
    run_until([&] { return partition_changes_ > seen; });
  }
}

void TestCluster::await_leader(NodeId id) {
  run_until([&] { return leader_ == id; });
  run_for(propagation);
}

Values TestCluster::stored(NodeId id, const std::string& directory) {
  const sim::Disk& disk = broker(id).disk(directory);
  Values values;
  for (const std::string& path : disk.inspect_paths("t-0/")) {
    if (!path.ends_with(".log")) continue;
    for (std::string& value : values_of(disk.inspect(path))) values.push_back(std::move(value));
  }
  return values;
}

protocol::ProduceRequest TestCluster::produce_request(const Values& values, int16_t acks, sim::Duration timeout) const {
  protocol::BatchBuilder batch;
  for (const std::string& value : values) batch.append(client_->calendar_ms(), "key", value);
  return {.acks = acks,
          .timeout_ms = static_cast<int32_t>(sim::to_millis(timeout)),
          .topic_data = {{"t", topic_id_, {{0, batch.finish()}}}}};
}

ErrorCode TestCluster::produce(NodeId id, const Values& values, int16_t acks, sim::Duration timeout) {
  return only(call(id, produce_request(values, acks, timeout))).error_code;
}

protocol::FetchRequest TestCluster::fetch_request(Offset offset) const {
  return {.min_bytes = 1, .topics = {{"t", topic_id_, {{.fetch_offset = offset, .partition_max_bytes = 1 << 20}}}}};
}

protocol::ListOffsetsResponse::Partition TestCluster::list_offset(NodeId id, protocol::Timestamp time) {
  const protocol::ListOffsetsRequest request{.replica_id = -1, .topics = {{"t", {{.timestamp = time}}}}};
  return call(id, request).topics.at(0).partitions.at(0);
}

Values values_of(sim::ByteSpan batches) {
  Values values;
  for (const protocol::BatchView batch : protocol::Batches(batches)) {
    if (batch.is_control()) continue;
    for (const protocol::RecordView& record : protocol::Records(batch)) values.emplace_back(*record.value);
  }
  return values;
}

}  // namespace klamm::broker
