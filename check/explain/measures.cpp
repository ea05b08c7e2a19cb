// Accounts for the measures of producers, partitions and brokers; those of consumers are in judges/delays.cpp.
#include "check/explain/measures.h"

#include <fmt/core.h>

#include "check/explain/inquiry.h"
#include "check/explain/words.h"
#include "check/history/history.h"
#include "check/judges/disk_reader.h"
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

bool covers_send(const Inquiry& inquiry, const Send& send) {
  const Record& record = inquiry.facts.records[send.record];
  return inquiry.covers({record.client, record.topic,
                         send.partition == none ? sim::Name::none : inquiry.facts.partitions[send.partition].name});
}

std::optional<Account> account_for_ack_time(const Inquiry& inquiry) {
  const Facts& facts = inquiry.facts;
  const Send* send = heaviest(facts.sends, [&](const Send& each) {
    return each.answer == Answer::acked && each.partition != none && covers_send(inquiry, each)
               ? (each.answered_at - each.at).count()
               : 0;
  });
  if (send == nullptr) return std::nullopt;
  const Term* term = facts.partitions[send->partition].term_at(send->at);
  const std::string because =
      inquiry.say.because(send->at, send->answered_at,
                          {term != nullptr ? term->leader : sim::no_host, facts.producers[send->producer].host});
  const std::string record = inquiry.say.record(send->record);
  return Account{because.empty() ? "latency" : "fault",
                 record,
                 {fmt::format("{} was sent at {} and acked at {}, after {}{}", record, inquiry.say.at(send->at),
                              inquiry.say.at(send->answered_at), counted(send->transmissions, "attempt"), because),
                  because.empty() ? "An ack waits for linger.ms, for the requests ahead of it and, with acks=all, for "
                                    "the slowest replica in the ISR."
                                  : "Shorter broker.session.timeout.ms, replica.lag.time.max.ms and request.timeout.ms "
                                    "get past a fault sooner."}};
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
      block->for_metadata ? "no-metadata" : "buffer-full",
      record,
      {fmt::format("send() is asynchronous only once it has {}, and for {} it waited for that from {} on{}",
                   block->for_metadata ? "the topic's metadata" : "room in its buffer", record, inquiry.say.at(send.at),
                   inquiry.say.because(send.at, send.at + block->length, {facts.producers[send.producer].host})),
       block->for_metadata ? "Fetch the metadata when the application starts, and lower max.block.ms."
                           : "Make the application wait while many sends are unanswered, or raise buffer.memory."}};
}

std::optional<Account> account_for_outage(const Inquiry& inquiry) {
  const PartitionFacts* partition = partition_with_most(inquiry, Metric::unavailable);
  if (partition == nullptr) return std::nullopt;
  const sim::Duration length{inquiry.figure(Metric::unavailable, partition->name)};
  const sim::Instant from = length > partition->unavailable ? partition->leaderless_since : partition->unavailable_from;
  const std::string& name = inquiry.say.name(partition->name);
  const std::string start =
      fmt::format("{} took no writes from {} to {}", name, inquiry.say.at(from), inquiry.say.at(from + length));
  if (std::optional<Explanation> why = explain_missing_election(inquiry.facts, *partition, from, from + length)) {
    return Account{"no-election", name, {start + why->cause, why->advice}};
  }
  const Term* term = partition->term_at(from - 1us);
  return Account{"fault",
                 name,
                 {start + inquiry.say.because(from, from + length, {term != nullptr ? term->leader : sim::no_host}),
                  std::ssize(partition->assigned) <= partition->min_isr
                      ? "Give the partition more replicas than min.insync.replicas, so that it can do without one."
                      : "Shorter broker.session.timeout.ms and replica.lag.time.max.ms get past a fault sooner."}};
}

std::optional<Account> account_for_skew(const Inquiry& inquiry) {
  const PartitionFacts* partition = partition_with_most(inquiry, Metric::stored);
  if (partition == nullptr || partition->acting_leader() == nullptr) return std::nullopt;
  std::map<std::string, int64_t> records_by_key;
  int64_t records = 0;
  for_each_record(segments_of(inquiry.facts, *partition, *partition->acting_leader()),
                  [&](protocol::BatchView batch, const protocol::RecordView& record) {
                    if (batch.is_control()) return;
                    ++records;
                    if (record.key) ++records_by_key[std::string{record.key->substr(0, longest_key_shown)}];
                  });
  const auto hottest = std::max_element(records_by_key.begin(), records_by_key.end(),
                                        [](const auto& left, const auto& right) { return left.second < right.second; });
  if (hottest == records_by_key.end() || hottest->second * 2 < records) return std::nullopt;
  const std::string& name = inquiry.say.name(partition->name);
  return Account{
      "hot-key",
      name,
      {fmt::format("{} of the {} in {} have the key {}, and a key always goes to one partition", hottest->second,
                   counted(records, "record"), name, hottest->first),
       "Spread that key over several partitions with a partitioner of your own, if its records need no order."}};
}

std::optional<Account> account_for_batching(const Inquiry& inquiry) {
  const Facts& facts = inquiry.facts;
  const auto sent = std::count_if(facts.sends.begin(), facts.sends.end(),
                                  [&](const Send& send) { return covers_send(inquiry, send); });
  const int64_t requests = inquiry.figure(Metric::produce_requests, inquiry.scope);
  if (requests * 3 < sent || sent == 0) return std::nullopt;
  return Account{"small-batches",
                 "",
                 {fmt::format("{} left in {}: a batch goes as soon as linger.ms has passed, and each brings 61 bytes "
                              "of header and a request of its own",
                              counted(sent, "record"), counted(requests, "request")),
                  "Raise linger.ms so that batches fill, and set compression.type=lz4."}};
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
        "not-cleaned",
        name,
        {fmt::format("{}; the cleaner {}, as it leaves out the active segment and waits for min.cleanable.dirty.ratio",
                     start,
                     partition->cleanings.empty() ? "has removed nothing"
                                                  : fmt::format("has come only to offset {}", partition->compacted_to)),
         "Lower segment.ms (a segment rolls at the first append after that) and min.cleanable.dirty.ratio."}};
  }
  if (!partition->removals.empty() || records < partition->committed.end()) return std::nullopt;
  return Account{"ever-new-keys",
                 name,
                 {start + ": compaction keeps the last record of each key for ever, and retention.ms applies only if "
                          "cleanup.policy includes delete",
                  "Set cleanup.policy=compact,delete, or write tombstones for the keys that are done with."}};
}

std::optional<Account> account_for_placement(const Inquiry& inquiry) {
  const Facts& facts = inquiry.facts;
  for (sim::HostId id = 0; id < std::ssize(facts.hosts); ++id) {
    const HostFacts& host = facts.hosts[id];
    if (host.broker < 0 || !inquiry.covers({host.name})) continue;
    const std::string& name = inquiry.say.host(id);
    if (host.first_started > facts.world.origin() && inquiry.figure(Metric::replicas, host.name) == 0) {
      return Account{"never-reassigned",
                     name,
                     {fmt::format("{} joined at {}, and Kafka places only new partitions on a new broker", name,
                                  inquiry.say.at(host.first_started)),
                      "Reassign some partitions to it."}};
    }
    const auto borrowed =
        std::count_if(facts.partitions.begin(), facts.partitions.end(), [&](const PartitionFacts& partition) {
          return !partition.internal && partition.exists() && partition.leader == id &&
                 partition.assigned.front() != host.broker;
        });
    if (borrowed == 0) continue;
    return Account{
        "not-preferred",
        name,
        {fmt::format("{} took over {} from brokers that were down, and leadership does not return with a broker", name,
                     counted(borrowed, "partition")),
         "Run a preferred leader election, or set auto.leader.rebalance.enable=true."}};
  }
  return std::nullopt;
}

std::optional<Account> account_for(const Inquiry& inquiry, Metric metric) {
  switch (metric) {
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

}  // namespace

std::optional<Explanation> explain_missing_election(const Facts& facts, const PartitionFacts& partition,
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
  return Explanation{
      fmt::format("; {}, and no controller was there to elect another leader", say.fault(id)),
      "An election needs a majority of the controllers. Run three on machines of their own, apart from the brokers."};
}

std::optional<Finding> explain_measure(const History& history, const Verdict& verdict, Metric metric,
                                       std::string_view scope) {
  const Facts& facts = history.facts();
  const sim::Name name = facts.world.names().find(scope);
  if (name == sim::Name::none && !scope.empty()) return std::nullopt;
  std::optional<Account> account = account_for({facts, verdict, Narrator{facts}, name}, metric);
  if (!account) return std::nullopt;
  const MetricInfo& info = info_of(metric);
  Finding finding{.kind = metric,
                  .count = 1,
                  .summary = figure_text(info.unit, verdict.value(info.name, scope)),
                  .mechanism = std::string{account->mechanism},
                  .cause = std::move(account->explanation.cause),
                  .advice = std::move(account->explanation.advice)};
  if (!scope.empty()) finding.summary += fmt::format(" for {}", scope);
  if (!account->subject.empty()) finding.records.push_back(std::move(account->subject));
  return finding;
}

}  // namespace klamm::check
