// The transaction coordinator against a model that knows one epoch, one open transaction and the logs it leads to.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <rapidcheck/state.h>

#include <array>
#include <set>

#include "tests/broker/transactions/transaction_cluster.h"

namespace klamm::test {
namespace {

constexpr int32_t timeout_ms = 40'000;

struct Model {
  bool is_open() const { return !written.empty() || sent_offset; }

  void end(bool commit) {
    for (const PartitionIndex index : std::exchange(written, {})) logs[index] += commit ? 'C' : 'A';
    if (commit && sent_offset) committed_offset = *sent_offset;
    sent_offset.reset();
    last_commit = commit;
  }

  bool bumps_epoch = false;
  int epoch = 0;
  bool timed_out = false;
  bool has_zombie = false;
  std::optional<bool> last_commit = {};  // how the last transaction since InitProducerId ended
  std::set<PartitionIndex> written = {};
  std::optional<Offset> sent_offset = {};
  int moves_while_open = 0;
  std::array<std::string, 2> logs = {};
  Offset committed_offset = no_offset;
};

struct System {
  explicit System(bool bumps_epoch)
      : kafka({.release = bumps_epoch ? "4.2" : "3.9"}), producer{bumps_epoch, timeout_ms} {
    kafka.init(producer);
  }

  void expect_like(const Model& model) {
    if (!model.timed_out) RC_ASSERT(producer.epoch == model.epoch);
    for (const PartitionIndex index : std::vector<PartitionIndex>{0, 1})
      RC_ASSERT(kafka.log_of(index) == model.logs[index]);
    RC_ASSERT(kafka.fetch_offset(0).committed_offset == model.committed_offset);
    const bool is_unstable = kafka.fetch_offset(0, true).error_code == ErrorCode::unstable_offset_commit;
    RC_ASSERT(is_unstable == model.sent_offset.has_value());
  }

  TransactionCluster kafka;
  TestProducer producer;
  TestProducer zombie;
};

struct Step : rc::state::Command<Model, System> {
  virtual void act(const Model& before, System& system) const = 0;
  virtual const char* name() const = 0;

  void checkPreconditions(const Model& model) const override { RC_PRE(!model.timed_out); }
  void run(const Model& before, System& system) const final {
    act(before, system);
    system.expect_like(nextState(before));
  }
  void show(std::ostream& out) const final { out << name() << '(' << choice << ')'; }
  PartitionIndex partition() const { return PartitionIndex::of(choice % 2); }

  int choice = *rc::gen::resize(100, rc::gen::inRange(0, 100));
};

struct Write : Step {
  const char* name() const override { return "Write"; }
  void apply(Model& model) const override {
    model.written.insert(partition());
    model.logs[partition()] += 'r';
  }
  void act(const Model& /*before*/, System& system) const override {
    RC_ASSERT(system.kafka.write(system.producer, partition()) == ErrorCode::none);
  }
};

struct SendOffset : Step {
  const char* name() const override { return "SendOffset"; }
  void apply(Model& model) const override { model.sent_offset = Offset::of(choice); }
  void act(const Model& /*before*/, System& system) const override {
    RC_ASSERT(system.kafka.send_offset(system.producer, Offset::of(choice)) == ErrorCode::none);
  }
};

struct End : Step {
  const char* name() const override { return "End"; }
  bool commit() const { return choice % 2 == 0; }
  // With nothing open, version 2 allows an abort, and version 1 a repeat.
  bool succeeds(const Model& model) const {
    return model.is_open() || (model.bumps_epoch ? !commit() : model.last_commit == commit());
  }
  void apply(Model& model) const override {
    if (!succeeds(model)) return;
    model.end(commit());
    if (model.bumps_epoch) ++model.epoch;
  }
  void act(const Model& before, System& system) const override {
    const ErrorCode expected = succeeds(before) ? ErrorCode::none : ErrorCode::invalid_txn_state;
    RC_ASSERT(system.kafka.end(system.producer, commit()) == expected);
  }
};

struct TakeOver : Step {
  const char* name() const override { return "TakeOver"; }
  void checkPreconditions(const Model& /*model*/) const override {}
  void apply(Model& model) const override {
    model.epoch += model.is_open() ? 2 : 1;
    model.end(false);
    model.last_commit.reset();
    model.timed_out = false;
    model.has_zombie = true;
  }
  void act(const Model& before, System& system) const override {
    system.zombie = std::exchange(system.producer, {before.bumps_epoch, timeout_ms});
    if (before.is_open()) RC_ASSERT(system.kafka.init(system.producer) == ErrorCode::concurrent_transactions);
    RC_ASSERT(system.kafka.init(system.producer) == ErrorCode::none);
    RC_ASSERT(system.producer.id == system.zombie.id);
  }
};

struct ZombieActs : Step {
  const char* name() const override { return "ZombieActs"; }
  void checkPreconditions(const Model& model) const override { RC_PRE(model.has_zombie); }
  void act(const Model& before, System& system) const override {
    TestProducer zombie = system.zombie;
    RC_ASSERT(system.kafka.produce(zombie, partition()) != ErrorCode::none);
    RC_ASSERT(system.kafka.send_offset(zombie, Offset::of(choice)) != ErrorCode::none);
    RC_ASSERT(system.kafka.end(zombie, true) != ErrorCode::none);
    // Kafka aborts an open transaction before it looks at the epoch in InitProducerId.
    if (!before.is_open()) RC_ASSERT(system.kafka.init(zombie) == ErrorCode::producer_fenced);
  }
};

struct TimeOut : Step {
  const char* name() const override { return "TimeOut"; }
  void checkPreconditions(const Model& model) const override { RC_PRE(model.is_open()); }
  void apply(Model& model) const override {
    model.end(false);
    ++model.epoch;
    model.timed_out = true;
  }
  void act(const Model& /*before*/, System& system) const override {
    system.kafka.world.run_for(sim::millis(timeout_ms) + 11s);
    RC_ASSERT(system.kafka.end(system.producer, true) != ErrorCode::none);
  }
};

// Moves both coordinators and the partitions' leaders about, which changes nothing.
struct RestartBroker : Step {
  const char* name() const override { return "RestartBroker"; }
  // Each takes some seconds of the transaction's time.
  void checkPreconditions(const Model& model) const override { RC_PRE(!model.is_open() || model.moves_while_open < 3); }
  void apply(Model& model) const override { model.moves_while_open = model.is_open() ? model.moves_while_open + 1 : 0; }
  void act(const Model& /*before*/, System& system) const override { system.kafka.restart(NodeId::of(choice % 2 + 1)); }
};

RC_GTEST_PROP(TransactionCoordinator, BehavesAsItsModel, (bool bumps_epoch)) {
  const Model start{.bumps_epoch = bumps_epoch};
  const auto steps = rc::state::gen::execOneOfWithArgs<Write, Write, SendOffset, End, End, TakeOver, ZombieActs,
                                                       TimeOut, RestartBroker>();
  const auto script = *rc::gen::scale(0.4, rc::state::gen::commands(start, steps));
  System system{bumps_epoch};
  rc::state::runAll(script, start, system);
}

}  // namespace
}  // namespace klamm::test
