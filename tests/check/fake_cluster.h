// A history written by hand. No broker or client runs: a test publishes their events and fills their disks itself, so
// it can tell of a cluster that behaves in ways that no real one would.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "check/history/history.h"
#include "check/verdict.h"
#include "protocol/events/application.h"
#include "protocol/events/consumer.h"
#include "protocol/events/controller.h"
#include "protocol/events/producer.h"
#include "protocol/events/replication.h"
#include "sim/bytes.h"
#include "sim/world.h"

namespace klamm::check {

namespace events = protocol::events;

// Three brokers hold orders-0, which broker 1 leads with a minimum ISR of 2. `shop` produces and `billing` consumes.
class FakeCluster {
 public:
  struct Options {
    std::string release = "4.2";
    int64_t acks = -1;
    bool idempotent = true;
    bool transactional = false;
    bool has_consumer = false;
    bool read_committed = false;
    int64_t max_in_flight = 5;
    bool auto_commit = false;
  };
  using Brokers = std::vector<int32_t>;
  using Text = std::optional<std::string>;

  explicit FakeCluster(const Options& options);

  sim::Name name(std::string_view text) { return world.names().intern(text); }
  sim::Host& broker(int32_t id) { return world.host(id - 1); }
  template <class Fields>
  void emit(const sim::Host& host, const Fields& fields) {
    world.emit(host.id(), fields);
  }

  // The producer. `send` returns the id by which the others know it.
  int64_t send(int64_t number, const Text& key = std::nullopt, bool tombstone = false);
  void ack(int64_t send, Offset offset = -1);
  void fail(int64_t send);
  void end_transaction(events::TransactionOutcome outcome);
  void bump_epoch();
  // From here on the producer is one of the consumer's, with that transactional id.
  void start_pipeline(std::string_view transactional_id);
  // Sends the output for the record at that offset.
  int64_t forward(Offset offset);

  // The leader stores the send and returns its offset; with `value`, it writes that to its disk instead.
  Offset append(int64_t send, const Text& value = std::nullopt);
  Offset append_marker(bool commit);
  // The followers copy what the leader has beyond their own end, and the leader commits it all.
  void replicate(const Brokers& followers = {1, 2, 3}, Offset last_stable_offset = INT64_MAX);
  // All of the above for one record, with nothing going wrong.
  int64_t produce(int64_t number, const Text& key = std::nullopt);

  void allow_unclean_election(std::string_view topic = "orders");
  void set_isr(const Brokers& isr);
  void elect(int32_t leader, const Brokers& isr, events::Election election = events::Election::in_sync);
  void truncate(int32_t id, Offset end, events::TruncationReason reason = events::TruncationReason::diverging_epoch);
  // Takes a batch off a disk, and tells nobody.
  void erase(int32_t id, Offset offset);
  // Says that a segment file is damaged, and leaves the bytes to the test.
  void corrupt(int32_t id, std::string_view path);
  // Starts a broker whose process has ended, with its log cut to `end`.
  void restart(int32_t id, Offset end);
  // Every broker runs that release from here on, and keeps its logs and roles.
  void upgrade(std::string_view release);

  // The consumer.
  void start_consumer(Offset offset, events::PositionSource source = events::PositionSource::committed);
  void hand(Offset offset);
  void handle(Offset offset, events::Handling handling = events::Handling::processed);
  void consume(Offset from, Offset to);
  void commit(Offset offset);

  // Partition 0 of one of Kafka's own topics, on brokers 1 and 2. Broker 1 leads, and alone has offset 0.
  sim::Name add_internal(std::string_view topic);
  // Broker 2 takes it over two epochs later, with a log that ends there.
  void lose_internal(std::string_view topic, events::Election election, Offset end = 0);

  static constexpr protocol::ProducerId producer_id = 7;

  sim::World world{1};
  History history;
  sim::Name partition;
  sim::Host* shop = nullptr;
  sim::Host* billing = nullptr;
  int64_t producer = 0;
  int64_t consumer = 0;
  Epoch epoch = 0;

 private:
  struct Entry {
    Offset offset;
    Epoch epoch;
    sim::Bytes batch;
  };
  struct Content {
    Text key;
    Text value;
  };

  void start_broker(int32_t id, Offset end);
  void change_partition(events::Election election);
  void change_internal(std::string_view topic, int32_t leader, events::Election election, Offset end = 0);
  void store(int32_t id, const Entry& entry);
  void rewrite(int32_t id);
  Offset end_of(int32_t id) const { return logs_[id].empty() ? Offset{0} : logs_[id].back().offset + 1; }
  Epoch epoch_at(Offset offset) const;

  Options options_;
  std::array<std::vector<Entry>, 4> logs_;  // by broker id
  std::vector<Content> contents_;           // by send
  int32_t leader_ = 1;
  Brokers isr_{1, 2, 3};
  Offset metadata_offset_ = 0;
  int64_t correlation_id_ = 0;
  int64_t producer_epoch_ = 0;
};

}  // namespace klamm::check
