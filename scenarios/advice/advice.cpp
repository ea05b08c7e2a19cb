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

void cure(AdviceBuilder& advice, const Finding& finding);

// Where one harm only follows from another to the same record, or to the one that it was made from.
void cure_origin(AdviceBuilder& advice, check::RecordId record, std::initializer_list<Metric> kinds) {
  const check::RecordId origin = advice.run.record(record).origin;
  for (const check::RecordId harmed : {record, origin}) {
    for (const Finding& other : advice.verdict.findings) {
      if (std::ranges::count(kinds, other.kind) == 0 || !other.harm ||
          std::ranges::count(other.record_ids, harmed) == 0)
        continue;
      if (other.harm->mechanism != Mechanism::input_duplicated) cure(advice, other);
    }
    if (!advice.empty() || record == origin) return;
  }
}

void cure_first_failure(AdviceBuilder& advice, check::RecordId record) {
  if (const check::SendId send = advice.run.record(record).first_failure; send != none) get_through(advice, send);
}

void cure_drop(AdviceBuilder& advice, Mechanism mechanism, const Evidence& evidence) {
  const check::FaultId ending = advice.run.producers[evidence.producer].ending;
  const bool ended_first = ending != none && advice.run.faults[ending].kind != check::FaultKind::finished &&
                           !advice.run.send(evidence.send).failure;
  if (mechanism == Mechanism::producer_ended || ended_first) return outlive_process(advice, evidence);
  get_through(advice, evidence.send);
}

void cure_repeat(AdviceBuilder& advice, Mechanism mechanism, const Evidence& evidence) {
  const Postmortem::Reader reader = advice.run.reader(evidence);
  Configurable& consumer = advice.consumer(reader.client);
  if (mechanism == Mechanism::moved_cluster || mechanism == Mechanism::translation_lag)
    return translate_sooner(advice, reader, evidence);
  if (mechanism == Mechanism::stored_twice) cure_origin(advice, evidence.record, {Metric::duplicated});
  if (mechanism == Mechanism::slow_poll || mechanism == Mechanism::rebalance_timeout) poll_in_time(advice, consumer);
  if (mechanism == Mechanism::offsets_expired || mechanism == Mechanism::offsets_expired_in_live_group)
    keep_offsets(advice, consumer);
  if (mechanism == Mechanism::revoked_uncommitted || mechanism == Mechanism::below_last_commit)
    commit_after_work(advice, consumer);
  if ((mechanism == Mechanism::member_replaced && !consumer.is_real()) ||
      (mechanism == Mechanism::application_stopped && reader.error == "FENCED_INSTANCE_ID"))
    own_instance_id(advice, consumer);
  if (mechanism == Mechanism::session_timeout) outlast_silence(advice, consumer);
  if (!advice.empty()) return;
  advice.explain("");
  if (!reader.earlier_client.empty() && reader.earlier_client != consumer.name)
    return advice.otherwise("Have the group's members share a record of what is done.");
  make_repeats_harmless(advice, consumer);
}

void cure_disorder(AdviceBuilder& advice, Mechanism mechanism, const Evidence& evidence) {
  const Postmortem& run = advice.run;
  Configurable& consumer = reader_in(advice, evidence);
  const ConsumerSpec* spec = advice.consumer_spec(consumer);
  const auto writer = [&](check::CopyId copy) -> Configurable& { return advice.producer(run.copy(copy).producer); };
  switch (mechanism) {
    case Mechanism::no_key: {
      Configurable& source = advice.producer(run.record(run.record(evidence.record).origin).client);
      give_keys(advice, source, "give records that belong together one key");
      const ProducerSpec* sender = advice.producer_spec(source);
      if (!advice.empty() && sender != nullptr && sender->partitioner.kind != PartitionerSpec::Kind::standard)
        hash_keys(advice, source);
      if (!advice.empty()) start_with_all_partitions(advice, run.partitions[evidence.partition]);
      return;
    }
    case Mechanism::key_moved:
      advice.otherwise("A key's partition depends on how many there are: start with enough, and add none.");
      return start_with_all_partitions(advice, run.partitions[evidence.partition]);
    case Mechanism::partitioners_differ:
      advice.explain("Producers that share keys must hash them alike.");
      hash_keys(advice, writer(evidence.other));
      return hash_keys(advice, writer(evidence.copy));
    case Mechanism::key_spread: return hash_keys(advice, writer(evidence.copy));
    case Mechanism::stored_out_of_order:
      if (&writer(evidence.copy) != &writer(evidence.other)) return advice.otherwise(std::string{one_writer_for_a_key});
      return cure_origin(advice, evidence.record, {Metric::reordered});
    case Mechanism::finished_out_of_order:
      advice.otherwise("Finish each key's records in turn.");
      if (spec != nullptr && spec->workers && spec->workers->count > 1)
        advice.have(consumer, "finish its records in turn", {"workers", "count"}, "1");
      return;
    default:
      advice.otherwise("Where order matters, stop and alert instead of parking a record.");
      if (spec != nullptr && spec->fail && spec->fail->times) get_past_failures(advice, consumer);
  }
}

void cure_stall(AdviceBuilder& advice, Mechanism mechanism, const Evidence& evidence) {
  Configurable& consumer = reader_in(advice, evidence);
  switch (mechanism) {
    case Mechanism::poison_record: return get_past_failures(advice, consumer);
    case Mechanism::record_too_large: return fetch_whole_batches(advice, consumer);
    case Mechanism::output_refused: return get_through(advice, evidence.send);
    case Mechanism::not_running:
      if (evidence.fault != none && advice.run.faults[evidence.fault].kind == check::FaultKind::exited)
        return prevent_exit(advice, evidence.fault);
      return start_again(advice, consumer, evidence.fault);
    case Mechanism::open_transaction:
      return time_transactions_out(advice, advice.producer(evidence.producer),
                                   std::min<sim::Duration>(advice.scenario.settle / 4, 1min));
    case Mechanism::hanging_transaction:
      return advice.set(advice.brokers(cluster_of(advice.run.partitions[evidence.partition].topic)),
                        "transaction.partition.verification.enable", "true");
    case Mechanism::endless_rebalances:
      poll_in_time(advice, consumer);
      return advice.empty() ? void() : notice_new_partitions(advice, consumer);
    case Mechanism::endless_aborts: return commit_in_time(advice, consumer, advice.producer(evidence.producer));
    case Mechanism::no_owner: return find_owner(advice, consumer, advice.run.group(evidence.group));
    case Mechanism::fetch_unanswered: return outwait_fetch(advice, consumer);
    case Mechanism::store_too_slow: return outwait_store(advice, evidence.partition);
    case Mechanism::dead_end: return leave_dead_end(advice, consumer, evidence.fault);
    case Mechanism::too_slow: return allow_time(advice, consumer);
    default: return;
  }
}

void cure_skip(AdviceBuilder& advice, Mechanism mechanism, const Evidence& evidence) {
  Configurable& consumer = reader_in(advice, evidence);
  switch (mechanism) {
    case Mechanism::error_swallowed: return get_past_failures(advice, consumer);
    case Mechanism::committed_unfinished: return commit_after_work(advice, consumer);
    case Mechanism::removed_unread:
      retain_longer(advice, evidence);
      if (!advice.empty() && advice.run.reader(evidence).had_no_committed_offset)
        advice.set(consumer, "auto.offset.reset", "earliest");
      return;
    case Mechanism::offsets_expired:
    case Mechanism::offsets_expired_in_live_group: return keep_offsets(advice, consumer);
    case Mechanism::started_at_end:
    case Mechanism::out_of_range: return advice.set(consumer, "auto.offset.reset", "earliest");
    case Mechanism::offset_moved:
      return advice.otherwise("Move a group's offsets forward only past records that it no longer needs.");
    case Mechanism::topic_recreated:
      return stop_around_deletion(advice, consumer, advice.run.partitions[evidence.partition].topic);
    case Mechanism::lost_unread: return cure_origin(advice, evidence.record, {Metric::lost});
    default: return keep_acked(advice, {.partition = evidence.partition});
  }
}

std::string advice_on_call(Mechanism mechanism) {
  if (mechanism == Mechanism::failed_yet_stored)
    return "Take a failed call as unknown, not as undone, and make it safe to call again with the same id.";
  return "Answer only once Kafka has acknowledged the record. If the service also writes to a database, put the record "
         "in an outbox there, in the same durable transaction, and remove it only after Kafka's acknowledgement.";
}

void cure_mechanism(AdviceBuilder& advice, const check::Harm& harm) {
  if (harm.evidence.call != none) return advice.otherwise(advice_on_call(harm.mechanism));
  if (cure_in_queue(advice, harm)) return;
  const auto& [kind, mechanism, evidence] = harm;
  const Postmortem& run = advice.run;
  const auto cluster = [&] { return cluster_of(run.partitions[harm.evidence.partition].topic); };
  switch (mechanism) {
    case Mechanism::metadata_lost:
      advice.otherwise("Keep the controllers' metadata on disks that fail apart.");
      return keep_controllers(advice, evidence.partition != none ? cluster() : "");
    case Mechanism::missing_from_disk:
    case Mechanism::disk_damage:
      return advice.otherwise(
          "Kafka does not scrub its files: move leadership off a broker with a damaged log, and "
          "wipe it so that it copies the log again.");
    case Mechanism::tombstone_missed: return keep_tombstones(advice, evidence);
    case Mechanism::late_end:
    case Mechanism::late_write:
    case Mechanism::marker_missing:
      if (evidence.producer == none || evidence.partition == none) return;
      // The marker may have been lost as a record is.
      if (mechanism == Mechanism::marker_missing) keep_acked(advice, evidence);
      if (!advice.empty()) return;
      return upgrade_for(advice, Rule::epoch_bump_per_transaction, cluster(), &advice.producer(evidence.producer));
    case Mechanism::implied_ack:
      return advice.set(advice.producer(evidence.producer), "max.in.flight.requests.per.connection", "1");
    case Mechanism::disk_full: return make_disk_room(advice, evidence.host);
    case Mechanism::input_passed: return commit_after_work(advice, reader_in(advice, evidence));
    case Mechanism::acked:
    case Mechanism::lost: return cure_origin(advice, evidence.record, {Metric::lost, Metric::dropped});
    case Mechanism::no_result: return cure_origin(advice, evidence.record, {Metric::dropped});
    case Mechanism::result_ignored:
      if (run.producers[evidence.producer].is_of_pipeline) return;
      return advice.have(advice.producer(evidence.producer), "look at the result of each send", {"send"},
                         json_string("async"));
    case Mechanism::retention_time:
    case Mechanism::retention_size: return retain_longer(advice, evidence);
    case Mechanism::failed_yet_stored:
      advice.otherwise("Take a failed send as unknown, not as undone.");
      return cure_first_failure(advice, evidence.record);
    case Mechanism::ghost:
      advice.otherwise("Take a send without an ack as unknown, and send the key's value again.");
      return cure_origin(advice, run.copy(evidence.copy).record, {Metric::ghosts});
    case Mechanism::retry: return make_idempotent(advice, advice.producer(run.copy(evidence.copy).producer));
    case Mechanism::late_arrival:
    case Mechanism::resend:
      advice.otherwise("Give each record an id, and deduplicate in the consumer.");
      cure_first_failure(advice, run.copy(evidence.copy).record);
      if (const check::ProducerId id = run.copy(evidence.copy).producer;
          !run.producers[id].idempotent && (!advice.empty() || mechanism == Mechanism::late_arrival))
        make_idempotent(advice, advice.producer(id));
      return;
    case Mechanism::idempotence:
    case Mechanism::epoch_bump:
    case Mechanism::exactly_once:
    case Mechanism::restart: return advice.otherwise("Give each record an id, and deduplicate in the consumer.");
    case Mechanism::input_duplicated: return cure_origin(advice, evidence.record, {Metric::duplicated});
    case Mechanism::input_read_again: return write_once(advice, evidence);
    case Mechanism::overtaken:
      if (kind == Metric::stale_keys &&
          run.record(evidence.record).client != run.record(run.copy(evidence.copy).record).client)
        advice.otherwise(std::string{one_writer_for_a_key});
      if (kind == Metric::stale_keys)
        cure_origin(advice, run.copy(evidence.copy).record, {Metric::reordered, Metric::duplicated});
      return;
    case Mechanism::read_uncommitted:
      return advice.set(reader_in(advice, evidence), "isolation.level", "read_committed");
    case Mechanism::not_reported:
      return advice.otherwise(kind == Metric::skipped
                                  ? "Commit after the work, and retry a record that fails before going on."
                                  : "Have a program print the id of each record that it has finished, and a served "
                                    "client post it to /history; see whether it hangs.");
    case Mechanism::never_fetched:
      if (kind == Metric::skipped) return advice.otherwise("Commit and seek no further than the last finished record.");
      return advice.otherwise("See why the program has stopped polling: it may hang, or need more time to settle.");
    case Mechanism::fetched_uncommitted:
      if (evidence.disruption != nullptr)
        return advice.otherwise(
            "Have the program send heartbeats as it works, or take on less at a time than its session allows.");
      return advice.otherwise(
          "See whether the program hangs on that record or stays down. If it has finished it, have it commit, or print "
          "the id of each record that it has finished.");
    case Mechanism::follower_halts: return upgrade_for(advice, Rule::follower_ahead_truncates, cluster(), nullptr);
    case Mechanism::sends_unanswered: return get_through(advice, evidence.send);
    default: break;
  }
  const bool of_group = evidence.group != none || evidence.consumer != none;
  switch (kind) {
    case Metric::lost:
      keep_acked(advice, evidence);
      if (mechanism == Mechanism::never_stored && evidence.at != check::never)
        upgrade_for(advice, Rule::producer_bumps_epoch, cluster(), &advice.producer(evidence.producer));
      if (mechanism == Mechanism::acks_zero) wait_out_faults(advice, evidence.send);
      return;
    case Metric::dropped: return cure_drop(advice, mechanism, evidence);
    case Metric::skipped:
      cure_skip(advice, mechanism, evidence);
      // A group that no longer skips falls further behind.
      if (!advice.empty() && mechanism != Mechanism::topic_recreated &&
          run.partitions[evidence.partition].met_retention)
        retain_longer(advice, evidence);
      return;
    case Metric::reprocessed:
    case Metric::repeated: return cure_repeat(advice, mechanism, evidence);
    case Metric::out_of_order: return cure_disorder(advice, mechanism, evidence);
    case Metric::unprocessed:
    case Metric::stuck: return of_group ? cure_stall(advice, mechanism, evidence) : void();
    default: return;
  }
}

// True if the run only restores the bug.
bool cure_bug(AdviceBuilder& advice, const protocol::Bug& bug, const Evidence& evidence) {
  const auto restores = [&](const BugSwitch& each) { return each.id == bug.id && each.present; };
  if (std::ranges::any_of(advice.scenario.bugs, restores)) {
    advice.explain(fmt::format("This run restores {}: {}.", bug.id, bug.summary));
    advice.change({"bugs", std::string{bug.id}}, "false",
                  fmt::format("turn it off in `bugs`, or with --bug {}=off", bug.id));
    return true;
  }
  const bool of_consumers =
      bug.cured_by == Rule::consumer_detects_truncation || bug.cured_by == Rule::no_records_after_revoking_commit;
  Configurable* client = nullptr;
  if (of_consumers && (evidence.group != none || evidence.consumer != none)) client = &reader_in(advice, evidence);
  if (!of_consumers && evidence.producer != none) client = &advice.producer(evidence.producer);
  const std::string topic = evidence.partition != none ? advice.run.partitions[evidence.partition].topic : "";
  upgrade_for(advice, bug.cured_by, cluster_of(topic), client);
  advice.explain(fmt::format("This is {}: {}.", bug.id, bug.summary));
  return false;
}

void cure(AdviceBuilder& advice, const Finding& finding) {
  const protocol::Bug* bug = protocol::find_bug(finding.bug);
  if (bug != nullptr && cure_bug(advice, *bug, finding.harm->evidence)) return;
  if (finding.violation && bug == nullptr)
    return advice.otherwise("Kafka promises otherwise: please report it, with the replay command.");
  // Eligible leader replicas help only along with a minimum ISR.
  if (advice.empty() || bug == nullptr || bug->cured_by == Rule::eligible_leader_replicas)
    cure_mechanism(advice, *finding.harm);
}

}  // namespace

void advise(const Scenario& scenario, const check::History& history, check::Verdict& verdict) {
  if (verdict.findings.empty()) return;
  const Postmortem run{history};
  for (Finding& finding : verdict.findings) {
    if (!finding.harm) continue;
    AdviceBuilder advice{scenario, run, verdict};
    cure(advice, finding);
    advice.write_to(finding);
  }
}

Finding advised(const Scenario& scenario, const check::History& history, const check::Verdict& verdict,
                const check::Explanation& explanation) {
  const Postmortem run{history};
  AdviceBuilder advice{scenario, run, verdict};
  improve(advice, explanation);
  Finding finding = check::finding_of(explanation, verdict);
  advice.write_to(finding);
  return finding;
}

}  // namespace klamm::scenarios
