#include "scenarios/real/properties.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "scenarios/model/in_effect.h"
#include "sim/guest/shared/paths.h"
#include "sim/text/words.h"

namespace klamm::real {
namespace {

// Kafka reads the file as Latin-1, which passes any other byte on unchanged.
std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    const bool is_plain = static_cast<unsigned char>(letter) > ' ' && letter != '\\' && letter != '=' && letter != '#';
    safe += is_plain ? std::string(1, letter) : fmt::format("\\u{:04x}", static_cast<int>(letter));
  }
  return safe;
}

}  // namespace

std::string address_of(std::string host) {
  std::ranges::replace(host, '/', '.');
  return host;
}

std::string folder_of_directory(const scenarios::ClusterSpec& cluster, std::string_view name) {
  const std::vector<std::string> names = cluster.log_directories();
  return fmt::format("logs-{}", std::ranges::find(names, name) - names.begin() + 1);
}

std::string with_directory_names(const scenarios::ClusterSpec& cluster, std::string line) {
  // Backwards, since logs-1 begins logs-10.
  for (const std::vector<std::string> names = cluster.log_directories();
       const std::string& name : names | std::views::reverse) {
    const std::string folder = "~/" + folder_of_directory(cluster, name);
    for (size_t at = 0; (at = line.find(folder, at)) != std::string::npos; at += name.size())
      line.replace(at, folder.size(), name);
  }
  return line;
}

std::string absolute(std::string_view folder) { return fmt::format("{}/{}", sim::guest::home_path, folder); }

std::string server_properties(const scenarios::ClusterSpec& cluster, const NodeRole& node,
                              const std::vector<NodeRole>& controllers) {
  // Room for 300,000 keys in one cleaning. Kafka's own 128 MiB would be most of a broker's memory.
  std::map<std::string, std::string> values{{"log.cleaner.dedupe.buffer.size", "8388608"}};
  const bool has_own = !node.is_broker && cluster.controller_settings;
  for (const auto& [name, value] : (has_own ? *cluster.controller_settings : cluster.settings).stated()) {
    if (protocol::find_feature(name) == nullptr) values[std::string{name}] = value;
  }
  for (const auto& [name, value] : has_own ? cluster.other_controller_settings : cluster.other_settings)
    values[name] = value;

  const auto path_of = [&](const std::string& name) { return absolute(folder_of_directory(cluster, name)); };
  values.erase("log.dir");
  values["log.dirs"] = node.is_broker ? fmt::to_string(fmt::join(mapped(cluster.log_directories(), path_of), ","))
                                      : absolute(metadata_folder);
  std::vector<std::string> roles;
  std::vector<std::string> listeners;
  if (node.is_broker) {
    roles.emplace_back("broker");
    listeners.push_back(fmt::format("PLAINTEXT://{}:{}", address_of(node.host), broker_port));
  }
  if (node.is_controller) {
    roles.emplace_back("controller");
    listeners.push_back(fmt::format("CONTROLLER://{}:{}", address_of(node.host), controller_port));
  }
  values["listeners"] = fmt::to_string(fmt::join(listeners, ","));
  if (!node.advertised.empty())
    values["advertised.listeners"] = fmt::format("PLAINTEXT://{}:{}", node.advertised, broker_port);
  if (node.is_broker && !cluster.racks.empty()) values["broker.rack"] = scenarios::rack_of(cluster.racks, node.id);
  if (cluster.has_real_zookeeper()) {
    values["broker.id"] = std::to_string(node.id);
    values["zookeeper.connect"] = fmt::format("{}:{}", address_of(controllers.front().host), zookeeper_port);
  } else {
    const auto voter = [](const NodeRole& each) {
      return fmt::format("{}@{}:{}", each.id, address_of(each.host), controller_port);
    };
    values["node.id"] = std::to_string(node.id);
    values["process.roles"] = fmt::to_string(fmt::join(roles, ","));
    values["controller.listener.names"] = "CONTROLLER";
    values["listener.security.protocol.map"] = "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT";
    values["controller.quorum.voters"] = fmt::to_string(fmt::join(mapped(controllers, voter), ","));
    values["metadata.log.dir"] = absolute(metadata_folder);
  }
  std::string text;
  for (const auto& [name, value] : values) text += fmt::format("{}={}\n", escaped(name), escaped(value));
  return text;
}

// It takes any session timeout that the brokers ask for.
std::string zookeeper_properties() {
  return fmt::format(
      "dataDir={}\nclientPort={}\ntickTime=2000\nminSessionTimeout=1\nmaxSessionTimeout={}\nmaxClientCnxns=0\n"
      "admin.enableServer=false\npreAllocSize=64\n",
      absolute(metadata_folder), zookeeper_port, INT32_MAX);
}

sim::Duration patience_at_start(const scenarios::ClusterSpec& cluster) {
  const bool has_zookeeper = cluster.has_real_zookeeper();
  for (const auto& [name, value] : cluster.other_settings) {
    if (name == (has_zookeeper ? "zookeeper.connection.timeout.ms" : "initial.broker.registration.timeout.ms"))
      return sim::millis(std::strtoll(value.c_str(), nullptr, 10));
  }
  return has_zookeeper ? cluster.settings.duration("zookeeper.session.timeout.ms") : 1min;
}

std::vector<std::string> feature_arguments(const scenarios::ClusterSpec& cluster) {
  std::vector<std::string> arguments;
  for (const auto& [name, level] : stated_features(cluster)) {
    if (name == protocol::metadata_version_feature) {
      arguments.insert(arguments.end(), {"--release-version", level});
    } else {
      arguments.insert(arguments.end(), {"--feature", fmt::format("{}={}", name, level)});
    }
  }
  return arguments;
}

}  // namespace klamm::real
