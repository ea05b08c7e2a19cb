#include "tests/broker/controller/test_cluster.h"

#include "broker/controller/controller.h"
#include "protocol/events/controller.h"

namespace klamm::broker {
namespace {

constexpr int first_controller_id = 101;
constexpr sim::Duration propagation = 50ms;

}  // namespace

TestCluster::TestCluster(const TestClusterOptions& options) : world_(options.seed) {
  world_.observe(*this);
  NodeConfig config{"klamm",
                    0,
                    false,
                    true,
                    {},
                    protocol::Settings{protocol::Scope::broker, options.release},
                    protocol::Rules{options.release}};
  for (const auto& [name, value] : options.settings) config.settings.set(name, value);
  for (int index = 0; index < options.controllers; ++index) {
    config.voters.push_back(
        {NodeId::of(first_controller_id + index), {"controller-" + std::to_string(index + 1), controller_port}});
  }
  for (const Voter& voter : config.voters) {
    config.node_id = voter.id;
    world_.add_host(voter.address.host, [config](sim::Host& host) {
      Controller controller{host, config};
      host.wait_for_stop();
      controller.shut_down();
    });
  }
  config.is_broker = true;
  config.is_controller = false;
  for (int id = 1; id <= options.brokers; ++id) {
    config.node_id = NodeId::of(id);
    brokers_[config.node_id] = {};
    world_.add_host("broker-" + std::to_string(id), [this, config, directories = options.directories](sim::Host& host) {
      run_broker(host, config, directories);
    });
  }
  for (const auto& host : world_.hosts()) host->start();
  for (int id = 1; id <= options.brokers; ++id) await([&] { return has_joined(NodeId::of(id)); });
  world_.run_for(propagation);
}

void TestCluster::run_broker(sim::Host& host, const NodeConfig& config, size_t directories) {
  BrokerProcess& process = brokers_.at(config.node_id);
  ClusterLink link{host, config};
  Broker parts{host, config};
  parts.cluster = &link;
  process.parts = &parts;
  std::vector<Uuid> online(directories);
  for (size_t index = 0; index < directories; ++index) online[index] = directory_id(config.node_id, index);
  process.has_joined = link.join(online, std::exchange(process.clean_shutdown_epoch, no_broker_epoch));
  while (!host.stop_requested()) {
    if (process.work) {
      process.work(parts);
      process.work = nullptr;
    } else {
      host.stop_signal().wait();
    }
  }
  link.leave();
  process.clean_shutdown_epoch = link.broker_epoch();
}

void TestCluster::observe(const sim::Event& event) {
  if (event.is<protocol::events::ControllerElected>()) active_controller_ = event.host;
  if (!event.is<sim::ProcessEnded>()) return;
  for (auto& [id, process] : brokers_) {
    if (broker(id).id() == event.host) process.has_joined = false;
  }
}

void TestCluster::await(const std::function<bool()>& condition) {
  if (!world_.run_until(condition, 10min)) throw std::runtime_error("the cluster did not get there");
}

NodeId TestCluster::witness() {
  for (auto process = brokers_.rbegin(); process != brokers_.rend(); ++process) {
    if (process->second.has_joined) return process->first;
  }
  throw std::runtime_error("no broker is running");
}

const MetadataImage& TestCluster::image() { return link(witness()).image(); }

void TestCluster::on_broker(NodeId id, const std::function<void(Broker&)>& work) {
  brokers_.at(id).work = work;
  broker(id).stop_signal().notify();
  await([&] { return !brokers_.at(id).work; });
  world_.run_for(propagation);
}

protocol::ErrorCode TestCluster::create_topic(const std::string& name, const std::vector<Replicas>& assignment,
                                              const ConfigMap& config) {
  protocol::CreateTopicsRequest request;
  auto& topic = request.topics.emplace_back();
  topic.name = name;
  topic.num_partitions = -1;
  topic.replication_factor = -1;
  for (const Replicas& replicas : assignment) {
    topic.assignments.push_back({PartitionIndex::of(topic.assignments.size()), replicas});
  }
  for (const auto& [setting, value] : config) topic.configs.push_back({setting, value});
  return ask(request).topics.at(0).error_code;
}

protocol::ErrorCode TestCluster::set_config(ConfigResource resource, const std::string& resource_name,
                                            const std::string& name, const std::string& value, int8_t operation) {
  protocol::IncrementalAlterConfigsRequest request;
  request.resources.push_back({static_cast<int8_t>(resource), resource_name, {{name, operation, value}}});
  return ask(request).responses.at(0).error_code;
}

protocol::AlterPartitionRequest TestCluster::isr_proposal(const std::string& topic, const Replicas& isr) {
  const PartitionState& state = partition(topic);
  protocol::AlterPartitionRequest request;
  request.broker_id = state.leader;
  request.broker_epoch = image().broker(state.leader)->epoch;
  request.topics.push_back({image().topic(topic)->id, {}});
  auto& proposal = request.topics[0].partitions.emplace_back();
  proposal.leader_epoch = state.leader_epoch;
  proposal.partition_epoch = state.partition_epoch;
  for (const NodeId id : isr) proposal.new_isr_with_epochs.push_back({id, image().broker(id)->epoch});
  return request;
}

protocol::ErrorCode TestCluster::send(const protocol::AlterPartitionRequest& request) {
  protocol::AlterPartitionResponse response;
  on_broker(witness(),
            [&](Broker& parts) { response = ControllerChannel{parts.host, *parts.cluster}.call(request).value(); });
  return response.error_code != protocol::ErrorCode::none ? response.error_code
                                                          : response.topics.at(0).partitions.at(0).error_code;
}

void TestCluster::stop(NodeId id) {
  broker(id).request_stop();
  await([&] { return !broker(id).running(); });
  world_.run_for(propagation);
}

void TestCluster::start(NodeId id) {
  broker(id).start();
  await([&] { return has_joined(id); });
  world_.run_for(propagation);
}

void TestCluster::crash(NodeId id) {
  broker(id).kill();
  await([&] { return !image().alive_broker(id); });
  world_.run_for(propagation);
}

}  // namespace klamm::broker
