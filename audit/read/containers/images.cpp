#include "audit/read/containers/images.h"

#include <fmt/core.h>

#include <algorithm>

#include "protocol/settings/definitions.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

struct KnownImage {
  std::string_view owner;  // a part of what stands before the name, or of the name in a registry without folders
  std::string_view names;
  ImageKind kind;
  Maker maker;
};

constexpr KnownImage known_images[] = {
    {"bitnami", "kafka bitnami-kafka", ImageKind::broker, Maker::bitnami},
    {"wurstmeister", "kafka wurstmeister-kafka", ImageKind::broker, Maker::wurstmeister},
    {"debezium", "kafka", ImageKind::broker, Maker::debezium},
    {"strimzi", "kafka", ImageKind::broker, Maker::strimzi},
    {"ubuntu", "kafka", ImageKind::broker, Maker::ubuntu},
    {"apache", "kafka kafka-native apache-kafka", ImageKind::broker, Maker::apache},
    {"", "cp-kafka cp-server cp-enterprise-kafka", ImageKind::broker, Maker::confluent},
    {"", "confluent-local", ImageKind::broker, Maker::confluent_local},
    {"debezium", "connect connect-base", ImageKind::worker, Maker::debezium},
    {"", "cp-kafka-connect cp-kafka-connect-base cp-server-connect cp-server-connect-base", ImageKind::worker,
     Maker::confluent},
    {"", "redpanda", ImageKind::redpanda, Maker::unknown},
};

// The release of Kafka in each of Debezium's images.
constexpr std::string_view debezium_releases =
    "0.9=2.2.0 0.10=2.3.0 1.0=2.4.0 1.1=2.4.0 1.2=2.5.0 1.3=2.6.0 1.4=2.6.1 1.5=2.7.0 1.6=2.7.1 1.7=2.8.1 1.8=3.0.0 "
    "1.9=3.2.0 2.0=3.3.1 2.1=3.3.1 2.2=3.4.0 2.3=3.4.0 2.4=3.5.1 2.5=3.6.1 2.6=3.7.0 2.7=3.7.0 3.0=3.9.0 3.1=3.9.0 "
    "3.2=4.0.0 3.3=4.1.0 3.4=4.1.1 3.5=4.2.0 3.6=4.3.0 3.7=4.3.0";

struct ImageName {
  std::string path;
  std::string last;
  std::string tag;
};

// With a registry or a tag that is unknown, the name may still be plain to see.
ImageName name_of(const Container& container) {
  const std::string whole =
      lower_case(trim(std::string_view{container.image.value}.substr(0, container.image.value.find('@'))));
  const size_t colon = std::min(whole.find(':', whole.rfind('/') + 1), whole.size());
  const std::string path = whole.substr(0, colon);
  return {path, path.substr(path.find_last_of("/}") + 1), whole.substr(std::min(colon + 1, whole.size()))};
}

bool has_variable(const Lines& variables, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(variables, [&](const Line& variable) { return starts_with_any(variable.name, starts); });
}

bool is_companion(const ImageName& name, const Lines& variables) {
  return contains_any(name.last, {"schema-registry",
                                  "ksql",
                                  "control-center",
                                  "kafka-rest",
                                  "kafka-ui",
                                  "kafdrop",
                                  "akhq",
                                  "kafka-manager",
                                  "kafka-exporter",
                                  "lag-exporter",
                                  "jmx-exporter",
                                  "kafka-topics-ui",
                                  "kafka-connect-ui",
                                  "conduktor",
                                  "kouncil",
                                  "cmak",
                                  "kowl",
                                  "karapace",
                                  "kafka-eagle",
                                  "cruise-control"}) ||
         contains_any(name.path, {"redpandadata/console", "vectorized/console"}) ||
         has_variable(variables,
                      {"SCHEMA_REGISTRY_KAFKASTORE_", "KSQL_BOOTSTRAP_SERVERS", "CONTROL_CENTER_BOOTSTRAP_SERVERS",
                       "KAFKA_REST_BOOTSTRAP_SERVERS", "KAFKA_CLUSTERS_0_", "AKHQ_CONFIGURATION"});
}

// An application may be given a broker's address under the broker's own name for it.
bool has_a_brokers_variables(const Container& container, const Lines& variables) {
  const std::vector<std::string> settings = mapped(variables, broker_setting_of);
  const auto count = [&](std::string_view names) {
    return std::ranges::count_if(settings, [&](const std::string& setting) { return is_listed(setting, names); });
  };
  if (count("process.roles controller.quorum.voters") > 0) return true;
  if (is_named_like_a_broker(container)) return std::ranges::count(settings, "") < std::ssize(settings);
  if (has_variable(variables, {"SPRING_", "QUARKUS_", "KAFKA_BOOTSTRAP", "KAFKA_BROKERS"})) return false;
  const auto signs =
      count("zookeeper.connect listeners advertised.listeners advertised.host.name listener.security.protocol.map");
  const auto others =
      count("default.replication.factor offsets.topic.replication.factor min.insync.replicas log.dirs num.partitions");
  return count("node.id broker.id") > 0 || (signs > 0 && signs + others > 1);
}

Image guessed_image(const Container& container, const ImageName& name, const Lines& variables) {
  if (contains_any(name.last, {"zookeeper"}) && !contains_any(name.last, {"kafka"})) return {ImageKind::zookeeper};
  if (has_variable(variables,
                   {"CONNECT_BOOTSTRAP_SERVERS", "CONNECT_CONFIG_STORAGE_TOPIC", "CONNECT_OFFSET_STORAGE_"}) &&
      !has_variable(variables, {"CONFIG_STORAGE_TOPIC"})) {
    return {ImageKind::worker, Maker::confluent, true};
  }
  if (has_variable(variables, {"CONFIG_STORAGE_TOPIC"})) return {ImageKind::worker, Maker::debezium, true};
  if (is_companion(name, variables) && !has_variable(variables, {"KAFKA_PROCESS_ROLES"})) return {ImageKind::companion};
  const bool has_apaches_mount = std::ranges::any_of(
      container.mounts, [](const Mount& mount) { return mount.target.starts_with("/mnt/shared/config"); });
  if (!has_apaches_mount && !has_a_brokers_variables(container, variables)) return {};
  return {ImageKind::broker,
          has_variable(variables, {"KAFKA_CFG_"}) ? Maker::bitnami
          : has_apaches_mount                     ? Maker::apache
                                                  : Maker::unknown,
          true};
}

// Bitnami's image still reads these without CFG_, and they then win. Empty for any other name.
std::string_view bitnami_alias(std::string_view name) {
  if (name == "segment.bytes") return "log.segment.bytes";
  if (name == "max.message.bytes") return "message.max.bytes";
  constexpr std::string_view names =
      "advertised.listeners auto.create.topics.enable controller.quorum.voters default.replication.factor "
      "delete.topic.enable log.flush.interval.messages log.flush.interval.ms log.message.format.version "
      "log.retention.bytes log.retention.hours log.segment.bytes message.max.bytes num.partitions "
      "offsets.topic.replication.factor process.roles socket.request.max.bytes transaction.state.log.min.isr "
      "transaction.state.log.replication.factor zookeeper.connect";
  return is_listed(name, names) ? name : std::string_view{};
}

// It is for the image's scripts, for Java, or for another program in the image.
bool is_no_setting(std::string_view variable) {
  return contains_any(variable, {"_OPTS", "LOG4J", "_JMX_", "_KRAFT", "CLUSTER_ID", "KAFKA_REST_", "_FILENAME",
                                 "_CREDENTIALS", "KAFKA_CREATE_TOPICS", "KAFKA_HOME", "KAFKA_VERSION"});
}

}  // namespace

Image image_of(const Container& container, const Lines& variables) {
  const ImageName name = name_of(container);
  const auto* const known = std::ranges::find_if(known_images, [&](const KnownImage& each) {
    return is_listed(name.last, each.names) && contains_any(name.path, {each.owner});
  });
  Image image =
      known == std::end(known_images) ? guessed_image(container, name, variables) : Image{known->kind, known->maker};
  image.tag = name.tag;
  if (image.maker == Maker::debezium) image.folder = "/kafka";
  if (image.maker == Maker::strimzi) image.folder = "/opt/kafka";
  if (!container.working_folder.empty()) image.folder = container.working_folder;
  if (image.maker == Maker::bitnami) image.hooks = "/docker-entrypoint-initdb.d";
  if (image.maker == Maker::apache) image.hooks = "/etc/kafka/docker/run /etc/kafka/docker/configure";
  if (image.maker == Maker::confluent)
    image.hooks = "/etc/confluent/docker/run /etc/confluent/docker/configure /etc/confluent/docker/ensure";
  return image;
}

bool is_named_like_a_broker(const Container& container) {
  const std::string name = lower_case(container.name.substr(0, container.name.find_last_not_of("-_0123456789") + 1));
  return is_listed(name, "kafka kafka-broker kafka_broker kafka-server kafka-controller") ||
         is_listed(name_of(container).last, "kafka kafka-native kafka-kraft kafka-zookeeper fast-data-dev");
}

std::optional<protocol::Release> release_of(Statements& statements, const Container& container, const Image& image) {
  std::string version = image.tag;
  if (image.is_guessed || image.maker == Maker::unknown) return std::nullopt;
  if (is_listed(version, "latest edge") || version.empty()) {
    // These two have not moved on since.
    version = image.maker == Maker::wurstmeister ? "2.8.1" : image.maker == Maker::ubuntu ? "3.1" : "";
    if (version.empty()) return std::nullopt;
  } else if (image.maker == Maker::confluent || image.maker == Maker::confluent_local) {
    version = kafka_of_confluent(version);
  } else if (image.maker == Maker::strimzi && contains_any(version, {"kafka-"})) {
    version.erase(0, version.find("kafka-") + 6);
  } else if (image.maker == Maker::wurstmeister && starts_with_any(version, {"2.11-", "2.12-", "2.13-"})) {
    version.erase(0, 5);  // Scala's
  } else if (image.maker == Maker::bitnami && is_listed(version.substr(0, version.find('-')), "2 3")) {
    version = version.starts_with('2') ? "2.8" : "3.9";
  } else if (image.maker == Maker::debezium) {
    const std::string line = version.substr(0, version.find('.', version.find('.') + 1)) + '=';
    version = "Debezium " + version;
    for (const std::string_view pair : split(debezium_releases, ' ')) {
      if (pair.starts_with(line)) version = pair.substr(line.size());
    }
  }
  return release_in(statements, container.image.place, version);
}

std::string data_folder(const Container& container, std::string folders) {
  for (const char* name : {"KAFKA_LOG_DIRS", "KAFKA_CFG_LOG_DIRS"}) {
    if (const Line* line = find_line(container.variables, name)) folders = line->value;
  }
  for (const Line& word : container.command) {
    for (const std::string_view option : {"log.dir=", "log.dirs="}) {
      if (const size_t at = word.value.find(option); at != std::string::npos)
        folders = word.value.substr(at + option.size());
    }
  }
  if (folders.empty() && contains_any(container.image.value, {"bitnami"})) return "/bitnami/kafka/data";
  // The image declares a volume at /var/lib/kafka/data, and does not use it unless it is told to.
  if (folders.empty() && container.command.empty() && contains_any(container.image.value, {"apache/kafka"}))
    return "/tmp/kafka-logs";
  folders = folders.substr(0, folders.find_first_of(", \n\"'"));
  return folders.starts_with('/') && !contains_any(folders, {"$"})
             ? std::filesystem::path{folders}.lexically_normal().string()
             : "";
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

std::string broker_setting_of(const Line& variable) {
  using protocol::Scope;
  if (!variable.name.starts_with("KAFKA_")) return "";
  std::string name =
      setting_name(std::string_view{variable.name}.substr(variable.name.starts_with("KAFKA_CFG_") ? 10 : 6));
  const bool is_own = is_known(Scope::broker, name) && !is_known(Scope::producer, name) &&
                      !is_known(Scope::consumer, name) && !is_listed(name, "port host.name") &&
                      !starts_with_any(name, {"ssl.", "sasl."});
  return is_own || is_listed(name, "advertised.host.name") ? name : "";
}

Lines broker_settings_of(Statements& statements, const Lines& variables, Maker maker) {
  Lines settings;
  Lines winners;
  for (const Line& variable : variables) {
    if (const std::string upper = variable_name(variable.name);
        !variable.name.starts_with("KAFKA_") && !broker_setting_of({upper}).empty())
      statements.warn(variable.place,
                      fmt::format("this image ignores {}; it takes {}", in_quotes(variable.name), upper));
    if (!variable.name.starts_with("KAFKA_") || is_no_setting(variable.name)) continue;
    const bool has_cfg = variable.name.starts_with("KAFKA_CFG_");
    const std::string name = setting_name(std::string_view{variable.name}.substr(has_cfg ? 10 : 6));
    if (has_cfg == (maker == Maker::bitnami)) {
      settings.push_back(variable.as(name));
    } else if (maker == Maker::bitnami && !bitnami_alias(name).empty()) {
      winners.push_back(variable.as(std::string{bitnami_alias(name)}));
    } else if (protocol::find_definition(protocol::Scope::broker, name) != nullptr) {
      statements.warn(variable.place,
                      fmt::format("this image ignores {}; it takes {}", variable.name, broker_variable(name, maker)));
    }
  }
  settings.insert(settings.end(), winners.begin(), winners.end());
  return settings;
}

std::string broker_variable(std::string_view setting, Maker maker) {
  return (maker == Maker::bitnami ? "KAFKA_CFG_" : "KAFKA_") + variable_name(setting);
}

}  // namespace klamm::audit
