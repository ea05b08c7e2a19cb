// Real brokers, spoken to in single requests, for the tests of both coordinators.
//
// Each internal topic has one partition, on every broker. The topic `orders` has two.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>

#include "broker/node.h"
#include "protocol/messages/create_topics.h"
#include "protocol/messages/find_coordinator.h"
#include "protocol/messages/metadata.h"
#include "protocol/messages/offset_fetch.h"
#include "protocol/rpc/connection.h"
#include "sim/network.h"
#include "sim/world.h"

namespace klamm::test {

using namespace protocol;

inline const std::string offsets_topic = "__consumer_offsets";
inline const std::string transactions_topic = "__transaction_state";

// Empty until the answer has come.
template <class Request>
using Awaited = std::shared_ptr<std::optional<typename Request::Response>>;

struct ClusterOptions {
  int brokers = 2;
  std::string release = "4.2";
  std::map<std::string, std::string> settings = {};
};

class CoordinatorCluster {
 public:
  explicit CoordinatorCluster(const ClusterOptions& options)
      : brokers_(options.brokers), rules_(find_release(options.release).value()) {
    Settings settings{Scope::broker, rules_.release()};
    for (const char* topic : {"offsets.topic", "transaction.state.log"}) {
      settings.set(topic + std::string{".num.partitions"}, "1");
      settings.set(topic + std::string{".replication.factor"}, std::to_string(brokers_));
    }
    settings.set("transaction.state.log.min.isr", "1");
    settings.set("group.initial.rebalance.delay.ms", "0");
    for (const auto& [name, value] : options.settings) settings.set(name, value);

    for (int id = 0; id <= brokers_; ++id) {
      const broker::NodeConfig config{
          "klamm", NodeId::of(id), id > 0, id == 0, {{0, {"node-0", broker::controller_port}}}, settings, rules_};
      world.add_host("node-" + std::to_string(id), [config](sim::Host& host) { broker::run_node(host, config); })
          .start();
    }
    world.add_host("client", [this](sim::Host& host) { run_client(host); }).start();
    retry_until([&] { return metadata("orders").brokers.size() == static_cast<size_t>(brokers_); });
    create_orders();
    for (const int8_t key_type : {0, 1}) call(1, FindCoordinatorRequest{"key", key_type, {"key"}});
    await_full_isrs();
  }

  // On a connection of its own. Without a version, the newest of the cluster's release.
  template <class Request>
  Awaited<Request> send(NodeId to, const Request& request, std::optional<int16_t> version = {}) {
    auto answer = std::make_shared<std::optional<typename Request::Response>>();
    jobs_.emplace_back([=, sent_as = version.value_or(rules_.max_version(Request::api))](sim::Host& host) {
      sim::Signal wake{host};
      Connection connection{host, {"node-" + std::to_string(to), broker::broker_port}, {.client_id = "test"}, wake};
      while (connection.advance() == Connection::State::connecting) wake.wait();
      if (connection.advance() == Connection::State::closed) return;
      connection.send_version(request, sent_as);
      while (true) {
        if (const std::optional<Reply> reply = connection.receive()) {
          *answer = reply->as<typename Request::Response>();
          return;
        }
        if (connection.advance() == Connection::State::closed) return;
        wake.wait();
      }
    });
    if (job_added_) job_added_->notify();
    return answer;
  }

  // Throws if no answer comes in time.
  template <class Response>
  Response await(const std::shared_ptr<std::optional<Response>>& answer, sim::Duration limit = 1s) {
    world.run_until([&] { return answer->has_value(); }, limit);
    return answer->value();
  }

  template <class Request>
  typename Request::Response call(NodeId to, const Request& request, std::optional<int16_t> version = {}) {
    return await(send(to, request, version));
  }

  // Long enough for all that a request sets off, and far shorter than any timeout.
  void let_settle() { world.run_for(100ms); }

  sim::Host& node(NodeId id) { return world.host(id); }
  NodeId leader_of(const std::string& topic, PartitionIndex index = 0) { return leaders_.at({topic, index}); }
  NodeId other_than(NodeId id) const { return NodeId::of(id % brokers_ + 1); }

  // Its partitions move to the others, and it comes back as a follower.
  void restart(NodeId id) {
    node(id).request_stop();
    world.run_until([&] { return !node(id).running(); }, 1min);
    node(id).start();
    await_full_isrs();
  }

  void await_full_isrs() {
    retry_until(
        [&] { return has_full_isrs("orders") && has_full_isrs(offsets_topic) && has_full_isrs(transactions_topic); });
    let_settle();
  }

  void create_orders() {
    CreateTopicsRequest request;
    request.topics.push_back({"orders", 2, static_cast<int16_t>(brokers_), {}, {}});
    call(1, request, 4);
  }

  OffsetFetchResponse::Partition fetch_offset(PartitionIndex index, bool require_stable = false) {
    OffsetFetchRequest request;
    request.group_id = "billing";
    request.topics = {{{"orders", {}, {index}}}};
    request.require_stable = require_stable;
    return call(leader_of(offsets_topic), request, require_stable ? 7 : 3).topics.at(0).partitions.at(0);
  }

  sim::World world{1};

 private:
  void run_client(sim::Host& host) {
    sim::Signal job_added{host};
    job_added_ = &job_added;
    while (true) {
      for (; !jobs_.empty(); jobs_.pop_front()) host.spawn([&host, job = jobs_.front()] { job(host); }).detach();
      job_added.wait();
    }
  }

  // Empty if the broker does not answer.
  MetadataResponse metadata(const std::string& topic, NodeId from = 1) {
    MetadataRequest request;
    request.topics = {{{{}, topic}}};
    request.allow_auto_topic_creation = false;
    const auto answer = send(from, request, 4);
    world.run_until([&] { return answer->has_value(); }, 100ms);
    return answer->value_or(MetadataResponse{});
  }

  bool has_full_isrs(const std::string& topic) {
    for (int id = 1; id <= brokers_; ++id) {
      const MetadataResponse response = metadata(topic, NodeId::of(id));
      if (response.topics.empty() || response.topics[0].partitions.empty()) return false;
      for (const auto& partition : response.topics[0].partitions) {
        if (partition.leader_id < 0 || partition.isr_nodes.size() != static_cast<size_t>(brokers_)) return false;
        leaders_[{topic, partition.partition_index}] = partition.leader_id;
      }
    }
    return true;
  }

  void retry_until(const std::function<bool()>& holds) {
    for (int attempts = 0; !holds(); ++attempts) {
      if (attempts == 200) throw std::runtime_error("the cluster did not recover");
      world.run_for(200ms);
    }
  }

  int brokers_;
  Rules rules_;
  std::map<TopicPartition, NodeId> leaders_;
  std::deque<std::function<void(sim::Host&)>> jobs_;
  sim::Signal* job_added_ = nullptr;
};

}  // namespace klamm::test
