#include "audit/cures.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "protocol/settings/definitions.h"
#include "protocol/settings/roles.h"
#include "protocol/settings/rules.h"
#include "sim/text/figures.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

using namespace std::chrono_literals;
using protocol::Release;
using protocol::Rule;
using protocol::Scope;
using protocol::Settings;
using sim::Duration;

constexpr int32_t safe_replicas = 3;
constexpr Duration long_retention = std::chrono::days{7};

// Sets those that differ.
std::string change(Settings& settings, std::initializer_list<std::pair<std::string_view, std::string>> wanted,
                   std::string_view where) {
  std::vector<std::string> changes;
  for (const auto& [name, value] : wanted) {
    if (!settings.exists(name) || settings.text(name) == value) continue;
    settings.set(name, value);
    changes.push_back(fmt::format("{}={}", name, value));
  }
  return changes.empty() ? "" : fmt::format("set {} on the {}", list_text(changes, changes.size()), where);
}

// On the brokers, and on a controller that has settings of its own.
std::string change_cluster(Setup& setup, std::string_view name, const std::string& value) {
  const bool of_brokers = !change(setup.broker, {{name, value}}, "").empty();
  const bool of_controllers = setup.controller && protocol::is_read_by_controllers(name) &&
                              !change(*setup.controller, {{name, value}}, "").empty();
  if (!of_brokers && !of_controllers) return {};
  return fmt::format("set {}={} on the {}", name, value,
                     !of_controllers ? "brokers"
                     : of_brokers    ? "brokers and the controllers"
                                     : "controllers");
}

// Where no file states the topic, what can be changed is the cluster's default.
std::string change_topic(Setup& setup, std::string_view name, const std::string& value) {
  if (setup.topic_in_effect().text(name) == value) return {};
  if (setup.stated_topics.empty() && !setup.cluster->nodes.empty())
    return change_cluster(setup, split(protocol::find_definition(Scope::topic, name)->counterparts, '|').front(),
                          value);
  setup.topic.set(name, value);
  return fmt::format("set {}={} on the topic", name, value);
}

std::string millis(Duration duration) { return std::to_string(duration / 1ms); }

Settings upgraded(const Settings& settings, Release release) {
  Settings later{settings.scope(), release};
  for (const auto& [name, value] : settings.stated()) later.set(name, value);
  return later;
}

Release first_with(Rule rule) {
  return *std::ranges::find_if(protocol::release_lines(),
                               [&](Release line) { return protocol::Rules{line}.has(rule); });
}

std::string with_enough_brokers(Setup& setup, const std::string& advice) {
  if (advice.empty() || setup.brokers >= safe_replicas) return advice;
  setup.brokers = safe_replicas;
  return "run 3 brokers and " + advice;
}

std::string wait_for_all(Setup& setup, Duration /*outage*/) {
  // Idempotence has implied it already.
  const Settings& settings = setup.producer.settings;
  if (!settings.is_stated("acks") && settings.is_stated("enable.idempotence") && settings.flag("enable.idempotence"))
    return {};
  return change(setup.producer.settings, {{"acks", "all"}}, "producer");
}

std::string replicate_topic(Setup& setup, Duration /*outage*/) {
  if (setup.replicas >= safe_replicas) return {};
  setup.replicas = safe_replicas;
  const bool by_default =
      setup.has_default_replicas && !change_cluster(setup, "default.replication.factor", "3").empty();
  return with_enough_brokers(
      setup, by_default ? "give the topic 3 replicas (default.replication.factor)" : "give the topic 3 replicas");
}

std::string replicate_offsets(Setup& setup, Duration /*outage*/) {
  constexpr std::string_view name = "offsets.topic.replication.factor";
  const int64_t copies = setup.broker.integer(name);
  if (copies >= safe_replicas && copies <= setup.brokers) return {};
  setup.broker.set(name, "3");
  return with_enough_brokers(setup, fmt::format("give __consumer_offsets 3 replicas ({})", name));
}

std::string require_two_in_sync(Setup& setup, Duration outage) {
  const int64_t minimum = setup.topic_in_effect().integer("min.insync.replicas");
  if (setup.replicas < safe_replicas || (minimum > 1 && minimum < setup.replicas)) return {};
  std::string advice = change_topic(setup, "min.insync.replicas", "2");
  // Until Kafka capped the minimum at a topic's replicas, such a default stopped every commit.
  const bool stops_commits =
      setup.broker.integer("min.insync.replicas") > setup.broker.integer("offsets.topic.replication.factor") &&
      !protocol::Rules{setup.broker.release()}.has(Rule::high_watermark_needs_min_isr);
  return stops_commits ? advice + "; " + replicate_offsets(setup, outage) : advice;
}

std::string elect_cleanly(Setup& setup, Duration /*outage*/) {
  constexpr std::string_view name = "unclean.leader.election.enable";
  if (setup.topic.is_stated(name)) return change_topic(setup, name, "false");
  return change_cluster(setup, name, "false");
}

std::string keep_disks(Setup& setup, Duration /*outage*/) {
  return std::exchange(setup.ephemeral, false) ? "give the brokers persistent storage" : "";
}

std::string upgrade_producer(Setup& setup, Duration /*outage*/) {
  Settings& settings = setup.producer.settings;
  if (settings.exists("delivery.timeout.ms")) return {};
  settings = upgraded(settings, first_with(Rule::delivery_timeout));
  return fmt::format("upgrade the producer to {} or later", settings.release().name());
}

std::string retry_without_end(Setup& setup, Duration /*outage*/) {
  return change(setup.producer.settings, {{"retries", std::to_string(INT32_MAX)}}, "producer");
}

Duration outlasting(Duration outage) {
  return std::max<Duration>(10min, std::chrono::ceil<std::chrono::minutes>(2 * outage));
}

std::string wait_longer(Setup& setup, Duration outage) {
  const Duration wanted = outlasting(outage);
  const Duration timeout = setup.producer.settings.duration("delivery.timeout.ms");
  if (timeout >= wanted || timeout == 0s) return {};
  return change(setup.producer.settings, {{"delivery.timeout.ms", millis(wanted)}}, "producer");
}

std::string block_longer(Setup& setup, Duration outage) {
  Settings& settings = setup.producer.settings;
  if (!settings.exists("max.block.ms") || settings.duration("max.block.ms") >= outlasting(outage)) return {};
  return change(settings, {{"max.block.ms", millis(outlasting(outage))}}, "producer");
}

std::string make_idempotent(Setup& setup, Duration /*outage*/) {
  constexpr std::string_view in_flight = "max.in.flight.requests.per.connection";
  Settings& settings = setup.producer.settings;
  if (!protocol::Rules{setup.broker.release()}.has(Rule::idempotence_and_transactions)) return {};
  // It brings its own defaults for the others, so only what the file states against it has to change.
  std::vector<std::string> changes{"enable.idempotence=true"};
  const auto mend = [&](std::string_view name, bool is_in_the_way, const std::string& value) {
    if (!settings.is_stated(name) || !is_in_the_way) return;
    settings.set(name, value);
    changes.push_back(fmt::format("{}={}", name, value));
  };
  if (settings.is_stated("enable.idempotence") && settings.flag("enable.idempotence")) return {};
  settings.set("enable.idempotence", "true");
  mend("acks", settings.text("acks") != "all", "all");
  mend("retries", settings.integer("retries") == 0, std::to_string(INT32_MAX));
  mend(in_flight, settings.integer(in_flight) > 5, "5");
  return fmt::format("set {} on the producer", list_text(changes, changes.size()));
}

std::string replicate_transactions(Setup& setup, Duration /*outage*/) {
  if (!setup.producer.transactional) return {};
  return with_enough_brokers(
      setup,
      change(setup.broker, {{"transaction.state.log.replication.factor", "3"}, {"transaction.state.log.min.isr", "2"}},
             "brokers"));
}

std::string keep_records(Setup& setup, Duration /*outage*/) {
  if (setup.topic_in_effect().duration("retention.ms") >= long_retention) return {};
  return change_topic(setup, "retention.ms", millis(long_retention));
}

std::string keep_any_amount(Setup& setup, Duration /*outage*/) { return change_topic(setup, "retention.bytes", "-1"); }

std::string keep_offsets(Setup& setup, Duration /*outage*/) {
  if (setup.broker.duration("offsets.retention.minutes") >= long_retention) return {};
  return change(setup.broker, {{"offsets.retention.minutes", std::to_string(long_retention / 1min)}}, "brokers");
}

std::string reset_to_earliest(Setup& setup, Duration /*outage*/) {
  return change(setup.consumer.settings, {{"auto.offset.reset", "earliest"}}, "consumer");
}

std::string turn_on_eligible_leaders(Setup& setup) {
  const Release wanted = first_with(Rule::eligible_leader_replicas);
  // Those brokers no longer speak to clients from before 2.1.
  const Release oldest = std::min(setup.producer.settings.release(), setup.consumer.settings.release());
  if (setup.replicas == 1 || oldest < first_with(Rule::delivery_timeout)) return {};
  if (protocol::Rules{setup.broker.release()}.has(Rule::eligible_leader_replicas)) {
    if (setup.has_eligible_leaders()) return {};
    setup.features["eligible.leader.replicas.version"] = "1";
    const Release line{setup.broker.release().major_number, setup.broker.release().minor_number};
    if (setup.features.contains("metadata.version")) setup.features["metadata.version"] = line.name();
    return "upgrade the metadata version, and the feature eligible.leader.replicas.version to 1, with kafka-features";
  }
  setup.features.clear();
  if (setup.controller) setup.controller = upgraded(*setup.controller, wanted);
  setup.broker = upgraded(setup.broker, wanted);
  setup.topic = upgraded(setup.topic, wanted);
  if (setup.zookeeper) setup.zookeeper = false;
  return fmt::format("upgrade the brokers to {} or later, for eligible leader replicas", wanted.name());
}

// From then on it is the controller's minimum that counts.
std::string upgrade_brokers(Setup& setup, Duration /*outage*/) {
  const std::string minimum{setup.topic_in_effect().text("min.insync.replicas")};
  const std::string advice = turn_on_eligible_leaders(setup);
  const bool is_kept = setup.topic_in_effect().text("min.insync.replicas") == minimum;
  return is_kept ? advice : advice + "; " + change_cluster(setup, "min.insync.replicas", minimum);
}

std::string commit_by_hand(Setup& setup, Duration /*outage*/) {
  if (!setup.consumer.settings.flag("enable.auto.commit")) return {};
  setup.consumer.conduct.commit = Conduct::Commit::after_batch;
  setup.consumer.settings.set("enable.auto.commit", "false");
  return "set enable.auto.commit=false on the consumer and commit after the work";
}

std::string park_failures(Setup& setup, Duration /*outage*/) {
  if (setup.consumer.conduct.failure != Conduct::Failure::skip) return {};
  setup.consumer.conduct.failure = Conduct::Failure::dead_letter;
  return "send a record that keeps failing to a dead-letter topic";
}

std::string store_offsets_with_work(Setup& setup, Duration /*outage*/) {
  setup.consumer.conduct.commit = Conduct::Commit::with_work;
  setup.consumer.settings.set("enable.auto.commit", "false");
  return "keep the consumer's offsets in the same transaction as its work";
}

std::string send_from_outbox(Setup& setup, Duration /*outage*/) {
  setup.producer.has_outbox = true;
  return "keep each record in an outbox until it is acknowledged";
}

}  // namespace

std::span<const Cure> cures() {
  using enum check::Metric;
  static const Cure all[] = {
      {{lost, unnoticed, skipped, reordered, stale_keys}, wait_for_all},
      {{lost, dropped, unnoticed, skipped, reprocessed, unprocessed, stuck, failed}, replicate_topic},
      {{lost, dropped, unnoticed, unprocessed, stuck, failed}, require_two_in_sync},
      {{lost, unnoticed, skipped, diverged}, elect_cleanly},
      {{lost, unnoticed, skipped}, keep_disks},
      {{dropped, failed, ghosts}, upgrade_producer},
      {{dropped, failed, ghosts}, retry_without_end},
      {{dropped, failed, ghosts}, wait_longer},
      {{dropped, failed}, block_longer},
      {{duplicated, reordered, repeated, out_of_order, stale_keys}, make_idempotent},
      {{skipped, reprocessed, repeated, unprocessed, stuck}, replicate_offsets},
      {{dropped, failed, unprocessed, stuck}, replicate_transactions},
      {{skipped, expired}, keep_records},
      {{skipped, expired}, keep_any_amount},
      {{skipped, reprocessed, repeated, unprocessed}, keep_offsets},
      {{skipped, unprocessed, stuck}, reset_to_earliest},
      {{lost, dropped, unnoticed}, upgrade_brokers},
      {{skipped, reprocessed, repeated}, commit_by_hand},
      {{skipped}, park_failures},
      {{reprocessed, repeated}, store_offsets_with_work},
      {{dropped, unnoticed}, send_from_outbox},
  };
  return all;
}

Treated treated(Setup setup, const Treatment& treatment, sim::Duration outage) {
  std::vector<std::string> changes;
  for (const size_t place : treatment) {
    if (std::string change = cures()[place].apply(setup, outage); !change.empty()) changes.push_back(std::move(change));
  }
  return {std::move(setup), changes};
}

}  // namespace klamm::audit
