// The cures for share groups, where they differ from those for consumer groups.
#include <fmt/core.h>

#include <algorithm>

#include "protocol/settings/by_duration.h"
#include "scenarios/advice/cures.h"

namespace klamm::scenarios {
namespace {

using check::Mechanism;

// Unless the group has that value already.
void set_for_group(AdviceBuilder& advice, const Evidence& evidence, const std::string& name, const std::string& value,
                   const std::string& json) {
  const std::string group = advice.run.group(evidence.group).name;
  const GroupSpec* stated = advice.scenario.find_group(group);
  if (stated != nullptr && stated->settings.exists(name) && stated->settings.text(name) == value) return;
  advice.change({"groups", group, "config", name}, json, fmt::format("set {}={} on the group {}", name, value, group));
}

bool looks_back(const AdviceBuilder& advice, const Evidence& evidence) {
  const GroupSpec* stated = advice.scenario.find_group(advice.run.group(evidence.group).name);
  return stated != nullptr &&
         stated->settings.text("share.auto.offset.reset").starts_with(protocol::by_duration_prefix);
}

Configurable& brokers_of_group(AdviceBuilder& advice, const Evidence& evidence) {
  return advice.brokers(cluster_of(advice.run.partitions[evidence.partition].topic));
}

void finish_within_lock(AdviceBuilder& advice, const Evidence& evidence) {
  Configurable& consumer = reader_in(advice, evidence);
  const ConsumerSpec* spec = advice.consumer_spec(consumer);
  if (spec == nullptr) {
    return advice.tell(
        fmt::format("have {} take no more than it finishes within the lock (max.poll.records, with "
                    "share.acquire.mode=record_limit), "
                    "or renew its locks",
                    consumer.name));
  }
  const sim::Duration lock = advice.run.hold(evidence).lock;
  const sim::Duration each = spec->process_record + (spec->rate ? sim::Duration{1s} / *spec->rate : 0s);
  const sim::Duration fixed =
      spec->process_batch + (spec->slow ? spec->slow->process * std::ssize(spec->slow->records) : 0s);
  const int64_t all = advice.verdict[check::Metric::sent];
  if (fixed + each * all < lock / 2) return;
  const bool can_limit = consumer.settings.exists("share.acquire.mode");
  const sim::Duration needed = 2 * (fixed + each * (can_limit ? 1 : all));
  if (needed > 1h) return;
  advice.explain("The locks of all that a fetch brings run from the same moment.");
  if (needed > lock) {
    const int64_t millis = round_millis(needed);
    set_for_group(advice, evidence, "share.record.lock.duration.ms", std::to_string(millis), std::to_string(millis));
    advice.raise(brokers_of_group(advice, evidence), "group.share.max.record.lock.duration.ms", millis);
    advice.raise(consumer, "max.poll.interval.ms", millis);
  }
  if (!can_limit) return;
  advice.set(consumer, "share.acquire.mode", "record_limit");
  if (each > 0s) advice.lower(consumer, "max.poll.records", std::max<int64_t>((lock / 2 - fixed) / each, 1));
}

void outlast_failures(AdviceBuilder& advice, const Evidence& evidence) {
  Configurable& consumer = reader_in(advice, evidence);
  const ConsumerSpec* spec = advice.consumer_spec(consumer);
  if (spec == nullptr) {
    return advice.have(consumer,
                       "move a record that keeps failing to a dead-letter topic before its last delivery ends", {}, "");
  }
  if (!spec->fail && !spec->schema) return;
  // Retries use up deliveries, so they cannot go on for as long as a record fails.
  constexpr int64_t least_limit = 2;
  const bool may_outlast_limit = spec->fail && spec->fail->times && *spec->fail->times >= least_limit;
  if (!may_outlast_limit) return get_past_failures(advice, consumer);
  advice.have(consumer, "move a record that fails to a dead-letter topic", {"on_error"}, json_string("dead-letter"));
}

}  // namespace

bool cure_in_queue(AdviceBuilder& advice, const check::Harm& harm) {
  const Evidence& evidence = harm.evidence;
  if (evidence.group == check::none || !advice.run.group(evidence.group).is_queue) return false;
  switch (harm.mechanism) {
    case Mechanism::lock_expired: finish_within_lock(advice, evidence); return !advice.empty();
    case Mechanism::delivery_limit:
      advice.otherwise("Each delivery counts, however it ends: watch for archived records, and send them again.");
      if (evidence.handout != check::none && advice.run.hold(evidence).ended_by == Mechanism::lock_expired)
        finish_within_lock(advice, evidence);
      if (advice.empty()) outlast_failures(advice, evidence);
      return true;
    case Mechanism::accepted_unfinished: {
      Configurable& consumer = reader_in(advice, evidence);
      const ConsumerSpec* spec = advice.consumer_spec(consumer);
      if (spec == nullptr || spec->commit == CommitMode::before)
        advice.have(consumer, "accept a record only once it has finished it", {"commit"}, json_string("after-batch"));
      if (spec != nullptr && spec->on_error.action != OnError::Action::stop) outlast_failures(advice, evidence);
      return true;
    }
    case Mechanism::rejected: outlast_failures(advice, evidence); return true;
    case Mechanism::started_at_end:
      set_for_group(advice, evidence, "share.auto.offset.reset", "earliest", json_string("earliest"));
      return true;
    case Mechanism::read_uncommitted:
      set_for_group(advice, evidence, "share.isolation.level", "read_committed", json_string("read_committed"));
      return true;
    case Mechanism::shared_out:
      advice.otherwise("Where order matters, read with a consumer group, and give such records one key.");
      return true;
    case Mechanism::input_read_again:
      advice.otherwise(
          "An acknowledgement cannot join a transaction: give each output an id, and deduplicate downstream.");
      return true;
    case Mechanism::not_served:
      advice.otherwise(
          "See that __share_group_state and __consumer_offsets can be made and written with these brokers.");
      advice.lower(brokers_of_group(advice, evidence), "share.coordinator.state.topic.replication.factor",
                   advice.cluster_spec(brokers_of_group(advice, evidence).name).brokers);
      if (advice.empty() && looks_back(advice, evidence)) {
        advice.explain(
            "With by_duration, a partition is refused until it has a record that new, and always if its topic is "
            "tiered.");
        set_for_group(advice, evidence, "share.auto.offset.reset", "earliest", json_string("earliest"));
      }
      return true;
    default: return false;
  }
}

}  // namespace klamm::scenarios
