// The group coordinator against a model that knows only a phase, a generation, who has joined and what is stored.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <rapidcheck/state.h>

#include <array>
#include <set>

#include "tests/broker/groups/group_cluster.h"

namespace klamm::test {
namespace {

constexpr int seats = 3;

enum class Phase { empty, joining, syncing, stable };

struct Model {
  struct Roster {
    Phase phase = Phase::empty;
    int generation = 0;
    std::set<int> members;  // numbered in the order that they were born
  };

  bool is_member(int seat) const { return now.members.contains(holder[seat]); }

  void rebalance() {
    now.phase = Phase::joining;
    if (joined != now.members) return;
    ++now.generation;
    for (const int member : std::exchange(joined, {})) known_generation[member] = now.generation;
    now.phase = now.members.empty() ? Phase::empty : Phase::syncing;
    if (now.members.empty()) stored = now;
  }

  void remove(int member) {
    now.members.erase(member);
    joined.erase(member);
    rebalance();
  }

  // For a request under the generation that the seat's holder was last told.
  ErrorCode check(int seat) const {
    if (!is_member(seat)) return ErrorCode::unknown_member_id;
    return known_generation.at(holder[seat]) == now.generation ? ErrorCode::none : ErrorCode::illegal_generation;
  }

  Roster now;
  Roster stored;
  std::set<int> joined;
  std::array<int, seats> holder{-1, -1, -1};
  std::map<int, int> known_generation;
  std::array<Offset, 2> offsets{no_offset, no_offset};
};

struct System {
  std::vector<TestMember*> among(const std::set<int>& numbers) {
    std::vector<TestMember*> found;
    found.reserve(numbers.size());
    for (const int number : numbers) found.push_back(&members[number]);
    return found;
  }

  // Sessions never end by accident: every command renews them.
  void expect_like(const Model& model) {
    kafka.let_settle();
    std::set<int> waiting;
    for (auto& [number, answer] : joins) {
      if (answer && *answer) kafka.joined(members[number], std::exchange(answer, nullptr));
      if (answer) waiting.insert(number);
    }
    RC_ASSERT(waiting == model.joined);

    const DescribeGroupsResponse::Group group = kafka.describe();
    const std::array<std::string, 4> names{"Empty", "PreparingRebalance", "CompletingRebalance", "Stable"};
    RC_ASSERT((group.group_state == "Dead" ? "Empty" : group.group_state) == names[static_cast<int>(model.now.phase)]);
    std::set<std::string> described, expected;
    for (const auto& member : group.members) described.insert(member.member_id);
    for (const int number : model.now.members) {
      expected.insert(members[number].id);
      RC_ASSERT(members[number].generation == model.known_generation.at(number));
      kafka.heartbeat(members[number]);
    }
    RC_ASSERT(described == expected);
    for (const PartitionIndex index : std::vector<PartitionIndex>{0, 1})
      RC_ASSERT(kafka.committed(index) == model.offsets[index]);
  }

  GroupCluster kafka{{}};
  std::map<int, TestMember> members;
  std::map<int, Awaited<JoinGroupRequest>> joins;
};

struct Step : rc::state::Command<Model, System> {
  virtual void act(const Model& before, System& system) const = 0;
  virtual const char* name() const = 0;

  void run(const Model& before, System& system) const final {
    act(before, system);
    system.expect_like(nextState(before));
  }
  void show(std::ostream& out) const final { out << name() << '(' << seat << ')'; }

  int seat = *rc::gen::resize(100, rc::gen::inRange(0, seats));
};

// A member rejoins with another subscription; any other seat gets a new member.
struct Join : Step {
  const char* name() const override { return "Join"; }
  void checkPreconditions(const Model& model) const override { RC_PRE(!model.joined.contains(model.holder[seat])); }
  void apply(Model& model) const override {
    if (!model.is_member(seat)) {
      model.holder[seat] = static_cast<int>(model.known_generation.size());
      model.known_generation[model.holder[seat]] = -1;
    }
    model.now.members.insert(model.holder[seat]);
    model.joined.insert(model.holder[seat]);
    model.rebalance();
  }
  void act(const Model& before, System& system) const override {
    const int number = nextState(before).holder[seat];
    TestMember& member = system.members[number];
    member.topics.push_back("more");
    member.rebalance_timeout_ms = 3'600'000;
    system.joins[number] = system.kafka.join(member);
  }
};

struct SyncAll : Step {
  const char* name() const override { return "SyncAll"; }
  void checkPreconditions(const Model& model) const override { RC_PRE(model.now.phase == Phase::syncing); }
  void apply(Model& model) const override {
    model.now.phase = Phase::stable;
    model.stored = model.now;
  }
  void act(const Model& before, System& system) const override {
    const std::vector<TestMember*> members = system.among(before.now.members);
    std::map<std::string, Awaited<SyncGroupRequest>> answers;
    for (const TestMember* member : members) answers[member->id] = system.kafka.sync(*member, members);
    for (const auto& [member_id, answer] : answers) {
      RC_ASSERT(std::string{system.kafka.await(answer).assignment.text()} == member_id);
    }
  }
};

struct OnceSeated : Step {
  void checkPreconditions(const Model& model) const override { RC_PRE(model.holder[seat] >= 0); }
};

struct Heartbeat : OnceSeated {
  const char* name() const override { return "Heartbeat"; }
  void act(const Model& before, System& system) const override {
    ErrorCode expected = before.check(seat);
    if (expected == ErrorCode::none && before.now.phase == Phase::joining) expected = ErrorCode::rebalance_in_progress;
    RC_ASSERT(system.kafka.heartbeat(system.members[before.holder[seat]]) == expected);
  }
};

struct Leave : OnceSeated {
  const char* name() const override { return "Leave"; }
  void apply(Model& model) const override {
    if (model.is_member(seat)) model.remove(model.holder[seat]);
  }
  void act(const Model& before, System& system) const override {
    const ErrorCode expected = before.is_member(seat) ? ErrorCode::none : ErrorCode::unknown_member_id;
    RC_ASSERT(system.kafka.leave(system.members[before.holder[seat]]) == expected);
  }
};

struct Commit : OnceSeated {
  const char* name() const override { return "Commit"; }
  bool is_accepted(const Model& model) const {
    if (model.now.phase == Phase::empty) return model.known_generation.at(model.holder[seat]) < 0;
    return model.check(seat) == ErrorCode::none && model.now.phase != Phase::syncing;
  }
  void apply(Model& model) const override {
    if (is_accepted(model)) model.offsets[seat % 2] = offset;
  }
  void act(const Model& before, System& system) const override {
    const ErrorCode error =
        system.kafka.commit(system.members[before.holder[seat]], PartitionIndex::of(seat % 2), offset);
    RC_ASSERT((error == ErrorCode::none) == is_accepted(before));
  }

  Offset offset = Offset::of(*rc::gen::resize(100, rc::gen::inRange(0, 1000)));
};

struct FallSilent : Step {
  const char* name() const override { return "FallSilent"; }
  void checkPreconditions(const Model& model) const override {
    RC_PRE(model.is_member(seat) && !model.joined.contains(model.holder[seat]));
    // A member that was told of a generation which was never stored cannot renew its session.
    for (const int member : model.now.members) {
      RC_PRE(model.joined.contains(member) || model.known_generation.at(member) == model.now.generation);
    }
  }
  void apply(Model& model) const override { model.remove(model.holder[seat]); }
  void act(const Model& before, System& system) const override {
    system.kafka.keep_alive(system.among(nextState(before).now.members), 31s);
  }
};

// The new coordinator knows the last generation that was stored, and every offset.
struct MoveCoordinator : Step {
  const char* name() const override { return "MoveCoordinator"; }
  void apply(Model& model) const override {
    model.now = model.stored;
    model.joined.clear();
  }
  void act(const Model& /*before*/, System& system) const override { system.kafka.restart(system.kafka.coordinator()); }
};

RC_GTEST_PROP(GroupCoordinator, BehavesAsItsModel, ()) {
  const auto steps = rc::state::gen::execOneOfWithArgs<Join, Join, Join, SyncAll, SyncAll, Heartbeat, Leave, Commit,
                                                       Commit, FallSilent, MoveCoordinator>();
  const auto script = *rc::gen::scale(0.5, rc::state::gen::commands(Model{}, steps));
  System system;
  rc::state::runAll(script, Model{}, system);
}

}  // namespace
}  // namespace klamm::test
