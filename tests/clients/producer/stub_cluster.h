// Brokers that do as a test says, so that a producer's rules can be tried one at a time.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "clients/producer/producer.h"
#include "protocol/api_key.h"
#include "protocol/rpc/server.h"
#include "sim/world.h"

namespace klamm::clients::test {

using protocol::ApiKey;
using protocol::ErrorCode;
using protocol::NodeId;
using protocol::PartitionIndex;
using SettingList = std::vector<std::pair<std::string, std::string>>;
using Values = std::vector<std::string>;

// `client` is a Java release, or "librdkafka".
ClientConfig producer_config(std::string_view client, const SettingList& settings = {});

struct SeenBatch {
  sim::Instant at;
  NodeId broker;
  PartitionIndex partition;
  protocol::ProducerId producer_id;
  protocol::ProducerEpoch epoch;
  int32_t sequence;
  size_t bytes;
  Values values;
};

// Its brokers share one log for each partition of "orders", and check sequence numbers as Kafka's do.
class StubCluster {
 public:
  explicit StubCluster(int32_t partitions = 1, int32_t brokers = 1, std::string_view release = "4.2",
                       uint64_t seed = 1);

  // Runs the application on a host of its own until it returns.
  void run(const ClientConfig& config, const std::function<void(sim::Host&, Producer&)>& application,
           std::shared_ptr<Partitioner> partitioner = nullptr);
  // Stages a fault after that delay.
  void after(sim::Duration delay, std::function<void()> action);
  void silence();
  void reject();
  void heal();
  void forget_producers() { producers_.clear(); }

  sim::World world;
  // Of every partition.
  NodeId leader = 1;
  protocol::LeaderEpoch leader_epoch = 0;
  int32_t partition_count;
  // The errors to answer an API's next requests with.
  std::map<ApiKey, std::deque<ErrorCode>> errors;
  std::map<ApiKey, std::deque<sim::Duration>> delays;
  size_t max_batch_bytes = SIZE_MAX;

  std::vector<SeenBatch> batches;
  std::map<int32_t, Values> logs;
  // Everything but Metadata and ApiVersions: "Produce", "EndTxn commit".
  Values requests;
  int32_t generation_seen = 0;
  int16_t offset_commit_version_seen = -1;

 private:
  struct ProducerState {
    protocol::ProducerEpoch epoch = 0;
    int32_t next_sequence = 0;
  };

  protocol::Answer serve(sim::Host& host, NodeId broker, const protocol::Incoming& request);
  protocol::Answer produce(sim::Host& host, NodeId broker, const protocol::Incoming& request, ErrorCode forced);
  protocol::Answer coordinate(const protocol::Incoming& request);
  ErrorCode append(const SeenBatch& batch);

  protocol::Rules rules_;
  int32_t broker_count_;
  int64_t producer_ids_given_ = 0;
  protocol::ProducerEpoch epoch_ = -1;
  std::map<std::pair<PartitionIndex, protocol::ProducerId>, ProducerState> producers_;
  std::multimap<sim::Instant, std::function<void()>> agenda_;
};

}  // namespace klamm::clients::test
