// Three brokers and a controller, and a host from which a test sends raw requests to partition 0 of topic "t".
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "broker/node.h"
#include "protocol/errors.h"
#include "protocol/messages/fetch.h"
#include "protocol/messages/list_offsets.h"
#include "protocol/messages/produce.h"
#include "protocol/rpc/channel.h"
#include "sim/world.h"

namespace klamm::broker {

using protocol::ErrorCode;
using protocol::NodeId;
using protocol::Offset;
using Config = std::map<std::string, std::string>;
using Ids = std::vector<NodeId>;
using Values = std::vector<std::string>;

struct ClusterSetup {
  std::string release = "4.2";
  std::vector<std::string> bugs{};
  Config broker_config{};
  Config topic_config{};
  Ids replicas{1, 2, 3};
  uint64_t seed = 1;
};

// A request that is under way.
template <class Response>
struct Call {
  bool is_over = false;
  std::optional<Response> response;
  sim::Duration took{};
};

class TestCluster : private sim::Observer {
 public:
  explicit TestCluster(const ClusterSetup& setup = {});

  sim::World& world() { return world_; }
  sim::Host& broker(NodeId id) { return *world_.find_host("broker-" + std::to_string(id)); }
  sim::Host& controller() { return *world_.find_host("controller"); }
  void run_for(sim::Duration duration) { world_.run_for(duration); }
  // Throws if it takes longer.
  void run_until(const std::function<bool()>& done, sim::Duration limit = 2min);
  void stop(NodeId id);
  void cut(NodeId one, NodeId other);
  void heal();

  // As the controller last decided.
  NodeId leader() const { return leader_; }
  int32_t leader_epoch() const { return leader_epoch_; }
  Ids isr();
  // Returns once the leader knows of it too.
  void await_isr(const Ids& ids);
  void await_leader(NodeId id);
  Offset log_end(NodeId id) { return log_ends_[broker(id).id()]; }
  Offset high_watermark(NodeId id) { return high_watermarks_[broker(id).id()]; }
  // The values in the broker's segment files.
  Values stored(NodeId id, const std::string& directory = "/tmp/kafka-logs");
  const protocol::Uuid& topic_id() const { return topic_id_; }

  // On a connection of its own. Without rules it does not negotiate, and speaks the newest version.
  template <class Request>
  std::shared_ptr<Call<typename Request::Response>> send(NodeId id, const Request& request,
                                                         const protocol::Rules* rules = nullptr) {
    auto call = std::make_shared<Call<typename Request::Response>>();
    on_client([=, address = sim::Address{broker(id).name(), broker_port}](sim::Host& host) {
      protocol::Channel channel{host, address, {.client_id = "test", .rules = rules}};
      const sim::Instant start = host.now();
      call->response = channel.call(request, 100s);
      call->took = host.now() - start;
      call->is_over = true;
    });
    return call;
  }
  template <class Response>
  Response finish(const std::shared_ptr<Call<Response>>& call) {
    run_until([&] { return call->is_over; });
    return call->response.value();
  }
  template <class Request>
  typename Request::Response call(NodeId id, const Request& request) {
    return finish(send(id, request));
  }

  protocol::ProduceRequest produce_request(const Values& values, int16_t acks = -1, sim::Duration timeout = 90s) const;
  ErrorCode produce(NodeId id, const Values& values, int16_t acks = -1, sim::Duration timeout = 90s);
  // A consumer's, without a session or a wait.
  protocol::FetchRequest fetch_request(Offset offset) const;
  protocol::ListOffsetsResponse::Partition list_offset(NodeId id, protocol::Timestamp time);

 private:
  void observe(const sim::Event& event) override;
  void on_client(std::function<void(sim::Host&)> job);

  sim::World world_;
  sim::Host* client_ = nullptr;
  protocol::Uuid topic_id_;
  NodeId leader_ = -1;
  int32_t leader_epoch_ = -1;
  int64_t unfenced_ = 0;
  int64_t partition_changes_ = 0;
  std::map<sim::HostId, Offset> log_ends_;
  std::map<sim::HostId, Offset> high_watermarks_;
};

Values values_of(sim::ByteSpan batches);

inline const auto& only(const protocol::ProduceResponse& response) {
  return response.responses.at(0).partition_responses.at(0);
}
inline const auto& only(const protocol::FetchResponse& response) { return response.responses.at(0).partitions.at(0); }

}  // namespace klamm::broker
