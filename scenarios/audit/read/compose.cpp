// Docker Compose: the services that are brokers, and how each image turns variables into settings.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "protocol/settings/definitions.h"
#include "protocol/settings/words.h"
#include "scenarios/audit/read/forms.h"

namespace klamm::audit {
namespace {

enum class Maker : uint8_t { apache, confluent, wurstmeister, bitnami };

constexpr std::pair<std::string_view, Maker> images[] = {
    {"apache/kafka", Maker::apache},
    {"apache/kafka-native", Maker::apache},
    {"confluentinc/cp-kafka", Maker::confluent},
    {"confluentinc/cp-server", Maker::confluent},
    {"wurstmeister/kafka", Maker::wurstmeister},
    {"bitnami/kafka", Maker::bitnami},
    {"bitnamilegacy/kafka", Maker::bitnami},
};

struct Image {
  Maker maker;
  std::string tag;
};

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

std::optional<Image> image_of(const Node& service) {
  const std::string written = text_of(find_path(service, {"image"}));
  const Line known = with_shell_defaults({.value = written});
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

// Confluent 7.x is Kafka 3.x, and 8.x is 4.x; 6.0 is 2.6, and 5.x is 2.x.
std::string kafka_of_confluent(const std::string& tag) {
  int major_number = 0;
  int minor_number = 0;
  const auto [dot, error] = std::from_chars(tag.data(), tag.data() + tag.size(), major_number);
  if (error != std::errc{} || *dot != '.' || major_number < 4 || major_number > 9) return "Confluent " + tag;
  std::from_chars(dot + 1, tag.data() + tag.size(), minor_number);
  if (major_number == 6) return fmt::format("2.{}", int64_t{minor_number} + 6);
  return fmt::format("{}.{}", major_number - (major_number > 6 ? 4 : 3), minor_number);
}

std::optional<protocol::Release> release_of(Statements& statements, const Node& service, const Image& image) {
  if (image.tag.empty() || image.tag == "latest") return std::nullopt;
  std::string version = image.tag;
  if (image.maker == Maker::confluent) version = kafka_of_confluent(image.tag);
  if (image.maker == Maker::wurstmeister) version = image.tag.substr(image.tag.find('-') + 1);  // behind Scala's
  return release_in(statements, find_path(service, {"image"})->place(), version);
}

Lines variables_of(const Node& service) {
  Lines variables;
  const auto add = [&](const std::string& name, const std::optional<std::string>& value, const Node& at) {
    variables.push_back(value ? with_shell_defaults({name, *value, at.place()})
                              : Line{name, "", at.place(), "$" + name});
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

std::string setting_name(std::string_view variable) {
  std::string name;
  while (!variable.empty()) {
    const size_t run = std::min<size_t>({variable.find_first_not_of('_'), variable.size(), 3});
    name += run == 0 ? variable.front() : "._-"[run - 1];
    variable.remove_prefix(std::max<size_t>(run, 1));
  }
  return protocol::lower_case(name);
}

// Bitnami's image still reads these without CFG_, and they then win.
bool is_old_bitnami_name(std::string_view name) {
  constexpr std::string_view names[] = {
      "num.partitions",    "default.replication.factor", "log.retention.hours", "offsets.topic.replication.factor",
      "zookeeper.connect", "auto.create.topics.enable",  "delete.topic.enable"};
  return name.starts_with("transaction.state.log.") || std::ranges::count(names, name) > 0;
}

Lines settings_of(Statements& statements, const Lines& variables, Maker maker) {
  Lines settings;
  Lines winners;
  for (const Line& variable : variables) {
    if (!variable.name.starts_with("KAFKA_")) continue;
    const bool has_cfg = variable.name.starts_with("KAFKA_CFG_");
    Line line = variable;
    line.name = setting_name(variable.name.substr(has_cfg ? 10 : 6));
    if (has_cfg == (maker == Maker::bitnami)) {
      if (!contains_any(variable.name, {"_OPTS", "LOG4J", "_JMX_", "_CREATE_TOPICS_SEP", "_KRAFT_", "CLUSTER_ID"}) &&
          variable.name != "KAFKA_CREATE_TOPICS") {
        settings.push_back(std::move(line));
      }
    } else if (maker == Maker::bitnami && is_old_bitnami_name(line.name)) {
      winners.push_back(std::move(line));
    } else if (protocol::find_definition(protocol::Scope::broker, line.name) != nullptr) {
      statements.warn(line.place, fmt::format("this image ignores {}; it takes KAFKA_{}{}", variable.name,
                                              has_cfg ? "" : "CFG_", variable.name.substr(has_cfg ? 10 : 6)));
    }
  }
  settings.insert(settings.end(), winners.begin(), winners.end());
  return settings;
}

// kafka-server-start's `--override NAME=VALUE`, in a list of words or in a line for a shell.
void add_overrides(const Node& service, Lines& settings) {
  for (const char* key : {"entrypoint", "command"}) {
    const Node* command = find_path(service, {key});
    if (command == nullptr) continue;
    std::string text = command->scalar;
    for (const Node& item : command->items) text.append(" ").append(item.scalar);
    std::erase_if(text, [](char letter) { return letter == '"' || letter == '\'' || letter == '\\'; });
    std::istringstream words{text};
    for (std::string word; words >> word;) {
      if (!word.starts_with("--override")) continue;
      if (word == "--override") words >> word;
      if (word.starts_with("--override=")) word.erase(0, word.find('=') + 1);
      const size_t equals = word.find('=');
      if (equals == std::string::npos) throw BadInput(command->place(), "expected --override NAME=VALUE");
      settings.push_back(with_shell_defaults({word.substr(0, equals), word.substr(equals + 1), command->place()}));
    }
  }
}

// The same image also serves to run a script, as one that creates topics.
bool runs_broker(const Node& service, const Lines& settings) {
  const Line* roles = find_line(settings, "process.roles");
  if (roles != nullptr && protocol::trim(roles->value) == "controller") return false;
  const std::string command = text_of(find_path(service, {"entrypoint"})) + text_of(find_path(service, {"command"}));
  if (command.empty() || contains_any(command, {"kafka-server-start", "docker/run", "/run.sh", "start-kafka"}))
    return true;
  return !settings.empty() && !contains_any(command, {"kafka-topics", "kafka-configs", "kafka-console", "kafka-acls",
                                                      "zookeeper-server-start", "cub kafka-ready"});
}

// name:partitions:replicas[:policy], ...
void read_created_topics(Statements& statements, const Lines& variables) {
  const Line* list = find_line(variables, "KAFKA_CREATE_TOPICS");
  if (list == nullptr) return;
  if (!list->unknown.empty()) return warn_of_placeholder(statements, *list);
  for (const std::string_view item : protocol::split(list->value, ',')) {
    const std::vector<std::string_view> parts = protocol::split(item, ':');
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
  return count_in(statements, with_shell_defaults({copies->label, copies->scalar, copies->place()}), 0).value_or(1);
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
    statements.warn(other.place,
                    fmt::format("this broker differs from the first in {}; Klamm takes the first's", name));
  }
}

}  // namespace

bool read_compose(Statements& statements, const Node& document) {
  // The first format had its services at the top.
  const Node* services = find_path(document, {"services"});
  if (services == nullptr) services = &document;
  if (!services->is_map()) return false;
  std::optional<ClusterStatement> cluster;
  int64_t brokers = 0;
  for (const auto& [name, service] : services->entries()) {
    const std::optional<Image> image = image_of(service);
    if (!image || name.scalar.starts_with("x-")) continue;
    const Lines variables = variables_of(service);
    Lines settings = settings_of(statements, variables, image->maker);
    add_overrides(service, settings);
    if (!runs_broker(service, settings)) continue;
    for (const char* key : {"env_file", "extends"}) {
      const Node* other = find_path(service, {key});
      if (other == nullptr) continue;
      statements.warn(other->place(), fmt::format("Klamm does not follow '{}'; give it the output of 'docker compose "
                                                  "config'",
                                                  key));
      statements.assume(fmt::format("In {}, '{}' adds no setting.", name.place().file, key));
    }
    ClusterStatement broker = broker_of(statements, name.place(), settings);
    broker.kafka = release_of(statements, service, *image);
    if (image->maker == Maker::wurstmeister) read_created_topics(statements, variables);
    brokers += copies_of(statements, service);
    if (cluster) warn_of_differences(statements, *cluster, broker);
    if (!cluster) cluster = std::move(broker);
  }
  if (brokers == 0) return false;
  cluster->brokers = static_cast<int32_t>(std::min<int64_t>(brokers, INT32_MAX));
  statements.clusters.push_back(std::move(*cluster));
  return true;
}

}  // namespace klamm::audit
