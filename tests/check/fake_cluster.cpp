#include "tests/check/fake_cluster.h"

#include "protocol/events/groups.h"
#include "protocol/events/log.h"
#include "protocol/events/replication.h"
#include "protocol/records/control.h"
#include "sim/disk.h"
#include "sim/events.h"

namespace klamm::check {
namespace {

constexpr std::string_view segment = "orders-0/00000000000000000000.log";

void idle(sim::Host& host) { host.wait_for_stop(); }

}  // namespace

FakeCluster::FakeCluster(const Options& options)
    : history(world, protocol::Rules{*protocol::find_release(options.release)}),
      partition(name("orders-0")),
      options_(options) {
  for (const int32_t id : isr_) world.add_host("broker-" + std::to_string(id), idle);
  shop = &world.add_host("shop", idle);
  billing = &world.add_host("billing-1", idle);
  history.declare({.name = "shop", .hosts = {shop->id()}});
  if (options.has_consumer) {
    history.declare({.name = "billing",
                     .hosts = {billing->id()},
                     .group = "billing",
                     .topics = {"orders"},
                     .read_committed = options.read_committed});
  }
  for (const int32_t id : isr_) start_broker(id, 0);
  elect(1, isr_);
  shop->start();
  producer = shop->next_serial();
  emit(*shop,
       events::ProducerStarted{producer, name("shop"), options.acks, options.idempotent,
                               name(options.transactional ? "shop" : ""), options.max_in_flight, 10, 30'000, 120'000});
}

void FakeCluster::start_broker(int32_t id, Offset end) {
  broker(id).start();
  emit(broker(id), events::BrokerStarted{name("klamm"), id});
  for (const auto standing : {events::BrokerStanding::registered_fenced, events::BrokerStanding::unfenced}) {
    emit(broker(id), events::BrokerStandingChanged{name("klamm"), ++metadata_offset_, id, standing});
  }
  emit(broker(id), events::LogOpened{partition, 0, end, 0, 0});
  emit(broker(id), events::LogPlaced{partition, name("/data")});
}

int64_t FakeCluster::send(int64_t number, const Text& key, bool tombstone) {
  world.run_for(10ms);
  const int64_t id = shop->next_serial();
  contents_.resize(id + 1);
  contents_[id] = {key, tombstone ? Text{} : "value " + std::to_string(number)};
  emit(*shop, events::RecordSent{producer, id, name("orders"), number, sim::Name::none, 0, 0, events::content_hash(key),
                                 events::content_hash(contents_[id].value)});
  return id;
}

void FakeCluster::ack(int64_t send, Offset offset) { emit(*shop, events::RecordAcked{send, offset}); }

void FakeCluster::fail(int64_t send) {
  emit(*shop, events::RecordFailed{send, events::SendFailure::expired, name("TIMEOUT")});
}

void FakeCluster::end_transaction(events::TransactionOutcome outcome) {
  emit(*shop, events::TransactionEnded{producer, outcome});
}

void FakeCluster::bump_epoch() {
  world.run_for(10ms);
  ++producer_epoch_;
  emit(*shop, events::SequencesReset{producer});
}

void FakeCluster::start_pipeline(std::string_view transactional_id) {
  shop = billing;
  options_.transactional = true;
  producer = shop->next_serial();
  emit(*shop,
       events::ProducerStarted{producer, name("billing"), -1, 1, name(transactional_id), 5, 10, 30'000, 120'000});
}

int64_t FakeCluster::forward(Offset offset) {
  world.run_for(10ms);
  const int64_t id = shop->next_serial();
  contents_.resize(std::max<size_t>(contents_.size(), id + 1));
  contents_[id] = {std::nullopt, "output"};
  emit(*shop, events::RecordSent{producer, id, name("orders"), 0, partition, offset, epoch_at(offset), 0,
                                 events::content_hash("output")});
  return id;
}

void FakeCluster::allow_unclean_election(std::string_view topic) {
  emit(broker(1), events::UncleanElectionSet{name("klamm"), ++metadata_offset_, name(topic), events::Stated::on});
}

void FakeCluster::corrupt(int32_t id, std::string_view path) {
  emit(broker(id), sim::FileCorrupted{name(path)});
  emit(broker(id), sim::DiskChanged{sim::DiskFault::corrupt, name("/data")});
}

void FakeCluster::change_internal(std::string_view topic, int32_t leader, events::Election election, Offset end) {
  world.run_for(1s);
  const Epoch own_epoch = Epoch::of(2 * leader - 1);
  const sim::Name own = name(std::string{topic} + "-0");
  ++metadata_offset_;
  emit(broker(1),
       events::PartitionChanged{name("klamm"), metadata_offset_, name(topic), own, metadata_offset_, leader, own_epoch,
                                election, name(std::to_string(leader)), name(std::to_string(leader)), sim::Name::none});
  emit(broker(leader), events::LogOpened{own, 0, end});
  emit(broker(leader), events::BecameLeader{own, own_epoch, 0, 0, 1, INT64_MAX, 1});
}

sim::Name FakeCluster::add_internal(std::string_view topic) {
  change_internal(topic, 1, events::Election::in_sync);
  const sim::Name own = name(std::string{topic} + "-0");
  emit(broker(1), events::LogAppended{own, 0, 1, 1, 100});
  emit(broker(1), events::HighWatermarkMoved{own, 1, 1, 1});
  return own;
}

void FakeCluster::lose_internal(std::string_view topic, events::Election election, Offset end) {
  change_internal(topic, 2, election, end);
}

void FakeCluster::store(int32_t id, const Entry& entry) {
  logs_[id].push_back(entry);
  broker(id).disk("/data").open(segment).append(entry.batch.span());
  emit(broker(id),
       events::LogAppended{partition, entry.offset, entry.offset + 1, entry.epoch, 100 * (entry.offset + 1)});
}

void FakeCluster::rewrite(int32_t id) {
  sim::File file = broker(id).disk("/data").open(segment);
  file.truncate(0);
  for (const Entry& entry : logs_[id]) file.append(entry.batch.span());
}

Offset FakeCluster::append(int64_t send, const Text& value) {
  const Offset offset = end_of(leader_);
  emit(*shop, events::RecordTransmitted{send, partition, 1, ++correlation_id_});
  emit(broker(leader_),
       events::BatchAccepted{partition, offset, 1, epoch, 1, correlation_id_, producer_id, producer_epoch_, send});
  protocol::BatchBuilder batch{{.base_offset = offset,
                                .leader_epoch = protocol::LeaderEpoch::of(epoch.value()),
                                .producer_id = producer_id,
                                .is_transactional = options_.transactional}};
  batch.append(0, contents_[send].key, value ? value : contents_[send].value);
  store(leader_, {offset, epoch, batch.finish()});
  return offset;
}

Offset FakeCluster::append_marker(bool commit) {
  const Offset offset = end_of(leader_);
  sim::ByteBuffer batch;
  batch.append(protocol::make_marker_batch(producer_id, 0, {.is_commit = commit}, 0).span());
  protocol::BatchEditor{batch.data()}.set_base_offset(offset);
  store(leader_, {offset, epoch, batch.freeze()});
  emit(broker(leader_), events::PartitionTransactionChanged{partition, producer_id, 0, offset, commit});
  return offset;
}

void FakeCluster::replicate(const Brokers& followers, Offset last_stable_offset) {
  for (const int32_t id : followers) {
    while (end_of(id) < end_of(leader_)) store(id, logs_[leader_][end_of(id)]);
  }
  emit(broker(leader_),
       events::HighWatermarkMoved{partition, end_of(leader_), std::min(last_stable_offset, end_of(leader_)), epoch});
}

int64_t FakeCluster::produce(int64_t number, const Text& key) {
  const int64_t id = send(number, key);
  const Offset offset = append(id);
  replicate(isr_);
  ack(id, offset);
  return id;
}

void FakeCluster::change_partition(events::Election election) {
  world.run_for(1s);
  ++metadata_offset_;
  const sim::Name replicas = name("1,2,3");
  const sim::Name isr = name(events::broker_list(protocol::node_ids(isr_)));
  emit(broker(1), events::PartitionChanged{name("klamm"), metadata_offset_, name("orders"), partition, metadata_offset_,
                                           leader_, epoch, election, replicas, isr, sim::Name::none});
}

void FakeCluster::set_isr(const Brokers& isr) {
  isr_ = isr;
  change_partition(events::Election::none);
}

void FakeCluster::elect(int32_t leader, const Brokers& isr, events::Election election) {
  leader_ = leader;
  isr_ = isr;
  ++epoch;
  change_partition(election);
  if (leader >= 0)
    emit(broker(leader), events::BecameLeader{partition, epoch, end_of(leader), end_of(leader), 2, INT64_MAX, 0});
}

void FakeCluster::truncate(int32_t id, Offset end, events::TruncationReason reason) {
  logs_[id].resize(end);
  rewrite(id);
  emit(broker(id), events::FollowerTruncating{partition, end, reason});
  emit(broker(id), events::LogTruncated{partition, 0, end, 0});
}

void FakeCluster::erase(int32_t id, Offset offset) {
  logs_[id][offset].batch = {};
  rewrite(id);
}

void FakeCluster::restart(int32_t id, Offset end) {
  world.run_for(1s);
  logs_[id].resize(end);
  start_broker(id, end);
  rewrite(id);
}

void FakeCluster::upgrade(std::string_view release) {
  world.run_for(1s);
  for (const int32_t id : {1, 2, 3}) {
    history.declare_release(broker(id).id(), protocol::Settings{}, protocol::Rules{*protocol::find_release(release)});
    emit(broker(id), sim::ProcessStarted{});
  }
  world.run_for(1s);
}

Epoch FakeCluster::epoch_at(Offset offset) const { return logs_[leader_][offset].epoch; }

void FakeCluster::start_consumer(Offset offset, events::PositionSource source) {
  world.run_for(1s);
  billing->start();
  consumer = billing->next_serial();
  emit(*billing, events::ApplicationStarted{name("billing"), events::CommitMode::after_batch});
  emit(*billing, events::ConsumerStarted{consumer, name("billing"), name("billing"), options_.read_committed,
                                         options_.auto_commit, events::OffsetReset::latest, 45'000, 300'000});
  emit(*billing, events::OwnershipChanged{consumer, partition, events::Ownership::assigned});
  emit(*billing, events::PositionSet{consumer, partition, offset, source});
}

void FakeCluster::hand(Offset offset) {
  emit(*billing, events::RecordHanded{consumer, partition, offset, epoch_at(offset)});
}

void FakeCluster::handle(Offset offset, events::Handling handling) {
  emit(*billing, events::RecordHandled{partition, offset, epoch_at(offset), handling});
}

void FakeCluster::consume(Offset from, Offset to) {
  for (Offset offset = from; offset < to; ++offset) {
    hand(offset);
    handle(offset);
  }
}

void FakeCluster::commit(Offset offset) {
  emit(broker(1), events::OffsetCommitted{name("billing"), partition, offset});
}

}  // namespace klamm::check
