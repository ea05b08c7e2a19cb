// What the Kafka binder and the Kafka Streams binder make of each binding.
#include <fmt/core.h>

#include <algorithm>

#include "audit/read/frameworks/parts.h"
#include "audit/read/spring/bindings.h"
#include "audit/read/spring/listener.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

using protocol::Scope;

constexpr int32_t default_max_attempts = 3;

bool has_transactions(const Binding& binding) {
  return binding.environment->find(binding.binder_key("transaction.transaction-id-prefix")) ||
         binding.own("transaction-manager");
}

Notation notation_into(const Binding& binding, const Lines& lines, const std::string& map) {
  return spring_notation(*binding.environment, lines,
                         [map](std::string_view setting) { return fmt::format("{}.{}", map, setting); });
}

void add_output(Statements& statements, const Binding& binding, ClientStatement client) {
  const SpringEnvironment& environment = *binding.environment;
  client.transactional = has_transactions(binding);
  if (const std::optional<Line> manager = binding.own("transaction-manager")) {
    statements.doubt(manager->place,
                     fmt::format("the code gives this transaction manager its producer's settings; {}", give_the_log));
  }
  // In transactions all bindings share one producer, and their own keys are ignored.
  const std::string shared = binding.binder_key("transaction.producer.");
  const auto own = [&](const std::string& key) {
    return client.transactional ? environment.find(shared + key) : binding.own(key);
  };
  Lines lines;
  add_as(lines, environment.find(binding.binder_key("required-acks")), "acks");
  add_as(lines, own("buffer-size"), "batch.size");
  add_as(lines, own("batch-timeout"), "linger.ms");
  add_as(lines, own("compression-type"), "compression.type");
  if (!lines.empty() && lines.back().name == "compression.type") lines.back().value = lower_case(lines.back().value);
  lines = overlaid(std::move(lines), binding.shared_settings(statements, Scope::producer));
  lines = overlaid(std::move(lines), client.transactional ? settings_under(environment, shared + "configuration")
                                                          : binding.own_entries("configuration"));
  imply(client, {{"acks", "1"}, {"linger.ms", "0"}});
  if (client.transactional) imply(client, {{"enable.idempotence", "true"}});
  client.add = notation_into(binding, lines,
                             client.transactional   ? shared + "configuration"
                             : binding.name.empty() ? binding.binder_key("producer-properties")
                                                    : binding.own_key("configuration"));
  add_producer(statements, std::move(client), lines);
}

Listener listener_of(Statements& statements, const Binding& binding) {
  Listener listener{binding.own("ack-mode"), has_transactions(binding)};
  // What ack-mode replaced, in release 3.1.
  for (const auto& [key, value, mode] :
       {std::tuple{"ack-each-record", true, "record"}, {"auto-commit-offset", false, "manual"}}) {
    const std::optional<Line> old = binding.own(key);
    if (old && !listener.ack_mode && flag_in(statements, old, !value) == value)
      listener.ack_mode = {key, mode, old->place};
  }
  Conduct& conduct = listener.conduct;
  conduct.whole_batch = flag_in(statements, binding.general("consumer.batch-mode"));
  const std::optional<Line> stated = binding.general("consumer.max-attempts");
  const int32_t attempts =
      (stated ? count_in(statements, stated->as("max-attempts"), 1) : std::nullopt).value_or(default_max_attempts);
  const bool is_handled = binding.general("error-handler-definition").has_value();
  const bool has_dead_letters = flag_in(statements, binding.own("enable-dlq"));
  // What the binder neither retries nor handles is left to the container.
  if (!conduct.whole_batch && (attempts > 1 || listener.is_transactional)) {
    conduct.attempts = attempts;
  } else if (has_dead_letters || is_handled) {
    conduct.attempts = 1;
  }
  if (has_dead_letters && !is_handled) conduct.failure = Conduct::Failure::dead_letter;
  for (const std::optional<Line>& handler :
       {binding.general("error-handler-definition"), binding.own("common-error-handler-bean-name")}) {
    if (handler)
      statements.assume(fmt::format("The error handler that {} names keeps no record.", handler->place.file));
  }
  return listener;
}

void add_input(Statements& statements, const Binding& binding, ClientStatement client) {
  Lines lines = overlaid(binding.shared_settings(statements, Scope::consumer), binding.own_entries("configuration"));
  if (std::optional<Line> start = binding.own("start-offset")) {
    if (start->unknown.empty()) start->value = choice_in(statements, start, "earliest latest");
    add_as(lines, start, "auto.offset.reset");
  }
  Listener listener = listener_of(statements, binding);
  const bool is_anonymous = !binding.general("group") && !binding.name.empty();
  if (is_anonymous && flag_in(statements, binding.own("enable-dlq")))
    throw BadInput(client.place,
                   fmt::format("the binding {} does not start with enable-dlq and no group", in_quotes(binding.name)));
  if (is_anonymous) {
    statements.assume(fmt::format("The binding {} of {} is given no group, so it joins a new one at each start.",
                                  in_quotes(binding.name), client.place.file));
  }
  if (is_anonymous || flag_in(statements, binding.own("reset-offsets")))
    listener.conduct.commit = Conduct::Commit::never;
  imply(client, {{"auto.offset.reset", is_anonymous ? "latest" : "earliest"}, {"auto.commit.interval.ms", "100"}});
  client.add = notation_into(binding, lines, binding.own_key("configuration"));
  conduct_as(statements, listener, add_consumer(statements, std::move(client), lines));
}

// Nothing if the binder leaves it all to the cluster.
std::optional<TopicStatement> provisioned_topic(Statements& statements, const Binding& binding) {
  std::optional<Line> replicas = binding.environment->find(binding.binder_key("replication-factor"));
  if (std::optional<Line> own = binding.own("topic.replication-factor")) replicas = std::move(own);
  const Lines settings = binding.own_entries("topic.properties");
  const Lines assignments = binding.own_entries("topic.replicas-assignments");
  if ((!replicas && settings.empty() && assignments.empty()) ||
      !flag_in(statements, binding.environment->find(binding.binder_key("auto-create-topics")), true) ||
      flag_in(statements, binding.own("destination-is-pattern")))
    return std::nullopt;
  TopicStatement topic{.config = config_of(statements, Scope::topic, settings)};
  if (!assignments.empty()) {
    const Lines first = binding.environment->list(binding.own_key("topic.replicas-assignments.0"));
    replicas = assignments.front().as("replicas-assignments");
    replicas->value = std::to_string(first.empty() ? split(replicas->value, ',').size() : first.size());
    replicas->frame = {};
  }
  topic.place = replicas ? replicas->place : settings.front().place;
  if (replicas) state_replicas(statements, replicas->as("replication-factor"), topic);
  topic.add =
      spring_notation(*binding.environment, settings, [map = binding.own_key("topic")](std::string_view setting) {
        return setting == "replicas" ? map + ".replication-factor" : fmt::format("{}.properties.{}", map, setting);
      });
  return topic;
}

Lines with_prefix(Lines lines, std::string_view prefix) {
  for (Line& line : lines) line.name.insert(0, line.name.starts_with(prefix) ? "" : prefix);
  return lines;
}

Source streams_source(Statements& statements, const Binding& binding, const std::string& function) {
  const SpringEnvironment& environment = *binding.environment;
  const KafkaProperties boot = kafka_properties(statements, environment);
  Lines lines;
  add_as(lines, environment.find(binding.binder_key("replication-factor")), "replication.factor");
  lines = overlaid(overlaid(std::move(lines), boot.common), boot.streams);
  add_as(lines, environment.find(binding.binder_key("application-id")), "application.id");
  lines = overlaid(std::move(lines), settings_under(environment, binding.binder_key("configuration")));
  // The binder gives the clients all of spring.kafka.properties, which Streams would warn of twice.
  for (const auto& [scope, prefix] : {std::pair{Scope::consumer, "consumer."}, {Scope::producer, "producer."}})
    lines =
        overlaid(std::move(lines), with_prefix(known_to(scope, binding.shared_settings(statements, scope)), prefix));
  const std::string own =
      binding.binder_key(function.empty() ? "configuration" : "functions." + function + ".configuration");
  if (!function.empty()) {
    lines = overlaid(std::move(lines), settings_under(environment, own));
    add_as(lines, environment.find(binding.binder_key("functions." + function + ".application-id")), "application.id");
  }
  if (binding.is_input) {
    lines = overlaid(std::move(lines), binding.own_entries("configuration"));
    add_as(lines, binding.own("application-id"), "application.id");
    add_as(lines, binding.own("start-offset"), "main.consumer.auto.offset.reset");
  }
  Notation add = notation_into(binding, lines, own);
  return {.name = function, .lines = std::move(lines), .add = std::move(add)};
}

}  // namespace

void add_binding_client(Statements& statements, const Binding& binding, ClientStatement client) {
  client.framework = "Spring Cloud Stream";
  if (!binding.name.empty()) client.name = binding.name;
  (binding.is_input ? add_input : add_output)(statements, binding, std::move(client));
}

void add_provisioned_topics(Statements& statements, const std::vector<Binding>& bindings, const Place& place) {
  std::set<std::string> names;
  for (const Binding& binding : bindings) {
    std::optional<TopicStatement> topic = provisioned_topic(statements, binding);
    if (!topic) continue;
    statements.assume(fmt::format("The binder of {} creates its topics, as none of them exists before.", place.file));
    const std::optional<Line> destination = binding.general("destination");
    const std::string all = destination && destination->unknown.empty() ? destination->value
                            : binding.name.empty()                      ? "bindings"
                                                                        : binding.name;
    for (const std::string_view name : split(all, ',')) {
      topic->name = name;
      if (names.insert(topic->name).second) statements.topics.push_back(*topic);
    }
  }
}

std::vector<Source> streams_sources(Statements& statements, const std::vector<Binding>& bindings, const Place& place) {
  const bool has_inputs =
      std::ranges::any_of(bindings, [](const Binding& each) { return each.is_of_streams && each.is_input; });
  std::map<std::string, const Binding*> firsts;
  for (const Binding& binding : bindings) {
    if (!binding.is_of_streams || binding.is_input != has_inputs) continue;
    const size_t end = std::min(binding.name.find("-in-"), binding.name.find("-out-"));
    firsts.emplace(end == std::string::npos ? "" : binding.name.substr(0, end), &binding);
  }
  return mapped(firsts, [&](const auto& first) {
    Source source = streams_source(statements, *first.second, first.first);
    source.place = place;
    return source;
  });
}

}  // namespace klamm::audit
