#include "scenarios/model/in_effect.h"

#include <fmt/core.h>

#include <algorithm>

#include "protocol/settings/definitions.h"
#include "protocol/settings/roles.h"

namespace klamm::scenarios {
namespace {

void take_from_controllers(const ClusterSpec& cluster, std::string_view name, protocol::Settings& settings) {
  if (!is_up_to_controller_config(cluster, name)) return;
  const protocol::Settings& controllers = settings_of_controllers(cluster);
  if (controllers.is_stated(name)) {
    settings.set(name, controllers.text(name));
  } else {
    settings.unset(name);
  }
}

}  // namespace

const protocol::Settings& settings_of_controllers(const ClusterSpec& cluster) {
  return cluster.controller_settings ? *cluster.controller_settings : cluster.settings;
}

bool is_up_to_controller_config(const ClusterSpec& cluster, std::string_view name) {
  return cluster.controller_settings && protocol::is_left_to_controller(name, cluster.settings, cluster.rules);
}

protocol::Settings settings_in_effect(const ClusterSpec& cluster) {
  protocol::Settings settings = cluster.settings;
  for (const protocol::Feature& feature : protocol::known_features()) {
    if (!cluster.features.empty() && feature.is_also_a_setting())
      settings.set(feature.name, std::to_string(level_of(cluster, feature)));
  }
  if (!cluster.controller_settings) return settings;
  for (const protocol::Definition* definition : protocol::definitions(protocol::Scope::broker))
    take_from_controllers(cluster, definition->name, settings);
  return settings;
}

std::map<std::string, std::string> stated_features(const ClusterSpec& cluster) {
  std::map<std::string, std::string> levels = cluster.features;
  for (const protocol::Feature& feature : protocol::known_features()) {
    const std::string name{feature.name};
    if (feature.is_also_a_setting() && cluster.settings.is_stated(name))
      levels.emplace(name, cluster.settings.text(name));
    if (!has_feature(cluster, feature)) levels.erase(name);
  }
  return levels;
}

const protocol::MetadataVersion* metadata_version_of(const ClusterSpec& cluster) {
  const protocol::Release release = cluster.settings.release();
  const auto versions = protocol::metadata_versions(release);
  if (versions.empty() || cluster.rules.has(protocol::Rule::zookeeper)) return nullptr;
  const auto stated = cluster.features.find(std::string{protocol::metadata_version_feature});
  return stated != cluster.features.end() ? protocol::find_metadata_version(stated->second, release) : &versions.back();
}

bool has_feature(const ClusterSpec& cluster, const protocol::Feature& feature) {
  return feature.added_in <= cluster.settings.release() && !cluster.rules.has(protocol::Rule::zookeeper);
}

int64_t level_of(const ClusterSpec& cluster, const protocol::Feature& feature) {
  if (!has_feature(cluster, feature)) return 0;
  const std::map<std::string, std::string> levels = stated_features(cluster);
  const auto stated = levels.find(std::string{feature.name});
  return stated != levels.end() ? std::stoll(stated->second) : feature.default_level(*metadata_version_of(cluster));
}

bool has_security(const Scenario& scenario) {
  return std::ranges::any_of(scenario.clusters, &protocol::Security::is_on, &ClusterSpec::security);
}

bool asks_for_certificates(const ClusterSpec& cluster) {
  return cluster.security.has_tls() && cluster.settings.text("ssl.client.auth") != "none";
}

std::vector<std::string> certificate_names(const Scenario& scenario) {
  if (std::ranges::none_of(scenario.clusters, asks_for_certificates)) return {};
  std::vector<std::string> names;
  for (const ClusterSpec& cluster : scenario.clusters) {
    for (const std::string& name : cluster.security.certificates) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  if (names.empty()) names.emplace_back("client");
  return names;
}

protocol::FeatureLevels formatted_levels(const ClusterSpec& cluster) {
  protocol::FeatureLevels levels;
  const protocol::MetadataVersion* version = metadata_version_of(cluster);
  if (version == nullptr) return levels;
  protocol::set_level(levels, protocol::metadata_version_feature, version->level);
  for (const protocol::Feature& feature : protocol::known_features())
    protocol::set_level(levels, feature.name, static_cast<int16_t>(level_of(cluster, feature)));
  return levels;
}

MovedSettings settings_on(protocol::Release release, const protocol::Settings& stated, const OtherSettings& others) {
  MovedSettings moved{protocol::Settings{stated.scope(), release}, std::nullopt};
  const auto take = [&](std::string_view name, const std::string& value) {
    try {
      if (moved.settings.exists(name)) moved.settings.set(name, value);
    } catch (const protocol::BadSetting& bad) {
      if (!moved.refusal) moved.refusal = bad;
    }
  };
  for (const auto& [name, value] : stated.stated()) take(name, value);
  for (const auto& [name, value] : others) take(name, value);
  return moved;
}

std::string why_no_upgrade(const ClusterSpec& cluster, const protocol::FeatureLevels& levels, protocol::Release to) {
  if (cluster.rules.has(protocol::Rule::zookeeper)) {
    if (protocol::Settings{protocol::Scope::broker, to}.exists("zookeeper.session.timeout.ms")) return {};
    return fmt::format(
        "Kafka {} cannot run under ZooKeeper, which went in 4.0, and Klamm does not model the migration "
        "to KRaft; see cluster.mode",
        to.name());
  }
  const protocol::MetadataVersion* version = protocol::metadata_version_in(levels);
  const auto known = protocol::metadata_versions(to);
  if (version == nullptr || known.empty())
    return "a cluster under KRaft can change its release only from 3.3 on, which brought metadata.version";
  if (version->level > known.back().level) {
    return fmt::format("Kafka {} does not know the cluster's metadata.version {}; its own end at {}", to.name(),
                       version->name, known.back().name);
  }
  if (version->level < known.front().level) {
    return fmt::format(
        "Kafka {} no longer supports the cluster's metadata.version {}; first raise it to {} with "
        "set_features",
        to.name(), version->name, known.front().name);
  }
  if (cluster.log_directories().size() == 1 || protocol::allows_several_directories(*version, to)) return {};
  return fmt::format("brokers of Kafka {} with several log.dirs need metadata.version 3.7-IV2, and the cluster has {}",
                     to.name(), version->name);
}

}  // namespace klamm::scenarios
