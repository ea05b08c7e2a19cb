// Explains the measures of producers, partitions and brokers; those of consumers are in delays.cpp.
#include "check/explain/measures.h"

#include <fmt/core.h>

#include "check/enum_names.h"
#include "check/explain/measure_query.h"
#include "check/history/history.h"
#include "check/judges/disk_reader.h"
#include "sim/text/figures.h"
#include "sim/world.h"

namespace klamm::check {
namespace {

// Longer than a controller takes to give up on a broker with any release's defaults.
constexpr sim::Duration longest_failover = 40s;

// The item for which `weigh` is greatest, and above 0; null if there is none.
template <class Item, class Weigh>
const Item* heaviest(const std::vector<Item>& items, Weigh weigh) {
  const Item* found = nullptr;
  int64_t most = 0;
  for (const Item& item : items) {
    if (const int64_t weight = weigh(item); weight > most) std::tie(found, most) = std::pair{&item, weight};
  }
  return found;
}

const PartitionFacts* partition_with_most(const MeasureQuery& query, Metric metric) {
  return heaviest(query.facts.partitions, [&](const PartitionFacts& partition) {
    return query.covers(partition) ? query.figure(metric, partition.name) : 0;
  });
}

bool covers_send(const MeasureQuery& query, const Send& send) {
  const Record& record = query.facts.records[send.record];
  return query.covers({record.client, record.topic,
                       send.partition == none ? sim::Name::none : query.facts.partitions[send.partition].name});
}

std::optional<Explanation> explain_ack_time(const MeasureQuery& query) {
  const Facts& facts = query.facts;
  SendId id = none;
  sim::Duration longest{};
  for (SendId next = 0; next < std::ssize(facts.sends); ++next) {
    const Send& each = facts.sends[next];
    if (each.answer != Answer::acked || each.partition == none || each.answered_at - each.at <= longest) continue;
    if (covers_send(query, each)) std::tie(id, longest) = std::pair{next, each.answered_at - each.at};
  }
  if (id == none) return std::nullopt;
  const Send& send = facts.sends[id];
  const sim::HostId leader = facts.partitions[send.partition].leader_at(send.at);
  const std::string because =
      query.say.because(send.at, send.answered_at, {leader, facts.producers[send.producer].host});
  const std::string record = query.say.record(send.record);
  return Explanation{
      because.empty() ? Reason::latency : Reason::slow_ack,
      record,
      fmt::format("{} was sent at {} and acked at {}, after {}{}", record, query.say.at(send.at),
                  query.say.at(send.answered_at), counted(send.transmissions, "attempt"),
                  because.empty() ? "; an ack waits for linger.ms, for the requests ahead of it and, with "
                                    "acks=all, for the slowest replica in the ISR"
                                  : because),
      {.send = id, .producer = send.producer}};
}

std::optional<Explanation> explain_send_block(const MeasureQuery& query) {
  const Facts& facts = query.facts;
  const Block* block = heaviest(facts.blocks, [&](const Block& each) {
    return covers_send(query, facts.sends[each.send]) ? each.length.count() : 0;
  });
  if (block == nullptr) return std::nullopt;
  const Send& send = facts.sends[block->send];
  const std::string record = query.say.record(send.record);
  return Explanation{
      block->for_metadata ? Reason::no_metadata : Reason::buffer_full,
      record,
      fmt::format("send() is asynchronous only once it has {}, and for {} it waited for that from {} on{}",
                  block->for_metadata ? "the topic's metadata" : "room in its buffer", record, query.say.at(send.at),
                  query.say.because(send.at, send.at + block->length, {facts.producers[send.producer].host})),
      {.send = block->send, .producer = send.producer}};
}

// The write with which the outage began, if the leader would never have taken it.
SendId find_refusal(const Facts& facts, PartitionId partition, sim::Instant from) {
  for (SendId id = 0; id < std::ssize(facts.sends); ++id) {
    const Send& send = facts.sends[id];
    if (send.partition != partition || send.answer != Answer::failed || send.at > from || send.answered_at < from)
      continue;
    const std::string& error = facts.text_of(send.error);
    if (error == "INVALID_RECORD" || error == "INVALID_TIMESTAMP" || error == "MESSAGE_TOO_LARGE") return id;
  }
  return none;
}

// The fault that took a replica from an ISR that was still short of another, and the fault of that other.
std::optional<std::pair<FaultId, FaultId>> find_overlap(const Facts& facts, const PartitionFacts& partition,
                                                        sim::Instant from, sim::Instant to) {
  const sim::Instant middle = from + (to - from) / 2;
  const bool is_led = partition.leader_at(middle) != sim::no_host;
  if (is_led && std::ssize(partition.isr_at(middle)) >= partition.min_isr) return std::nullopt;
  const auto last_takedown = [&](sim::Instant before, const auto& counts) {
    for (auto id = static_cast<FaultId>(facts.faults.size()); id-- > 0;) {
      const Fault& fault = facts.faults[id];
      if (takes_down(fault.kind) && fault.from < before && partition.replica_on(fault.host) != nullptr && counts(fault))
        return id;
    }
    return none;
  };
  const FaultId second =
      last_takedown(std::min(middle, from + 1s), [&](const Fault& fault) { return fault.until > from; });
  if (second == none) return std::nullopt;
  const Fault& later = facts.faults[second];
  const auto comes_with_it = [&](const Fault& fault) { return fault.from == later.from && fault.host != later.host; };
  if (last_takedown(middle, comes_with_it) != none) return std::nullopt;
  const FaultId first = last_takedown(later.from, [&](const Fault& fault) {
    return fault.host != later.host && ((fault.until > later.from && fault.kind != FaultKind::blocked) ||
                                        !contains(partition.isr_at(later.from), facts.hosts[fault.host].broker));
  });
  if (first == none) return std::nullopt;
  return std::pair{first, second};
}

std::optional<Explanation> explain_outage(const MeasureQuery& query) {
  const Facts& facts = query.facts;
  const Narrator& say = query.say;
  const PartitionFacts* partition = partition_with_most(query, Metric::unavailable);
  if (partition == nullptr) return std::nullopt;
  const sim::Duration length{query.figure(Metric::unavailable, partition->name)};
  const sim::Instant from = length > partition->unavailable ? partition->leaderless_since : partition->unavailable_from;
  const sim::Instant to = from + length;
  const std::string& name = say.name(partition->name);
  Explanation explanation{Reason::outage,
                          name,
                          fmt::format("{} took no writes from {} to {}", name, say.at(from), say.at(to)),
                          {.partition = facts.id_of(*partition), .at = from},
                          length};
  if (const std::optional<std::string> why = explain_missing_election(facts, *partition, from, to)) {
    explanation.reason = Reason::no_election;
    explanation.cause += *why;
  } else if (const SendId refused = find_refusal(facts, explanation.evidence.partition, from); refused != none) {
    explanation.reason = Reason::refusals;
    explanation.evidence.send = refused;
    explanation.cause += fmt::format(", as it refused {} with {}", say.record(facts.sends[refused].record),
                                     say.name(facts.sends[refused].error));
  } else if (const auto overlap = find_overlap(facts, *partition, from, to)) {
    explanation.reason = Reason::overlapping_faults;
    std::tie(explanation.earlier_fault, explanation.evidence.fault) = *overlap;
    explanation.cause += fmt::format(
        "; {}, and {}, before {} was back in the ISR; that left fewer replicas than "
        "min.insync.replicas ({})",
        say.fault(overlap->first), say.fault(overlap->second), say.host(facts.faults[overlap->first].host),
        partition->min_isr);
  } else {
    explanation.cause += say.because(from, to, {partition->leader_at(from - 1us)});
  }
  return explanation;
}

std::optional<Explanation> explain_skew(const MeasureQuery& query) {
  const PartitionFacts* partition = partition_with_most(query, Metric::stored);
  const std::optional<HotKey> hot = partition != nullptr ? find_hot_key(query.facts, *partition) : std::nullopt;
  if (!hot) return std::nullopt;
  const std::string& name = query.say.name(partition->name);
  return Explanation{.reason = Reason::hot_key,
                     .subject = name,
                     .cause = fmt::format("{} of the {} in {} have the key {}, and a key always goes to one partition",
                                          hot->records, counted(hot->of, "record"), name, hot->key),
                     .evidence = {.partition = query.facts.id_of(*partition)},
                     .key = hot->key};
}

std::optional<Explanation> explain_batching(const MeasureQuery& query) {
  const Facts& facts = query.facts;
  int64_t sent = 0;
  Table<int64_t> transmitted{0};  // by producer
  ProducerId busiest = none;
  for (SendId id = 0; id < std::ssize(facts.sends); ++id) {
    const Send& send = facts.sends[id];
    if (!covers_send(query, send)) continue;
    ++sent;
    transmitted[send.producer] += send.transmissions;
    if (busiest == none || transmitted.get(send.producer) > transmitted.get(busiest)) busiest = send.producer;
  }
  const int64_t requests = query.figure(Metric::produce_requests, query.scope);
  if (requests * 3 < sent || sent == 0) return std::nullopt;
  return Explanation{
      Reason::small_batches,
      "",
      fmt::format("{} left in {}: a batch goes as soon as linger.ms has passed, and each brings 61 bytes "
                  "of header and a request of its own",
                  counted(sent, "record"), counted(requests, "request")),
      {.producer = busiest}};
}

std::optional<Explanation> explain_compaction(const MeasureQuery& query) {
  const PartitionFacts* partition = partition_with_most(query, Metric::stored);
  if (partition == nullptr || !partition->compacted || partition->acting_leader() == nullptr) return std::nullopt;
  std::map<int64_t, int64_t> records_by_key;
  for_each_record(segments_of(query.facts, *partition, *partition->acting_leader()),
                  [&](protocol::BatchView batch, const protocol::RecordView& record) {
                    if (!batch.is_control()) ++records_by_key[events::content_hash(record.key)];
                  });
  const int64_t records = query.figure(Metric::stored, partition->name);
  const std::string& name = query.say.name(partition->name);
  const std::string start =
      fmt::format("{} holds {} for {}", name, counted(records, "record"), counted(std::ssize(records_by_key), "key"));
  if (records >= 2 * std::ssize(records_by_key)) {
    return Explanation{
        Reason::not_cleaned,
        name,
        fmt::format("{}; the cleaner {}, as it leaves out the active segment and waits for min.cleanable.dirty.ratio",
                    start,
                    partition->cleanings.empty() ? "has removed nothing"
                                                 : fmt::format("has come only to offset {}", partition->compacted_to)),
        {.partition = query.facts.id_of(*partition)}};
  }
  if (!partition->removals.empty() || records < partition->committed.end()) return std::nullopt;
  return Explanation{Reason::ever_new_keys,
                     name,
                     start +
                         ": compaction keeps the last record of each key for ever, and retention.ms applies only if "
                         "cleanup.policy includes delete",
                     {.partition = query.facts.id_of(*partition)}};
}

std::optional<Explanation> explain_placement(const MeasureQuery& query) {
  const Facts& facts = query.facts;
  for (sim::HostId id = 0; id < std::ssize(facts.hosts); ++id) {
    const HostFacts& host = facts.hosts[id];
    if (host.broker < 0 || !query.covers({host.name})) continue;
    const std::string& name = query.say.host(id);
    if (host.first_started > facts.world.origin() && query.figure(Metric::replicas, host.name) == 0) {
      return Explanation{Reason::never_reassigned,
                         name,
                         fmt::format("{} joined at {}, and Kafka places only new partitions on a new broker", name,
                                     query.say.at(host.first_started)),
                         {.host = id}};
    }
    const auto borrowed = std::ranges::count_if(facts.partitions, [&](const PartitionFacts& partition) {
      return !partition.internal && partition.exists() && partition.leader == id &&
             partition.assigned.front() != host.broker;
    });
    if (borrowed == 0) continue;
    return Explanation{
        Reason::not_preferred,
        name,
        fmt::format("{} took over {} from brokers that were down, and leadership does not return with a broker", name,
                    counted(borrowed, "partition")),
        {.host = id}};
  }
  return std::nullopt;
}

std::optional<Explanation> explain(const MeasureQuery& query, Metric metric) {
  switch (metric) {
    case Metric::exits: return explain_exit(query);
    case Metric::max_ack_time: return explain_ack_time(query);
    case Metric::max_send_block: return explain_send_block(query);
    case Metric::produce_requests: return explain_batching(query);
    case Metric::max_lag:
    case Metric::max_delay: return explain_delay(query);
    case Metric::max_rate: return explain_rate(query);
    case Metric::rebalances:
    case Metric::revoked: return explain_rebalances(query);
    case Metric::idle_instances: return explain_idle_instances(query);
    case Metric::processed: return explain_sharing(query);
    case Metric::unavailable: return explain_outage(query);
    case Metric::skew: return explain_skew(query);
    case Metric::stored:
    case Metric::bytes: return explain_compaction(query);
    case Metric::leaders:
    case Metric::replicas: return explain_placement(query);
    default: return std::nullopt;
  }
}

std::string_view name_of(Reason reason) {
  if (reason == Reason::slow_ack || reason == Reason::outage) return "fault";
  return reason == Reason::dead_member || reason == Reason::silent_member ? "session-timeout" : dashed_name(reason);
}

}  // namespace

std::optional<HotKey> find_hot_key(const Facts& facts, const PartitionFacts& partition) {
  if (partition.acting_leader() == nullptr) return std::nullopt;
  std::map<std::string, int64_t> records_by_key;
  int64_t records = 0;
  for_each_record(segments_of(facts, partition, *partition.acting_leader()),
                  [&](protocol::BatchView batch, const protocol::RecordView& record) {
                    if (batch.is_control()) return;
                    ++records;
                    if (record.key) ++records_by_key[std::string{record.key->substr(0, longest_key_shown)}];
                  });
  const auto hottest = std::ranges::max_element(records_by_key, {}, [](const auto& entry) { return entry.second; });
  if (hottest == records_by_key.end() || hottest->second * 2 < records) return std::nullopt;
  return HotKey{hottest->first, hottest->second, records};
}

std::optional<std::string> explain_missing_election(const Facts& facts, const PartitionFacts& partition,
                                                    sim::Instant from, sim::Instant to) {
  const Term* term = partition.term_at(from);
  if (term == nullptr || term->leader == sim::no_host || to - from < longest_failover ||
      term != partition.term_at(from + longest_failover))
    return std::nullopt;
  if (partition.forgotten_by != none) return std::nullopt;
  const Narrator say{facts};
  const FaultId id = say.fault_during(from, from + 1s, {term->leader});
  if (id == none) return std::nullopt;
  const Fault& fault = facts.faults[id];
  if (fault.host != term->leader || !is_process(fault.kind) || fault.until < from + longest_failover)
    return std::nullopt;
  const auto down = std::ranges::count_if(facts.faults, [&](const Fault& other) {
    return other.from <= from + longest_failover && other.until >= from + longest_failover &&
           other.host != fault.host && facts.hosts[other.host].is_node();
  });
  if (down == 0 && facts.clusters.at(partition.cluster).controller != fault.host) return std::nullopt;
  return fmt::format("; {}, and no controller was there to elect another leader", say.fault(id));
}

std::optional<Explanation> explain_measure(const History& history, const Verdict& verdict, Metric metric,
                                           std::string_view scope) {
  const Facts& facts = history.facts();
  const sim::Name name = facts.world.names().find(scope);
  if (!verdict.knows(metric) || (name == sim::Name::none && !scope.empty())) return std::nullopt;
  std::optional<Explanation> explanation = explain({facts, verdict, Narrator{facts}, name}, metric);
  if (!explanation) return std::nullopt;
  explanation->metric = metric;
  explanation->scope = scope;
  return explanation;
}

Finding finding_of(const Explanation& explanation, const Verdict& verdict) {
  const MetricInfo& info = info_of(explanation.metric);
  const int64_t figure = verdict.value(info.name, explanation.scope);
  const bool is_exit = explanation.reason == Reason::exit;
  Finding finding{.kind = explanation.metric,
                  .count = is_exit ? figure : 1,
                  .summary = is_exit ? explanation.subject : figure_text(info.unit, figure),
                  .mechanism = std::string{name_of(explanation.reason)},
                  .cause = explanation.cause};
  if (!explanation.scope.empty() && !is_exit) finding.summary += fmt::format(" for {}", explanation.scope);
  if (!explanation.subject.empty()) finding.records.push_back(explanation.subject);
  return finding;
}

}  // namespace klamm::check
