#include "check/promises/waivers.h"

namespace klamm::check::waivers {
namespace {

using protocol::Rule;

// librdkafka speaks only the first version of transactions, and the wire does not show which one a real client does.
Excuse shared_epoch(const HarmContext& context, const ProducerFacts& producer) {
  if (producer.is_real || context.facts.hosts[producer.host].is_librdkafka())
    return {Waiver::known_bug, Rule::epoch_bump_per_transaction};
  return context.bug(Rule::epoch_bump_per_transaction, producer.host);
}

// The transaction's write: for a harm that has two copies, the earlier.
CopyId write_of(const HarmContext& context) {
  const Evidence& evidence = context.harm.evidence;
  return evidence.other != none ? evidence.other : evidence.copy;
}

}  // namespace

Excuse sequences_reset(const HarmContext& context) {
  if (!context.is_by({Mechanism::epoch_bump})) return {};
  const Facts& facts = context.facts;
  const sim::Instant from = facts.sends[context.harm.evidence.send].at;
  const sim::Instant reset_at = context.harm.evidence.at;
  for (const Breach& breach : facts.breaches) {
    if (breach.invariant != Metric::retry_is_recognised || breach.at < from || breach.at > reset_at ||
        breach.partition != context.location.partition)
      continue;
    if (rule_on(facts, {breach.invariant, Mechanism::invariant, {.breach = &breach}}).is_violation()) return {};
  }
  // The wire does not show a send that expires.
  if (context.producer().is_real) return {Waiver::sequences_reset};
  // Such an error calls for one reset. Those before the earlier copy was stored count only if no later one came.
  const sim::Instant stored_at = facts.copies[write_of(context)].at;
  const std::vector<sim::Instant>& errors = facts.hosts[context.producer().host].sequence_errors;
  auto error = std::ranges::lower_bound(errors, from);
  for (const sim::Instant reset : context.producer().sequence_resets) {
    if (reset > reset_at || error == errors.end()) break;
    if (*error > reset) continue;
    if (reset >= stored_at || reset == reset_at) return {Waiver::sequences_reset};
    error = std::ranges::upper_bound(errors, reset);
  }
  return {};
}

Excuse producer_forgotten(const HarmContext& context) {
  const Facts& facts = context.facts;
  const Evidence& evidence = context.harm.evidence;
  const Breach* breach = evidence.breach;
  if (breach != nullptr && breach->required < 0) return {};
  const Offset offset = breach != nullptr ? Offset::of(breach->found) : facts.copies[evidence.other].offset;
  const sim::Instant from = breach != nullptr ? sim::Instant::min() : facts.copies[evidence.other].at;
  const sim::Instant to = breach != nullptr ? breach->at : facts.copies[evidence.copy].at;
  const sim::HostId leader = breach != nullptr ? breach->host : facts.copies[evidence.copy].leader;
  const Removal* removal = context.partition().removal_of(offset);
  const auto forgets = [&](const ProducerExpiry& expiry) {
    return expiry.host == leader && expiry.at >= from && expiry.at <= to &&
           (breach == nullptr || expiry.producer_id == breach->epoch);
  };
  const bool is_forgotten =
      (removal != nullptr && removal->at <= to) || std::ranges::any_of(context.partition().producer_expiries, forgets);
  return {is_forgotten ? Waiver::producer_forgotten : Waiver::none};
}

Excuse producer_snapshot(const HarmContext& context) {
  const Breach& breach = *context.harm.evidence.breach;
  return {breach.found < breach.required ? Waiver::producer_snapshot : Waiver::none};
}

Excuse sequence_came_back(const HarmContext& context) {
  if (!context.is_by({Mechanism::never_stored}) || context.producer().sequence_resets.empty()) return {};
  if (context.harm.evidence.at != never &&
      !context.facts.has_rule(Rule::producer_bumps_epoch, context.cluster(), context.producer().host))
    return {Waiver::sequences_reset};
  const Send& send = context.facts.sends[context.harm.evidence.send];
  return loss_between(context, send.partition, context.producer().sequence_resets.front(), send.answered_at,
                      send.offset);
}

Excuse first_sequence_unchecked(const HarmContext& context) {
  if (!context.is_by({Mechanism::implied_ack}) ||
      !context.facts.has_had_rule(Rule::unknown_producer_any_sequence, context.cluster()))
    return {};
  const bool was_empty = context.facts.copies[context.harm.evidence.other].offset == 0;
  return was_empty ? context.bug(Rule::empty_partition_needs_sequence_zero) : Excuse{Waiver::implied_ack};
}

Excuse second_connection(const HarmContext& context) {
  const bool was_retried = context.facts.sends[context.harm.evidence.send].transmissions > 1;
  const bool relies_on_it = context.producer().settings.idempotent == 0;
  return was_retried && relies_on_it ? context.bug(Rule::one_in_flight_mutes_partition, context.producer().host)
                                     : Excuse{};
}

Excuse late_request(const HarmContext& context) {
  return context.is_by({Mechanism::late_end, Mechanism::late_write}) ? shared_epoch(context, context.producer())
                                                                     : Excuse{};
}

Excuse unverified_write(const HarmContext& context) {
  return context.is_by({Mechanism::late_write, Mechanism::hanging_transaction})
             ? context.bug(Rule::transaction_verification)
             : Excuse{};
}

Excuse early_commit(const HarmContext& context) {
  const Copy& first = context.facts.copies[context.harm.evidence.other];
  const Send& send = context.facts.sends[first.send];
  const auto joins = [&](sim::Instant at) { return at >= send.at && at <= first.marked_at; };
  const bool is_early = send.told != events::TransactionOutcome::committed &&
                        std::ranges::none_of(context.group().transactional_commits, joins);
  return is_early || send.told == events::TransactionOutcome::aborted ? shared_epoch(context, context.first_producer())
                                                                      : Excuse{};
}

Excuse marker_cut(const HarmContext& context) {
  if (write_of(context) == none) return {};
  const Copy& write = context.facts.copies[write_of(context)];
  return loss_between(context, write.partition, write.at, context.location.at, write.offset);
}

Excuse transaction_state_cut(const HarmContext& context) {
  const Facts& facts = context.facts;
  const SendId send =
      context.harm.evidence.other != none ? facts.copies[context.harm.evidence.other].send : context.harm.evidence.send;
  const ProducerFacts& producer = facts.producers[facts.sends[send].producer];
  const sim::Name state = facts.state_partitions.get(producer.settings.transactional_id);
  // What the coordinator forgot can be the end of the transaction before.
  sim::Instant from = facts.sends[send].at;
  const std::span ends = facts.transaction_ends_of(producer);
  const auto later =
      std::ranges::partition_point(ends, [&](const TransactionEnd& end) { return end.known_at() < from; });
  if (later != ends.begin()) from = std::prev(later)->known_at();
  const PartitionId id = facts.partition_ids.get(state);
  const Excuse loss = loss_between(context, id, from, context.location.at);
  if (loss || id == none) return loss;
  const auto was_lost = [&](const UnreplicatedLoad& load) {
    return load.at >= from && load.at <= context.location.at &&
           facts.partitions[id].first_without(load.last_offset, load.epoch, load.at, context.location.at) != nullptr;
  };
  return std::ranges::any_of(facts.partitions[id].unreplicated_loads, was_lost) ? Excuse{Waiver::unreplicated_state}
                                                                                : loss;
}

}  // namespace klamm::check::waivers
