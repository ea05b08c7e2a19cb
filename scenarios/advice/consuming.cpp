// The cures that change consumers, and those for a process that ended itself.
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "scenarios/advice/cures.h"
#include "sim/text/figures.h"
#include "sim/world.h"

namespace klamm::scenarios {
namespace {

using Commit = ConsumerSpec::Commit;

Configurable& brokers_of(Remedy& remedy, const Configurable& client) {
  return remedy.brokers(client.spec != nullptr ? client.spec->cluster : "");
}

std::string group_of(const ClientSpec& client) {
  return client.settings.is_stated("group.id") ? std::string{client.settings.text("group.id")} : client.name;
}

// The scenario's other consumers in the same group.
std::vector<const ConsumerSpec*> fellow_members(const Scenario& scenario, const ClientSpec& client) {
  std::vector<const ConsumerSpec*> fellows;
  for (const ConsumerSpec& other : scenario.consumers) {
    if (other.name != client.name && other.cluster == client.cluster && group_of(other) == group_of(client))
      fellows.push_back(&other);
  }
  return fellows;
}

// The longest that one of the client's hosts, or a broker, was frozen or out of reach. None if one never came back.
std::optional<sim::Duration> longest_silence(const Remedy& remedy, const Configurable& client, bool only_pauses) {
  sim::Duration longest{};
  for (const check::Fault& fault : remedy.facts.faults) {
    const check::HostFacts& host = remedy.facts.hosts[fault.host];
    const bool is_its = remedy.facts.text_of(host.client) == client.name;
    const bool silences = fault.trouble == check::Trouble::paused || (!only_pauses && check::is_network(fault.trouble));
    if (!silences || !(is_its || (host.broker >= 0 && !only_pauses))) continue;
    if (fault.until == check::never) return std::nullopt;
    longest = std::max(longest, fault.until - fault.from);
  }
  return longest;
}

void settle_for(Remedy& remedy, const Configurable& consumer, sim::Duration time) {
  const int64_t millis = round_millis(time);
  remedy.change({"settle"}, json_string(fmt::format("{}s", millis / 1000)),
                fmt::format("allow {} {} to catch up (`settle`)", consumer.name, span_text(sim::millis(millis))));
}

void agree_on_assignor(Remedy& remedy, Configurable& consumer) {
  if (consumer.spec == nullptr) return;
  const auto take_range = [&](Configurable& member) {
    remedy.set(member, "partition.assignment.strategy",
               member.is_librdkafka() ? "range" : "org.apache.kafka.clients.consumer.RangeAssignor");
  };
  take_range(consumer);
  for (const ConsumerSpec* fellow : fellow_members(remedy.scenario, *consumer.spec))
    take_range(remedy.consumer(fellow->name));
}

// The first send of that host to fail with the error; else its last to fail at all.
check::SendId fatal_send(const check::Facts& facts, const check::Fault& exit) {
  check::SendId found = check::none;
  for (check::SendId id = 0; id < std::ssize(facts.sends); ++id) {
    const check::Send& send = facts.sends[id];
    if (send.answer != check::Answer::failed || send.answered_at > exit.from) continue;
    if (facts.producers[send.producer].host != exit.host) continue;
    if (send.error == exit.detail) return id;
    found = id;
  }
  return found;
}

void prevent_broker_exit(Remedy& remedy, const check::Fault& exit) {
  const check::HostFacts& host = remedy.facts.hosts[exit.host];
  if (host.halted_ahead_of_leader) {
    return upgrade_for(remedy, protocol::Rule::follower_ahead_truncates, cluster_of(remedy.facts.text_of(host.name)),
                       nullptr);
  }
  const auto ran_full = [&](const check::RoleChange& change) {
    return change.host == exit.host && change.kind == check::RoleChange::Kind::directory_full;
  };
  const auto is_filled = [](const check::Fault& fault) { return fault.trouble == check::Trouble::disk_full; };
  if (std::ranges::any_of(remedy.facts.role_changes, ran_full) && std::ranges::none_of(remedy.facts.faults, is_filled))
    make_disk_room(remedy, {.host = exit.host});
}

}  // namespace

Configurable& reader_in(Remedy& remedy, const Evidence& evidence) {
  const check::Facts& facts = remedy.facts;
  if (evidence.consumer != check::none)
    return remedy.consumer(facts.text_of(facts.consumers[evidence.consumer].client));
  const check::GroupFacts& group = facts.groups[evidence.group];
  sim::Name client =
      evidence.partition != check::none ? group.progress.get(evidence.partition).client : sim::Name::none;
  if (client == sim::Name::none) client = group.clients.empty() ? group.name : group.clients.front();
  return remedy.consumer(facts.text_of(client));
}

void get_past_failures(Remedy& remedy, Configurable& consumer) {
  const ConsumerSpec* spec = remedy.consumer_spec(consumer);
  if (consumer.is_real())
    return remedy.have(consumer, "retry a record that fails, or move it to a dead-letter topic, before going on", {},
                       "");
  if (spec == nullptr) return;
  if (spec->fail && spec->fail->times && !spec->schema) {
    if (spec->on_error.action != OnError::Action::retry || spec->on_error.attempts)
      remedy.have(consumer, "retry a record that fails before going on", {"on_error"}, json_string("retry"));
    return;
  }
  if (spec->on_error.action == OnError::Action::dead_letter) return;
  remedy.have(consumer, "move a record that keeps failing to a dead-letter topic", {"on_error"},
              json_string("dead-letter"));
  if (brokers_of(remedy, consumer).settings.flag("auto.create.topics.enable")) return;
  for (const std::string& topic : spec->topics) {
    if (remedy.scenario.find_topic(topic + ".DLT") == nullptr)
      remedy.change({"topics", topic + ".DLT", "partitions"}, "1", fmt::format("create {}.DLT", topic));
  }
}

void commit_after_work(Remedy& remedy, Configurable& consumer) {
  const ConsumerSpec* spec = remedy.consumer_spec(consumer);
  if (spec == nullptr && !consumer.is_real()) return;
  if (spec != nullptr && spec->workers) {
    // The file may have `workers: COUNT`, which a map replaces.
    remedy.change({"consumers", spec->name, "workers", "count"}, std::to_string(spec->workers->count));
    if (spec->workers->commit == WorkersSpec::Commit::queued)
      remedy.have(consumer, "commit only what its workers have finished", {"workers", "commit"},
                  json_string("finished"));
    return;
  }
  if (spec != nullptr && (spec->commit == Commit::after_batch || spec->commit == Commit::after_record)) return;
  remedy.set(consumer, "enable.auto.commit", "false");
  remedy.have(consumer, "commit after the work", {"commit"}, json_string("after-batch"));
  // A stated `true` is turned off by `commit`, with a warning that this does away with.
  if (spec != nullptr) remedy.change({"consumers", spec->name, "config", "enable.auto.commit"}, "false");
}

void make_repeats_harmless(Remedy& remedy, Configurable& consumer) {
  const ConsumerSpec* spec = remedy.consumer_spec(consumer);
  if (const MirrorSpec* mirror = remedy.scenario.find_mirror(consumer.name)) {
    if (!mirror->transactional && mirror->producer_settings.exists("transactional.id"))
      remedy.have(consumer, "keep its position in the transaction that copies", {"transactional"}, "true");
    return;
  }
  constexpr std::string_view deed = "note each record's id along with its work, and pass over those that it has seen";
  if (spec == nullptr || !spec->deduplicate) remedy.have(consumer, deed, {"deduplicate"}, "true");
}

void poll_in_time(Remedy& remedy, Configurable& consumer) {
  const ConsumerSpec* spec = remedy.consumer_spec(consumer);
  if (consumer.is_real())
    return remedy.tell(fmt::format("raise max.poll.interval.ms on {} beyond the work of one poll", consumer.name));
  const std::optional<sim::Duration> pause = longest_silence(remedy, consumer, true);
  if (spec == nullptr || !pause) return;
  const sim::Duration interval = consumer.settings.duration("max.poll.interval.ms");
  const sim::Duration fixed =
      *pause + spec->process_batch + (spec->slow ? spec->slow->process * std::ssize(spec->slow->records) : 0s);
  const bool has_limit = consumer.settings.exists("max.poll.records");
  const int64_t records =
      std::min(has_limit ? consumer.settings.integer("max.poll.records") : 500, remedy.verdict[check::Metric::sent]);
  const sim::Duration work = fixed + spec->process_record * records;
  if (work < interval * 9 / 10) return;
  if (has_limit && spec->process_record > 0s && fixed + spec->process_record <= interval / 2)
    return remedy.lower(consumer, "max.poll.records", (interval / 2 - fixed) / spec->process_record);
  remedy.raise(consumer, "max.poll.interval.ms", round_millis(2 * work));
  if (*pause > 0s) outlast_silence(remedy, consumer);
}

sim::Duration work_of_all(const Remedy& remedy, const ConsumerSpec& spec) {
  return spec.process_batch + spec.process_record * remedy.verdict[check::Metric::sent] +
         (spec.slow ? spec.slow->process * std::ssize(spec.slow->records) : 0s);
}

void commit_in_time(Remedy& remedy, Configurable& consumer, Configurable& producer) {
  const ConsumerSpec* spec = remedy.consumer_spec(consumer);
  if (consumer.is_real())
    return remedy.tell(fmt::format("raise transaction.timeout.ms on {} beyond the work of one", consumer.name));
  if (spec == nullptr) return;
  const sim::Duration work = work_of_all(remedy, *spec);
  remedy.raise(producer, "transaction.timeout.ms", round_millis(2 * work));
  remedy.raise(brokers_of(remedy, consumer), "transaction.max.timeout.ms", round_millis(2 * work));
  if (!remedy.empty()) poll_in_time(remedy, consumer);
}

void set_session(Remedy& remedy, Configurable& consumer, int64_t millis) {
  remedy.set(consumer, "session.timeout.ms", std::to_string(millis));
  if (consumer.is_real()) return;
  if (consumer.settings.integer("heartbeat.interval.ms") * 2 > millis)
    remedy.lower(consumer, "heartbeat.interval.ms", millis / 3);
  remedy.raise(consumer, "max.poll.interval.ms", millis);
  if (!consumer.is_librdkafka() && !consumer.spec->rules.has(protocol::Rule::consumer_api_timeout))
    remedy.raise(consumer, "request.timeout.ms", millis + 5000);
  Configurable& brokers = brokers_of(remedy, consumer);
  remedy.raise(brokers, "group.max.session.timeout.ms", millis);
  remedy.lower(brokers, "group.min.session.timeout.ms", millis);
}

void outlast_silence(Remedy& remedy, Configurable& consumer) {
  const std::optional<sim::Duration> silence = longest_silence(remedy, consumer, false);
  if (!silence || *silence == 0s) return;
  const int64_t millis = round_millis(*silence + 30s);
  if (consumer.is_real() || millis > consumer.settings.integer("session.timeout.ms"))
    set_session(remedy, consumer, millis);
}

void keep_offsets(Remedy& remedy, const Configurable& consumer) {
  remedy.raise(brokers_of(remedy, consumer), "offsets.retention.minutes",
               round_millis(2 * greatest_age(remedy) + 1min) / 60'000);
}

void fetch_whole_batches(Remedy& remedy, Configurable& consumer) {
  int64_t size = largest_batch(remedy.scenario);
  for (const ProducerSpec& producer : remedy.scenario.producers)
    size = std::max(size, producer.settings.integer("batch.size"));
  if (consumer.is_real() || size == 0) {
    return remedy.tell(fmt::format(
        "raise max.partition.fetch.bytes and fetch.max.bytes on {} to the topic's max.message.bytes", consumer.name));
  }
  for (const std::string_view name : {"max.partition.fetch.bytes", "fetch.max.bytes"}) {
    if (consumer.settings.integer(name) < size)
      remedy.raise(consumer, name, static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(size))));
  }
}

void notice_new_partitions(Remedy& remedy, Configurable& consumer) {
  const auto came_late = [&](const check::PartitionFacts& partition) {
    return !partition.internal && partition.exists() && !partition.terms.empty() &&
           partition.terms.front().at > remedy.facts.world.origin();
  };
  const std::string_view refresh =
      consumer.is_librdkafka() ? "topic.metadata.refresh.interval.ms" : "metadata.max.age.ms";
  if (std::ranges::any_of(remedy.facts.partitions, came_late) &&
      consumer.settings.duration(refresh) > remedy.scenario.settle / 2)
    remedy.lower(consumer, refresh, round_millis(std::min<sim::Duration>(remedy.scenario.settle / 4, 30s)));
}

void find_owner(Remedy& remedy, Configurable& consumer, const check::GroupFacts& group) {
  Configurable& brokers = brokers_of(remedy, consumer);
  constexpr std::string_view replicas = "offsets.topic.replication.factor";
  const int32_t count = remedy.scenario.find_cluster(brokers.name)->brokers;
  const check::PartitionFacts* offsets = remedy.facts.find_partition(group.offsets_partition);
  if (offsets == nullptr && brokers.settings.is_stated(replicas)) remedy.lower(brokers, replicas, count);
  if (offsets != nullptr) remedy.lower(brokers, "min.insync.replicas", std::ssize(offsets->assigned));
  if (!remedy.empty() || consumer.is_real()) return;
  notice_new_partitions(remedy, consumer);
  const sim::Duration join = consumer.settings.duration("max.poll.interval.ms") + 30s;
  const auto fell_silent = [](const check::Fault& fault) {
    return fault.trouble == check::Trouble::powered_off || fault.trouble == check::Trouble::wiped;
  };
  if (remedy.scenario.settle >= join || join > 1h || std::ranges::none_of(remedy.facts.faults, fell_silent)) return;
  remedy.explain("A member waits max.poll.interval.ms for a coordinator that fell silent while it joined.");
  settle_for(remedy, consumer, 2 * join);
}

void outwait_fetch(Remedy& remedy, const Configurable& consumer) {
  const std::string_view timeout = consumer.is_librdkafka() ? "socket.timeout.ms" : "request.timeout.ms";
  const sim::Duration wait = consumer.settings.duration(timeout) + 30s;
  if (remedy.scenario.settle >= wait || wait > 1h) return;
  remedy.explain(fmt::format("A consumer waits {} for a broker that fell silent.", timeout));
  settle_for(remedy, consumer, 2 * wait);
}

void allow_time(Remedy& remedy, const Configurable& consumer) {
  const ConsumerSpec* spec = remedy.consumer_spec(consumer);
  if (spec == nullptr) return remedy.otherwise("Make the work faster, or allow it more time.");
  const sim::Duration each =
      spec->process_record + spec->process_batch + (spec->rate ? sim::Duration{1s} / *spec->rate : 0s);
  const sim::Duration slow = spec->slow ? spec->slow->process * std::ssize(spec->slow->records) : 0s;
  if (each == 0s && slow == 0s) return;
  const int64_t left = remedy.verdict[check::Metric::unprocessed] + 500;
  settle_for(remedy, consumer, remedy.scenario.settle + 2 * (each * left + slow) + 1min);
}

void own_instance_id(Remedy& remedy, Configurable& consumer) {
  remedy.explain("Each member of a group needs a group.instance.id of its own.");
  if (consumer.is_real()) return remedy.tell(fmt::format("give {} one that no other process has", consumer.name));
  const std::string id{consumer.settings.text("group.instance.id")};
  const bool is_shared =
      std::ranges::any_of(fellow_members(remedy.scenario, *consumer.spec),
                          [&](const ConsumerSpec* fellow) { return fellow->settings.has_value("group.instance.id"); });
  if (is_shared) remedy.set(consumer, "group.instance.id", fmt::format("{}-{}", id, consumer.name));
}

void prevent_exit(Remedy& remedy, check::FaultId exit) {
  const check::Facts& facts = remedy.facts;
  const check::Fault& fault = facts.faults[exit];
  if (facts.hosts[fault.host].client == sim::Name::none) return prevent_broker_exit(remedy, fault);
  const std::string& client = facts.text_of(facts.hosts[fault.host].client);
  const std::string& error = facts.text_of(fault.detail);
  if (remedy.scenario.find_program(client) != nullptr)
    return remedy.otherwise(fmt::format("Remove what made {} exit.", client));
  Configurable& consumer = remedy.consumer(client);
  Configurable& brokers = brokers_of(remedy, consumer.spec != nullptr ? consumer : remedy.producer(client));
  if (error == "NO_OFFSET_FOR_PARTITION" || error == "OFFSET_OUT_OF_RANGE" || error == "LOG_TRUNCATION") {
    remedy.set(consumer, "auto.offset.reset", "earliest");
    const ConsumerSpec* spec = remedy.consumer_spec(consumer);
    if (spec != nullptr && spec->fail && spec->on_error.action == OnError::Action::stop)
      get_past_failures(remedy, consumer);
    return;
  }
  if (error == "INVALID_SESSION_TIMEOUT") {
    const int64_t least = brokers.settings.integer("group.min.session.timeout.ms");
    const int64_t most = std::max(least, brokers.settings.integer("group.max.session.timeout.ms"));
    remedy.explain(
        "The brokers take only what lies between group.min.session.timeout.ms and group.max.session.timeout.ms.");
    return set_session(remedy, consumer, std::clamp(consumer.settings.integer("session.timeout.ms"), least, most));
  }
  if (error == "FENCED_INSTANCE_ID") return own_instance_id(remedy, consumer);
  if (error == "INCONSISTENT_GROUP_PROTOCOL") return agree_on_assignor(remedy, consumer);
  if (error == "GROUP_MAX_SIZE_REACHED") return remedy.raise(brokers, "group.max.size", INT32_MAX);
  if (error == "INVALID_TRANSACTION_TIMEOUT")
    return remedy.lower(remedy.producer(client), "transaction.timeout.ms",
                        brokers.settings.integer("transaction.max.timeout.ms"));
  if (check::is_fencing(error)) own_transactional_id(remedy, remedy.producer(client));
  if (remedy.empty() && consumer.spec == nullptr) outlast_hold(remedy, remedy.producer(client), brokers);
  if (!remedy.empty()) return;
  if (error == "PROCESSING_FAILED" || (error == "SERIALIZATION" && consumer.spec != nullptr))
    return get_past_failures(remedy, consumer);
  if (const check::SendId send = fatal_send(facts, fault); send != check::none) return get_through(remedy, send);
  if (error == "RECORD_TOO_LARGE") fetch_whole_batches(remedy, consumer);
}

}  // namespace klamm::scenarios
