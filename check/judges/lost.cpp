// Why an acknowledged record is gone.
#include "check/judges/judges.h"

namespace klamm::check {
namespace {

Mechanism cut_by(const Facts& facts, const Evidence& evidence) {
  const PartitionFacts& partition = facts.partitions[evidence.partition];
  const Term& term = *evidence.term;
  if (partition.assigned.size() == 1 && term.damage != none) return Mechanism::single_replica;
  if (facts.producers[evidence.producer].settings.acks == 1 && facts.copies[evidence.copy].readable_at == never)
    return Mechanism::acks_one;
  for (const Term& elected : partition.elections_behind(term)) {
    if (elected.election == events::Election::unclean) return Mechanism::unclean_election;
  }
  if (term.damage == none) return Mechanism::replication;
  if (partition.isr_at(facts.sends[evidence.send].answered_at).size() == 1) return Mechanism::isr_of_one;
  if (term.replicas_failed < std::max<int64_t>(partition.min_isr, 2)) return Mechanism::last_replica_standing;
  return facts.faults[term.damage].kind == FaultKind::powered_off ? Mechanism::power_loss : Mechanism::disk_loss;
}

// The producer's first copy in the partition, if that is of a later send and only librdkafka's ack can be taken from
// it.
CopyId find_overtaker(const Facts& facts, SendId id) {
  const Send& send = facts.sends[id];
  const ProducerFacts& sender = facts.producers[send.producer];
  if (send.offset >= 0 || send.partition == none || sender.settings.idempotent == 0 ||
      !facts.hosts[sender.host].is_librdkafka())
    return none;
  const PartitionFacts& partition = facts.partitions[send.partition];
  const Offset start = partition.removals.empty() || partition.removals.back().at > send.answered_at
                           ? Offset{0}
                           : partition.removals.back().to;
  for (Offset offset = start; offset < partition.committed.end(); ++offset) {
    const CopyId copy = facts.committed_copy(partition, offset);
    if (copy != none && facts.sends[facts.copies[copy].send].producer == send.producer)
      return facts.copies[copy].send > id ? copy : none;
  }
  return none;
}

// A deposed leader may have stored another attempt at the same offset, even after the ack.
CopyId find_acked_copy(const JudgeContext& judging, RecordId record) {
  const Facts& facts = judging.facts;
  const SendId acked = facts.records[record].acked_send;
  const Send send = facts.sends[acked];
  const auto fits = [&](CopyId id) {
    const Copy copy = facts.copies[id];
    return copy.send == acked && (send.offset < 0 || (copy.offset == send.offset && copy.at <= send.answered_at));
  };
  const CopyId committed =
      judging.logs.find_copy(record, [&](CopyId id) { return fits(id) && facts.copies[id].readable_at != never; });
  return committed != none ? committed : judging.logs.find_copy(record, fits);
}

// When the producer began its sequence numbers again, if an earlier send of its own then arrived late, at the offset
// that this one was told. Else never.
sim::Instant reset_before_mistaken_ack(const Facts& facts, SendId acked) {
  const Send& send = facts.sends[acked];
  const std::vector<sim::Instant>& resets = facts.producers[send.producer].sequence_resets;
  const auto later = std::ranges::upper_bound(resets, send.answered_at);
  if (later == resets.begin() || send.partition == none || send.offset < 0) return never;
  const sim::Instant reset_at = *std::prev(later);
  const auto took_its_number = [&](CopyId id) {
    const Copy copy = facts.copies[id];
    const Send other = facts.sends[copy.send];
    return copy.send != acked && other.producer == send.producer && other.answered_at <= reset_at &&
           copy.at >= reset_at;
  };
  return facts.find_copy_if(facts.partitions[send.partition], send.offset, took_its_number) != none ? reset_at : never;
}

Mechanism mechanism_of_loss(const JudgeContext& judging, const Evidence& evidence) {
  const Facts& facts = judging.facts;
  if (facts.producers[evidence.producer].settings.acks == 0) return Mechanism::acks_zero;
  if (evidence.copy == none) return evidence.other != none ? Mechanism::implied_ack : Mechanism::never_stored;
  if (facts.partitions[evidence.partition].forgotten_by != none) return Mechanism::metadata_lost;
  if (judging.logs.is_kept(evidence.copy)) {
    const bool is_unreadable = facts.copies[evidence.copy].marker == Marker::committed && evidence.fault != none;
    return is_unreadable ? Mechanism::missing_from_disk : find_wrong_marker(facts, evidence.copy, true);
  }
  if (judging.logs.fate(evidence.copy) == Fate::uncommitted) return Mechanism::above_high_watermark;
  return evidence.term == nullptr ? Mechanism::missing_from_disk : cut_by(facts, evidence);
}

}  // namespace

Mechanism find_wrong_marker(const Facts& facts, CopyId id, bool should_commit) {
  const Copy& copy = facts.copies[id];
  const Send& send = facts.sends[copy.send];
  const std::span ends = facts.transaction_ends_of(facts.producers[send.producer]);
  if (ends.empty()) return Mechanism::marker_missing;
  const auto own =
      std::ranges::partition_point(ends, [&](const TransactionEnd& end) { return end.known_at() < copy.at; });
  if (own != ends.begin() && std::prev(own)->decided_at != never && std::prev(own)->decided_at > send.at)
    return Mechanism::late_write;
  const bool is_marked_wrongly = copy.marker == (should_commit ? Marker::aborted : Marker::committed);
  if (own == ends.end()) return is_marked_wrongly ? Mechanism::late_end : Mechanism::marker_missing;
  const bool is_decided_wrongly = own->by_request && own->committed != should_commit;
  return is_decided_wrongly ||
                 (is_marked_wrongly && own->committed == should_commit && copy.marked_at < own->completed_at)
             ? Mechanism::late_end
             : Mechanism::marker_missing;
}

Harm find_loss(const JudgeContext& judging, RecordId record) {
  const Facts& facts = judging.facts;
  const SendId acked = facts.records[record].acked_send;
  CopyId id = find_acked_copy(judging, record);
  // An ack that was only implied is not of what a deposed leader stored.
  const CopyId overtaker = id == none || facts.copies[id].readable_at == never ? find_overtaker(facts, acked) : none;
  if (overtaker != none) id = none;
  Evidence evidence = id == none ? judging.of_send(acked) : judging.of_copy(id);
  evidence.offset = facts.sends[acked].offset;
  if (id == none) evidence.other = overtaker;
  if (id == none && overtaker == none) evidence.at = reset_before_mistaken_ack(facts, acked);
  if (id != none) {
    const Copy& copy = facts.copies[id];
    const PartitionFacts& partition = facts.partitions[copy.partition];
    evidence.term = partition.first_without(copy.offset, copy.epoch, copy.at);
    if (!partition.damages.empty()) evidence.fault = partition.damages.back().fault;
    if (evidence.term != nullptr) evidence.fault = evidence.term->damage;
  }
  return {Metric::lost, mechanism_of_loss(judging, evidence), evidence};
}

}  // namespace klamm::check
