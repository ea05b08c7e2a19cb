#include "check/postmortem.h"

#include "check/explain/measure_query.h"
#include "check/explain/tiers.h"
#include "check/history/queues.h"
#include "sim/world.h"

namespace klamm::check {
namespace {

Postmortem::Producer digest(const Facts& facts, const ProducerFacts& producer) {
  return {.client = facts.text_of(producer.client),
          .acks = producer.settings.acks,
          .retries = producer.settings.retries,
          .delivery_timeout_ms = producer.settings.delivery_timeout_ms,
          .idempotent = producer.settings.idempotent != 0,
          .transactional = producer.transactional(),
          .is_of_pipeline = facts.hosts[producer.host].commit.has_value(),
          .had_transaction_time_out = !facts.timeouts_of(producer).empty(),
          .ending = producer.ending};
}

Postmortem::Partition digest(const Facts& facts, const PartitionFacts& partition) {
  const std::vector<Term>& terms = partition.terms;
  std::vector<sim::HostId> replicas;
  for (const ReplicaFacts& replica : partition.replicas) {
    if (replica.exists) replicas.push_back(replica.host);
  }
  return {.id = facts.id_of(partition),
          .topic = facts.text_of(partition.topic),
          .assigned = {partition.assigned.begin(), partition.assigned.end()},
          .replicas = std::move(replicas),
          .min_isr = partition.min_isr,
          .exists = partition.exists(),
          .internal = partition.internal,
          .was_added_late = !terms.empty() && terms.front().at > facts.world.origin(),
          .was_elected_unclean = std::ranges::count(terms, events::Election::unclean, &Term::election) > 0,
          .was_led_from_damaged_disk = std::ranges::count(terms, none, &Term::damage) < std::ssize(terms),
          .was_cut = std::ranges::any_of(terms, &Term::cuts),
          .met_retention = !partition.removals.empty() && !partition.removals.front().is_on_request()};
}

}  // namespace

Postmortem::Postmortem(const History& history)
    : origin(history.world().origin()),
      now(history.world().now()),
      faults(history.facts().faults),
      facts_(history.facts()) {
  for (const ProducerFacts& producer : facts_.producers) producers.push_back(digest(facts_, producer));
  for (const PartitionFacts& partition : facts_.partitions) partitions.push_back(digest(facts_, partition));
}

Postmortem::Host Postmortem::host(sim::HostId id) const {
  const HostFacts& known = facts_.hosts[id];
  return {facts_.text_of(known.name), facts_.text_of(known.client), known.broker};
}

Postmortem::Topic Postmortem::topic(std::string_view name) const {
  const sim::Name key = facts_.world.names().find(name);
  const auto found = facts_.topics.find(key);
  if (found == facts_.topics.end()) return {0, false, false, facts_.is_internal(key)};
  return {std::ssize(found->second.partitions), true, found->second.auto_created, facts_.is_internal(key)};
}

Postmortem::Record Postmortem::record(RecordId id) const {
  const check::Record known = facts_.records[id];
  Record record{facts_.text_of(known.client), known.origin, none};
  for (SendId next = known.first_send; next <= known.last_send && record.first_failure == none; ++next) {
    const check::Send send = facts_.sends[next];
    if (send.record == id && (send.answer == Answer::failed || send.outwaited_at != never)) record.first_failure = next;
  }
  return record;
}

Postmortem::Send Postmortem::send(SendId id) const {
  const check::Send known = facts_.sends[id];
  const check::Record record = facts_.records[known.record];
  return {.producer = known.producer,
          .host = facts_.producers[known.producer].host,
          .topic = facts_.text_of(record.topic),
          .destinations = facts_.destinations_of(known),
          .at = known.at,
          .answered_at = known.answered_at,
          .awaited_until = std::min({known.answered_at, known.outwaited_at, now}),
          .failure = known.answer == Answer::failed ? std::optional{known.failure} : std::nullopt,
          .error = facts_.text_of(known.error),
          .retried_for = facts_.text_of(known.retried_for),
          .was_transmitted = known.transmissions > 0,
          .lacks_key_for_compaction =
              known.partition != none && record.key == none && facts_.partitions[known.partition].compacted};
}

Postmortem::Copy Postmortem::copy(CopyId id) const {
  const check::Copy known = facts_.copies[id];
  const ProducerId producer = facts_.sends[known.send].producer;
  const Removal* removal = facts_.partitions[known.partition].removal_of(known.offset);
  if (removal == nullptr) return {known.record, producer, known.partition};
  return {known.record, producer, known.partition, removal->reason, removal->at - known.at, removal->limit};
}

Postmortem::Group Postmortem::group(GroupId id) const {
  const GroupFacts& known = facts_.groups[id];
  const PartitionFacts* offsets = facts_.find_partition(known.offsets_partition);
  Group group{facts_.text_of(known.name),
              {},
              std::ssize(known.live_consumers),
              offsets != nullptr ? facts_.id_of(*offsets) : none,
              known.is_queue};
  for (const sim::Name client : known.clients) group.clients.push_back(facts_.text_of(client));
  return group;
}

Postmortem::Reader Postmortem::reader(const Evidence& evidence) const {
  const ConsumerFacts* consumer = evidence.consumer != none ? &facts_.consumers[evidence.consumer] : nullptr;
  const GroupFacts& group =
      facts_.groups[evidence.group != none ? evidence.group : facts_.consumers[evidence.consumer].group];
  sim::Name client = consumer != nullptr ? consumer->client : group.progress.get(evidence.partition).client;
  if (consumer == nullptr && client == sim::Name::none)
    client = group.clients.empty() ? group.name : group.clients.front();
  Reader reader{facts_.text_of(client)};
  if (const ConsumerId earlier = group.copies.get(evidence.other).finished_by; earlier != none)
    reader.earlier_client = facts_.text_of(facts_.consumers[earlier].client);
  if (evidence.disruption != nullptr) reader.error = facts_.text_of(evidence.disruption->detail);
  reader.had_no_committed_offset =
      evidence.jump != nullptr && evidence.jump->source == events::PositionSource::no_committed_offset;
  return reader;
}

bool Postmortem::speaks_consumer_protocol(std::string_view client) const {
  return std::ranges::any_of(facts_.consumers, [&](const ConsumerFacts& consumer) {
    return facts_.hosts[consumer.host].speaks_consumer_protocol && facts_.text_of(consumer.client) == client;
  });
}

Postmortem::Exit Postmortem::exit(FaultId id) const {
  const Fault& fault = faults[id];
  SendId failed = none;
  for (SendId next = 0; next < std::ssize(facts_.sends); ++next) {
    const check::Send send = facts_.sends[next];
    if (send.answer != Answer::failed || send.answered_at > fault.from ||
        facts_.producers[send.producer].host != fault.host)
      continue;
    failed = next;
    if (send.error == fault.detail) break;
  }
  const auto ran_full = [&](const RoleChange& change) {
    return change.host == fault.host && change.kind == RoleChange::Kind::directory_full;
  };
  return {facts_.text_of(fault.detail), failed, facts_.hosts[fault.host].halted_ahead_of_leader,
          std::ranges::any_of(facts_.role_changes, ran_full) &&
              std::ranges::count(faults, FaultKind::disk_full, &Fault::kind) == 0};
}

bool Postmortem::filled_for_want_of_store(sim::HostId broker) const {
  return std::ranges::any_of(facts_.role_changes, [&](const RoleChange& change) {
    return change.host == broker && change.kind == RoleChange::Kind::directory_full &&
           store_fault_behind(facts_, change) != none;
  });
}

sim::Duration Postmortem::longest_store_wait(PartitionId id) const {
  sim::Duration longest{};
  for (const StoreWait& wait : facts_.partitions[id].tier.waits) {
    if (wait.outcome == events::StoreOutcome::timed_out) longest = std::max(longest, wait.length);
  }
  return longest;
}

Postmortem::Hold Postmortem::hold(const Evidence& evidence) const {
  const QueueFacts& queue = facts_.queue_of(facts_.groups[evidence.group]);
  const Handout& handout = queue.handouts[evidence.handout];
  return {why_returned(facts_, queue, handout), handout.lock, end_of_holder(facts_, queue, handout)};
}

bool Postmortem::isr_shrank(PartitionId id, sim::Instant from, sim::Instant to) const {
  return facts_.partitions[id].isr_at(to).size() < facts_.partitions[id].isr_at(from).size();
}

bool Postmortem::lacked_election(PartitionId id, sim::Instant from, sim::Instant to) const {
  return explain_missing_election(facts_, facts_.partitions[id], from, to).has_value();
}

FaultId Postmortem::dead_end_of(sim::HostId host, sim::Instant from, sim::Instant to) const {
  return facts_.dead_end_of(host, from, to);
}

bool Postmortem::got_through(sim::HostId host, sim::Instant from, sim::Instant to) const {
  return std::ranges::any_of(facts_.sends, [&](const check::Send& send) {
    return send.answer == Answer::acked && send.at > from && send.answered_at < to &&
           facts_.producers[send.producer].host == host;
  });
}

}  // namespace klamm::check
