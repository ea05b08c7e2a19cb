// Accounts for the measures of producers, partitions and brokers; those of consumers are in delays.cpp.
#include "check/explain/measures.h"

#include <fmt/core.h>

#include "check/explain/inquiry.h"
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

const PartitionFacts* partition_with_most(const Inquiry& inquiry, Metric metric) {
  return heaviest(inquiry.facts.partitions, [&](const PartitionFacts& partition) {
    return inquiry.covers(partition) ? inquiry.figure(metric, partition.name) : 0;
  });
}

PartitionId id_of(const Facts& facts, const PartitionFacts& partition) {
  return static_cast<PartitionId>(&partition - facts.partitions.data());
}

bool covers_send(const Inquiry& inquiry, const Send& send) {
  const Record& record = inquiry.facts.records[send.record];
  return inquiry.covers({record.client, record.topic,
                         send.partition == none ? sim::Name::none : inquiry.facts.partitions[send.partition].name});
}

std::optional<Account> account_for_ack_time(const Inquiry& inquiry) {
  const Facts& facts = inquiry.facts;
  SendId id = none;
  sim::Duration longest{};
  for (SendId next = 0; next < std::ssize(facts.sends); ++next) {
    const Send& each = facts.sends[next];
    if (each.answer != Answer::acked || each.partition == none || each.answered_at - each.at <= longest) continue;
    if (covers_send(inquiry, each)) std::tie(id, longest) = std::pair{next, each.answered_at - each.at};
  }
  if (id == none) return std::nullopt;
  const Send& send = facts.sends[id];
  const Term* term = facts.partitions[send.partition].term_at(send.at);
  const std::string because = inquiry.say.because(
      send.at, send.answered_at, {term != nullptr ? term->leader : sim::no_host, facts.producers[send.producer].host});
  const std::string record = inquiry.say.record(send.record);
  return Account{because.empty() ? Reason::latency : Reason::slow_ack,
                 record,
                 fmt::format("{} was sent at {} and acked at {}, after {}{}", record, inquiry.say.at(send.at),
                             inquiry.say.at(send.answered_at), counted(send.transmissions, "attempt"),
                             because.empty() ? "; an ack waits for linger.ms, for the requests ahead of it and, with "
                                               "acks=all, for the slowest replica in the ISR"
                                             : because),
                 {.send = id, .producer = send.producer}};
}

std::optional<Account> account_for_send_block(const Inquiry& inquiry) {
  const Facts& facts = inquiry.facts;
  const Block* block = heaviest(facts.blocks, [&](const Block& each) {
    return covers_send(inquiry, facts.sends[each.send]) ? each.length.count() : 0;
  });
  if (block == nullptr) return std::nullopt;
  const Send& send = facts.sends[block->send];
  const std::string record = inquiry.say.record(send.record);
  return Account{
      block->for_metadata ? Reason::no_metadata : Reason::buffer_full,
      record,
      fmt::format("send() is asynchronous only once it has {}, and for {} it waited for that from {} on{}",
                  block->for_metadata ? "the topic's metadata" : "room in its buffer", record, inquiry.say.at(send.at),
                  inquiry.say.because(send.at, send.at + block->length, {facts.producers[send.producer].host})),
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
  const Term* term = partition.term_at(middle);
  const bool is_led = term != nullptr && term->leader != sim::no_host;
  if (is_led && std::ssize(partition.isr_at(middle)) >= partition.min_isr) return std::nullopt;
  const auto last_takedown = [&](sim::Instant before, const auto& counts) {
    for (auto id = static_cast<FaultId>(facts.faults.size()); id-- > 0;) {
      const Fault& fault = facts.faults[id];
      const bool takes_down = fault.trouble <= Trouble::paused && fault.trouble != Trouble::slowed;
      if (takes_down && fault.from < before && partition.replica_on(fault.host) != nullptr && counts(fault)) return id;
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
    return fault.host != later.host && ((fault.until > later.from && fault.trouble != Trouble::blocked) ||
                                        !contains(partition.isr_at(later.from), facts.hosts[fault.host].broker));
  });
  if (first == none) return std::nullopt;
  return std::pair{first, second};
}

std::optional<Account> account_for_outage(const Inquiry& inquiry) {
  const Facts& facts = inquiry.facts;
  const Narrator& say = inquiry.say;
  const PartitionFacts* partition = partition_with_most(inquiry, Metric::unavailable);
  if (partition == nullptr) return std::nullopt;
  const sim::Duration length{inquiry.figure(Metric::unavailable, partition->name)};
  const sim::Instant from = length > partition->unavailable ? partition->leaderless_since : partition->unavailable_from;
  const sim::Instant to = from + length;
  const std::string& name = say.name(partition->name);
  Account account{Reason::outage,
                  name,
                  fmt::format("{} took no writes from {} to {}", name, say.at(from), say.at(to)),
                  {.partition = id_of(facts, *partition), .at = from},
                  length};
  if (const std::optional<MissingElection> why = explain_missing_election(facts, *partition, from, to)) {
    account.reason = Reason::no_election;
    account.cause += why->cause;
  } else if (const SendId refused = find_refusal(facts, account.evidence.partition, from); refused != none) {
    account.reason = Reason::refusals;
    account.evidence.send = refused;
    account.cause += fmt::format(", as it refused {} with {}", say.record(facts.sends[refused].record),
                                 say.name(facts.sends[refused].error));
  } else if (const auto overlap = find_overlap(facts, *partition, from, to)) {
    account.reason = Reason::overlapping_faults;
    std::tie(account.earlier_fault, account.evidence.fault) = *overlap;
    account.cause += fmt::format(
        "; {}, and {}, before {} was back in the ISR; that left fewer replicas than "
        "min.insync.replicas ({})",
        say.fault(overlap->first), say.fault(overlap->second), say.host(facts.faults[overlap->first].host),
        partition->min_isr);
  } else {
    const Term* term = partition->term_at(from - 1us);
    account.cause += say.because(from, to, {term != nullptr ? term->leader : sim::no_host});
  }
  return account;
}

std::optional<Account> account_for_skew(const Inquiry& inquiry) {
  const PartitionFacts* partition = partition_with_most(inquiry, Metric::stored);
  const std::optional<HotKey> hot = partition != nullptr ? find_hot_key(inquiry.facts, *partition) : std::nullopt;
  if (!hot) return std::nullopt;
  const std::string& name = inquiry.say.name(partition->name);
  return Account{.reason = Reason::hot_key,
                 .subject = name,
                 .cause = fmt::format("{} of the {} in {} have the key {}, and a key always goes to one partition",
                                      hot->records, counted(hot->of, "record"), name, hot->key),
                 .evidence = {.partition = id_of(inquiry.facts, *partition)},
                 .key = hot->key};
}

std::optional<Account> account_for_batching(const Inquiry& inquiry) {
  const Facts& facts = inquiry.facts;
  int64_t sent = 0;
  Table<int64_t> transmitted{0};  // by producer
  ProducerId busiest = none;
  for (SendId id = 0; id < std::ssize(facts.sends); ++id) {
    const Send& send = facts.sends[id];
    if (!covers_send(inquiry, send)) continue;
    ++sent;
    transmitted[send.producer] += send.transmissions;
    if (busiest == none || transmitted.get(send.producer) > transmitted.get(busiest)) busiest = send.producer;
  }
  const int64_t requests = inquiry.figure(Metric::produce_requests, inquiry.scope);
  if (requests * 3 < sent || sent == 0) return std::nullopt;
  return Account{Reason::small_batches,
                 "",
                 fmt::format("{} left in {}: a batch goes as soon as linger.ms has passed, and each brings 61 bytes "
                             "of header and a request of its own",
                             counted(sent, "record"), counted(requests, "request")),
                 {.producer = busiest}};
}

std::optional<Account> account_for_compaction(const Inquiry& inquiry) {
  const PartitionFacts* partition = partition_with_most(inquiry, Metric::stored);
  if (partition == nullptr || !partition->compacted || partition->acting_leader() == nullptr) return std::nullopt;
  std::map<int64_t, int64_t> records_by_key;
  for_each_record(segments_of(inquiry.facts, *partition, *partition->acting_leader()),
                  [&](protocol::BatchView batch, const protocol::RecordView& record) {
                    if (!batch.is_control()) ++records_by_key[events::content_hash(record.key)];
                  });
  const int64_t records = inquiry.figure(Metric::stored, partition->name);
  const std::string& name = inquiry.say.name(partition->name);
  const std::string start =
      fmt::format("{} holds {} for {}", name, counted(records, "record"), counted(std::ssize(records_by_key), "key"));
  if (records >= 2 * std::ssize(records_by_key)) {
    return Account{
        Reason::not_cleaned,
        name,
        fmt::format("{}; the cleaner {}, as it leaves out the active segment and waits for min.cleanable.dirty.ratio",
                    start,
                    partition->cleanings.empty() ? "has removed nothing"
                                                 : fmt::format("has come only to offset {}", partition->compacted_to)),
        {.partition = id_of(inquiry.facts, *partition)}};
  }
  if (!partition->removals.empty() || records < partition->committed.end()) return std::nullopt;
  return Account{Reason::ever_new_keys,
                 name,
                 start +
                     ": compaction keeps the last record of each key for ever, and retention.ms applies only if "
                     "cleanup.policy includes delete",
                 {.partition = id_of(inquiry.facts, *partition)}};
}

std::optional<Account> account_for_placement(const Inquiry& inquiry) {
  const Facts& facts = inquiry.facts;
  for (sim::HostId id = 0; id < std::ssize(facts.hosts); ++id) {
    const HostFacts& host = facts.hosts[id];
    if (host.broker < 0 || !inquiry.covers({host.name})) continue;
    const std::string& name = inquiry.say.host(id);
    if (host.first_started > facts.world.origin() && inquiry.figure(Metric::replicas, host.name) == 0) {
      return Account{Reason::never_reassigned,
                     name,
                     fmt::format("{} joined at {}, and Kafka places only new partitions on a new broker", name,
                                 inquiry.say.at(host.first_started)),
                     {.host = id}};
    }
    const auto borrowed =
        std::count_if(facts.partitions.begin(), facts.partitions.end(), [&](const PartitionFacts& partition) {
          return !partition.internal && partition.exists() && partition.leader == id &&
                 partition.assigned.front() != host.broker;
        });
    if (borrowed == 0) continue;
    return Account{
        Reason::not_preferred,
        name,
        fmt::format("{} took over {} from brokers that were down, and leadership does not return with a broker", name,
                    counted(borrowed, "partition")),
        {.host = id}};
  }
  return std::nullopt;
}

std::optional<Account> account_for(const Inquiry& inquiry, Metric metric) {
  switch (metric) {
    case Metric::exits: return account_for_exit(inquiry);
    case Metric::max_ack_time: return account_for_ack_time(inquiry);
    case Metric::max_send_block: return account_for_send_block(inquiry);
    case Metric::produce_requests: return account_for_batching(inquiry);
    case Metric::max_lag:
    case Metric::max_delay: return account_for_delay(inquiry);
    case Metric::max_rate: return account_for_rate(inquiry);
    case Metric::rebalances:
    case Metric::revoked: return account_for_rebalances(inquiry);
    case Metric::idle_instances: return account_for_idle_instances(inquiry);
    case Metric::processed: return account_for_sharing(inquiry);
    case Metric::unavailable: return account_for_outage(inquiry);
    case Metric::skew: return account_for_skew(inquiry);
    case Metric::stored:
    case Metric::bytes: return account_for_compaction(inquiry);
    case Metric::leaders:
    case Metric::replicas: return account_for_placement(inquiry);
    default: return std::nullopt;
  }
}

std::string_view name_of(Reason reason) {
  constexpr std::string_view names[] = {"exit",
                                        "latency",
                                        "fault",
                                        "no-metadata",
                                        "buffer-full",
                                        "small-batches",
                                        "fault",
                                        "no-election",
                                        "refusals",
                                        "overlapping-faults",
                                        "hot-key",
                                        "not-cleaned",
                                        "ever-new-keys",
                                        "never-reassigned",
                                        "not-preferred",
                                        "open-transaction",
                                        "session-timeout",
                                        "not-running",
                                        "other-partitions",
                                        "backlog",
                                        "first-rebalance",
                                        "not-reading",
                                        "slow-poll",
                                        "restarts",
                                        "session-timeout",
                                        "whole-partitions",
                                        "uneven-assignor",
                                        "shared-group",
                                        "catching-up"};
  static_assert(std::size(names) == static_cast<size_t>(Reason::catching_up) + 1);
  return names[static_cast<size_t>(reason)];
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
  const auto hottest = std::max_element(records_by_key.begin(), records_by_key.end(),
                                        [](const auto& left, const auto& right) { return left.second < right.second; });
  if (hottest == records_by_key.end() || hottest->second * 2 < records) return std::nullopt;
  return HotKey{hottest->first, hottest->second, records};
}

std::optional<MissingElection> explain_missing_election(const Facts& facts, const PartitionFacts& partition,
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
  if (fault.host != term->leader || !is_process(fault.trouble) || fault.until < from + longest_failover)
    return std::nullopt;
  const auto down = std::count_if(facts.faults.begin(), facts.faults.end(), [&](const Fault& other) {
    return other.from <= from + longest_failover && other.until >= from + longest_failover &&
           other.host != fault.host && facts.hosts[other.host].client == sim::Name::none;
  });
  if (down == 0 && facts.clusters.at(partition.cluster).controller != fault.host) return std::nullopt;
  return MissingElection{fmt::format("; {}, and no controller was there to elect another leader", say.fault(id))};
}

std::optional<Account> explain_measure(const History& history, const Verdict& verdict, Metric metric,
                                       std::string_view scope) {
  const Facts& facts = history.facts();
  const sim::Name name = facts.world.names().find(scope);
  if (name == sim::Name::none && !scope.empty()) return std::nullopt;
  std::optional<Account> account = account_for({facts, verdict, Narrator{facts}, name}, metric);
  if (!account) return std::nullopt;
  account->metric = metric;
  account->scope = scope;
  return account;
}

Finding finding_of(const Account& account, const Verdict& verdict) {
  const MetricInfo& info = info_of(account.metric);
  const int64_t figure = verdict.value(info.name, account.scope);
  const bool is_exit = account.reason == Reason::exit;
  Finding finding{.kind = account.metric,
                  .count = is_exit ? figure : 1,
                  .summary = is_exit ? account.subject : figure_text(info.unit, figure),
                  .mechanism = std::string{name_of(account.reason)},
                  .cause = account.cause};
  if (!account.scope.empty() && !is_exit) finding.summary += fmt::format(" for {}", account.scope);
  if (!account.subject.empty()) finding.records.push_back(account.subject);
  return finding;
}

}  // namespace klamm::check
