#include <filesystem>
#include <nlohmann/json.hpp>

#include "reports/audit/audit_report.h"
#include "reports/json.h"

namespace klamm::reports {
namespace {

using Json = nlohmann::ordered_json;

// What each file states, under its name, or under its path where two have one name.
nlohmann::json stated_settings(const audit::Statements& statements) {
  const auto name_of = [](const std::string& path) { return std::filesystem::path{path}.filename().string(); };
  std::map<std::string, int> uses;
  for (const std::string& path : statements.files) ++uses[name_of(path)];
  nlohmann::json files;
  const auto of = [&](const std::string& path) -> nlohmann::json& {
    return files[uses[name_of(path)] > 1 ? path : name_of(path)];
  };
  for (const std::string& path : statements.files) of(path) = nlohmann::json::object();
  for (const audit::ClusterStatement& cluster : statements.clusters) {
    if (cluster.brokers) of(cluster.place.file)["cluster"]["brokers"] = *cluster.brokers;
    for (const auto& [name, value] : cluster.config) of(value.place.file)["cluster"]["config"][name] = value.text;
    for (const auto& [name, value] : cluster.controller.value_or(audit::Config{}))
      of(value.place.file)["cluster"]["controller_config"][name] = value.text;
  }
  for (const audit::TopicStatement& topic : statements.topics) {
    nlohmann::json& entry = of(topic.place.file)["topics"][topic.name];
    if (topic.partitions) entry["partitions"] = *topic.partitions;
    if (topic.replicas) entry["replicas"] = *topic.replicas;
    entry["config"] = nlohmann::json::object();
    for (const auto& [name, value] : topic.config) entry["config"][name] = value.text;
  }
  for (const auto& [role, clients] :
       {std::pair{"producer", &statements.producers}, {"consumer", &statements.consumers}}) {
    for (const audit::ClientStatement& client : *clients) {
      of(client.place.file).emplace(role, nlohmann::json::object());
      for (const auto& [name, value] : client.config) of(value.place.file)[role][name] = value.text;
    }
  }
  return files;
}

Json client_json(const audit::Client& client) {
  return {{"file", client.is_stated() ? Json(client.file) : Json()}, {"client", client.library()}};
}

Json what_was_read(const audit::Audit& audit) {
  return {{"format", 1},
          {"klamm", KLAMM_VERSION},
          {"kafka", audit.setups.front().broker.release().name()},
          {"settings", stated_settings(audit.statements)},
          {"assumed", audit.statements.assumed},
          {"warnings", audit.statements.warnings}};
}

}  // namespace

std::string reading_json(const audit::Audit& audit) {
  Json json = what_was_read(audit);
  json["not_understood"] = audit.statements.doubts;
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
                             {"topics", setup.topics},
                             {"producer", client_json(setup.producer)},
                             {"consumer", client_json(setup.consumer)},
                             {"cause", risk.cause},
                             {"advice", advice_of(risk)},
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
