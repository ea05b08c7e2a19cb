#include <algorithm>
#include <array>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "reports/audit/audit_report.h"
#include "reports/json.h"
#include "sim/text/words.h"

namespace klamm::reports {
namespace {

using Json = nlohmann::ordered_json;

Json config_json(const audit::Config& config) {
  Json json = Json::object();
  for (const auto& [name, value] : config) json[name] = value.text;
  return json;
}

auto clients_of(const audit::Statements& statements) {
  return std::array{std::pair{"producer", &statements.producers}, std::pair{"consumer", &statements.consumers}};
}

// What each file states, under its name, or under its path where two have one name. Of several clients or clusters in
// one file, the first that states a setting gives it.
nlohmann::json stated_settings(const audit::Statements& statements) {
  const auto name_of = [](const std::string& path) { return std::filesystem::path{path}.filename().string(); };
  std::map<std::string, int> uses;
  for (const std::string& path : statements.files) ++uses[name_of(path)];
  nlohmann::json files = nlohmann::json::object();
  const auto of = [&](const std::string& path) -> nlohmann::json& {
    return files[uses[name_of(path)] > 1 ? path : name_of(path)];
  };
  for (const std::string& path : statements.files) of(path) = nlohmann::json::object();
  for (const audit::ClusterStatement& cluster : statements.clusters) {
    if (cluster.brokers) of(cluster.place.file)["cluster"].emplace("brokers", *cluster.brokers);
    const audit::Config controller = cluster.controller.value_or(audit::Config{});
    for (const auto& [key, config] :
         {std::pair{"config", &cluster.config}, {"controller_config", &controller}, {"features", &cluster.features}}) {
      for (const auto& [name, value] : *config) of(value.place.file)["cluster"][key].emplace(name, value.text);
    }
  }
  for (const audit::TopicStatement& topic : statements.topics) {
    nlohmann::json& entry = of(topic.place.file)["topics"][topic.name];
    if (topic.partitions) entry["partitions"] = *topic.partitions;
    if (topic.replicas) entry["replicas"] = *topic.replicas;
    entry.emplace("config", nlohmann::json::object());
    for (const auto& [name, value] : topic.config) entry["config"][name] = value.text;
  }
  for (const auto& [role, clients] : clients_of(statements)) {
    for (const audit::ClientStatement& client : *clients) {
      of(client.place.file).emplace(role, nlohmann::json::object());
      for (const auto& [name, value] : client.config) of(value.place.file)[role].emplace(name, value.text);
    }
  }
  return files;
}

// Each client, with all that its files, its variables and its framework give it.
Json clients_in_effect(const audit::Statements& statements) {
  constexpr const char* commits[] = {"after-batch", "after-record", "before-work", "with-work", "never"};
  constexpr const char* failures[] = {"restart", "skip", "dead-letter"};
  Json all = Json::array();
  for (const auto& [role, clients] : clients_of(statements)) {
    for (const audit::ClientStatement& client : *clients) {
      audit::Config config = client.config;
      config.insert(client.implied.begin(), client.implied.end());
      const bool is_java = client.library == audit::ClientStatement::Library::java;
      Json json = {{"role", role},
                   {"file", client.place.file},
                   {"name", client.name},
                   {"framework", client.framework},
                   {"client", !is_java         ? "librdkafka"
                              : client.release ? "java " + client.release->name()
                                               : "java"},
                   {"config", config_json(config)}};
      if (clients == &statements.producers) {
        json.update({{"transactional", client.transactional}, {"resends", client.resends}});
      } else {
        json.update({{"commit", commits[static_cast<size_t>(client.conduct.commit)]},
                     {"attempts", client.conduct.attempts},
                     {"then", failures[static_cast<size_t>(client.conduct.failure)]},
                     {"whole_batch", client.conduct.whole_batch}});
      }
      all.push_back(std::move(json));
    }
  }
  return all;
}

Json files_json(const audit::Statements& statements) {
  Json left = Json::array();
  for (const audit::LeftFile& file : statements.left)
    left.push_back({{"file", file.name}, {"reason", file.reason}, {"rules_out_a_pass", file.rules_out_a_pass}});
  return {{"taken", statements.files}, {"left", left}};
}

Json edit_json(const audit::Edit& edit) {
  constexpr const char* kinds[] = {"replace", "insert_above", "insert_before", "run", "elsewhere"};
  return {{"kind", kinds[static_cast<size_t>(edit.kind)]},
          {"file", edit.place.file},
          {"line", edit.place.line},
          {"column", edit.place.column},
          {"text", edit.text}};
}

// Each as it is run.
Json clusters_json(const audit::Audit& audit) {
  Json clusters = Json::array();
  for (const audit::Cluster& cluster : audit.clusters) {
    const audit::Setup& setup = *std::ranges::find(audit.setups, &cluster, &audit::Setup::cluster);
    audit::Config config = cluster.config;
    config.insert(cluster.implied.begin(), cluster.implied.end());
    clusters.push_back({{"name", cluster.title},
                        {"kafka", setup.broker.release().name()},
                        {"brokers", cluster.has_more_brokers ? Json() : Json(cluster.brokers.value_or(0))},
                        {"ephemeral", cluster.ephemeral},
                        {"config", config_json(config)},
                        {"controller_config", cluster.controller ? config_json(*cluster.controller) : Json()},
                        {"features", config_json(cluster.features)}});
  }
  return clusters;
}

Json client_json(const audit::Client& client) {
  return {{"file", client.is_stated() ? Json(client.file()) : Json()}, {"client", client.library()}};
}

Json what_was_read(const audit::Audit& audit) {
  return {{"format", 1},
          {"klamm", KLAMM_VERSION},
          {"kafka", audit.setups.front().broker.release().name()},
          {"settings", stated_settings(audit.statements)},
          {"clusters", clusters_json(audit)},
          {"in_effect", clients_in_effect(audit.statements)},
          {"files", files_json(audit.statements)},
          {"assumed", audit.statements.assumed.texts()},
          {"warnings", audit.statements.warnings.texts()}};
}

}  // namespace

std::string reading_json(const audit::Audit& audit) {
  Json json = what_was_read(audit);
  json["not_understood"] = audit.statements.doubts.texts();
  return json_text(json);
}

std::string audit_json(const audit::Audit& audit) {
  Json json = what_was_read(audit);
  json["passed"] = audit.passed();
  json["clients"] = audit.verdicts_by_client();
  json["runs"] = audit.runs;
  for (const char* list : {"faults", "risks", "outages"}) json[list] = Json::array();
  for (const audit::BatteryFault* fault : audit.tried) json["faults"].push_back(fault->name);
  for (const audit::Risk& risk : audit.risks) {
    const audit::Setup& setup = audit.setups[risk.setup];
    json["risks"].push_back({{"fault", risk.fault->name},
                             {"single", risk.fault->is_single},
                             {"kind", check::info_of(risk.kind).name},
                             {"count", risk.count},
                             {"fails", risk.fails},
                             {"cluster", setup.cluster->title},
                             {"topics", setup.topics},
                             {"producer", client_json(setup.producer)},
                             {"consumer", client_json(setup.consumer)},
                             {"cause", risk.cause},
                             {"advice", advice_of(risk)},
                             {"edits", mapped(risk.edits, edit_json)},
                             {"cured", !risk.advice.empty()},
                             {"file", risk.file},
                             {"replay", risk.replay}});
  }
  for (const audit::OutageLimit& outage_limit : audit.outage_limits) {
    json["outages"].push_back(
        {{"producer", client_json(audit.setups[outage_limit.setup].producer)},
         {"survived_seconds", sim::to_seconds(outage_limit.survived)},
         {"too_long_seconds", outage_limit.too_long ? Json(sim::to_seconds(*outage_limit.too_long)) : Json()}});
  }
  return json_text(json);
}

}  // namespace klamm::reports
