// Compares the replicas' disks with one another, and reports the invariants that failed along the way.
#include <fmt/core.h>

#include "check/explain/words.h"
#include "check/judges/disk_reader.h"
#include "check/judges/judges.h"

namespace klamm::check {
namespace {

using protocol::Rule;

// A digest of what a replica holds at each offset below `end`; 0 where it holds nothing.
std::vector<int64_t> read_contents(const Segments& segments, int64_t end) {
  std::vector<int64_t> contents(end);
  for_each_record(segments, [&](protocol::BatchView /*batch*/, const protocol::RecordView& record) {
    if (record.offset < end)
      contents[record.offset] = (events::content_hash(record.key) / 2 ^ events::content_hash(record.value)) | 1;
  });
  return contents;
}

bool same_bytes(const Segments& left, const Segments& right) {
  return std::equal(left.begin(), left.end(), right.begin(), right.end(),
                    [](sim::ByteSpan one, sim::ByteSpan other) { return sim::as_text(one) == sim::as_text(other); });
}

class ReplicaJudge {
 public:
  ReplicaJudge(const Trial& trial, PartitionId id)
      : trial_(trial),
        facts_(trial.facts),
        say_(trial.say),
        id_(id),
        partition_(facts_.partitions[id]),
        scopes_{.topic = partition_.topic, .partition = partition_.name} {}

  void judge() const {
    for (const Breach& breach : partition_.breaches) file_breach(breach);
    const ReplicaFacts* leader = partition_.acting_leader();
    if (partition_.internal || !partition_.exists() || leader == nullptr) return;
    compare_with(*leader);
    if (!partition_.cleanings.empty() && !had_excused_loss(partition_) && damage() == none) check_latest_values();
  }

  // A fault that changed a replica's files behind its broker's back.
  FaultId damage() const {
    for (FaultId id = 0; id < std::ssize(facts_.faults); ++id) {
      const Fault& fault = facts_.faults[id];
      const ReplicaFacts* replica = partition_.replica_on(fault.host);
      if (replica == nullptr) continue;
      if (fault.trouble == Trouble::corrupted || (fault.trouble == Trouble::wiped && fault.from >= replica->opened_at))
        return id;
    }
    return none;
  }

 private:
  const std::string& name() const { return say_.name(partition_.name); }
  bool in_isr(const ReplicaFacts& replica) const { return contains(partition_.isr, facts_.hosts[replica.host].broker); }

  void file_breach(const Breach& breach) const {
    const bool of_offsets = breach.invariant == Metric::end_offset_monotonic;
    const bool promised =
        breach.invariant == Metric::one_leader_per_epoch ||
        (trial_.promises_replication() && (!of_offsets || facts_.promises(Rule::end_offset_waits_for_epoch_start)));
    trial_.book.file(breach.invariant, {"invariant", promised}, scopes_, {.name = name()}, [&] {
      const std::string start = fmt::format("at {}, {}", say_.at(breach.at), say_.host(breach.host));
      std::string cause;
      if (breach.invariant == Metric::one_leader_per_epoch) {
        cause = fmt::format("{} became leader of {} in epoch {}, as {} had before it", start, name(), breach.found,
                            say_.host(static_cast<sim::HostId>(breach.required)));
      } else if (of_offsets) {
        cause = fmt::format(
            "{} gave {} as the end offset of {}, after a client had been given {}: a new leader starts from the "
            "high watermark that it had as a follower (KIP-207)",
            start, breach.found, name(), breach.required);
      } else {
        cause = fmt::format("{} {} of {} without the committed {}", start,
                            breach.invariant == Metric::isr_holds_committed ? "was in the ISR" : "became leader",
                            name(), Narrator::offsets(breach.found, breach.required));
      }
      return Explanation{cause, promised ? std::string{broken_promise}
                                         : "This release has known bugs in replication. Use Kafka 2.8.1 or later."};
    });
  }

  std::string held_at(const ReplicaFacts& replica, int64_t offset, bool is_readable) const {
    const int64_t epoch = replica.log.epoch_at(offset);
    const CopyId copy = facts_.find_copy(partition_, offset, epoch);
    return fmt::format("{} holds {}", say_.host(replica.host),
                       !is_readable
                           ? "nothing readable"
                           : fmt::format("{} from leader epoch {}",
                                         copy == none ? "a marker" : say_.record(facts_.copies[copy].record), epoch));
  }

  void compare_with(const ReplicaFacts& leader) const {
    const Segments leader_segments = segments_of(facts_, partition_, leader);
    std::vector<int64_t> expected;
    std::vector<bool> counted_before;
    for (const ReplicaFacts& replica : partition_.replicas) {
      if (&replica == &leader || !replica.exists || !contains(partition_.assigned, facts_.hosts[replica.host].broker))
        continue;
      if (!trial_.settled && !in_isr(replica)) continue;
      const Segments segments = segments_of(facts_, partition_, replica);
      if (same_bytes(segments, leader_segments)) continue;
      if (expected.empty()) expected = read_contents(leader_segments, leader.high_watermark);
      counted_before.resize(expected.size());
      const std::vector<int64_t> found = read_contents(segments, std::min(leader.high_watermark, replica.log.end()));

      int64_t first = -1;
      int64_t last = -1;
      int64_t count = 0;
      for (int64_t offset = std::max(leader.start, replica.start); offset < std::ssize(found); ++offset) {
        const bool cleaned = offset < partition_.compacted_to && (found[offset] == 0 || expected[offset] == 0);
        if (found[offset] == expected[offset] || cleaned || counted_before[offset]) continue;
        counted_before[offset] = true;
        first = count++ == 0 ? offset : first;
        last = offset;
      }
      if (count == 0) continue;
      const std::string difference =
          fmt::format("at offset {} of {}, {} and the leader {}", first, name(),
                      held_at(replica, first, found[first] != 0), held_at(leader, first, expected[first] != 0));
      file_divergence(replica, {.name = name() + " " + Narrator::offsets(first, last + 1), .count = count}, difference);
    }
  }

  void file_divergence(const ReplicaFacts& replica, Victim victim, const std::string& difference) const {
    const auto file = [&](Mechanism mechanism, const std::string& why, std::string_view advice) {
      trial_.book.file(Metric::diverged, mechanism, scopes_, std::move(victim),
                       [&] { return Explanation{difference + "; " + why, std::string{advice}}; });
    };
    if (damage() != none) {
      return file({"disk-damage"}, say_.fault(damage()), corruption_advice);
    }
    if (!in_isr(replica))
      return file({"stale-replica"}, "it has not rejoined the ISR",
                  "Bring the replica back; it truncates as it rejoins.");
    const bool promised =
        trial_.promises_replication() && std::none_of(partition_.terms.begin(), partition_.terms.end(),
                                                      [](const Term& term) { return term.damage != none; });
    file(
        {"missed-truncation", promised}, "it is in the ISR, yet never truncated what it had from an earlier leader",
        promised
            ? broken_promise
            : "Use Kafka 2.8.1 or later, where followers truncate by leader epoch, and keep leaders from losing data.");
  }

  void check_latest_values() const {
    std::map<int32_t, CopyId> latest;
    for (const CopyId id : trial_.logs.log_of(id_)) {
      const int32_t key = facts_.records[facts_.copies[id].record].key;
      if (key != none && trial_.logs.is_effective(id)) latest[key] = id;
    }
    for (const ReplicaFacts& replica : partition_.replicas) {
      if (!replica.exists || !in_isr(replica)) continue;
      const std::vector<int64_t> contents = read_contents(segments_of(facts_, partition_, replica), replica.log.end());
      for (const auto& [key, id] : latest) {
        const Copy& copy = facts_.copies[id];
        const bool is_due =
            copy.offset >= replica.start && copy.offset < replica.log.end() && facts_.sends[copy.send].value_hash != 0;
        if (is_due && contents[copy.offset] == 0) file_missing_value(replica, copy);
      }
    }
  }

  void file_missing_value(const ReplicaFacts& replica, const Copy& copy) const {
    const Mechanism mechanism{"invariant", facts_.promises(Rule::cleaner_stops_at_high_watermark)};
    trial_.book.file(Metric::compaction_keeps_latest, mechanism, scopes_, {copy.record}, [&] {
      Explanation why{fmt::format("{} lacks {} ({}), the last committed value of its key", say_.host(replica.host),
                                  say_.record(copy.record), trial_.place_of(copy)),
                      std::string{broken_promise}};
      for (const Cleaning& cleaning : partition_.cleanings) {
        if (cleaning.end <= std::max(cleaning.committed, copy.offset)) continue;
        why.cause += fmt::format(
            ": at {}, {} compacted up to offset {}, above the high watermark of {}, so a value that was later "
            "truncated displaced it (KAFKA-13194)",
            say_.at(cleaning.at), say_.host(cleaning.host), cleaning.end, cleaning.committed);
        why.advice = "Use Kafka 3.1 or later, or set min.compaction.lag.ms well above replica.lag.time.max.ms.";
        break;
      }
      return why;
    });
  }

  const Trial& trial_;
  const Facts& facts_;
  const Narrator& say_;
  PartitionId id_;
  const PartitionFacts& partition_;
  Scopes scopes_;
};

}  // namespace

void judge_replicas(const Trial& trial) {
  for (PartitionId id = 0; id < std::ssize(trial.facts.partitions); ++id) ReplicaJudge{trial, id}.judge();
  for (const CopyId id : trial.logs.altered()) {
    const Copy& copy = trial.facts.copies[id];
    // The checksum does not cover a batch's offset, so a flipped bit can move whole records.
    if (ReplicaJudge{trial, copy.partition}.damage() != none) continue;
    trial.book.file(Metric::stored_as_sent, {"invariant", true}, trial.scopes_of(copy), {copy.record}, [&] {
      return Explanation{fmt::format("{} was given {}, but the leader's disk holds another key or value there",
                                     trial.say.record(copy.record), trial.place_of(copy)),
                         std::string{broken_promise}};
    });
  }
}

}  // namespace klamm::check
