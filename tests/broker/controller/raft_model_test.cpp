// Raft against a model that is only a list of values: whatever the network and crashes do, the voters agree on one
// committed sequence, it keeps the order of the proposals, and a connected majority can always add to it.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <rapidcheck/state.h>

#include <map>

#include "broker/controller/raft/consensus.h"

namespace klamm::broker::raft {
namespace {

struct Model {
  int voters = 3;
  // Values are numbered from 0 as they are proposed.
  std::vector<bool> must_be_committed;
};

// Voters joined by a network that delays, reorders, repeats and loses.
class Voters {
 public:
  explicit Voters(int count) : durable_batches_(count) {
    for (int id = 0; id < count; ++id) ids_.push_back(NodeId::of(id));
    for (const NodeId id : ids_) nodes_.emplace_back(id, ids_, ElectionState{}, RaftLog{});
  }

  Consensus& node(NodeId id) { return nodes_[id]; }

  void time_out(NodeId id) {
    node(id).time_out();
    settle(id);
  }

  void propose(NodeId id, const std::string& value) {
    if (node(id).role() != Role::leader) return;
    const Offset end = node(id).log().end().offset;
    node(id).log().append({node(id).epoch(), end, end + 1, sim::Bytes::copy_of(value)});
  }

  void sync(NodeId id) {
    durable_batches_[id] = node(id).log().batches().size();
    node(id).on_durable(node(id).log().end());
    settle(id);
  }

  // A power loss keeps what was synced and some of the rest.
  void crash(NodeId id, size_t unsynced_kept) {
    RaftLog log = node(id).log();
    log.truncate_to(Offset::of(durable_batches_[id] + unsynced_kept));
    nodes_[id] = Consensus{id, ids_, node(id).election(), std::move(log)};
  }

  // Whatever `from` has to say to `to`. A fetch brings at most `max_batches`.
  void send(NodeId from, NodeId to, size_t max_batches) {
    if (from == to) return;
    if (const std::optional<VoteAsk> ask = node(from).vote_ask_for(to)) {
      post(to, [=, this] {
        const VoteAnswer answer = node(to).on_vote(*ask);
        post(from, [=, this] { node(from).on_vote_answer(to, *ask, answer); });
      });
    } else if (node(from).role() == Role::leader) {
      post(to, [=, this, view = node(from).view()] {
        node(to).observe(view);
        post(from, [=, this, answer = node(to).view()] { node(from).observe(answer); });
      });
    } else if (node(from).role() == Role::follower && node(from).view().leader == to) {
      sync(from);
      post(to, [=, this, ask = node(from).fetch_ask()] {
        node(to).on_fetch(ask);
        FetchAnswer answer = node(to).answer_fetch(ask);
        answer.batches.resize(std::min(answer.batches.size(), max_batches));
        post(from, [=, this] { node(from).on_fetch_answer(ask, answer); });
      });
    }
  }

  size_t in_transit() const { return messages_.size(); }

  void deliver(size_t index, bool keeps_a_copy) {
    const Message message = messages_[index];
    if (!keeps_a_copy) messages_.erase(messages_.begin() + static_cast<ptrdiff_t>(index));
    message.effect();
    settle(message.to);
  }

  void exchange(NodeId from, NodeId to, size_t max_batches) {
    const size_t before = in_transit();
    send(from, to, max_batches);
    while (in_transit() > before) deliver(before, false);
  }

  void talk_among(const std::vector<NodeId>& group, int rounds, size_t max_batches) {
    for (int round = 0; round < rounds; ++round) {
      for (const NodeId from : group) {
        for (const NodeId to : group) exchange(from, to, max_batches);
      }
    }
  }

  // Timers run out one after another until the group has a leader that all of it follows.
  NodeId elect_among(const std::vector<NodeId>& group) {
    for (size_t attempt = 0; attempt < 4 * group.size(); ++attempt) {
      talk_among(group, 3, SIZE_MAX);
      const Leadership view = node(group[0]).view();
      const auto agrees = [&](NodeId id) { return node(id).view() == view; };
      const auto leads = [&](NodeId id) { return node(id).role() == Role::leader; };
      const auto stands = [&](NodeId id) { return node(id).role() == Role::prospective; };
      if (std::all_of(group.begin(), group.end(), agrees) && std::any_of(group.begin(), group.end(), leads) &&
          std::none_of(group.begin(), group.end(), stands)) {
        return view.leader;
      }
      time_out(group[attempt % group.size()]);
    }
    RC_FAIL("a connected majority elected nobody");
  }

  void check_against(const Model& model) const {
    size_t next = 0;
    for (const Batch& batch : committed_) {
      if (batch.bytes.empty()) continue;
      const size_t value = std::stoul(std::string{batch.bytes.text()});
      RC_ASSERT(value >= next);
      for (; next < value; ++next) RC_ASSERT_FALSE(model.must_be_committed[next]);
      ++next;
    }
    for (; next < model.must_be_committed.size(); ++next) RC_ASSERT_FALSE(model.must_be_committed[next]);
  }

 private:
  struct Message {
    NodeId to;
    std::function<void()> effect;
  };

  void post(NodeId to, std::function<void()> effect) { messages_.push_back({to, std::move(effect)}); }

  size_t durable_copies_of(const Batch& batch) {
    const auto offset = static_cast<size_t>(batch.base_offset);
    return std::count_if(ids_.begin(), ids_.end(), [&](NodeId id) {
      return offset < durable_batches_[id] && node(id).log().batches()[offset].epoch == batch.epoch;
    });
  }

  void settle(NodeId id) {
    const Consensus& voter = node(id);
    const auto batches = [&] { return voter.log().batches(); };
    durable_batches_[id] = std::min(durable_batches_[id], batches().size());
    if (voter.role() == Role::leader) {
      RC_ASSERT(leaders_.emplace(voter.epoch(), id).first->second == id);
      if (voter.log().end().epoch != voter.epoch()) {
        propose(id, "");
        if (voter.epoch() % 3 != 0) return sync(id);
      }
    }
    RC_ASSERT(voter.high_watermark() <= voter.log().end().offset);
    for (size_t offset = 0; offset < static_cast<size_t>(voter.high_watermark()); ++offset) {
      if (offset == committed_.size()) {
        committed_.push_back(batches()[offset]);
        RC_ASSERT(durable_copies_of(committed_.back()) >= voter.majority());
      }
      RC_ASSERT(committed_[offset].epoch == batches()[offset].epoch);
      RC_ASSERT(committed_[offset].bytes.text() == batches()[offset].bytes.text());
    }
  }

  std::vector<NodeId> ids_;
  std::vector<Consensus> nodes_;
  std::vector<size_t> durable_batches_;
  std::vector<Message> messages_;
  std::map<Epoch, NodeId> leaders_;
  std::vector<Batch> committed_;
};

int below(int bound) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, bound)); }

// Every command is about one voter and a majority that begins with it.
struct Command : rc::state::Command<Model, Voters> {
  explicit Command(const Model& model) : voter(NodeId::of(below(model.voters))), amount(below(4)) {
    const int stride = 1 + below(std::max(1, model.voters - 1));
    for (int member = 0; member <= model.voters / 2; ++member) {
      majority.push_back(NodeId::of((voter.value() + member * stride) % model.voters));
    }
  }

  void run(const Model& before, Voters& voters) const final {
    act(std::to_string(before.must_be_committed.size()), voters);
    voters.check_against(nextState(before));
  }
  void show(std::ostream& out) const final { out << name() << ' ' << rc::toString(majority) << ' ' << amount; }

  virtual const char* name() const = 0;
  virtual void act(const std::string& next_value, Voters& voters) const = 0;

  NodeId voter;
  size_t amount;
  std::vector<NodeId> majority;
};

struct Stand : Command {
  using Command::Command;
  const char* name() const override { return "stand"; }
  void act(const std::string& /*next_value*/, Voters& voters) const override {
    for (size_t member = majority.size(); member-- > 0;) voters.time_out(majority[member]);
    for (size_t round = 0; round < amount; ++round) {
      for (const NodeId other : majority) voters.exchange(voter, other, 1);
    }
  }
};

// Two voters pass the pre-vote before either asks for real votes.
struct Race : Command {
  explicit Race(const Model& model) : Command(model), rival(NodeId::of(below(model.voters))) {}
  const char* name() const override { return "race"; }
  void act(const std::string& /*next_value*/, Voters& voters) const override {
    voters.time_out(rival);
    for (const NodeId member : majority) voters.time_out(member);
    for (int round = 0; round < 2; ++round) {
      for (const NodeId candidate : {voter, rival}) {
        for (size_t member = 1; member < majority.size(); ++member) voters.exchange(candidate, majority[member], 1);
      }
    }
  }

  NodeId rival;
};

struct Talk : Command {
  using Command::Command;
  const char* name() const override { return "talk"; }
  void act(const std::string& /*next_value*/, Voters& voters) const override {
    voters.talk_among(majority, static_cast<int>(amount), 1);
  }
};

struct Send : Command {
  using Command::Command;
  const char* name() const override { return "send"; }
  void act(const std::string& /*next_value*/, Voters& voters) const override {
    for (const NodeId other : majority) voters.send(voter, other, amount);
  }
};

struct Deliver : Command {
  using Command::Command;
  const char* name() const override { return "deliver"; }
  void act(const std::string& /*next_value*/, Voters& voters) const override {
    for (const NodeId pick : majority) {
      if (voters.in_transit() > 0) voters.deliver(static_cast<size_t>(pick) * 7 % voters.in_transit(), amount == 0);
    }
  }
};

struct Crash : Command {
  using Command::Command;
  const char* name() const override { return "crash"; }
  void act(const std::string& /*next_value*/, Voters& voters) const override { voters.crash(voter, amount / 2); }
};

struct Propose : Command {
  using Command::Command;
  const char* name() const override { return "propose"; }
  void apply(Model& model) const override { model.must_be_committed.push_back(false); }
  void act(const std::string& next_value, Voters& voters) const override {
    const auto leads = [&](NodeId id) { return voters.node(id).role() == Role::leader; };
    const auto leader = std::find_if(majority.begin(), majority.end(), leads);
    if (leader == majority.end()) return;
    voters.propose(*leader, next_value);
    if (amount > 0) voters.sync(*leader);
  }
};

struct Commit : Command {
  using Command::Command;
  const char* name() const override { return "commit"; }
  void apply(Model& model) const override { model.must_be_committed.push_back(true); }
  void act(const std::string& next_value, Voters& voters) const override {
    const NodeId leader = voters.elect_among(majority);
    voters.propose(leader, next_value);
    voters.sync(leader);
    // A follower may need a fetch for each epoch that it has to truncate.
    for (int round = 0; round < 2 + voters.node(leader).epoch(); ++round) {
      if (voters.node(leader).high_watermark() < voters.node(leader).log().end().offset) {
        voters.talk_among(majority, 1, SIZE_MAX);
      }
    }
  }
};

RC_GTEST_PROP(Raft, AgreesWithTheModel, ()) {
  const Model model{*rc::gen::element(1, 3, 3, 3, 5), {}};
  Voters voters{model.voters};
  rc::state::check(
      model, voters,
      rc::state::gen::execOneOfWithArgs<Stand, Race, Talk, Talk, Send, Deliver, Crash, Propose, Propose, Commit>());
}

TEST(Raft, CopiesOfAnEarlierEpochsRecordDoNotCommitIt) {
  Voters voters{3};
  const NodeId first = voters.elect_among({0, 1});
  voters.talk_among({0, 1}, 2, 1);
  voters.propose(first, "0");
  voters.sync(first);
  const NodeId other = NodeId::of(1 - first);
  for (const NodeId id : {first, other}) voters.crash(id, 0);

  voters.time_out(first);
  for (int round = 0; round < 3; ++round) voters.exchange(first, other, 1);
  ASSERT_EQ(voters.node(first).role(), Role::leader);
  voters.sync(first);
  voters.exchange(other, first, 1);  // brings the old record
  voters.exchange(other, first, 1);  // acknowledges it, and brings the first of the new epoch
  EXPECT_EQ(voters.node(first).high_watermark(), 0);
  voters.exchange(other, first, 1);
  EXPECT_EQ(voters.node(first).high_watermark(), 3);
}

TEST(Raft, AVoterThatWasCutOffDoesNotDisturbTheLeader) {
  Voters voters{3};
  const NodeId leader = voters.elect_among({0, 1, 2});
  const Leadership before = voters.node(leader).view();
  const NodeId loner = NodeId::of((leader.value() + 1) % 3);
  for (int timeouts = 0; timeouts < 5; ++timeouts) voters.time_out(loner);
  voters.talk_among({0, 1, 2}, 3, 1);
  EXPECT_EQ(voters.node(leader).view(), before);
  EXPECT_EQ(voters.node(loner).role(), Role::follower);
}

}  // namespace
}  // namespace klamm::broker::raft
