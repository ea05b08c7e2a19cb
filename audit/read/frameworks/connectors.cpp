// The tasks of a connector. Weakest first, their clients have Connect's defaults, the worker's `producer.` and
// `consumer.`, and the connector's `producer.override.` and `consumer.override.`. Its other settings are not looked at.
#include <fmt/core.h>

#include <algorithm>

#include "audit/read/frameworks/connect.h"
#include "audit/read/frameworks/frameworks.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

constexpr std::string_view kafka_connect = "Kafka Connect";
constexpr protocol::Release first_with_delivery_timeout{2, 1, 0};
// It allows overrides by default, and no longer has a request wait forever.
constexpr protocol::Release connect_three{3, 0, 0};
constexpr protocol::Release first_to_tolerate_failed_sends{3, 2, 0};
constexpr protocol::Release first_with_exactly_once_source{3, 3, 0};

bool is_before_connect_three(const Reading& reading) {
  return reading.options.java && *reading.options.java < connect_three;
}

bool tolerates_errors(Statements& statements, const Source& connector) {
  return choice_among(statements, connector.lines, "errors.tolerance", "none all") == "all";
}

// A policy of the team's own is taken to allow it: otherwise the connector does not run at all.
bool allows_override(const Reading& reading, const Source& worker, std::string_view setting) {
  const std::string policy = known_value(worker.lines, "connector.client.config.override.policy");
  if (policy.empty()) return worker.place.file.empty() || !is_before_connect_three(reading);
  const std::string_view name = std::string_view{policy}.substr(policy.rfind('.') + 1);
  const std::string_view kind = name.substr(0, name.find("ConnectorClientConfigOverridePolicy"));
  if (kind == "Principal") return is_listed(setting, "sasl.jaas.config sasl.mechanism security.protocol");
  if (kind != "Allowlist") return kind != "None";
  const std::string allowed = known_value(worker.lines, "connector.client.config.override.allowlist");
  return std::ranges::count(split(allowed, ','), setting) > 0;
}

// `role` is "producer." or "consumer.".
Source task_settings(const Reading& reading, const Source& worker, const Source& connector, const std::string& role) {
  const Source shared = part_behind(worker, role);
  Source own = part_behind(connector, role + "override.");
  std::map<std::string_view, const Line*> modelled;
  for (const Line& line : own.lines) {
    if (is_known(protocol::Scope::producer, line.name) || is_known(protocol::Scope::consumer, line.name))
      modelled[line.name] = &line;
  }
  for (const auto& [name, line] : modelled) {
    if (contains_any(name, {"ssl.", "sasl."}) || allows_override(reading, worker, name)) continue;
    throw BadInput(line->place, fmt::format("Kafka Connect refuses this connector: the "
                                            "connector.client.config.override.policy of {} does not allow this setting",
                                            worker.place.file));
  }
  own.lines = without_interceptors(overlaid(shared.lines, own.lines));
  // On the worker, it serves every connector.
  if (shared.add) own.add = shared.add;
  return own;
}

bool is_exactly_once_source(Statements& statements, const Source& worker, const Source& connector) {
  const bool is_required =
      choice_among(statements, connector.lines, "exactly.once.support", "requested required") == "required";
  if (worker.place.file.empty()) return is_required;
  const bool is_enabled =
      choice_among(statements, worker.lines, "exactly.once.source.support", "disabled preparing enabled") == "enabled";
  if (is_required && !is_enabled && statements.doubts.empty()) {
    throw BadInput(
        find_line(connector.lines, "exactly.once.support")->place,
        fmt::format("Kafka Connect refuses this connector: {} does not have exactly.once.source.support=enabled",
                    worker.place.file));
  }
  return is_enabled;
}

// A group has the default group's replicas unless it states its own, but none of its other settings.
void add_creation_groups(Statements& statements, const Source& worker, const Source& connector) {
  Source creation = part_behind(connector, "topic.creation.");
  const Line* default_replicas = find_line(creation.lines, "default.replication.factor");
  if (default_replicas == nullptr) return;
  if (choice_among(statements, worker.lines, "topic.creation.enable", "true false") == "false") {
    return statements.warn(
        default_replicas->place,
        fmt::format("Kafka Connect ignores this: {} has topic.creation.enable=false", worker.place.file));
  }
  const std::string groups = "default," + known_value(creation.lines, "groups");
  std::map<std::string_view, Lines> by_group;
  for (const std::string_view group : split(groups, ','))
    by_group[group] = {default_replicas->as(fmt::format("{}.replication.factor", group))};
  for (const Line& line : creation.lines) {
    for (size_t dot = line.name.find('.'); dot < 200; dot = line.name.find('.', dot + 1)) {
      const auto group = by_group.find(std::string_view{line.name}.substr(0, dot));
      if (group != by_group.end()) group->second.push_back(line);
    }
  }
  for (const auto& [group, lines] : by_group) {
    add_created_topic(statements, {creation.place, "", lines, creation.add},
                      {.name = fmt::format("{}.{}", connector.name, group),
                       .replicas_key = fmt::format("{}.replication.factor", group),
                       .settings_prefix = fmt::format("{}.", group),
                       .is_internal = false});
  }
}

std::string class_of(const Source& connector) {
  const std::string name = lower_case(known_value(connector.lines, "connector.class"));
  return name.substr(name.rfind('.') + 1);
}

ClientStatement task_client(const Source& connector) {
  return {.place = connector.place,
          .name = connector.name,
          .oldest = first_with_delivery_timeout,
          .framework = std::string{kafka_connect}};
}

}  // namespace

ClientStatement connect_producer(Statements& statements, const Source& connector, bool is_exactly_once) {
  ClientStatement client = task_client(connector);
  client.transactional = is_exactly_once;
  if (is_exactly_once) client.oldest = first_with_exactly_once_source;
  client.resends = is_exactly_once || !tolerates_errors(statements, connector);
  statements.assume(
      client.resends
          ? "A source connector reads a record again until Kafka has acknowledged it, and a failed task is restarted."
          : fmt::format("With errors.tolerance=all, a source connector of {} drops what it cannot send.",
                        connector.place.file));
  return client;
}

ClientStatement connect_consumer(Statements& statements, const Source& connector) {
  ClientStatement client = task_client(connector);
  // What becomes of a record that throws fails no audit, so a placeholder here is no doubt.
  if (!known_value(connector.lines, "errors.tolerance").empty() && tolerates_errors(statements, connector)) {
    const bool parks = find_line(connector.lines, "errors.deadletterqueue.topic.name") != nullptr;
    client.conduct.failure = parks ? Conduct::Failure::dead_letter : Conduct::Failure::skip;
  }
  statements.assume("A sink connector commits only what it has written out, and a failed task is restarted.");
  return client;
}

void add_source_task(Reading& reading, const Source& worker, const Source& connector) {
  Statements& statements = reading.statements;
  Source settings = task_settings(reading, worker, connector, "producer.");
  const bool may_drop = !reading.options.java || *reading.options.java >= first_to_tolerate_failed_sends;
  ClientStatement client = connect_producer(statements, may_drop ? connector : Source{connector.place, connector.name},
                                            is_exactly_once_source(statements, worker, connector));
  client.add = settings.add;
  imply(client, {{"acks", "all"},
                 {"enable.idempotence", client.transactional ? "true" : "false"},
                 {"max.in.flight.requests.per.connection", "1"},
                 {"max.block.ms", "9223372036854775807"},
                 {"delivery.timeout.ms", "2147483647"}});
  if (is_before_connect_three(reading))
    imply(client, {{"retries", "2147483647"}, {"request.timeout.ms", "2147483647"}});
  if (client.transactional) {
    overrule(statements, settings.lines, kafka_connect, "enable.idempotence", "true");
    overrule(statements, settings.lines, kafka_connect, "transactional.id", "");
  }
  add_producer(statements, std::move(client), settings.lines);
}

void add_sink_task(Reading& reading, const Source& worker, const Source& connector) {
  const Source settings = task_settings(reading, worker, connector, "consumer.");
  ClientStatement client = connect_consumer(reading.statements, connector);
  client.add = settings.add;
  imply(client, {{"enable.auto.commit", "false"}, {"auto.offset.reset", "earliest"}});
  add_consumer(reading.statements, std::move(client), settings.lines);
}

bool is_sink(const Source& connector) {
  const std::string name = class_of(connector);
  const size_t sink = name.rfind("sink");
  const size_t source = name.rfind("source");
  if (sink != source) return sink + 1 > source + 1;  // npos + 1 is 0
  return !name.starts_with("mirror") &&
         (find_line(connector.lines, "topics") != nullptr || find_line(connector.lines, "topics.regex") != nullptr);
}

void add_connector(Reading& reading, const Source& worker, const Source& connector) {
  Statements& statements = reading.statements;
  if (is_sink(connector)) {
    add_sink_task(reading, worker, connector);
    if (find_line(connector.lines, "errors.deadletterqueue.topic.name") == nullptr) return;
    const std::string name = known_value(connector.lines, "errors.deadletterqueue.topic.name");
    add_created_topic(
        statements, connector,
        {name.empty() ? connector.name + ".dlq" : name, "errors.deadletterqueue.topic.replication.factor", 3});
    return;
  }
  add_source_task(reading, worker, connector);
  const std::string name = class_of(connector);
  if (name.starts_with("mirrorsource")) return add_mirror_source(statements, connector);
  if (name.starts_with("mirrorheartbeat")) return add_mirror_topic(statements, connector, "heartbeats");
  if (name.starts_with("mirrorcheckpoint")) return add_mirror_topic(statements, connector, "checkpoints");
  add_creation_groups(statements, worker, connector);
}

}  // namespace klamm::audit
