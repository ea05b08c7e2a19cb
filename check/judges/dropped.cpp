// Why a record never reached a log. Kafka promises nothing for a send that it did not acknowledge.
#include "check/judges/judges.h"

namespace klamm::check {
namespace {

using events::SendFailure;

const RoleChange* full_disk_for(const Facts& facts, const Send& send) {
  if (facts.tally.get(Metric::offline_directories) == 0) return nullptr;
  for (const PartitionId id : facts.destinations_of(send)) {
    if (const RoleChange* full = find_full_disk(facts, facts.partitions[id], send.answered_at)) return full;
  }
  return nullptr;
}

// The partition's first record is a later one of the same producer.
bool was_overtaken(const JudgeContext& judging, SendId id) {
  const Facts& facts = judging.facts;
  const Send& send = facts.sends[id];
  if (send.partition == none || facts.text_of(send.retried_for) != "OUT_OF_ORDER_SEQUENCE_NUMBER") return false;
  const CopyId first = facts.partitions[send.partition].copy_at.get(0);
  return first != none && facts.copies[first].send > id &&
         facts.sends[facts.copies[first].send].producer == send.producer;
}

Mechanism mechanism_of_drop(const JudgeContext& judging, const Evidence& evidence) {
  const Facts& facts = judging.facts;
  const Send& send = facts.sends[evidence.send];
  const ProducerFacts& producer = facts.producers[send.producer];
  if (send.answer == Answer::acked) return Mechanism::transaction_unfinished;
  const bool gave_up = send.answer == Answer::none ? producer.ending == none : send.failure == SendFailure::expired;
  if (gave_up && producer.is_real) return send.transmissions == 0 ? Mechanism::never_transmitted : Mechanism::given_up;
  if (send.answer == Answer::none) return producer.ending != none ? Mechanism::producer_ended : Mechanism::unanswered;
  if (evidence.full_disk != nullptr) return Mechanism::disk_full;
  switch (send.failure) {
    case SendFailure::expired:
      if (was_overtaken(judging, evidence.send)) return Mechanism::first_batch_overtaken;
      return facts.text_of(send.retried_for) == "MESSAGE_TOO_LARGE" ? Mechanism::batch_too_large : Mechanism::expired;
    case SendFailure::refused:
      if (facts.text_of(send.error) == "MESSAGE_TOO_LARGE") return Mechanism::batch_too_large;
      return facts.text_of(send.error) == "SERIALIZATION" ? Mechanism::not_serialised : Mechanism::refused;
    case SendFailure::no_metadata: return Mechanism::no_metadata;
    case SendFailure::buffer_full: return Mechanism::buffer_full;
    case SendFailure::too_large: return Mechanism::record_too_large;
    case SendFailure::closed: return Mechanism::producer_closed;
    case SendFailure::transaction_ended: break;
  }
  return Mechanism::transaction_unfinished;
}

}  // namespace

Harm find_drop(const JudgeContext& judging, RecordId record) {
  Evidence evidence = judging.of_send(judging.facts.records[record].last_send);
  const Send& send = judging.facts.sends[evidence.send];
  if (send.answer == Answer::failed &&
      (send.failure == SendFailure::expired || send.failure == SendFailure::no_metadata)) {
    evidence.full_disk = full_disk_for(judging.facts, send);
    if (evidence.full_disk != nullptr) evidence.host = evidence.full_disk->host;
  }
  return {Metric::dropped, mechanism_of_drop(judging, evidence), evidence};
}

}  // namespace klamm::check
