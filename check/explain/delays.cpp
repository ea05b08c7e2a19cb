// Accounts for the measures of consumers: what a record waited for, and how a group shared its work.
#include <fmt/core.h>

#include "check/explain/inquiry.h"
#include "check/explain/words.h"

namespace klamm::check {
namespace {

// The longest that a record waited between becoming readable and being finished.
class Wait {
 public:
  Wait(const Inquiry& inquiry, const GroupFacts& group, const Delay& delay)
      : inquiry_(inquiry),
        facts_(inquiry.facts),
        say_(inquiry.say),
        group_(group),
        copy_(facts_.copies[delay.copy]),
        partition_(facts_.partitions[copy_.partition]),
        consumer_(facts_.consumers[delay.consumer]),
        from_(copy_.readable_at),
        to_(from_ + delay.length) {}

  Account account() const {
    for (const auto reason :
         {&Wait::open_transaction, &Wait::dead_member, &Wait::late_start, &Wait::other_partitions, &Wait::backlog}) {
      if (std::optional<Account> found = (this->*reason)()) return *found;
    }
    const std::string because = say_.because(from_, to_, {consumer_.host, copy_.leader});
    return told(
        "not-reading", client() + " was not reading meanwhile" + because,
        because.empty()
            ? "A new group waits group.initial.rebalance.delay.ms, and any rebalance waits for its slowest member."
            : "A group reads on once it has found its leaders and its coordinator again; shorter timeouts notice a "
              "fault sooner.");
  }

 private:
  const std::string& client() const { return say_.name(consumer_.client); }
  bool is_late_in_the_wait(sim::Instant at) const { return at <= to_ && at - from_ > (to_ - from_) / 2; }

  Account told(std::string_view mechanism, const std::string& why, std::string advice) const {
    return {mechanism,
            say_.record(copy_.record),
            {fmt::format("{} was in {} from {} and finished only at {}: {}", say_.record(copy_.record),
                         say_.name(partition_.name), say_.at(from_), say_.at(to_), why),
             std::move(advice)}};
  }

  std::optional<Account> open_transaction() const {
    if (consumer_.settings.read_committed == 0) return std::nullopt;
    for (const Copy& open : facts_.copies) {
      if (open.partition != copy_.partition || open.offset > copy_.offset || !is_late_in_the_wait(open.marked_at))
        continue;
      const ProducerFacts& producer = facts_.producers[facts_.sends[open.send].producer];
      const bool died = producer.ending != none && facts_.faults[producer.ending].from < open.marked_at;
      return told(
          "open-transaction",
          fmt::format(
              "read_committed stops at the oldest open transaction, and that of {} (from offset {}) ended only at {}{}",
              say_.name(producer.client), open.offset, say_.at(open.marked_at),
              died ? "; " + say_.fault(producer.ending) : ""),
          fmt::format("Keep the transactions of {} short, and lower its transaction.timeout.ms.",
                      say_.name(producer.client)));
    }
    return std::nullopt;
  }

  std::optional<Account> dead_member() const {
    for (const UpsetEvent& eviction : group_.upsets[static_cast<size_t>(Upset::session_timeout)]) {
      if (!is_late_in_the_wait(eviction.at)) continue;
      return told(
          "session-timeout",
          fmt::format("a silent member kept its partitions until session.timeout.ms ({}) ran out at {}{}",
                      span_text(sim::millis(eviction.amount)), say_.at(eviction.at),
                      say_.silence_of_member(group_, eviction)),
          fmt::format("Keep session.timeout.ms short on {}; it is max.poll.interval.ms that allows for slow work.",
                      client()));
    }
    return std::nullopt;
  }

  std::optional<Account> late_start() const {
    const auto starts_in_time = [&](const ConsumerFacts& other) {
      return other.group == consumer_.group && other.started_at <= from_ + (to_ - from_) / 2 &&
             (other.ending == none || facts_.faults[other.ending].from > from_ + (to_ - from_) / 2);
    };
    if (std::any_of(facts_.consumers.begin(), facts_.consumers.end(), starts_in_time)) return std::nullopt;
    return told("not-running",
                fmt::format("{} started only at {}", say_.host(consumer_.host), say_.at(consumer_.started_at)),
                "Keep an instance running; a second one covers for the first.");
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

  std::optional<Account> other_partitions() const {
    const auto [own, others] = work_meanwhile();
    if (others <= 10 * std::max<int64_t>(own, 1)) return std::nullopt;
    return told(
        "other-partitions",
        fmt::format(
            "{} first worked through {} of other partitions, since poll() drains one partition's fetch before the next",
            say_.host(consumer_.host), counted(others, "record")),
        fmt::format("Lower max.partition.fetch.bytes on {}, pause the partitions that have a backlog, or give {} a "
                    "consumer of its own.",
                    client(), say_.name(partition_.topic)));
  }

  std::optional<Account> backlog() const {
    const auto [own, others] = work_meanwhile();
    if (own + others == 0) return std::nullopt;
    const int64_t partitions = std::ssize(facts_.topics.at(partition_.topic).partitions);
    const bool is_skewed = partitions > 1 && inquiry_.figure(Metric::skew, partition_.topic) * partitions > 175;
    return told("backlog",
                fmt::format("{} had {} to finish before it, at {} each", say_.host(consumer_.host),
                            counted(own + others, "record"), span_text((to_ - from_) / (own + others))),
                is_skewed ? "Spread the records more evenly: one instance has all of a partition's work."
                : inquiry_.figure(Metric::idle_instances, consumer_.client) > 0
                    ? fmt::format("Give {} more partitions: further instances have nothing to take.",
                                  say_.name(partition_.topic))
                    : "Make the work cheaper by doing it in batches, or add partitions and instances.");
  }

  const Inquiry& inquiry_;
  const Facts& facts_;
  const Narrator& say_;
  const GroupFacts& group_;
  const Copy& copy_;
  const PartitionFacts& partition_;
  const ConsumerFacts& consumer_;
  sim::Instant from_;
  sim::Instant to_;
};

int64_t partitions_read_by(const Facts& facts, const GroupFacts& group) {
  int64_t count = 0;
  for (PartitionId id = 0; id < std::ssize(facts.partitions); ++id) {
    count += facts.partitions[id].exists() && group.progress.get(id).client != sim::Name::none ? 1 : 0;
  }
  return count;
}

}  // namespace

std::optional<Account> account_for_delay(const Inquiry& inquiry) {
  const GroupFacts* slowest = nullptr;
  Delay longest;
  for (const GroupFacts& group : inquiry.facts.groups) {
    for (PartitionId id = 0; id < std::ssize(inquiry.facts.partitions); ++id) {
      const Delay& delay = group.progress.get(id).longest_delay;
      const PartitionFacts& partition = inquiry.facts.partitions[id];
      if (delay.length <= longest.length || !partition.exists()) continue;
      const ConsumerFacts& consumer = inquiry.facts.consumers[delay.consumer];
      if (!inquiry.covers({consumer.client, inquiry.facts.hosts[consumer.host].name, partition.topic, partition.name}))
        continue;
      slowest = &group;
      longest = delay;
    }
  }
  if (slowest == nullptr) return std::nullopt;
  return Wait{inquiry, *slowest, longest}.account();
}

std::optional<Account> account_for_rebalances(const Inquiry& inquiry) {
  for (const GroupFacts& group : inquiry.facts.groups) {
    if (!inquiry.covers(group) || group.generation < 2) continue;
    const auto times = [&](Upset kind) { return std::ssize(group.upsets[static_cast<size_t>(kind)]); };
    const std::string& name = inquiry.say.name(group.name);
    const std::string start =
        fmt::format("{} reached generation {} and its members gave up {} on the way", name, group.generation,
                    counted(inquiry.figure(Metric::revoked, group.clients.front()), "partition"));
    if (times(Upset::slow_poll) > 0) {
      return Account{"slow-poll",
                     name,
                     {fmt::format("{}: a member polled too late {}", start, counted(times(Upset::slow_poll), "time")),
                      "Lower max.poll.records, or raise max.poll.interval.ms."}};
    }
    if (times(Upset::ended) + times(Upset::died) > 0) {
      return Account{"restarts",
                     name,
                     {fmt::format("{}: {} ended, and each leave and each join is a rebalance", start,
                                  counted(times(Upset::ended) + times(Upset::died), "member")),
                      "Give each instance a group.instance.id, so that it returns without a rebalance, and use the "
                      "CooperativeStickyAssignor, which moves only what must move."}};
    }
    if (times(Upset::session_timeout) > 0) {
      return Account{"session-timeout",
                     name,
                     {fmt::format("{}: {} fell silent", start, counted(times(Upset::session_timeout), "member")),
                      "Raise session.timeout.ms beyond the longest pause."}};
    }
  }
  return std::nullopt;
}

std::optional<Account> account_for_rate(const Inquiry& inquiry) {
  std::vector<std::string> clients;
  int64_t backlog = 0;
  for (const GroupFacts& group : inquiry.facts.groups) {
    if (!inquiry.covers(group)) continue;
    clients.push_back(inquiry.say.name(group.clients.front()));
    backlog += inquiry.figure(Metric::max_lag, group.clients.front());
  }
  if (backlog < inquiry.figure(Metric::max_rate, inquiry.scope)) return std::nullopt;
  return Account{"catching-up",
                 list_text(clients),
                 {fmt::format("{} had {} to catch up on, and a consumer that is behind reads as fast as it can",
                              list_text(clients), counted(backlog, "record")),
                  "Limit the rate in the application, and pause the partitions while it is over the limit."}};
}

std::optional<Account> account_for_idle_instances(const Inquiry& inquiry) {
  for (const GroupFacts& group : inquiry.facts.groups) {
    if (!inquiry.covers(group) || inquiry.figure(Metric::idle_instances, group.clients.front()) == 0) continue;
    const std::string& name = inquiry.say.name(group.name);
    const int64_t partitions = partitions_read_by(inquiry.facts, group);
    return Account{"whole-partitions",
                   name,
                   {fmt::format("{} has {} for {}, and a partition goes to one member only", name,
                                counted(std::ssize(group.live_consumers), "member"), counted(partitions, "partition")),
                    partitions < std::ssize(group.live_consumers)
                        ? "Use at least as many partitions as instances, or relay the records to a topic that has more."
                        : "The range assignor shares out each topic by itself; use the round-robin or a sticky one."}};
  }
  return std::nullopt;
}

std::optional<Account> account_for_sharing(const Inquiry& inquiry) {
  for (const GroupFacts& group : inquiry.facts.groups) {
    if (inquiry.scope == sim::Name::none || !inquiry.covers(group) || group.clients.size() < 2) continue;
    std::vector<std::string> clients;
    clients.reserve(group.clients.size());
    for (const sim::Name client : group.clients) clients.push_back(inquiry.say.name(client));
    return Account{"shared-group",
                   inquiry.say.name(inquiry.scope),
                   {fmt::format("{} share the group {}, which hands each record to only one of its members",
                                list_text(clients), inquiry.say.name(group.name)),
                    "Give each service that needs every record a group.id of its own."}};
  }
  return std::nullopt;
}

}  // namespace klamm::check
