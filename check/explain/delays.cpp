// Explains the measures of consumers: what a record waited for, and how a group shared its work.
#include <fmt/core.h>

#include "check/explain/measure_query.h"
#include "check/explain/tiers.h"
#include "sim/text/figures.h"
#include "sim/text/words.h"

namespace klamm::check {
namespace {

// Twice the default of group.initial.rebalance.delay.ms, which each new member can prolong, and a little more.
constexpr sim::Duration first_rebalance_time = 7s;
// Under the consumer protocol a handover takes up to two heartbeats, which are 5 s apart by default, and a little more.
constexpr sim::Duration handover_time = 12s;

// The longest that a record waited between becoming readable and being finished.
class Wait {
 public:
  Wait(const MeasureQuery& query, const GroupFacts& group, const Delay& delay)
      : query_(query),
        facts_(query.facts),
        say_(query.say),
        group_(group),
        copy_(facts_.copies[delay.copy]),
        partition_(facts_.partitions[copy_.partition]),
        consumer_(facts_.consumers[delay.consumer]),
        from_(copy_.readable_at),
        to_(from_ + delay.length) {}

  Explanation explanation() const {
    for (const auto reason :
         {&Wait::open_transaction, &Wait::dead_end, &Wait::dead_member, &Wait::late_start, &Wait::follower_behind,
          &Wait::object_store, &Wait::slowest_member, &Wait::next_heartbeat, &Wait::other_partitions, &Wait::backlog}) {
      if (std::optional<Explanation> found = (this->*reason)()) return *found;
    }
    const std::string because = say_.because(from_, to_, {consumer_.host, copy_.leader});
    const bool is_new = because.empty() && !speaks_consumer_protocol() && group_.generation > 0 &&
                        to_ - consumer_.started_at < first_rebalance_time;
    if (is_new)
      return told(Reason::first_rebalance, client() + " had only just started, and a new group waits for more members");
    return told(Reason::not_reading, client() + " was not reading meanwhile" + because);
  }

 private:
  const std::string& client() const { return say_.name(consumer_.client); }
  bool speaks_consumer_protocol() const { return facts_.hosts[consumer_.host].speaks_consumer_protocol; }
  bool is_late_in_the_wait(sim::Instant at) const { return at <= to_ && at - from_ > (to_ - from_) / 2; }

  Explanation told(Reason reason, const std::string& why) const {
    return {reason,
            say_.record(copy_.record),
            fmt::format("{} was in {} from {} and finished only at {}: {}", say_.record(copy_.record),
                        say_.name(partition_.name), say_.at(from_), say_.at(to_), why),
            {.partition = copy_.partition, .group = consumer_.group, .consumer = facts_.id_of(consumer_)}};
  }

  std::optional<Explanation> open_transaction() const {
    if (consumer_.settings.read_committed == 0) return std::nullopt;
    for (const Copy& open : facts_.copies) {
      if (open.partition != copy_.partition || open.offset > copy_.offset || !is_late_in_the_wait(open.marked_at))
        continue;
      const ProducerFacts& producer = facts_.producers[facts_.sends[open.send].producer];
      const bool died = facts_.time_of(producer.ending) < open.marked_at;
      Explanation explanation = told(
          Reason::open_transaction,
          fmt::format(
              "read_committed stops at the oldest open transaction, and that of {} (from offset {}) ended only at {}{}",
              say_.name(producer.client), open.offset, say_.at(open.marked_at),
              died ? "; " + say_.fault(producer.ending) : ""));
      explanation.evidence.producer = facts_.sends[open.send].producer;
      return explanation;
    }
    return std::nullopt;
  }

  std::optional<Explanation> dead_member() const {
    for (const Disruption& eviction : group_.disrupted_by(DisruptionKind::session_timeout)) {
      if (!is_late_in_the_wait(eviction.at)) continue;
      Explanation explanation =
          told(Reason::dead_member,
               fmt::format("a silent member kept its partitions until {} ({}) ran out at {}{}",
                           say_.session_setting(group_, eviction), span_text(sim::millis(eviction.amount)),
                           say_.at(eviction.at), say_.silence_of_member(group_, eviction)));
      // It is that member's session which counts.
      if (const ConsumerFacts* member = say_.evicted(group_, eviction); member && member->client != consumer_.client)
        explanation.evidence.consumer = facts_.id_of(*member);
      return explanation;
    }
    return std::nullopt;
  }

  std::optional<Explanation> slowest_member() const {
    const Standstill& standstill = group_.progress.get(copy_.partition).longest_standstill;
    const sim::Duration waited = standstill.to - std::max(standstill.from, from_);
    if (speaks_consumer_protocol() || standstill.to > to_ || waited < std::max(handover_time, (to_ - from_) / 2))
      return std::nullopt;
    return told(
        Reason::slowest_member,
        fmt::format("its partition was given up for a rebalance at {}, and a classic group hands none out until "
                    "its slowest member has joined again, at {}",
                    say_.at(standstill.from), say_.at(standstill.to)));
  }

  std::optional<Explanation> next_heartbeat() const {
    const sim::Instant assigned_at = consumer_.positions.get(copy_.partition).assigned_at;
    if (!speaks_consumer_protocol() || !is_late_in_the_wait(assigned_at) || to_ - from_ > handover_time ||
        assigned_at - consumer_.started_at < 1s || !say_.because(from_, to_, {copy_.leader}).empty())
      return std::nullopt;
    return told(Reason::next_heartbeat,
                fmt::format("{} got the partition at {}, as under the consumer protocol each member hears of a change "
                            "only at its next heartbeat",
                            say_.host(consumer_.host), say_.at(assigned_at)));
  }

  std::optional<Explanation> late_start() const {
    const sim::Instant middle = from_ + (to_ - from_) / 2;
    const auto starts_in_time = [&](const ConsumerFacts& other) {
      return other.group == consumer_.group && other.started_at <= middle && facts_.time_of(other.ending) > middle;
    };
    if (std::ranges::any_of(facts_.consumers, starts_in_time)) return std::nullopt;
    return told(Reason::not_running,
                fmt::format("{} started only at {}", say_.host(consumer_.host), say_.at(consumer_.started_at)));
  }

  std::optional<Explanation> object_store() const {
    const std::optional<StoreDelay> delay =
        explain_store_delay(facts_, group_, copy_.partition, std::max(from_, consumer_.started_at), to_);
    if (!delay) return std::nullopt;
    return told(delay->starves ? Reason::store_starves : Reason::store_is_slow, delay->why);
  }

  std::optional<Explanation> dead_end() const {
    const FaultId id = facts_.dead_end_of(consumer_.host, from_, to_);
    // One that it soon got over has not held it up.
    if (id == none || to_ - facts_.faults[id].from < (to_ - from_) / 4) return std::nullopt;
    Explanation explanation = told(Reason::dead_end, say_.fault(id));
    explanation.evidence.fault = id;
    return explanation;
  }

  // Halfway through the wait the consumer was with a follower, which could not give it the record.
  std::optional<Explanation> follower_behind() const {
    const sim::Instant middle = from_ + (to_ - from_) / 2;
    const auto read = std::ranges::find_if(partition_.follower_reads, [&](const FollowerRead& each) {
      return each.host == consumer_.host && consumer_.started_at <= each.from && each.from <= middle &&
             middle < each.until;
    });
    const ReplicaFacts* replica =
        read != partition_.follower_reads.end() ? partition_.replica_on(read->follower) : nullptr;
    if (replica == nullptr) return std::nullopt;
    const bool had_it = std::ranges::any_of(replica->high_watermarks, [&](const auto& learnt) {
      return learnt.first <= middle && learnt.second > copy_.offset;
    });
    FaultId fault = say_.fault_during(from_, middle, {replica->host});
    if (fault != none && facts_.faults[fault].host != replica->host && facts_.faults[fault].peer != replica->host)
      fault = none;
    if (had_it && (fault == none || !takes_down(facts_.faults[fault].kind))) return std::nullopt;

    const std::string why =
        fault != none
            ? say_.because(fault)
            : ", which hands out a record only once an answer from the leader has told it the new high watermark";
    Explanation explanation = told(
        Reason::follower_behind,
        fmt::format("{} was reading from the follower {}{}", say_.host(consumer_.host), say_.host(replica->host), why));
    explanation.evidence.host = replica->host;
    explanation.evidence.at = from_;
    explanation.evidence.fault = fault;
    explanation.length = to_ - from_;
    return explanation;
  }

  // How many records its consumer finished during the wait: of the same partition, and of others.
  std::pair<int64_t, int64_t> work_meanwhile() const {
    std::pair<int64_t, int64_t> work;
    for (CopyId id = 0; id < std::ssize(facts_.copies); ++id) {
      const Copy& other = facts_.copies[id];
      const Reading& reading = facts_.reading_of(group_, other.record);
      if (group_.copies.get(id).finished_by == none || reading.finished_at < from_ || reading.finished_at >= to_)
        continue;
      if (other.partition == copy_.partition) {
        ++work.first;
      } else if (&facts_.consumers[reading.handed_to] == &consumer_) {
        ++work.second;
      }
    }
    return work;
  }

  std::optional<Explanation> other_partitions() const {
    const auto [own, others] = work_meanwhile();
    if (others <= 10 * std::max<int64_t>(own, 1)) return std::nullopt;
    return told(
        Reason::other_partitions,
        fmt::format(
            "{} first worked through {} of other partitions, since poll() drains one partition's fetch before the next",
            say_.host(consumer_.host), counted(others, "record")));
  }

  std::optional<Explanation> backlog() const {
    const auto [own, others] = work_meanwhile();
    if (own + others == 0) return std::nullopt;
    const int64_t partitions = std::ssize(facts_.topics.at(partition_.topic).partitions);
    const bool is_skewed = partitions > 1 && query_.figure(Metric::skew, partition_.topic) * partitions > 175;
    Explanation explanation =
        told(Reason::backlog, fmt::format("{} had {} to finish before it, at {} each", say_.host(consumer_.host),
                                          counted(own + others, "record"), span_text((to_ - from_) / (own + others))));
    if (const std::optional<HotKey> hot = is_skewed ? find_hot_key(facts_, partition_) : std::nullopt) {
      explanation.cause += fmt::format("; most have the key {}", hot->key);
      explanation.key = hot->key;
    }
    return explanation;
  }

  const MeasureQuery& query_;
  const Facts& facts_;
  const Narrator& say_;
  const GroupFacts& group_;
  const Copy copy_;
  const PartitionFacts& partition_;
  const ConsumerFacts& consumer_;
  sim::Instant from_;
  sim::Instant to_;
};

std::vector<PartitionId> partitions_read_by(const Facts& facts, const GroupFacts& group) {
  std::vector<PartitionId> read;
  for (PartitionId id = 0; id < std::ssize(facts.partitions); ++id) {
    if (facts.partitions[id].exists() && group.progress.get(id).client != sim::Name::none) read.push_back(id);
  }
  return read;
}

}  // namespace

std::optional<Explanation> explain_delay(const MeasureQuery& query) {
  const GroupFacts* slowest = nullptr;
  Delay longest;
  for (const GroupFacts& group : query.facts.groups) {
    for (PartitionId id = 0; id < std::ssize(query.facts.partitions); ++id) {
      const Delay& delay = group.progress.get(id).longest_delay;
      const PartitionFacts& partition = query.facts.partitions[id];
      if (delay.length <= longest.length || !partition.exists()) continue;
      const ConsumerFacts& consumer = query.facts.consumers[delay.consumer];
      if (!query.covers({consumer.client, query.facts.hosts[consumer.host].name, partition.topic, partition.name}))
        continue;
      slowest = &group;
      longest = delay;
    }
  }
  if (slowest == nullptr) return std::nullopt;
  return Wait{query, *slowest, longest}.explanation();
}

std::optional<Explanation> explain_rebalances(const MeasureQuery& query) {
  for (const GroupFacts& group : query.facts.groups) {
    if (!query.covers(group) || group.generation < 2) continue;
    const auto times = [&](DisruptionKind kind) { return std::ssize(group.disrupted_by(kind)); };
    const std::string& name = query.say.name(group.name);
    const auto told = [&](Reason reason, const std::string& why) {
      return Explanation{
          reason,
          name,
          fmt::format("{} reached generation {} and its members gave up {} on the way: {}", name, group.generation,
                      counted(query.figure(Metric::revoked, group.clients.front()), "partition"), why),
          {.group = query.facts.id_of(group)}};
    };
    if (const int64_t late = times(DisruptionKind::slow_poll); late > 0)
      return told(Reason::slow_poll, "a member polled too late " + counted(late, "time"));
    if (const int64_t ended = times(DisruptionKind::ended) + times(DisruptionKind::died); ended > 0)
      return told(Reason::restarts, counted(ended, "member") + " ended, and each leave and each join is a rebalance");
    if (const int64_t silent = times(DisruptionKind::session_timeout); silent > 0)
      return told(Reason::silent_member, counted(silent, "member") + " fell silent");
  }
  return std::nullopt;
}

std::optional<Explanation> explain_rate(const MeasureQuery& query) {
  std::vector<std::string> clients;
  int64_t backlog = 0;
  for (const GroupFacts& group : query.facts.groups) {
    if (!query.covers(group)) continue;
    clients.push_back(query.say.name(group.clients.front()));
    backlog += query.figure(Metric::max_lag, group.clients.front());
  }
  if (backlog < query.figure(Metric::max_rate, query.scope)) return std::nullopt;
  return Explanation{Reason::catching_up, list_text(clients),
                     fmt::format("{} had {} to catch up on, and a consumer that is behind reads as fast as it can",
                                 list_text(clients), counted(backlog, "record"))};
}

std::optional<Explanation> explain_idle_instances(const MeasureQuery& query) {
  for (const GroupFacts& group : query.facts.groups) {
    if (!query.covers(group) || query.figure(Metric::idle_instances, group.clients.front()) == 0) continue;
    const std::string& name = query.say.name(group.name);
    const std::vector<PartitionId> partitions = partitions_read_by(query.facts, group);
    if (partitions.empty()) continue;
    const bool are_too_few = partitions.size() < group.live_consumers.size();
    return Explanation{
        are_too_few ? Reason::whole_partitions : Reason::uneven_assignor,
        name,
        fmt::format(
            "{} has {} for {}, and {}", name, counted(std::ssize(group.live_consumers), "member"),
            counted(std::ssize(partitions), "partition"),
            are_too_few ? "a partition goes to one member only" : "the range assignor shares out each topic by itself"),
        {.partition = partitions.front(), .group = query.facts.id_of(group)}};
  }
  return std::nullopt;
}

std::optional<Explanation> explain_sharing(const MeasureQuery& query) {
  for (const GroupFacts& group : query.facts.groups) {
    if (query.scope == sim::Name::none || !query.covers(group) || group.clients.size() < 2) continue;
    const auto clients = mapped(group.clients, [&](sim::Name client) { return query.say.name(client); });
    return Explanation{Reason::shared_group,
                       query.say.name(query.scope),
                       fmt::format("{} share the group {}, which hands each record to only one of its members",
                                   list_text(clients), query.say.name(group.name)),
                       {.group = query.facts.id_of(group)}};
  }
  return std::nullopt;
}

}  // namespace klamm::check
