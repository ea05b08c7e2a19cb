#include "audit/read/spring/spring.h"

#include <fmt/core.h>

#include <algorithm>

#include "audit/read/frameworks/frameworks.h"
#include "audit/read/frameworks/parts.h"
#include "audit/read/spring/bindings.h"
#include "audit/read/spring/config_data.h"
#include "audit/read/spring/launch.h"
#include "audit/read/spring/listener.h"
#include "audit/read/spring/locations.h"
#include "audit/read/spring/stray_keys.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

// From here on Spring Kafka turns auto-commit off.
constexpr protocol::Release oldest_client_of_spring{2, 3, 0};

bool has_spring_keys(const Text* text) {
  if (!contains_any(text->content(), {"spring", "Spring", "SPRING"}) || contains_any(text->file_name(), {"values"}))
    return false;
  bool has_any = false;
  for (const Lines& document : text->documents()) {
    for (const Line& line : document) {
      if (starts_with_any(line.name, {"micronaut.", "replicaCount", "image.repository"})) return false;
      // Plain clients have these for Spring's serializers.
      has_any = has_any || (equal_ignoring_case(std::string_view{line.name}.substr(0, 7), "spring.") &&
                            !starts_with_any(line.name, {"spring.json.", "spring.deserializer."}));
    }
  }
  return has_any;
}

// What these hold lies over the files.
void doubt_services(Statements& statements, const SpringEnvironment& environment, Lines services) {
  for (const char* key : {"config.uri", "config.discovery.service-id"})
    add_as(services, environment.find(fmt::format("spring.cloud.{}", key)), "configserver");
  add_as(services, environment.find("spring.cloud.nacos.config.server-addr"), "nacos");
  std::set<std::string> kinds;
  for (const Line& service : services) {
    const std::string prefix = "spring.cloud." + (service.name == "configserver" ? "config" : dotted(service.name));
    const auto is_on = [&](const std::string& key) {
      const std::optional<Line> line = environment.find(prefix + key);
      return !line || !line->unknown.empty() || flag_in(statements, line);
    };
    if (!kinds.insert(service.name).second || !is_on(".enabled") || !is_on(".config.enabled")) continue;
    statements.doubt(service.place,
                     fmt::format("what comes from {} can overrule these files, and Klamm cannot see it; {}",
                                 in_quotes(service.name), give_the_log));
  }
}

class SpringClients {
 public:
  SpringClients(Reading& reading, const SpringEnvironment& environment, ClientStatement client)
      : reading_(reading),
        statements_(reading.statements),
        environment_(environment),
        client_(std::move(client)),
        boot_(kafka_properties(statements_, environment)) {}

  // Whether there are any.
  bool add() {
    const std::vector<Binding> bindings = kafka_bindings(reading_, environment_, client_.place);
    bool binds[2] = {};
    for (const Binding& binding : bindings) {
      binds[binding.is_input ? 1 : 0] = true;
      if (!binding.is_of_streams) add_binding_client(statements_, binding, client_);
    }
    add_provisioned_topics(statements_, bindings, client_.place);
    std::vector<Source> streams = streams_sources(statements_, bindings, client_.place);
    if (streams.empty() && has("streams")) streams.push_back(boots_streams());
    for (const Source& source : streams) add_streams(reading_, source);

    const bool is_alone = bindings.empty() && streams.empty();
    bool produces = has("template") || (!binds[0] && has("producer")) || (is_alone && has_common_only_for(true));
    bool consumes = has("listener") || has("retry.topic") || (!binds[1] && has("consumer")) ||
                    (is_alone && has_common_only_for(false));
    if (is_alone && !produces && !consumes) produces = consumes = environment_.has_any_under("spring.kafka");
    if (produces) add_template();
    if (consumes) add_listener();
    if ((!produces && has("producer")) || (!consumes && has("consumer")))
      statements_.assume(
          fmt::format("The code of {} uses spring.kafka only through its bindings.", client_.place.file));
    return !is_alone || produces || consumes;
  }

 private:
  [[nodiscard]] bool has(const std::string& section) const {
    return environment_.has_any_under("spring.kafka." + section);
  }

  [[nodiscard]] bool has_common_only_for(bool producer) const {
    return std::ranges::any_of(boot_.common, [&](const Line& line) {
      return is_known(protocol::Scope::producer, line.name) == producer &&
             is_known(protocol::Scope::consumer, line.name) != producer;
    });
  }

  [[nodiscard]] Notation notation_in(std::string_view section, const Lines& lines) const {
    return spring_notation(environment_, lines,
                           [section](std::string_view setting) { return key_in(section, setting); });
  }

  [[nodiscard]] bool has_transaction_manager() const {
    return environment_.find("spring.kafka.producer.transaction-id-prefix").has_value();
  }

  [[nodiscard]] Source boots_streams() const {
    const Lines lines = overlaid(boot_.common, boot_.streams);
    return {client_.place, client_.name, lines, notation_in("streams", lines)};
  }

  void add_template() {
    const Lines lines = boot_.of_producer();
    ClientStatement client = client_;
    client.add = notation_in("producer", lines);
    client.transactional = has_transaction_manager() || find_line(lines, "transactional.id") != nullptr;
    const std::optional<Line> prefix = environment_.find("spring.kafka.template.transaction-id-prefix");
    if (prefix && !client.transactional)
      statements_.warn(prefix->place, "this starts no transaction unless producer.transaction-id-prefix is set too");
    if (client.transactional) imply(client, {{"enable.idempotence", "true"}});
    add_producer(statements_, std::move(client), lines);
  }

  void add_listener() {
    const Lines lines = boot_.of_consumer(statements_);
    ClientStatement& consumer = add_consumer(statements_, client_, lines);
    consumer.add = notation_in("consumer", lines);
    Listener listener = boots_listener(statements_, environment_, has_transaction_manager());
    const Line* own_group = find_line(lines, "group.id");
    const std::optional<Line> group =
        own_group != nullptr ? *own_group : environment_.find("spring.kafka.consumer.group-id");
    if (group && group->unknown.starts_with("${random.")) {
      listener.conduct.commit = Conduct::Commit::never;
      statements_.assume(fmt::format("The listener of {} has its random group-id, and so a new group at each start.",
                                     group->place.file));
    }
    conduct_as(statements_, listener, consumer);
  }

  Reading& reading_;
  Statements& statements_;
  const SpringEnvironment& environment_;
  const ClientStatement client_;
  const KafkaProperties boot_;
};

// Files that were grouped with the application by the start of their names, and that Boot has no use for.
void leave_the_rest(Reading& reading, const Application& application) {
  for (const Text* text : application.files) {
    if (reading.is_used(*text) || reading.is_left(text->place().file)) continue;
    reading.statements.warn(text->place(), "Spring Boot does not read this file with the others; audit it on its own");
    reading.leave(*text, "Spring Boot does not read it with the others");
  }
}

}  // namespace

bool is_spring(const Application& application) {
  return std::ranges::any_of(application.files, has_spring_keys) ||
         std::ranges::any_of(application.mounted, has_spring_keys) || is_launched_as_spring(application);
}

bool read_spring(Reading& reading, const Application& application) {
  Statements& statements = reading.statements;
  const ConfigData data = load_config_data(reading, application);
  leave_the_rest(reading, application);
  const SpringEnvironment environment{data.layers};
  std::optional<Place> place = environment.first_place("spring.cloud.stream");
  if (!place) place = environment.first_place("spring.kafka");
  const ClientStatement client{.place = place && place->line > 0 ? *place : application.place,
                               .name = application.name,
                               .oldest = oldest_client_of_spring,
                               .framework = "Spring Kafka"};
  const bool has_clients = SpringClients{reading, environment, client}.add();
  if (!has_clients && data.unused_profile && statements.doubts.empty()) {
    throw BadInput(data.unused_profile->place,
                   fmt::format("only profiles that are not active, such as {}, have settings "
                               "for Kafka; choose one with --profile",
                               in_quotes(data.unused_profile->value)));
  }
  // What cannot be known of an application without Kafka is of no concern.
  if (!place && !data.unused_profile) statements = {};
  report_stray_keys(reading, environment);
  if (!has_clients) return false;
  doubt_services(statements, environment, data.services);
  if (!data.has_packaged_files) {
    statements.assume(
        fmt::format("The application that {} starts has no settings for Kafka in its jar.", application.place.file));
  }
  return true;
}

}  // namespace klamm::audit
