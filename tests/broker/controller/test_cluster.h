// Real controllers, and brokers that are no more than their link to them: they hold no records and fetch from nobody.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "broker/api/forward.h"
#include "broker/api/handlers.h"
#include "broker/metadata/controller_channel.h"
#include "protocol/messages/alter_partition.h"
#include "sim/network.h"
#include "sim/world.h"

namespace klamm::broker {

struct TestClusterOptions {
  int controllers = 1;
  int brokers = 3;
  size_t directories = 1;
  protocol::Release release = protocol::default_release;
  std::map<std::string, std::string> settings;
  uint64_t seed = 1;
};

class TestCluster : private sim::Observer {
 public:
  // Returns once every broker is unfenced.
  explicit TestCluster(const TestClusterOptions& options = {});

  sim::World& world() { return world_; }
  sim::Host& broker(NodeId id) { return *world_.find_host("broker-" + std::to_string(id)); }
  sim::Host& controller(int number) { return *world_.find_host("controller-" + std::to_string(number)); }
  // The last to have been elected.
  sim::Host& active_controller() { return world_.host(active_controller_); }
  ClusterLink& link(NodeId id) { return *brokers_.at(id).parts->cluster; }
  bool has_joined(NodeId id) const { return brokers_.at(id).has_joined; }

  // As the running broker with the highest id sees it.
  const MetadataImage& image();
  const PartitionState& partition(const std::string& topic, PartitionIndex index = 0) {
    return image().topics().at(topic).partitions.at(index);
  }

  // Runs `work` on a fiber of that broker, and then lets the brokers hear of its outcome.
  void on_broker(NodeId id, const std::function<void(Broker&)>& work);
  template <class Request>
  typename Request::Response ask(const Request& request, NodeId id = -1) {
    typename Request::Response response;
    const protocol::RequestHeader header{Request::api, protocol::api_info(Request::api).max_version, 0, "test"};
    on_broker(id < 0 ? witness() : id, [&](Broker& parts) { response = handle(parts, {header, 0}, request); });
    return response;
  }

  protocol::ErrorCode create_topic(const std::string& name, const std::vector<Replicas>& assignment,
                                   const ConfigMap& config = {});
  protocol::ErrorCode set_config(ConfigResource resource, const std::string& resource_name, const std::string& name,
                                 const std::string& value, int8_t operation = 0);
  // What the leader of partition 0 would send.
  protocol::AlterPartitionRequest isr_proposal(const std::string& topic, const Replicas& isr);
  protocol::ErrorCode send(const protocol::AlterPartitionRequest& request);
  protocol::ErrorCode set_isr(const std::string& topic, const Replicas& isr) { return send(isr_proposal(topic, isr)); }

  void stop(NodeId id);
  void start(NodeId id);
  // Kills the broker and waits until it is fenced.
  void crash(NodeId id);

 private:
  struct BrokerProcess {
    Broker* parts = nullptr;
    bool has_joined = false;
    BrokerEpoch clean_shutdown_epoch = no_broker_epoch;
    std::function<void(Broker&)> work;
  };

  void observe(const sim::Event& event) override;
  void run_broker(sim::Host& host, const NodeConfig& config, size_t directories);
  void await(const std::function<bool()>& condition);
  NodeId witness();

  std::map<NodeId, BrokerProcess> brokers_;
  sim::HostId active_controller_ = sim::no_host;
  sim::World world_;
};

}  // namespace klamm::broker
