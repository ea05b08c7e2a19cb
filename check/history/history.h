// The checker. It watches a world's events and then says what became of each record: what harm was done, how it came
// about, and whether Kafka promises otherwise. It shares no code with the brokers or the clients that it judges.
//
//   check::History history{world, protocol::Rules{release}};   // before any host starts
//   world.run_until([&] { return history.count(Metric::acked) >= 50; });
//   const check::Verdict verdict = check::judge(history);      // check/verdict.h
//   for (const check::Finding& finding : verdict.findings) fmt::print("{}\n", finding.cause);
//
// history/ gathers facts from events, and wire/ from the bytes of real clients. judges/ find harm in the facts,
// promises/ rule on it, and explain/ puts it into words. timeline/ follows a run for pictures.
//
// Partitions, topics and groups are named as in protocol/events/common.h.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "check/counts.h"
#include "check/history/ids.h"
#include "check/history/record_name.h"
#include "check/history/sources.h"
#include "protocol/events/common.h"
#include "protocol/settings/features.h"
#include "protocol/settings/rules.h"
#include "protocol/settings/settings.h"
#include "sim/event.h"

namespace klamm::sim {
class World;
}

namespace klamm::check {

struct Facts;
class QueueTracker;

// A scenario's producer, consumer or mirror. What its hosts do counts under its name.
struct ClientDeclaration {
  std::string name;
  std::vector<sim::HostId> hosts;
  std::optional<protocol::Rules> rules;  // none for a real client
  // For one that consumes: its group (its own name, if it has none) and what that must read, even if it never runs.
  std::string group;
  std::vector<std::string> topics;
  std::vector<std::string> partitions;  // assigned by hand, instead of topics
  bool read_committed = false;
  bool is_mirror = false;
  bool shares = false;  // its group is a share group
};

// A partition as the controller has it, with its leader's offsets.
struct PartitionState {
  sim::HostId leader = sim::no_host;
  int64_t leader_id = -1;
  Epoch leader_epoch = 0;
  std::span<const int32_t> replicas;  // broker ids; valid as long as the history
  std::span<const int32_t> isr;
  Offset start = 0;
  Offset end = 0;
  Offset high_watermark = 0;
};

class History final : public sim::Observer {
 public:
  // Observes `world` from now on. `release` says what Kafka promises: the release's own rules, with no bug switched.
  History(sim::World& world, const protocol::Rules& release);
  ~History() override;

  // Without this a cluster has the release's rules and defaults.
  void declare_cluster(std::string_view id, const protocol::Settings& settings, const protocol::Rules& rules,
                       const protocol::FeatureLevels& levels = {});
  // That broker or controller has these from its next start on.
  void declare_release(sim::HostId node, const protocol::Settings& settings, const protocol::Rules& rules);
  void declare(const ClientDeclaration& client);
  // Whoever feeds it in the name of real clients says so here.
  Sources& sources();
  // For wire/share_watch.h.
  QueueTracker& queues();
  // The run switches this bug on. If the release had mended it, its harm stays a violation.
  void restore(const protocol::Bug& bug);
  // Adds a line to the story, for what the simulator's own events do not show: an intercept taking effect, a skip, an
  // administrator's request. A clause in the present tense, such as "Produce request 3 from shop is dropped".
  void note(std::string text);

  void observe(const sim::Event& event) override;

  // The queries from here to `caught_up` are cheap enough to ask after every event.

  // A live metric so far. The scope is a client, host, topic or partition; none is the whole run.
  int64_t count(Metric metric, sim::Name scope = sim::Name::none) const;
  int64_t errors(sim::Name error, sim::Name client = sim::Name::none) const;

  // Those that the controllers of a declared cluster have finalized.
  const protocol::FeatureLevels& feature_levels(sim::Name cluster) const;
  // How often that controller has told the active one what it supports.
  int64_t registrations_of_controller(sim::Name cluster, int64_t node) const;

  // Nothing if it does not exist.
  std::optional<PartitionState> partition(sim::Name name) const;
  // With the offsets of that broker's replica instead; nothing if it has none.
  std::optional<PartitionState> partition_on(sim::Name name, sim::HostId broker) const;
  std::vector<sim::Name> partitions_of(sim::Name topic) const;
  // Whether the topic exists and each partition has a running leader that knows it.
  bool topic_is_led(sim::Name topic) const;
  // In the order of the assignment.
  std::vector<sim::HostId> followers_of(sim::Name partition) const;
  std::optional<RecordName> record_at(sim::Name partition, Offset offset, Epoch leader_epoch) const;

  sim::HostId active_controller(sim::Name cluster) const;
  // Its current process is registered and unfenced.
  bool broker_is_up(sim::HostId broker) const;
  // It is up, and in the ISR of each of its partitions with everything committed.
  bool broker_is_in_sync(sim::HostId broker) const;

  // Of a group or a transactional id.
  sim::HostId coordinator_of(sim::Name id) const;
  // The coordinator says so, and its members are exactly the group's running consumers.
  bool group_is_stable(sim::Name group) const;
  // As above, for a group whose consumers are not all known.
  bool coordinator_says_stable(sim::Name group) const;
  // Whether anything is known that the group must read.
  bool has_subscriptions(sim::Name group) const;
  // Its group has members, and it does not assign its partitions by hand.
  bool shares_in_rebalances(sim::HostId host) const;

  // Every partition is led and replicated to its end, running producers await no answer, running groups have read and
  // finished all there is, and what services have promised their callers is stored.
  bool caught_up() const;

  std::vector<sim::HostId> brokers() const;
  std::vector<sim::HostId> object_stores() const;
  // By topic.
  std::map<std::string, int32_t> partition_counts() const;
  // The error on which that producing application gave up with no record sent, or in transactions none committed.
  sim::Name error_before_first_record(sim::HostId host, bool in_transactions) const;
  // Other than a process that ended itself.
  bool had_fault_by(sim::Instant moment) const;
  // Whether a program's framework keeps its own state there, as Kafka Streams does in a changelog.
  bool is_of_framework(sim::Name topic) const;
  // Why there is no such figure under the name of a real client, though the whole run may have it. Empty if there is.
  std::string_view why_unseen(Metric metric, std::string_view scope) const;

  const sim::World& world() const;
  // For the checker itself.
  const Facts& facts() const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace klamm::check
