#include "tests/clients/producer/stub_cluster.h"

#include "protocol/error_reply.h"
#include "protocol/messages/add_offsets_to_txn.h"
#include "protocol/messages/add_partitions_to_txn.h"
#include "protocol/messages/api_versions.h"
#include "protocol/messages/end_txn.h"
#include "protocol/messages/find_coordinator.h"
#include "protocol/messages/init_producer_id.h"
#include "protocol/messages/metadata.h"
#include "protocol/messages/produce.h"
#include "protocol/messages/txn_offset_commit.h"
#include "protocol/records/record.h"
#include "sim/network.h"

namespace klamm::clients::test {

using namespace protocol;

namespace {

constexpr Uuid topic_id{1, 2};

std::string broker_name(int32_t id) { return "broker-" + std::to_string(id); }

template <class Value>
Value take_next(std::deque<Value>& queue, Value otherwise) {
  if (queue.empty()) return otherwise;
  const Value next = queue.front();
  queue.pop_front();
  return next;
}

sim::Bytes bare_reply(const Incoming& request, ErrorCode error) {
  sim::ByteBuffer frame;
  Writer writer{frame};
  Reader body{request.body};
  write_error_reply(writer, request.header, body, error);
  return frame.freeze();
}

ApiVersionsResponse versions(const Rules& rules) {
  ApiVersionsResponse response;
  for (const ApiKey api :
       {ApiKey::produce, ApiKey::metadata, ApiKey::api_versions, ApiKey::find_coordinator, ApiKey::init_producer_id,
        ApiKey::add_partitions_to_txn, ApiKey::add_offsets_to_txn, ApiKey::txn_offset_commit, ApiKey::end_txn}) {
    response.api_keys.push_back({static_cast<int16_t>(api), 0, rules.max_version(api)});
  }
  if (rules.has(Rule::epoch_bump_per_transaction)) response.finalized_features.push_back({"transaction.version", 2, 2});
  return response;
}

}  // namespace

ClientConfig producer_config(std::string_view client, const SettingList& settings) {
  const bool is_librdkafka = client == "librdkafka";
  const Release release = is_librdkafka ? default_release : find_release(client).value();
  ClientConfig config{Settings{is_librdkafka ? Scope::librdkafka : Scope::producer, release}, Rules{release}};
  config.rules.set(Rule::librdkafka, is_librdkafka);
  config.settings.set("bootstrap.servers", "broker-1:9092");
  for (const auto& [name, value] : settings) config.settings.set(name, value);
  return config;
}

StubCluster::StubCluster(int32_t partitions, int32_t brokers, std::string_view release, uint64_t seed)
    : world(seed), partition_count(partitions), rules_(find_release(release).value()), broker_count_(brokers) {
  for (int32_t id = 1; id <= brokers; ++id) {
    const auto main = [this, id](sim::Host& host) {
      const Server server{
          host, {.port = 9092}, [&](const Incoming& request) { return serve(host, NodeId::of(id), request); }};
      host.wait_for_stop();
    };
    world.add_host(broker_name(id), main).start();
  }
}

void StubCluster::run(const ClientConfig& config, const std::function<void(sim::Host&, Producer&)>& application,
                      std::shared_ptr<Partitioner> partitioner) {
  sim::Host& shop = world.add_host("shop", [&](sim::Host& host) {
    Producer producer{host, config, std::move(partitioner)};
    application(host, producer);
  });
  shop.start();
  const sim::Instant limit = world.now() + 1h;
  while (shop.running()) {
    KLAMM_ASSERT(world.now() < limit);
    const size_t staged = agenda_.size();
    const sim::Instant next = agenda_.empty() ? limit : agenda_.begin()->first;
    if (world.run_until([&] { return !shop.running() || agenda_.size() != staged; }, next - world.now())) continue;
    if (!agenda_.empty()) agenda_.extract(agenda_.begin()).mapped()();
  }
}

void StubCluster::after(sim::Duration delay, std::function<void()> action) {
  agenda_.emplace(world.now() + delay, std::move(action));
}

void StubCluster::silence() { world.network().isolate(0); }
void StubCluster::reject() { world.network().reject(0); }
void StubCluster::heal() { world.network().heal(0); }

Answer StubCluster::serve(sim::Host& host, NodeId broker, const Incoming& request) {
  const ApiKey api = request.header.api;
  if (api == ApiKey::api_versions) return request.reply(versions(rules_));
  if (api == ApiKey::metadata) {
    MetadataResponse response;
    for (int32_t id = 1; id <= broker_count_; ++id) response.brokers.push_back({NodeId::of(id), broker_name(id), 9092});
    const auto asked = request.as<MetadataRequest>();
    for (const auto& wanted : *asked.topics) {
      auto& topic = response.topics.emplace_back(MetadataResponse::Topic{.name = wanted.name});
      if (wanted.name != "orders") {
        topic.error_code = ErrorCode::unknown_topic_or_partition;
        continue;
      }
      topic.topic_id = topic_id;
      for (PartitionIndex index = 0; index < partition_count; ++index)
        topic.partitions.push_back({{}, index, leader, leader_epoch});
    }
    return request.reply(response);
  }

  requests.emplace_back(api_info(api).name);
  if (api == ApiKey::end_txn) requests.back() += request.as<EndTxnRequest>().committed ? " commit" : " abort";
  const ErrorCode error = take_next(errors[api], ErrorCode::none);
  if (const sim::Duration delay = take_next(delays[api], sim::Duration{}); delay > 0s) host.sleep(delay);
  if (api == ApiKey::produce) return produce(host, broker, request, error);
  if (error == ErrorCode::none) return coordinate(request);
  return bare_reply(request, error);
}

Answer StubCluster::produce(sim::Host& host, NodeId broker, const Incoming& request, ErrorCode forced) {
  const auto produce = request.as<ProduceRequest>();
  ProduceResponse response{.responses = {{"orders", topic_id}}};
  for (const auto& partition : produce.topic_data.at(0).partition_data) {
    const BatchView batch{partition.records.data()};
    KLAMM_ASSERT(batch.is_intact());
    SeenBatch seen{
        host.now(),  broker, partition.index, batch.producer_id(), batch.producer_epoch(), batch.base_sequence(),
        batch.size()};
    for (const RecordView& record : Records{batch}) seen.values.emplace_back(record.value.value_or("null"));
    batches.push_back(seen);

    ProduceResponse::Partition answer{partition.index, forced, Offset::of(std::ssize(logs[partition.index])),
                                      no_timestamp, 0};
    if (broker != leader) {
      answer.error_code = ErrorCode::not_leader_or_follower;
      answer.current_leader = {leader, leader_epoch};
      response.node_endpoints = {{leader, broker_name(leader), 9092}};
    }
    if (answer.error_code == ErrorCode::none) answer.error_code = append(seen);
    response.responses[0].partition_responses.push_back(answer);
  }
  return produce.acks == 0 ? Answer::none() : request.reply(response);
}

ErrorCode StubCluster::append(const SeenBatch& batch) {
  if (batch.bytes > max_batch_bytes) return ErrorCode::message_too_large;
  if (batch.producer_id != no_producer_id) {
    ProducerState& state = producers_[{batch.partition, batch.producer_id}];
    if (batch.epoch < state.epoch) return ErrorCode::invalid_producer_epoch;
    const int32_t expected = batch.epoch > state.epoch ? 0 : state.next_sequence;
    if (batch.sequence < expected) return ErrorCode::duplicate_sequence_number;
    if (batch.sequence > expected) return ErrorCode::out_of_order_sequence_number;
    state = {batch.epoch, batch.sequence + static_cast<int32_t>(batch.values.size())};
  }
  Values& log = logs[batch.partition];
  log.insert(log.end(), batch.values.begin(), batch.values.end());
  return ErrorCode::none;
}

Answer StubCluster::coordinate(const Incoming& request) {
  switch (request.header.api) {
    case ApiKey::find_coordinator:
      return request.reply(FindCoordinatorResponse{
          .node_id = 1, .host = "broker-1", .port = 9092, .coordinators = {{"", 1, "broker-1", 9092}}});
    case ApiKey::init_producer_id:
      if (!request.as<InitProducerIdRequest>().transactional_id) {
        return request.reply(InitProducerIdResponse{.producer_id = ProducerId::of(++producer_ids_given_)});
      }
      return request.reply(InitProducerIdResponse{.producer_id = 0, .producer_epoch = ++epoch_});
    case ApiKey::end_txn:
      if (request.header.version >= 5) ++epoch_;
      return request.reply(EndTxnResponse{.producer_id = 0, .producer_epoch = epoch_});
    case ApiKey::txn_offset_commit:
      generation_seen = request.as<TxnOffsetCommitRequest>().generation_id;
      offset_commit_version_seen = request.header.version;
      [[fallthrough]];
    default: return bare_reply(request, ErrorCode::none);
  }
}

}  // namespace klamm::clients::test
