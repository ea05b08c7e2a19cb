// Why an acknowledged record is gone, and whether Kafka had promised to keep it.
#include <fmt/core.h>

#include "check/explain/words.h"
#include "check/judges/judges.h"

namespace klamm::check {
namespace {

using protocol::Rule;

constexpr Mechanism acks_zero{"acks-zero"};
constexpr Mechanism acks_one{"acks-one"};
constexpr Mechanism unclean_election{"unclean-election"};
constexpr Mechanism single_replica{"single-replica"};
constexpr Mechanism isr_of_one{"isr-of-one"};
constexpr Mechanism power_loss{"power-loss"};
constexpr Mechanism last_replica_standing{"last-replica-standing"};
constexpr Mechanism disk_loss{"disk-loss"};
constexpr Mechanism metadata_lost{"metadata-lost"};
constexpr Mechanism uncommitted{"above-high-watermark"};
constexpr std::string_view aborted_after_commit = "aborted-after-commit";
constexpr std::string_view never_stored = "never-stored";
constexpr std::string_view replication = "replication";
constexpr std::string_view missing_from_disk = "missing-from-disk";

class Loss {
 public:
  Loss(const Trial& trial, RecordId record)
      : trial_(trial),
        facts_(trial.facts),
        say_(trial.say),
        record_(record),
        send_(facts_.sends[facts_.records[record].acked_send]),
        producer_(facts_.producers[send_.producer]) {
    copy_id_ = trial.logs.find_copy(record, [&](CopyId id) {
      const Copy& copy = facts_.copies[id];
      return &facts_.sends[copy.send] == &send_ && (send_.offset < 0 || copy.offset == send_.offset);
    });
    if (send_.partition != none) partition_ = &facts_.partitions[send_.partition];
    if (copy_id_ == none) return;
    copy_ = &facts_.copies[copy_id_];
    partition_ = &facts_.partitions[copy_->partition];
    for (const Term& term : partition_->terms) {
      const bool is_later = term.follows(copy_->epoch, copy_->at);
      if (!term.begun || !is_later) continue;
      // A deposed leader can take a record, lead again and only then commit it.
      if (term.log.holds(copy_->offset, copy_->epoch)) {
        if (term.log.epoch_at(copy_->offset) != Lineage::unknown) term_ = nullptr;
      } else if (term_ == nullptr) {
        term_ = &term;
      }
    }
  }

  void file() const {
    const Record& record = facts_.records[record_];
    const Scopes scopes{.client = record.client,
                        .topic = record.topic,
                        .partition = partition_ != nullptr ? partition_->name : sim::Name::none};
    const Mechanism how = mechanism();
    trial_.book.file(Metric::lost, how, scopes, {record_}, [&] { return Explanation{cause(how), advice(how)}; });
    if (send_.outwaited_at == never) file_unnoticed(trial_, record_, scopes);
  }

 private:
  Mechanism mechanism() const {
    if (producer_.settings.acks == 0) return acks_zero;
    if (copy_ == nullptr) return {never_stored, partition_ == nullptr || !had_excused_loss(*partition_)};
    if (partition_->forgotten_by != none) return metadata_lost;
    if (trial_.logs.is_kept(copy_id_)) {
      if (copy_->marker == Marker::committed) return {missing_from_disk, damage() == none};
      return {aborted_after_commit, facts_.promises(Rule::epoch_bump_per_transaction, producer_.host)};
    }
    if (trial_.logs.fate(copy_id_) == Fate::uncommitted) return uncommitted;
    if (term_ == nullptr) return {missing_from_disk, damage() == none};
    if (partition_->assigned.size() == 1 && term_->damage != none) return single_replica;
    if (producer_.settings.acks == 1 && copy_->readable_at == never) return acks_one;
    if (!term_->may_lose) return {replication, producer_.settings.acks != 1 && trial_.promises_replication()};
    if (term_->damage == none || term_->election == events::Election::unclean) return unclean_election;
    if (partition_->isr_at(send_.answered_at).size() == 1) return isr_of_one;
    if (term_->replicas_failed < std::max<int64_t>(partition_->min_isr, 2)) return last_replica_standing;
    return facts_.faults[term_->damage].trouble == Trouble::powered_off ? power_loss : disk_loss;
  }

  // What harmed the final leader's files while it had them open, or those of a replica that it copied from.
  FaultId damage() const {
    for (auto id = static_cast<FaultId>(facts_.faults.size()); id-- > 0;) {
      const Fault& fault = facts_.faults[id];
      const bool destroys = fault.trouble == Trouble::wiped || fault.trouble == Trouble::corrupted;
      if (destroys && partition_->replica_on(fault.host) != nullptr) return id;
    }
    return none;
  }

  std::string acknowledgement() const {
    const std::string start = fmt::format("{} was acked by {} at {}", say_.record(record_), say_.host(copy_->leader),
                                          say_.at(send_.answered_at));
    if (producer_.settings.acks == 1 && copy_->readable_at == never)
      return start + ", before the followers had it (acks=1)";
    const Brokers isr = partition_->isr_at(send_.answered_at);
    return start + (isr.size() == 1 ? " with an ISR of one" : " with the ISR " + Narrator::brokers(isr));
  }

  // What took the leadership from the one that had the record, who got it, and how the record's last copy went.
  std::string succession() const {
    std::multimap<sim::Instant, std::string> clauses;
    const auto add_fault = [&](FaultId id, const std::string& more) {
      clauses.emplace(facts_.faults[id].from, say_.fault(id) + more);
    };
    if (const FaultId ousted = ousting(); ousted != none && ousted != term_->damage) add_fault(ousted, "");
    if (term_->damage != none) {
      add_fault(term_->damage,
                term_->replicas_failed > 1 ? fmt::format(", one of {} replicas to fail", term_->replicas_failed) : "");
    }
    const bool unclean = term_->election == events::Election::unclean;
    clauses.emplace(term_->at, fmt::format("{} {} at {} with a log that ended at offset {}", say_.host(term_->leader),
                                           unclean ? "was elected unclean" : "became leader", say_.at(term_->at),
                                           term_->log.end()));
    for (const Truncation& cut : partition_->truncations) {
      if (!cut.reason || cut.at < copy_->at || copy_->offset < cut.from || copy_->offset >= cut.to) continue;
      const bool blind = cut.reason == events::TruncationReason::own_high_watermark;
      clauses.emplace(cut.at, fmt::format("{} truncated {} of {} at {}{}", say_.host(cut.host),
                                          Narrator::offsets(cut.from, cut.to), say_.name(partition_->name),
                                          say_.at(cut.at), blind ? ", to its own high watermark" : ""));
      break;
    }
    std::string text;
    for (const auto& [at, clause] : clauses) text.append("; ").append(clause);
    return text;
  }

  // The fault that the leader before had when its term ended.
  FaultId ousting() const {
    for (const Term* next = term_; next != partition_->terms.data(); --next) {
      const sim::HostId leader = (next - 1)->leader;
      if (leader == sim::no_host) continue;
      const FaultId id = say_.fault_during(next->at, next->at, {leader});
      return id != none && facts_.faults[id].host == leader ? id : none;
    }
    return none;
  }

  std::string cause(Mechanism how) const {
    const std::string name = say_.record(record_);
    if (how.name == acks_zero.name || how.name == never_stored) {
      const std::string start = fmt::format("{} was reported as written at {}{}", name, say_.at(send_.answered_at),
                                            how.name == never_stored ? "" : ", on reaching the socket (acks=0)");
      if (term_ != nullptr) return start + succession();
      const Term* term = partition_ != nullptr ? partition_->term_at(send_.answered_at) : nullptr;
      return start + (copy_ == nullptr ? ", but no leader ever stored it" : ", but is in no final log") +
             say_.because(send_.at, send_.answered_at + 1s,
                          {term != nullptr ? term->leader : sim::no_host, producer_.host});
    }
    if (how.name == aborted_after_commit) {
      return fmt::format(
          "{} was told that the transaction of {} was committed, but an abort marker follows it at {}: "
          "an EndTxn of an earlier transaction arrived late (KAFKA-17754)",
          say_.name(producer_.client), name, trial_.place_of(*copy_));
    }
    if (how.name == metadata_lost.name) {
      return fmt::format("{}; {}, and from {} the cluster knew nothing of the topic", acknowledgement(),
                         say_.fault(partition_->forgotten_by), say_.at(partition_->deleted_at));
    }
    if (how.name == uncommitted.name) {
      return fmt::format("{}; {} is still above the high watermark, which stands at {} with the ISR {}",
                         acknowledgement(), trial_.place_of(*copy_), partition_->acting_leader()->high_watermark,
                         Narrator::brokers(partition_->isr));
    }
    if (how.name == missing_from_disk) {
      return fmt::format("{}; {}{} cannot be read from the leader's disk{}", acknowledgement(),
                         trial_.logs.is_kept(copy_id_) ? "the commit marker for " : "", trial_.place_of(*copy_),
                         damage() == none ? "" : "; " + say_.fault(damage()));
    }
    return acknowledgement() + succession();
  }

  std::string advice(Mechanism how) const {
    const std::string& topic = say_.name(facts_.records[record_].topic);
    const bool has_three = partition_ != nullptr && partition_->assigned.size() >= 3;
    const std::string safe_topic =
        fmt::format("give {} {}min.insync.replicas=2", topic, has_three ? "" : "3 replicas and ");
    const bool is_safe = has_three && partition_->min_isr >= 2;
    const std::string and_safe_topic = is_safe ? "." : ", and " + safe_topic + ".";
    if (how.violation && how.name != aborted_after_commit) return std::string{broken_promise};
    if (how.name == acks_zero.name || how.name == acks_one.name ||
        (how.name == replication && producer_.settings.acks == 1)) {
      return fmt::format("Set acks=all on {}{}", say_.name(producer_.client), and_safe_topic);
    }
    if (how.name == unclean_election.name || how.name == never_stored) {
      return "Set unclean.leader.election.enable=false" + and_safe_topic;
    }
    if (how.name == single_replica.name) {
      const auto known = facts_.topics.find(partition_->topic);
      if (known == facts_.topics.end() || !known->second.auto_created)
        return "The disk held the only copy: " + safe_topic + ".";
      return topic +
             " was created automatically, with one replica. Set auto.create.topics.enable=false and "
             "default.replication.factor=3.";
    }
    if (how.name == metadata_lost.name) return std::string{metadata_advice};
    if (how.name == isr_of_one.name) return "acks=all waits only for the current ISR: " + safe_topic + ".";
    if (how.name == power_loss.name) {
      return fmt::format(
          "An ack means page cache, not disk. Give the replicas independent power, or set flush.messages=1 on {}.",
          topic);
    }
    if (how.name == last_replica_standing.name) {
      return facts_.promises(Rule::eligible_leader_replicas)
                 ? "Eligible leader replicas keep a complete copy only above a minimum ISR of one: " + safe_topic + "."
                 : "Use Kafka 4.1 or later, whose eligible leader replicas (KIP-966) prefer a replica that lost "
                   "nothing" +
                       and_safe_topic;
    }
    if (how.name == aborted_after_commit) return "Use brokers and clients of 4.0 or later, with transaction.version=2.";
    if (how.name == uncommitted.name)
      return "Bring the missing replicas back; acks=all would have reported the trouble.";
    if (how.name == replication) return "This release has known bugs in replication. Use Kafka 2.8.1 or later.";
    if (how.name == missing_from_disk) return std::string{corruption_advice};
    return "As many replicas failed as min.insync.replicas allows for. Raise it, along with the number of replicas.";
  }

  const Trial& trial_;
  const Facts& facts_;
  const Narrator& say_;
  RecordId record_;
  const Send& send_;
  const ProducerFacts& producer_;
  CopyId copy_id_ = none;  // the one that was acknowledged
  const Copy* copy_ = nullptr;
  const PartitionFacts* partition_ = nullptr;
  const Term* term_ = nullptr;  // the first whose leader lacked it, after the last whose leader had it
};

}  // namespace

void file_lost(const Trial& trial, RecordId record) { Loss{trial, record}.file(); }

}  // namespace klamm::check
