// The cures that change consumers, and those for a process that ended itself.
#include <fmt/core.h>

#include <algorithm>

#include "protocol/settings/definitions.h"
#include "scenarios/advice/cures.h"
#include "sim/text/figures.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

// The scenario's other consumers in the same group.
std::vector<const ConsumerSpec*> fellow_members(const Scenario& scenario, const ClientSpec& client) {
  std::vector<const ConsumerSpec*> fellows;
  for (const ConsumerSpec& other : scenario.consumers) {
    if (other.name != client.name && other.cluster == client.cluster && other.group_id() == client.group_id())
      fellows.push_back(&other);
  }
  return fellows;
}

bool has_member_of_consumer_protocol(AdviceBuilder& advice, const Configurable& consumer) {
  const auto has_it = [&](const ConsumerSpec* fellow) {
    return speaks_consumer_protocol(advice.consumer(fellow->name));
  };
  return speaks_consumer_protocol(consumer) ||
         (consumer.spec != nullptr && std::ranges::any_of(fellow_members(advice.scenario, *consumer.spec), has_it));
}

// The longest that one of the client's hosts, or a broker, was frozen or out of reach. None if one never came back.
std::optional<sim::Duration> longest_silence(const AdviceBuilder& advice, const Configurable& client,
                                             bool only_pauses) {
  sim::Duration longest{};
  for (const check::Fault& fault : advice.run.faults) {
    const Postmortem::Host host = advice.run.host(fault.host);
    const bool is_its = host.client == client.name;
    const bool silences = fault.kind == check::FaultKind::paused || (!only_pauses && check::is_network(fault.kind));
    if (!silences || !(is_its || (host.broker >= 0 && !only_pauses))) continue;
    if (fault.until == check::never) return std::nullopt;
    longest = std::max(longest, fault.until - fault.from);
  }
  return longest;
}

void settle_for(AdviceBuilder& advice, const Configurable& consumer, sim::Duration time) {
  const int64_t millis = round_millis(time);
  advice.change({"settle"}, json_string(fmt::format("{}s", millis / 1000)),
                fmt::format("allow {} {} to catch up (`settle`)", consumer.name, span_text(sim::millis(millis))));
}

void agree_on_assignor(AdviceBuilder& advice, Configurable& consumer) {
  if (consumer.spec == nullptr) return;
  const auto take_range = [&](Configurable& member) {
    advice.set(member, "partition.assignment.strategy",
               member.is_librdkafka() ? "range" : "org.apache.kafka.clients.consumer.RangeAssignor");
  };
  take_range(consumer);
  for (const ConsumerSpec* fellow : fellow_members(advice.scenario, *consumer.spec))
    take_range(advice.consumer(fellow->name));
}

// For a wait that ends by itself, but later than the scenario allows.
void outwait(AdviceBuilder& advice, const Configurable& consumer, std::string_view timeout, std::string why) {
  const sim::Duration wait = consumer.settings.duration(timeout) + 30s;
  if (advice.scenario.settle >= wait || wait > 1h) return;
  advice.explain(std::move(why));
  settle_for(advice, consumer, 2 * wait);
}

sim::Duration slow_work(const ConsumerSpec& spec) {
  return spec.slow ? spec.slow->process * std::ssize(spec.slow->records) : 0s;
}

}  // namespace

Configurable& brokers_of(AdviceBuilder& advice, const Configurable& client) {
  return advice.brokers(client.spec != nullptr ? client.spec->cluster : "");
}

Configurable& reader_in(AdviceBuilder& advice, const Evidence& evidence) {
  return advice.consumer(advice.run.reader(evidence).client);
}

void get_past_failures(AdviceBuilder& advice, Configurable& consumer) {
  const ConsumerSpec* spec = advice.consumer_spec(consumer);
  if (consumer.is_real())
    return advice.have(consumer, "retry a record that fails, or move it to a dead-letter topic, before going on", {},
                       "");
  if (spec == nullptr) return;
  const bool whole_batch = spec->on_error.whole_batch;
  if (whole_batch)
    advice.explain("A record that throws fails its whole batch, unless the application tells which it was.");
  if (spec->fail && spec->fail->times && !spec->schema) {
    if (!spec->on_error.retries_without_end())
      advice.have(consumer, "retry a record that fails before going on", {"on_error"}, json_string("retry"));
    return;
  }
  if (spec->on_error.action == OnError::Action::dead_letter) return;
  advice.have(consumer,
              whole_batch ? "move only the record that keeps failing to a dead-letter topic"
                          : "move a record that keeps failing to a dead-letter topic",
              {"on_error"}, json_string("dead-letter"));
  if (brokers_of(advice, consumer).settings.flag("auto.create.topics.enable")) return;
  for (const std::string& topic : spec->topics) {
    if (advice.scenario.find_topic(topic + ".DLT") == nullptr)
      advice.change({"topics", topic + ".DLT", "partitions"}, "1", fmt::format("create {}.DLT", topic));
  }
}

void commit_after_work(AdviceBuilder& advice, Configurable& consumer) {
  const ConsumerSpec* spec = advice.consumer_spec(consumer);
  if (spec == nullptr && !consumer.is_real()) return;
  if (spec != nullptr && spec->workers) {
    // The file may have `workers: COUNT`, which a map replaces.
    advice.change({"consumers", spec->name, "workers", "count"}, std::to_string(spec->workers->count));
    if (spec->workers->commit == CommitMode::queued)
      advice.have(consumer, "commit only what its workers have finished", {"workers", "commit"},
                  json_string("finished"));
    return;
  }
  if (spec != nullptr && (spec->commit == CommitMode::after_batch || spec->commit == CommitMode::after_record)) return;
  advice.set(consumer, "enable.auto.commit", "false");
  advice.have(consumer, "commit after the work", {"commit"}, json_string("after-batch"));
  // A stated `true` is turned off by `commit`, with a warning that this does away with.
  if (spec != nullptr) advice.change({"consumers", spec->name, "config", "enable.auto.commit"}, "false");
}

void make_repeats_harmless(AdviceBuilder& advice, Configurable& consumer) {
  const ConsumerSpec* spec = advice.consumer_spec(consumer);
  if (const MirrorSpec* mirror = advice.scenario.find_mirror(consumer.name)) {
    if (!mirror->transactional && mirror->producer_settings.exists("transactional.id"))
      advice.have(consumer, "keep its position in the transaction that copies", {"transactional"}, "true");
    return;
  }
  constexpr std::string_view deed = "note each record's id along with its work, and pass over those that it has seen";
  if (spec == nullptr || !spec->deduplicate) advice.have(consumer, deed, {"deduplicate"}, "true");
}

void poll_in_time(AdviceBuilder& advice, Configurable& consumer) {
  const ConsumerSpec* spec = advice.consumer_spec(consumer);
  if (consumer.is_real())
    return advice.tell(fmt::format("raise max.poll.interval.ms on {} beyond the work of one poll", consumer.name));
  const std::optional<sim::Duration> pause = longest_silence(advice, consumer, true);
  if (spec == nullptr || !pause) return;
  const sim::Duration interval = consumer.settings.duration("max.poll.interval.ms");
  const sim::Duration fixed = *pause + spec->process_batch + slow_work(*spec);
  const bool has_limit = consumer.settings.exists("max.poll.records");
  const int64_t records =
      std::min(has_limit ? consumer.settings.integer("max.poll.records") : 500, advice.verdict[check::Metric::sent]);
  const sim::Duration work = fixed + spec->process_record * records;
  if (work < interval * 9 / 10) return;
  if (has_limit && spec->process_record > 0s && fixed + spec->process_record <= interval / 2)
    return advice.lower(consumer, "max.poll.records", (interval / 2 - fixed) / spec->process_record);
  advice.raise(consumer, "max.poll.interval.ms", round_millis(2 * work));
  if (*pause > 0s) outlast_silence(advice, consumer);
}

sim::Duration work_of_all(const AdviceBuilder& advice, const ConsumerSpec& spec) {
  return spec.process_batch + spec.process_record * advice.verdict[check::Metric::sent] + slow_work(spec);
}

void commit_in_time(AdviceBuilder& advice, Configurable& consumer, Configurable& producer) {
  const ConsumerSpec* spec = advice.consumer_spec(consumer);
  if (consumer.is_real())
    return advice.tell(fmt::format("raise transaction.timeout.ms on {} beyond the work of one", consumer.name));
  if (spec == nullptr) return;
  const sim::Duration work = work_of_all(advice, *spec);
  allow_transactions(advice, producer, brokers_of(advice, consumer), round_millis(2 * work));
  if (!advice.empty()) poll_in_time(advice, consumer);
}

void set_session(AdviceBuilder& advice, Configurable& consumer, int64_t millis) {
  if (speaks_consumer_protocol(consumer)) return set_group_session(advice, consumer, millis);
  // librdkafka takes an hour at most; the brokers' limits then give way.
  const protocol::Definition& session = *protocol::find_definition(consumer.settings.scope(), "session.timeout.ms");
  millis = std::clamp(millis, session.min, session.max);
  advice.set(consumer, "session.timeout.ms", std::to_string(millis));
  if (consumer.is_real()) return;
  if (consumer.settings.integer("heartbeat.interval.ms") * 2 > millis)
    advice.lower(consumer, "heartbeat.interval.ms", millis / 3);
  advice.raise(consumer, "max.poll.interval.ms", millis);
  if (!consumer.is_librdkafka() && !consumer.spec->rules.has(protocol::Rule::consumer_api_timeout))
    advice.raise(consumer, "request.timeout.ms", millis + 5000);
  Configurable& brokers = brokers_of(advice, consumer);
  advice.raise(brokers, "group.max.session.timeout.ms", millis);
  advice.lower(brokers, "group.min.session.timeout.ms", millis);
}

void outlast_silence(AdviceBuilder& advice, Configurable& consumer) {
  const std::optional<sim::Duration> silence = longest_silence(advice, consumer, false);
  if (!silence || *silence == 0s) return;
  const int64_t millis = round_millis(*silence + 30s);
  if (millis > session_of(advice, consumer).value_or(0)) set_session(advice, consumer, millis);
}

void keep_offsets(AdviceBuilder& advice, const Configurable& consumer) {
  advice.raise(brokers_of(advice, consumer), "offsets.retention.minutes",
               round_millis(2 * greatest_age(advice) + 1min) / 60'000);
}

void fetch_whole_batches(AdviceBuilder& advice, Configurable& consumer) {
  int64_t size = largest_batch(advice.scenario);
  for (const ProducerSpec& producer : advice.scenario.producers)
    size = std::max(size, producer.settings.integer("batch.size"));
  if (consumer.is_real() || size == 0) {
    return advice.tell(fmt::format(
        "raise max.partition.fetch.bytes and fetch.max.bytes on {} to the topic's max.message.bytes", consumer.name));
  }
  make_room(advice, consumer, "max.partition.fetch.bytes", size);
  make_room(advice, consumer, "fetch.max.bytes", size);
}

void notice_new_partitions(AdviceBuilder& advice, Configurable& consumer) {
  const auto came_late = [&](const Postmortem::Partition& partition) {
    return !partition.internal && partition.exists && partition.was_added_late;
  };
  const std::string_view refresh =
      consumer.is_librdkafka() ? "topic.metadata.refresh.interval.ms" : "metadata.max.age.ms";
  if (std::ranges::any_of(advice.run.partitions, came_late) &&
      consumer.settings.duration(refresh) > advice.scenario.settle / 2)
    advice.lower(consumer, refresh, round_millis(std::min<sim::Duration>(advice.scenario.settle / 4, 30s)));
}

void find_owner(AdviceBuilder& advice, Configurable& consumer, const Postmortem::Group& group) {
  Configurable& brokers = brokers_of(advice, consumer);
  constexpr std::string_view replicas = "offsets.topic.replication.factor";
  const int32_t count = advice.cluster_spec(brokers.name).brokers;

  if (group.offsets == check::none && brokers.settings.is_stated(replicas)) advice.lower(brokers, replicas, count);
  if (group.offsets != check::none)
    advice.lower(brokers, "min.insync.replicas", std::ssize(advice.run.partitions[group.offsets].assigned));
  if (!advice.empty() || consumer.is_real()) return;
  if (!speaks_consumer_protocol(consumer)) notice_new_partitions(advice, consumer);
  const auto modern = std::ranges::count_if(
      group.clients, [&](const std::string& client) { return speaks_consumer_protocol(advice.consumer(client)); });
  if (advice.empty() && modern > 0 && modern < std::ssize(group.clients)) {
    advice.otherwise("Once only classic members are left, restart one of them, so that the group rebalances.");
    if (lower_case(brokers.settings.text("group.consumer.migration.policy")) != "downgrade")
      allow_migration(advice, consumer);
    return;
  }
  if (speaks_consumer_protocol(consumer)) return;

  const auto fell_silent = [](const check::Fault& fault) {
    return fault.kind == check::FaultKind::powered_off || fault.kind == check::FaultKind::wiped;
  };
  if (std::ranges::none_of(advice.run.faults, fell_silent)) return;
  outwait(advice, consumer, "max.poll.interval.ms",
          "A member waits max.poll.interval.ms for a coordinator that fell silent while it joined.");
}

void outwait_fetch(AdviceBuilder& advice, const Configurable& consumer) {
  const std::string_view timeout = consumer.is_librdkafka() ? "socket.timeout.ms" : "request.timeout.ms";
  outwait(advice, consumer, timeout, fmt::format("A consumer waits {} for a broker that fell silent.", timeout));
}

void allow_time(AdviceBuilder& advice, const Configurable& consumer) {
  const ConsumerSpec* spec = advice.consumer_spec(consumer);
  if (spec == nullptr) return advice.otherwise("Make the work faster, or allow it more time.");
  const sim::Duration each =
      spec->process_record + spec->process_batch + (spec->rate ? sim::Duration{1s} / *spec->rate : 0s);
  const sim::Duration slow = slow_work(*spec);
  if (each == 0s && slow == 0s) return;
  const int64_t left = advice.verdict[check::Metric::unprocessed] + 500;
  settle_for(advice, consumer, advice.scenario.settle + 2 * (each * left + slow) + 1min);
}

void own_instance_id(AdviceBuilder& advice, Configurable& consumer) {
  advice.explain("Each member of a group needs a group.instance.id of its own.");
  if (consumer.is_real()) return advice.tell(fmt::format("give {} one that no other process has", consumer.name));
  const std::string id{consumer.settings.text("group.instance.id")};
  const bool is_shared =
      std::ranges::any_of(fellow_members(advice.scenario, *consumer.spec),
                          [&](const ConsumerSpec* fellow) { return fellow->settings.has_value("group.instance.id"); });
  if (is_shared) advice.set(consumer, "group.instance.id", fmt::format("{}-{}", id, consumer.name));
}

void prevent_exit(AdviceBuilder& advice, check::FaultId fault) {
  const sim::HostId id = advice.run.faults[fault].host;
  const Postmortem::Host host = advice.run.host(id);
  const Postmortem::Exit exit = advice.run.exit(fault);
  const std::string& client = host.client;
  const std::string& error = exit.error;
  if (client.empty() && exit.was_ahead_of_leader)
    return upgrade_for(advice, protocol::Rule::follower_ahead_truncates, cluster_of(host.name), nullptr);
  if (client.empty()) return exit.outgrew_its_disk ? make_disk_room(advice, id) : void();
  if (advice.scenario.find_program(client) != nullptr)
    return advice.otherwise(fmt::format("Remove what made {} exit.", client));
  Configurable& consumer = advice.consumer(client);
  Configurable& brokers = brokers_of(advice, consumer.spec != nullptr ? consumer : advice.producer(client));
  if (error == "NO_OFFSET_FOR_PARTITION" || error == "OFFSET_OUT_OF_RANGE" || error == "LOG_TRUNCATION") {
    advice.set(consumer, "auto.offset.reset", "earliest");
    const ConsumerSpec* spec = advice.consumer_spec(consumer);
    if (spec != nullptr && spec->fail && spec->on_error.action == OnError::Action::stop)
      get_past_failures(advice, consumer);
    return;
  }
  if (error == "INVALID_SESSION_TIMEOUT") {
    const int64_t least = brokers.settings.integer("group.min.session.timeout.ms");
    const int64_t most = std::max(least, brokers.settings.integer("group.max.session.timeout.ms"));
    advice.explain(
        "The brokers take only what lies between group.min.session.timeout.ms and group.max.session.timeout.ms.");
    return set_session(advice, consumer, std::clamp(consumer.settings.integer("session.timeout.ms"), least, most));
  }
  if (error == "FENCED_INSTANCE_ID") return own_instance_id(advice, consumer);
  if (error == "UNRELEASED_INSTANCE_ID") {
    advice.otherwise("After a crash, start a static member again until its old session is over and it is let in.");
    return own_instance_id(advice, consumer);
  }
  if (error == "UNSUPPORTED_VERSION") offer_protocol(advice, consumer);
  if (error == "UNSUPPORTED_ASSIGNOR") return advice.set(brokers, "group.consumer.assignors", "uniform,range");
  const bool has_consumer_protocol = has_member_of_consumer_protocol(advice, consumer);
  if (has_consumer_protocol && (error == "INCONSISTENT_GROUP_PROTOCOL" || error == "GROUP_ID_NOT_FOUND"))
    return allow_migration(advice, consumer);
  if (error == "INCONSISTENT_GROUP_PROTOCOL") return agree_on_assignor(advice, consumer);
  if (const ConsumerSpec* spec = advice.consumer_spec(consumer);
      error == "GROUP_MAX_SIZE_REACHED" && spec != nullptr && spec->shares)
    return advice.raise(brokers, "group.share.max.size", INT32_MAX);
  if (error == "GROUP_MAX_SIZE_REACHED")
    return advice.raise(brokers, has_consumer_protocol ? "group.consumer.max.size" : "group.max.size", INT32_MAX);
  if (error == "INVALID_TRANSACTION_TIMEOUT")
    return advice.lower(advice.producer(client), "transaction.timeout.ms",
                        brokers.settings.integer("transaction.max.timeout.ms"));
  if (check::is_fencing(error)) own_transactional_id(advice, advice.producer(client));
  if (advice.empty() && consumer.spec == nullptr) outlast_hold(advice, advice.producer(client), brokers);
  if (!advice.empty()) return;
  if (error == "PROCESSING_FAILED" || (error == "SERIALIZATION" && consumer.spec != nullptr))
    return get_past_failures(advice, consumer);
  if (exit.failed_send != check::none) return get_through(advice, exit.failed_send);
  if (error == "RECORD_TOO_LARGE") fetch_whole_batches(advice, consumer);
}

}  // namespace klamm::scenarios
