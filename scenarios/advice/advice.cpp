// Chooses the cure for each mechanism.
#include "scenarios/advice/advice.h"

#include <fmt/core.h>

#include <algorithm>

#include "scenarios/advice/cures.h"

namespace klamm::scenarios {
namespace {

using check::Finding;
using check::Mechanism;
using check::Metric;
using check::none;
using protocol::Rule;

constexpr std::string_view one_writer_for_a_key =
    "Kafka keeps the order of one producer only: give each key one writer.";

void cure(Remedy& remedy, const Finding& finding);

// Where one harm only follows from another to the same record, or to the one that it was made from.
void cure_origin(Remedy& remedy, check::RecordId record, std::initializer_list<Metric> kinds) {
  const check::RecordId origin = remedy.facts.records[record].origin;
  for (const check::RecordId harmed : {record, origin}) {
    for (const Finding& other : remedy.verdict.findings) {
      if (std::ranges::count(kinds, other.kind) == 0 || !other.harm ||
          std::ranges::count(other.record_ids, harmed) == 0)
        continue;
      if (other.harm->mechanism != Mechanism::input_duplicated) cure(remedy, other);
    }
    if (!remedy.empty() || record == origin) return;
  }
}

check::ProducerId producer_of(const check::Facts& facts, check::CopyId copy) {
  return facts.sends[facts.copies[copy].send].producer;
}

// The first send of the record that gave its application a reason to send it again, or to give it up.
void cure_first_failure(Remedy& remedy, check::RecordId record) {
  const check::Record known = remedy.facts.records[record];
  for (check::SendId id = known.first_send; id <= known.last_send; ++id) {
    const check::Send& send = remedy.facts.sends[id];
    if (send.record == record && (send.answer == check::Answer::failed || send.outwaited_at != check::never))
      return get_through(remedy, id);
  }
}

void cure_drop(Remedy& remedy, Mechanism mechanism, const Evidence& evidence) {
  const check::Facts& facts = remedy.facts;
  const check::ProducerFacts& producer = facts.producers[evidence.producer];
  const bool ended_first = producer.ending != none &&
                           facts.faults[producer.ending].trouble != check::Trouble::finished &&
                           facts.sends[evidence.send].answer != check::Answer::failed;
  if (mechanism == Mechanism::producer_ended || ended_first) return outlive_process(remedy, evidence);
  get_through(remedy, evidence.send);
}

void cure_repeat(Remedy& remedy, Mechanism mechanism, const Evidence& evidence) {
  Configurable& consumer = reader_in(remedy, evidence);
  if (mechanism == Mechanism::moved_cluster)
    return remedy.otherwise("Translate the group's offsets before it moves, or share a record of what is done.");
  if (mechanism == Mechanism::stored_twice) cure_origin(remedy, evidence.record, {Metric::duplicated});
  if (mechanism == Mechanism::slow_poll || mechanism == Mechanism::rebalance_timeout) poll_in_time(remedy, consumer);
  if (mechanism == Mechanism::offsets_expired || mechanism == Mechanism::offsets_expired_in_live_group)
    keep_offsets(remedy, consumer);
  if (mechanism == Mechanism::revoked_uncommitted || mechanism == Mechanism::below_last_commit)
    commit_after_work(remedy, consumer);
  if ((mechanism == Mechanism::member_replaced && !consumer.is_real()) ||
      (mechanism == Mechanism::application_stopped &&
       remedy.facts.text_of(evidence.upset->detail) == "FENCED_INSTANCE_ID"))
    own_instance_id(remedy, consumer);
  if (mechanism == Mechanism::session_timeout) outlast_silence(remedy, consumer);
  if (!remedy.empty()) return;
  remedy.explain("");
  const check::ConsumerId first = remedy.facts.groups[evidence.group].copies.get(evidence.other).finished_by;
  if (first != none && remedy.facts.text_of(remedy.facts.consumers[first].client) != consumer.name)
    return remedy.otherwise("Have the group's members share a record of what is done.");
  make_repeats_harmless(remedy, consumer);
}

void cure_disorder(Remedy& remedy, Mechanism mechanism, const Evidence& evidence) {
  const check::Facts& facts = remedy.facts;
  Configurable& consumer = reader_in(remedy, evidence);
  const ConsumerSpec* spec = remedy.consumer_spec(consumer);
  const auto writer = [&](check::CopyId copy) -> Configurable& { return remedy.producer(producer_of(facts, copy)); };
  switch (mechanism) {
    case Mechanism::no_key: {
      const check::RecordId origin = facts.records[evidence.record].origin;
      Configurable& source = remedy.producer(facts.text_of(facts.records[origin].client));
      give_keys(remedy, source, "give records that belong together one key");
      const ProducerSpec* sender = remedy.producer_spec(source);
      if (!remedy.empty() && sender != nullptr && sender->partitioner.kind != PartitionerSpec::Kind::standard)
        hash_keys(remedy, source);
      if (!remedy.empty()) start_with_all_partitions(remedy, facts.partitions[evidence.partition]);
      return;
    }
    case Mechanism::key_moved:
      remedy.otherwise("A key's partition depends on how many there are: start with enough, and add none.");
      return start_with_all_partitions(remedy, facts.partitions[evidence.partition]);
    case Mechanism::partitioners_differ:
      remedy.explain("Producers that share keys must hash them alike.");
      hash_keys(remedy, writer(evidence.other));
      return hash_keys(remedy, writer(evidence.copy));
    case Mechanism::key_spread: return hash_keys(remedy, writer(evidence.copy));
    case Mechanism::stored_out_of_order:
      if (&writer(evidence.copy) != &writer(evidence.other)) return remedy.otherwise(std::string{one_writer_for_a_key});
      return cure_origin(remedy, evidence.record, {Metric::reordered});
    case Mechanism::finished_out_of_order:
      remedy.otherwise("Finish each key's records in turn.");
      if (spec != nullptr && spec->workers && spec->workers->count > 1)
        remedy.have(consumer, "finish its records in turn", {"workers", "count"}, "1");
      return;
    default:
      remedy.otherwise("Where order matters, stop and alert instead of parking a record.");
      if (spec != nullptr && spec->fail && spec->fail->times) get_past_failures(remedy, consumer);
  }
}

void cure_stall(Remedy& remedy, Mechanism mechanism, const Evidence& evidence) {
  Configurable& consumer = reader_in(remedy, evidence);
  switch (mechanism) {
    case Mechanism::poison_record: return get_past_failures(remedy, consumer);
    case Mechanism::record_too_large: return fetch_whole_batches(remedy, consumer);
    case Mechanism::output_refused: return get_through(remedy, evidence.send);
    case Mechanism::not_running:
      if (evidence.fault != none && remedy.facts.faults[evidence.fault].trouble == check::Trouble::exited)
        return prevent_exit(remedy, evidence.fault);
      return start_again(remedy, consumer, evidence.fault);
    case Mechanism::open_transaction:
      return time_transactions_out(remedy, remedy.producer(evidence.producer),
                                   std::min<sim::Duration>(remedy.scenario.settle / 4, 1min));
    case Mechanism::hanging_transaction:
      return remedy.set(
          remedy.brokers(cluster_of(remedy.facts.text_of(remedy.facts.partitions[evidence.partition].topic))),
          "transaction.partition.verification.enable", "true");
    case Mechanism::endless_rebalances:
      poll_in_time(remedy, consumer);
      return remedy.empty() ? void() : notice_new_partitions(remedy, consumer);
    case Mechanism::endless_aborts: return commit_in_time(remedy, consumer, remedy.producer(evidence.producer));
    case Mechanism::no_owner: return find_owner(remedy, consumer, remedy.facts.groups[evidence.group]);
    case Mechanism::fetch_unanswered: return outwait_fetch(remedy, consumer);
    case Mechanism::too_slow: return allow_time(remedy, consumer);
    default: return;
  }
}

void cure_skip(Remedy& remedy, Mechanism mechanism, const Evidence& evidence) {
  Configurable& consumer = reader_in(remedy, evidence);
  switch (mechanism) {
    case Mechanism::error_swallowed: return get_past_failures(remedy, consumer);
    case Mechanism::committed_unfinished: return commit_after_work(remedy, consumer);
    case Mechanism::removed_unread:
      retain_longer(remedy, evidence);
      if (!remedy.empty() && evidence.jump != nullptr &&
          evidence.jump->source == protocol::events::PositionSource::no_committed_offset)
        remedy.set(consumer, "auto.offset.reset", "earliest");
      return;
    case Mechanism::offsets_expired:
    case Mechanism::offsets_expired_in_live_group: return keep_offsets(remedy, consumer);
    case Mechanism::started_at_end:
    case Mechanism::out_of_range: return remedy.set(consumer, "auto.offset.reset", "earliest");
    case Mechanism::offset_moved:
      return remedy.otherwise("Move a group's offsets forward only past records that it no longer needs.");
    case Mechanism::topic_recreated:
      return stop_around_deletion(remedy, consumer,
                                  remedy.facts.text_of(remedy.facts.partitions[evidence.partition].topic));
    case Mechanism::lost_unread: return cure_origin(remedy, evidence.record, {Metric::lost});
    default: return keep_acked(remedy, {.partition = evidence.partition, .term = evidence.term});
  }
}

void outlast_retention(Remedy& remedy, const Evidence& evidence) {
  const std::vector<check::Removal>& removals = remedy.facts.partitions[evidence.partition].removals;
  if (!removals.empty() && removals.front().reason != protocol::events::LogStartReason::delete_records)
    retain_longer(remedy, evidence);
}

void cure_mechanism(Remedy& remedy, const check::Harm& harm) {
  const auto& [kind, mechanism, evidence] = harm;
  const check::Facts& facts = remedy.facts;
  const auto cluster = [&] { return cluster_of(facts.text_of(facts.partitions[harm.evidence.partition].topic)); };
  switch (mechanism) {
    case Mechanism::metadata_lost:
      remedy.otherwise("Keep the controllers' metadata on disks that fail apart.");
      return keep_controllers(remedy, evidence.partition != none ? cluster() : "");
    case Mechanism::missing_from_disk:
    case Mechanism::disk_damage:
      return remedy.otherwise(
          "Kafka does not scrub its files: move leadership off a broker with a damaged log, and "
          "wipe it so that it copies the log again.");
    case Mechanism::tombstone_missed: return keep_tombstones(remedy, evidence);
    case Mechanism::late_end:
    case Mechanism::late_write:
    case Mechanism::marker_missing:
      if (evidence.producer == none || evidence.partition == none) return;
      // The marker may have been lost as a record is.
      if (mechanism == Mechanism::marker_missing) keep_acked(remedy, evidence);
      if (!remedy.empty()) return;
      return upgrade_for(remedy, Rule::epoch_bump_per_transaction, cluster(), &remedy.producer(evidence.producer));
    case Mechanism::implied_ack:
      return remedy.set(remedy.producer(evidence.producer), "max.in.flight.requests.per.connection", "1");
    case Mechanism::disk_full: return make_disk_room(remedy, evidence);
    case Mechanism::input_passed: return commit_after_work(remedy, reader_in(remedy, evidence));
    case Mechanism::acked:
    case Mechanism::lost: return cure_origin(remedy, evidence.record, {Metric::lost, Metric::dropped});
    case Mechanism::no_result: return cure_origin(remedy, evidence.record, {Metric::dropped});
    case Mechanism::result_ignored:
      if (facts.hosts[facts.producers[evidence.producer].host].commit) return;
      return remedy.have(remedy.producer(evidence.producer), "look at the result of each send", {"send"},
                         json_string("async"));
    case Mechanism::retention_time:
    case Mechanism::retention_size: return retain_longer(remedy, evidence);
    case Mechanism::failed_yet_stored:
      remedy.otherwise("Take a failed send as unknown, not as undone.");
      return cure_first_failure(remedy, evidence.record);
    case Mechanism::ghost:
      remedy.otherwise("Take a send without an ack as unknown, and send the key's value again.");
      return cure_origin(remedy, facts.copies[evidence.copy].record, {Metric::ghosts});
    case Mechanism::retry: return make_idempotent(remedy, remedy.producer(producer_of(facts, evidence.copy)));
    case Mechanism::late_arrival:
    case Mechanism::resend:
      remedy.otherwise("Give each record an id, and deduplicate in the consumer.");
      cure_first_failure(remedy, facts.copies[evidence.copy].record);
      if (const check::ProducerId id = producer_of(facts, evidence.copy);
          facts.producers[id].settings.idempotent == 0 && (!remedy.empty() || mechanism == Mechanism::late_arrival))
        make_idempotent(remedy, remedy.producer(id));
      return;
    case Mechanism::idempotence:
    case Mechanism::epoch_bump:
    case Mechanism::restart: return remedy.otherwise("Give each record an id, and deduplicate in the consumer.");
    case Mechanism::input_duplicated: return cure_origin(remedy, evidence.record, {Metric::duplicated});
    case Mechanism::input_read_again: return write_once(remedy, evidence);
    case Mechanism::overtaken:
      if (kind == Metric::stale_keys &&
          facts.records[evidence.record].client != facts.records[facts.copies[evidence.copy].record].client)
        remedy.otherwise(std::string{one_writer_for_a_key});
      if (kind == Metric::stale_keys)
        cure_origin(remedy, facts.copies[evidence.copy].record, {Metric::reordered, Metric::duplicated});
      return;
    case Mechanism::read_uncommitted:
      return remedy.set(reader_in(remedy, evidence), "isolation.level", "read_committed");
    case Mechanism::not_reported:
      return remedy.otherwise(kind == Metric::skipped
                                  ? "Commit after the work, and retry a record that fails before going on."
                                  : "Have a program print the id of each record that it has finished, and a served "
                                    "client post it to /history; see whether it hangs.");
    case Mechanism::follower_halts: return upgrade_for(remedy, Rule::follower_ahead_truncates, cluster(), nullptr);
    case Mechanism::sends_unanswered: return get_through(remedy, evidence.send);
    default: break;
  }
  const bool of_group = evidence.group != none || evidence.consumer != none;
  switch (kind) {
    case Metric::lost:
      keep_acked(remedy, evidence);
      if (mechanism == Mechanism::acks_zero) wait_out_faults(remedy, evidence.send);
      return;
    case Metric::dropped: return cure_drop(remedy, mechanism, evidence);
    case Metric::skipped:
      cure_skip(remedy, mechanism, evidence);
      // A group that no longer skips falls further behind.
      if (!remedy.empty() && mechanism != Mechanism::topic_recreated) outlast_retention(remedy, evidence);
      return;
    case Metric::reprocessed:
    case Metric::repeated: return cure_repeat(remedy, mechanism, evidence);
    case Metric::out_of_order: return cure_disorder(remedy, mechanism, evidence);
    case Metric::unprocessed:
    case Metric::stuck: return of_group ? cure_stall(remedy, mechanism, evidence) : void();
    default: return;
  }
}

// True if the run only restores the bug.
bool cure_bug(Remedy& remedy, const protocol::Bug& bug, const Evidence& evidence) {
  const auto restores = [&](const BugSwitch& each) { return each.id == bug.id && each.present; };
  if (std::ranges::any_of(remedy.scenario.bugs, restores)) {
    remedy.explain(fmt::format("This run restores {}: {}.", bug.id, bug.summary));
    remedy.change({"bugs", std::string{bug.id}}, "false",
                  fmt::format("turn it off in `bugs`, or with --bug {}=off", bug.id));
    return true;
  }
  const check::Facts& facts = remedy.facts;
  const bool of_consumers =
      bug.cured_by == Rule::consumer_detects_truncation || bug.cured_by == Rule::no_records_after_revoking_commit;
  Configurable* client = nullptr;
  if (of_consumers && (evidence.group != none || evidence.consumer != none)) client = &reader_in(remedy, evidence);
  if (!of_consumers && evidence.producer != none) client = &remedy.producer(evidence.producer);
  const sim::Name topic = evidence.partition != none ? facts.partitions[evidence.partition].topic : sim::Name::none;
  upgrade_for(remedy, bug.cured_by, cluster_of(facts.text_of(topic)), client);
  remedy.explain(fmt::format("This is {}: {}.", bug.id, bug.summary));
  return false;
}

void cure(Remedy& remedy, const Finding& finding) {
  const protocol::Bug* bug = protocol::find_bug(finding.bug);
  if (bug != nullptr && cure_bug(remedy, *bug, finding.harm->evidence)) return;
  if (finding.violation && bug == nullptr)
    return remedy.otherwise("Kafka promises otherwise: please report it, with the replay command.");
  // Eligible leader replicas help only along with a minimum ISR.
  if (remedy.empty() || bug == nullptr || bug->cured_by == Rule::eligible_leader_replicas)
    cure_mechanism(remedy, *finding.harm);
}

}  // namespace

void advise(const Scenario& scenario, const check::History& history, check::Verdict& verdict) {
  for (Finding& finding : verdict.findings) {
    if (!finding.harm) continue;
    Remedy remedy{scenario, history.facts(), verdict};
    cure(remedy, finding);
    remedy.write_to(finding);
  }
}

Finding advised(const Scenario& scenario, const check::History& history, const check::Verdict& verdict,
                const check::Account& account) {
  Remedy remedy{scenario, history.facts(), verdict};
  improve(remedy, account);
  Finding finding = check::finding_of(account, verdict);
  remedy.write_to(finding);
  return finding;
}

}  // namespace klamm::scenarios
