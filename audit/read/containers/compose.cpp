// Docker Compose: the services that are brokers, and how each image turns variables into settings.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "audit/read/containers/compose_command.h"
#include "audit/read/containers/containers.h"
#include "protocol/settings/definitions.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

enum class Maker : uint8_t { apache, confluent, wurstmeister, bitnami, strimzi };

constexpr std::pair<std::string_view, Maker> images[] = {
    {"apache/kafka", Maker::apache},
    {"apache/kafka-native", Maker::apache},
    {"confluentinc/cp-kafka", Maker::confluent},
    {"confluentinc/cp-server", Maker::confluent},
    {"confluentinc/cp-enterprise-kafka", Maker::confluent},
    {"strimzi/kafka", Maker::strimzi},
    {"wurstmeister/kafka", Maker::wurstmeister},
    {"bitnami/kafka", Maker::bitnami},
    {"bitnamilegacy/kafka", Maker::bitnami},
};

struct Image {
  Maker maker;
  std::string tag;
};

std::optional<Image> image_of(const Node& service) {
  const std::string written = text_at(service, {"image"});
  const Line known = filled_in({.value = written}, {});
  // With a registry or a tag that is unknown, the name may still be plain to see.
  std::string_view name = known.unknown.empty() ? known.value : written;
  name = name.substr(0, name.find('@'));
  for (const auto& [image, maker] : images) {
    const size_t at = name.find(image);
    if (at == std::string_view::npos || (at > 0 && name[at - 1] != '/' && name[at - 1] != '}')) continue;
    const std::string_view rest = name.substr(at + image.size());
    if (rest.empty() || rest.starts_with(':')) return Image{maker, std::string{rest.substr(rest.empty() ? 0 : 1)}};
  }
  return std::nullopt;
}

std::optional<protocol::Release> release_of(Statements& statements, const Node& service, const Image& image) {
  if (image.tag.empty() || image.tag == "latest") return std::nullopt;
  std::string version = image.tag;
  if (image.maker == Maker::confluent) version = kafka_of_confluent(image.tag);
  if (image.maker == Maker::strimzi) version = image.tag.substr(image.tag.rfind('-') + 1);
  if (image.maker == Maker::wurstmeister) version = image.tag.substr(image.tag.find('-') + 1);  // behind Scala's
  return release_in(statements, find_path(service, {"image"})->place(), version);
}

Lines variables_of(const Node& service) {
  Lines variables;
  const auto add = [&](const std::string& name, const std::optional<std::string>& value, const Node& at) {
    variables.push_back(value ? filled_in({name, *value, at.place()}, {}) : Line{name, "", at.place(), "$" + name});
  };
  const Node* environment = find_path(service, {"environment"});
  if (environment == nullptr) return variables;
  if (environment->is_map()) {
    for (const auto& [key, value] : environment->entries())
      add(key.scalar, value.is_null() ? std::nullopt : std::optional{value.scalar}, key);
    return variables;
  }
  for (const Node& item : environment->list()) {
    const size_t equals = item.text().find('=');
    add(item.scalar.substr(0, equals),
        equals == std::string::npos ? std::nullopt : std::optional{item.scalar.substr(equals + 1)}, item);
  }
  return variables;
}

// What follows KAFKA_CFG_ or KAFKA_. Empty for any other variable.
std::string behind_prefix(const std::string& variable) {
  return variable.starts_with("KAFKA_") ? variable.substr(variable.starts_with("KAFKA_CFG_") ? 10 : 6) : "";
}

std::string setting_name(std::string_view variable) {
  std::string name;
  while (!variable.empty()) {
    const size_t run = std::min<size_t>({variable.find_first_not_of('_'), variable.size(), 3});
    name += run == 0 ? variable.front() : "._-"[run - 1];
    variable.remove_prefix(std::max<size_t>(run, 1));
  }
  return lower_case(name);
}

// Bitnami's image still reads these without CFG_, and they then win. Empty for any other name.
std::string_view bitnami_alias(std::string_view name) {
  if (name == "segment.bytes") return "log.segment.bytes";
  if (name == "max.message.bytes") return "message.max.bytes";
  constexpr std::string_view names =
      "auto.create.topics.enable controller.quorum.voters default.replication.factor delete.topic.enable "
      "log.flush.interval.messages log.flush.interval.ms log.message.format.version log.retention.bytes "
      "log.retention.hours log.segment.bytes message.max.bytes num.partitions offsets.topic.replication.factor "
      "process.roles socket.request.max.bytes transaction.state.log.min.isr transaction.state.log.replication.factor "
      "zookeeper.connect";
  return is_listed(name, names) ? name : std::string_view{};
}

Lines settings_of(Statements& statements, const Lines& variables, Maker maker) {
  Lines settings;
  Lines winners;
  for (const Line& variable : variables) {
    if (!variable.name.starts_with("KAFKA_")) continue;
    const bool has_cfg = variable.name.starts_with("KAFKA_CFG_");
    Line line = variable;
    line.name = setting_name(behind_prefix(variable.name));
    if (has_cfg == (maker == Maker::bitnami)) {
      if (!contains_any(variable.name, {"_OPTS", "LOG4J", "_JMX_", "_CREATE_TOPICS_SEP", "_KRAFT_", "CLUSTER_ID"}) &&
          variable.name != "KAFKA_CREATE_TOPICS") {
        settings.push_back(std::move(line));
      }
    } else if (maker == Maker::bitnami && !bitnami_alias(line.name).empty()) {
      line.name = std::string{bitnami_alias(line.name)};
      winners.push_back(std::move(line));
    } else if (protocol::find_definition(protocol::Scope::broker, line.name) != nullptr) {
      statements.warn(line.place, fmt::format("this image ignores {}; it takes KAFKA_{}{}", variable.name,
                                              has_cfg ? "" : "CFG_", behind_prefix(variable.name)));
    }
  }
  settings.insert(settings.end(), winners.begin(), winners.end());
  return settings;
}

bool starts_as_image_does(const Command& command) {
  return command.text.empty() || contains_any(command.text, {"docker/run", "/run.sh", "start-kafka"});
}

// The same image also serves to run a script, as one that creates topics.
bool runs_kafka(const Command& command, const Lines& settings) {
  if (starts_as_image_does(command) || !command.properties_file.empty()) return true;
  return !settings.empty() && !contains_any(command.text, {"kafka-topics", "kafka-configs", "kafka-console",
                                                           "kafka-acls", "zookeeper-server-start", "cub kafka-ready"});
}

// Whether the settings lie over the server.properties that Kafka ships. Doubts a command that hides which do.
bool has_shipped_file(Statements& statements, Maker maker, const Command& command, const Lines& settings) {
  const bool edits_file =
      contains_any(command.text, {".properties"}) && contains_any(command.text, {"sed ", ">", "cp "});
  if (edits_file || command.runs_unknown_script || (!starts_as_image_does(command) && command.properties_file.empty()))
    statements.doubt(command.place, "Klamm cannot tell which settings this command gives the broker");
  if (starts_as_image_does(command))
    return maker == Maker::bitnami || maker == Maker::wurstmeister || (maker == Maker::apache && settings.empty());
  const std::string& file = command.properties_file;
  const bool is_shipped =
      file.ends_with("config/server.properties") || file.ends_with("config/kraft/server.properties");
  const auto is_lost = [&](const Line& line) {
    return hides_setting(line.name, Among::kafkas) && find_line(command.overrides, line.name) == nullptr;
  };
  if (!file.empty() && (!is_shipped || std::ranges::any_of(settings, is_lost))) {
    statements.doubt(command.place,
                     fmt::format("this command starts the broker with {}, not with its variables; audit that file",
                                 in_quotes(file)));
  }
  return is_shipped;
}

// The path in the container.
std::string target_of(const Node& mount) {
  if (mount.is_map()) return text_at(mount, {"target"});
  const size_t colon = mount.scalar.rfind(":/");
  std::string target = colon == std::string::npos ? "" : mount.scalar.substr(colon + 1);
  target = target.substr(0, target.find(':'));
  return target.substr(0, target.find_last_not_of('/') + 1);
}

// For a key that brings in another file.
void refuse_key(const Node& node, std::string_view key) {
  if (const Node* other = find_path(node, {key}))
    other->fail(fmt::format("Klamm does not follow '{}'; give it the output of 'docker compose config'", key));
}

void refuse_settings_from_elsewhere(const Node& service) {
  for (const char* key : {"env_file", "extends"}) refuse_key(service, key);
  for (const char* key : {"volumes", "configs", "secrets"}) {
    const Node* mounts = find_path(service, {key});
    for (const Node& mount : mounts != nullptr ? mounts->list() : std::span<const Node>{}) {
      const std::string target = target_of(mount);
      if (contains_any(target, {"server.properties", "kafka.properties", "broker.properties", "/etc/confluent/docker",
                                "/etc/kafka/docker", "docker-entrypoint-initdb.d"}) ||
          is_listed(target,
                    "/bitnami/kafka/config /opt/bitnami/kafka/config /opt/kafka/config /opt/kafka/config/kraft "
                    "/mnt/shared/config /etc/kafka")) {
        mount.fail(
            fmt::format("what is mounted at {} can replace the broker's settings, and Klamm does not follow mounts; "
                        "audit the mounted file itself",
                        in_quotes(target)));
      }
    }
  }
}

// No rule says how its variables become settings, or which file they lie over.
void refuse_unknown_broker(const Node& name, const Node& service, const Lines& variables) {
  const std::string image = text_at(service, {"image"});
  const std::string last = image.substr(image.rfind('/') + 1);
  if (contains_any(last, {"zookeeper"})) return;
  const auto is_a_brokers = [](const Line& variable) {
    return is_listed(
        behind_prefix(variable.name),
        "PROCESS_ROLES ZOOKEEPER_CONNECT ADVERTISED_LISTENERS LISTENERS BROKER_ID NODE_ID ADVERTISED_HOST_NAME");
  };
  const std::string stem = name.scalar.substr(0, name.scalar.find_last_not_of("-_0123456789") + 1);
  if (is_listed(stem, "kafka kafka-broker") ||
      is_listed(last.substr(0, last.find_first_of(":@")),
                "kafka kafka-native confluent-local redpanda fast-data-dev") ||
      std::ranges::any_of(variables, is_a_brokers)) {
    name.fail(fmt::format(
        "service {} is a broker, and Klamm does not know {}; give it the server.properties that the "
        "container ends up with",
        in_quotes(name.scalar), image.empty() ? "the image that it is built from" : "its image " + in_quotes(image)));
  }
}

// Its settings are not read, so it must have none.
void check_other_service(Statements& statements, const Lines& variables) {
  Lines names;
  for (const Line& variable : variables) {
    // These keep only their own state in Kafka.
    if (starts_with_any(variable.name, {"CONTROL_CENTER_", "SCHEMA_REGISTRY_"})) continue;
    names.push_back(variable);
    std::ranges::move(names_within(variable.value, variable.place), std::back_inserter(names));
  }
  doubt_names(statements, names);
}

// Compose lays the first over the file, and takes the values of placeholders from the second.
void check_files_beside(Statements& statements, const Node& service, const ReadOptions& options) {
  const std::filesystem::path path{service.place().file};
  for (const char* extension : {".override.yml", ".override.yaml"}) {
    const std::string other = path.parent_path() / (path.stem().string() + extension);
    if (options.follows_paths && std::filesystem::exists(other))
      service.fail(fmt::format("Compose also reads {}; give Klamm the output of 'docker compose config'", other));
  }
  const Node* environment = find_path(service, {"environment"});
  if (environment == nullptr || !options.follows_paths || !std::filesystem::exists(path.parent_path() / ".env")) return;
  for (size_t i = 0; i < environment->items.size(); ++i) {
    const std::string& text = environment->items[i].scalar;
    const std::string name = environment->is_map() ? environment->keys[i].scalar : text.substr(0, text.find('='));
    if (contains_any(text, {"${"}) && hides_setting(name, Among::any))
      statements.doubt(
          environment->items[i].place(),
          "the .env file in this folder may fill this in; give Klamm the output of 'docker compose config'");
  }
}

// What tells two clusters, or two choices of brokers, apart.
std::string membership_of(const Node& service, const Lines& settings) {
  const Line* quorum = find_line(settings, "controller.quorum.voters");
  if (quorum == nullptr) quorum = find_line(settings, "zookeeper.connect");
  std::vector<std::string_view> members = split(quorum != nullptr ? std::string_view{quorum->value} : "", ',');
  std::ranges::sort(members);
  std::string text = text_at(service, {"profiles"});
  for (const std::string_view member : members) text.append("|").append(member.substr(0, member.find('@')));
  return text;
}

// name:partitions:replicas[:policy], ...
void read_created_topics(Statements& statements, const Lines& variables) {
  const Line* list = find_line(variables, "KAFKA_CREATE_TOPICS");
  if (list == nullptr) return;
  if (!list->unknown.empty()) return warn_of_placeholder(statements, *list);
  for (const std::string_view item : split(list->value, ',')) {
    const std::vector<std::string_view> parts = split(item, ':');
    if (parts.size() < 3) throw BadInput(list->place, "KAFKA_CREATE_TOPICS: expected name:partitions:replicas");
    const auto part = [&](const char* name, size_t index) {
      return Line{name, std::string{parts[index]}, list->place};
    };
    TopicStatement topic{list->place, std::string{parts[0]}, count_in(statements, part("partitions", 1), 1),
                         count_in(statements, part("replicas", 2), 1)};
    if (parts.size() > 3) topic.config = config_of(statements, protocol::Scope::topic, {part("cleanup.policy", 3)});
    statements.topics.push_back(std::move(topic));
  }
}

int32_t copies_of(Statements& statements, const Node& service) {
  const Node* copies = find_path(service, {"deploy", "replicas"});
  if (copies == nullptr) copies = find_path(service, {"scale"});
  if (copies == nullptr) return 1;
  return count_in(statements, filled_in({copies->label, copies->scalar, copies->place()}, {}), 0).value_or(1);
}

void warn_of_differences(Statements& statements, const ClusterStatement& first, const ClusterStatement& other) {
  std::set<std::string> names;
  for (const ClusterStatement* broker : {&first, &other}) {
    for (const auto& [name, value] : broker->config) names.insert(name);
  }
  for (const std::string& name : names) {
    if (first.config.contains(name) && other.config.contains(name) &&
        first.config.at(name).text == other.config.at(name).text) {
      continue;
    }
    const std::string cause = "this broker differs from the first in " + name;
    if (matters(name)) {
      statements.doubt(other.place, cause + ", and Klamm gives all brokers the same settings");
    } else {
      statements.warn(other.place, cause + "; Klamm takes the first's");
    }
  }
}

// A broker or a controller; nothing for any other service.
std::optional<ClusterStatement> read_service(Statements& statements, const Node& name, const Node& service,
                                             const ReadOptions& options, std::string& membership) {
  const std::optional<Image> image = image_of(service);
  const Lines variables = variables_of(service);
  const Command command = read_command(statements, service);
  Lines settings = image ? settings_of(statements, variables, image->maker) : Lines{};
  if (!image || !runs_kafka(command, settings)) {
    if (find_path(service, {"image"}) == nullptr) refuse_key(service, "extends");
    if (image && command.runs_unknown_script)
      statements.doubt(command.place,
                       "Klamm cannot tell which topics this script creates; give it the output of 'kafka-topics "
                       "--describe' in its place");
    check_other_service(statements, variables);
    if (!image && runs_kafka(command, variables)) refuse_unknown_broker(name, service, variables);
    return std::nullopt;
  }
  for (const auto& [key, value] : service.entries()) {
    if (is_listed(key.scalar, "replicas brokers env config resources persistence"))
      key.fail(fmt::format(
          "Docker Compose has no key '{}' here; if these are Helm values, the audit does not read them", key.scalar));
  }
  refuse_settings_from_elsewhere(service);
  check_files_beside(statements, service, options);
  const bool is_shipped = has_shipped_file(statements, image->maker, command, settings);
  settings.insert(settings.end(), command.overrides.begin(), command.overrides.end());
  if (text_at(service, {"deploy", "mode"}) == "global")
    name.fail("with 'mode: global' the number of brokers is unknown; state deploy.replicas");
  membership = membership_of(service, settings);

  ClusterStatement node = broker_of(statements, {name.place(), "", settings});
  node.kafka = release_of(statements, service, *image);
  if (image->maker == Maker::wurstmeister) read_created_topics(statements, variables);
  if (!is_shipped) return node;
  for (const char* setting : {"offsets.topic.replication.factor", "transaction.state.log.replication.factor",
                              "transaction.state.log.min.isr"})
    node.implied[setting] = {"1", name.place()};
  return node;
}

bool read_project(Statements& statements, const Node& document, const ReadOptions& options) {
  // The first format had its services at the top.
  const Node* services = find_path(document, {"services"});
  if (services == nullptr) services = &document;
  const auto is_service = [](const Node& node) {
    return find_path(node, {"image"}) != nullptr || find_path(node, {"build"}) != nullptr ||
           find_path(node, {"extends"}) != nullptr || find_path(node, {"environment"}) != nullptr;
  };
  if (!services->is_map() || std::ranges::none_of(services->items, is_service)) return false;
  refuse_key(document, "include");
  std::optional<ClusterStatement> cluster;
  std::optional<Config> controller;
  std::string first_membership;
  int64_t brokers = 0;
  for (const auto& [name, service] : services->entries()) {
    if (name.scalar.starts_with("x-")) continue;
    std::string membership;
    std::optional<ClusterStatement> node = read_service(statements, name, service, options, membership);
    if (!node) continue;
    if (node->controller) {
      if (!controller) controller = node->controller;
      warn_of_differences(statements, {.config = *controller}, {.place = node->place, .config = *node->controller});
      continue;
    }
    brokers += copies_of(statements, service);
    if (!cluster) {
      cluster = std::move(node);
      first_membership = membership;
      continue;
    }
    warn_of_differences(statements, *cluster, *node);
    if (membership != first_membership)
      statements.doubt(name.place(),
                       "this broker has another quorum or other profiles than the first; audit one cluster at a time");
  }
  if (brokers == 0) return false;
  cluster->brokers = static_cast<int32_t>(std::min<int64_t>(brokers, INT32_MAX));
  cluster->controller = controller;
  statements.clusters.push_back(std::move(*cluster));
  return true;
}

}  // namespace

bool is_compose(const Text& text) {
  return !text.nodes().empty() && find_path(text.nodes().front(), {"services"}) != nullptr;
}

void read_compose(Reading& reading, const std::vector<const Text*>& texts) {
  for (const Text* text : texts) {
    if (reading.attempt(text->place().file,
                        [&] { return read_project(reading.statements, text->nodes().front(), reading.options); }))
      reading.use(*text);
  }
}

bool read_variables_file(Reading& /*reading*/, const Text& text) {
  refuse_form(text.place(), "a .env file", give_the_log);
}

bool read_plain_variables(Reading& reading, const Application& application) {
  doubt_names(reading.statements, application.variables);
  return false;
}

}  // namespace klamm::audit
