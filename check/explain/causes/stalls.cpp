// Why a partition, a producer or a group was still not moving at the end.
#include "check/explain/causes/harm_narrator.h"
#include "check/explain/tiers.h"
#include "check/history/work_left.h"

namespace klamm::check {
namespace {

std::string without_leader(const HarmNarrator& say) {
  const PartitionFacts& partition = say.partition();
  const std::string start =
      fmt::format("{} has had no working leader {}", say.the_partition(),
                  partition.leaderless_since == never ? "at all" : "since " + say.at(partition.leaderless_since));
  if (say.evidence.full_disk != nullptr) return start + ": " + why_disk_full(say);
  std::vector<std::string> ailments;
  for (const ReplicaFacts& replica : partition.replicas) {
    const HostFacts& host = say.facts.hosts[replica.host];
    if (!replica.exists || !host.is_ailing()) continue;
    ailments.push_back(!host.running && host.last_ending != none
                           ? say.fault(host.last_ending)
                           : fmt::format("a log directory of {} went offline at {}", say.host(replica.host),
                                         say.at(host.directory_failed_at)));
  }
  if (!ailments.empty()) return start + ": " + list_text(ailments, 2);
  return fmt::format("{}; its ISR is {} and its replicas are {}", start, Narrator::brokers(partition.isr),
                     Narrator::brokers(partition.assigned));
}

// Why a group that has migrated does not rebalance, as a clause; empty if that is not it.
std::string left_by_migration(const HarmNarrator& say, const PartitionFacts& offsets) {
  const GroupFacts& group = say.group();
  if (!group.conversions.empty() && group.conversions.back().second == events::ConvertedTo::classic) {
    const sim::Instant downgraded_at = group.conversions.back().first;
    const auto is_later = [&](const Term& term) { return term.at >= downgraded_at && term.leader != sim::no_host; };
    const auto move = std::ranges::find_if(offsets.terms, is_later);
    if (group.state != events::GroupState::stable || move == offsets.terms.end()) return "";
    return fmt::format(
        ": the group went back to the classic protocol at {}, and {} took over as its coordinator at {} and loaded it "
        "as stable, which forgets the rebalance",
        say.at(downgraded_at), say.host(move->leader), say.at(move->at));
  }
  const auto is_modern = [&](sim::HostId host) { return say.facts.hosts[host].speaks_consumer_protocol; };
  const auto runs_modern = [&](ConsumerId id) { return is_modern(say.facts.consumers[id].host); };
  // The members of the consumer protocol may go uncounted.
  const bool is_consumer_group = !group.conversions.empty() || group.members == 0;
  if (group.state != events::GroupState::preparing_rebalance || !is_consumer_group ||
      std::ranges::none_of(group.hosts, is_modern) || std::ranges::any_of(group.live_consumers, runs_modern))
    return "";
  return ": only classic members are left, group.consumer.migration.policy keeps the group from going back, and from "
         "Kafka 4.3 their heartbeats do not bring about a new assignment";
}

std::string without_answers(const HarmNarrator& say) {
  const Send oldest = say.send();
  return fmt::format(
      "{} still waits for the result of {}; the oldest, {}, was sent at {} and has had {}{}{}",
      say.name(say.producer().client), counted(say.producer().unanswered, "send"), say.the_record(), say.at(oldest.at),
      counted(oldest.transmissions, "attempt"),
      oldest.retried_for == sim::Name::none ? "" : ", the last of which met " + say.name(oldest.retried_for),
      say.left_behind(say.producer().host, oldest.at));
}

std::string behind_transaction(const HarmNarrator& say) {
  const Copy first = say.other();
  const std::string start = fmt::format(
      "{} reads only committed records, and the last stable offset stands at {}, where {} opened a transaction at {}",
      say.the_reader(), say.place_of(first), say.record(first.record), say.at(first.at));
  if (say.harm.mechanism == Mechanism::open_transaction) return start + " that has not ended";
  if (say.harm.mechanism == Mechanism::marker_missing)
    return start + ". Its coordinator has completed that transaction, yet the partition has no marker of it";
  return start +
         ". The write arrived after its producer had ended that transaction, so no coordinator will write a marker for "
         "it";
}

std::string without_progress(const HarmNarrator& say) {
  const GroupFacts& group = say.group();
  const std::string& client = say.the_reader();
  const Copy next = say.copy();
  const std::string record = fmt::format("{} ({})", say.record(next.record), say.place_of(next));
  const FaultId ending = say.evidence.fault;
  switch (say.harm.mechanism) {
    case Mechanism::poison_record: {
      const Reading reading = say.facts.reading_of(group, next.record);
      const bool is_bystander = reading.failed_with != none && reading.failed_with != next.record;
      return fmt::format(
          "{} could not {} {}{}; the records behind it wait", client, reading.undecodable ? "deserialise" : "process",
          is_bystander ? fmt::format("{}, whose batch also held {},", say.record(reading.failed_with), record) : record,
          is_running(say.facts, group) ? " in " + counted(reading.failures, "attempt")
                                       : " at " + say.at(reading.failed_at) + " and stopped");
    }
    case Mechanism::output_refused: {
      const Send send = say.send();
      const bool is_too_large = send.failure == events::SendFailure::too_large;
      const std::string_view limit =
          say.facts.hosts[say.producer().host].is_librdkafka() ? "message.max.bytes" : "max.request.size";
      return fmt::format("the producer of {} {} {} {}, so {}", client, is_too_large ? "refused" : "could not write",
                         say.record(send.record),
                         is_too_large ? fmt::format("as larger than its {}", limit)
                                      : "to " + say.name(say.facts.records[send.record].topic),
                         say.fault(ending));
    }
    case Mechanism::record_too_large:
      return fmt::format("{} is larger than one fetch may be, so {}", record, say.fault(ending));
    case Mechanism::not_running:
      return ending == none ? client + " is not running"
                            : fmt::format("{} and stayed down, short of {}", say.fault(ending), record);
    case Mechanism::endless_rebalances: {
      const std::vector<Disruption>& slow = group.disrupted_by(DisruptionKind::slow_poll);
      return fmt::format(
          "the work of one poll outlasts max.poll.interval.ms ({}), so {} left its group {} before it could "
          "commit, and keeps starting over",
          span_text(sim::millis(slow.back().amount)), client, counted(std::ssize(slow), "time"));
    }
    case Mechanism::endless_aborts:
      return fmt::format(
          "the work of one transaction outlasts transaction.timeout.ms ({}), so {} has each one aborted, and keeps "
          "starting over",
          span_text(sim::millis(say.facts.timeouts_of(say.producer()).back().timeout_ms)), client);
    case Mechanism::no_owner: {
      const PartitionFacts* offsets = say.facts.find_partition(group.offsets_partition);
      const sim::Instant made_at = say.partition().terms.front().at;
      // Under the consumer protocol it is the coordinator that notices new partitions.
      const auto started_before = [&](ConsumerId id) {
        const ConsumerFacts& member = say.facts.consumers[id];
        return member.started_at < made_at && !say.facts.hosts[member.host].speaks_consumer_protocol;
      };
      if (group.state == events::GroupState::stable && std::ranges::any_of(group.live_consumers, started_before) &&
          group.progress.get(next.partition).handed_to == 0) {
        return fmt::format("{} was made at {}, and {} has not fetched the topic's metadata since", say.the_partition(),
                           say.at(made_at), client);
      }
      const bool has_coordinator = offsets != nullptr && offsets->acting_leader() != nullptr;
      return fmt::format("no member of {} has a position in {}{}", client, say.the_partition(),
                         has_coordinator ? left_by_migration(say, *offsets) : ", and the group has no coordinator");
    }
    case Mechanism::too_slow:
      return fmt::format("{} was still working its way through {} when the time ran out; next was {}", client,
                         say.the_partition(), record);
    case Mechanism::not_reported:
      if (group.progress.get(next.partition).handed_to == 0)
        return fmt::format("{} has reported no record of {} as processed", say.host(say.consumer().host),
                           say.the_partition());
      return fmt::format("{} has stopped reporting records as processed, short of {}", say.host(say.consumer().host),
                         record);
    case Mechanism::fetch_unanswered:
      return fmt::format("{} has been handed nothing of {} since its leader {}; next is {}",
                         say.host(say.consumer().host), say.the_partition(), say.fault(say.evidence.fault), record);
    case Mechanism::store_too_slow:
      return fmt::format("{} is only in {}, which answers later than a fetch waits for it", record,
                         name_of_store(say.facts, say.partition()));
    case Mechanism::dead_end:
      return fmt::format("{} has got no further than {}: {}", client, record, say.fault(say.evidence.fault));
    case Mechanism::fetch_returns_nothing:
      if (say.facts.has_rule(protocol::Rule::first_batch_comes_whole, say.partition().cluster, say.consumer().host)) {
        return fmt::format("{} is idle, and Klamm cannot tell why it is not handed {}", say.host(say.consumer().host),
                           record);
      }
      return fmt::format("{} keeps asking for {} and is given no whole batch", say.host(say.consumer().host), record);
    default: return behind_transaction(say);
  }
}

}  // namespace

std::string why_disk_full(const HarmNarrator& say) {
  const RoleChange& full = *say.evidence.full_disk;
  const std::string start =
      fmt::format("{} ran out of space in {} at {}", say.host(full.host), say.name(full.directory), say.at(full.at));
  const FaultId fault = say.fault_during(full.at, full.at, {full.host});
  if (fault != none && say.facts.faults[fault].kind == FaultKind::disk_full) return start + "; " + say.fault(fault);
  if (const FaultId of_store = store_fault_behind(say.facts, full); of_store != none)
    return fmt::format("{}, as local retention deletes only what the object store has; {}", start, say.fault(of_store));
  std::vector<std::string> held;
  int64_t bytes_elsewhere = -1;
  for (const PartitionFacts& partition : say.facts.partitions) {
    const ReplicaFacts* replica = partition.internal ? nullptr : partition.replica_on(full.host);
    if (replica == nullptr) continue;
    if (replica->directory != full.directory) {
      bytes_elsewhere = std::max<int64_t>(bytes_elsewhere, 0) + replica->size;
    } else {
      held.push_back(say.name(partition.name));
    }
  }
  return fmt::format("{}, which holds {}{}", start, list_text(held),
                     bytes_elsewhere < 0 ? "" : ", while its other directories hold " + size_text(bytes_elsewhere));
}

std::string cause_of_stall(const HarmNarrator& say) {
  if (say.evidence.group != none) return without_progress(say);
  return say.evidence.producer != none ? without_answers(say) : without_leader(say);
}

}  // namespace klamm::check
