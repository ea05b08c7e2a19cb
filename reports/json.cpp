#include "reports/json.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "reports/headline.h"
#include "reports/phrases.h"
#include "reports/trace.h"
#include "scenarios/advice/advice.h"
#include "sim/event_fields.h"
#include "sim/world.h"

namespace klamm::reports {
namespace {

using Json = nlohmann::ordered_json;
using check::MetricKind;

Json figures(const scenarios::RunResult& result, MetricKind kind) {
  Json json = Json::object();
  for (const check::MetricInfo& info : check::all_metrics()) {
    if (info.kind != kind) continue;
    json[std::string{info.name}] =
        result.verdict.knows(info.metric) ? json_figure<Json>(info.unit, result.verdict[info.metric]) : Json{};
  }
  return json;
}

Json errors(const check::Verdict& verdict) {
  Json json = Json::object();
  for (const auto& [key, count] : verdict.errors) {
    if (key.first.empty()) json[key.second] = count;
  }
  return json;
}

Json findings(const check::Verdict& verdict) {
  Json json = Json::array();
  for (const check::Finding& finding : verdict.findings) {
    json.push_back({{"kind", check::info_of(finding.kind).name},
                    {"count", finding.count},
                    {"violation", finding.violation},
                    {"promise", finding.promise},
                    {"waiver", finding.waiver},
                    {"records", finding.records},
                    {"mechanism", finding.mechanism},
                    {"cause", finding.cause},
                    {"advice", finding.advice},
                    {"fix", Json::parse(scenarios::fix_text(finding.changes))}});
  }
  return json;
}

Json partitions(const check::Verdict& verdict) {
  // By name, since looking a key up in an ordered object takes a walk over it.
  nlohmann::json json = nlohmann::json::object();
  for (const check::PartitionSummary& partition : verdict.partitions) {
    json[partition.name] = {{"leader", partition.leader},
                            {"isr", partition.isr},
                            {"start", partition.start},
                            {"end", partition.end},
                            {"high_watermark", partition.high_watermark}};
  }
  return json;
}

Json expectations(const scenarios::RunResult& result) {
  Json json = Json::array();
  for (const scenarios::ExpectationResult& judged : result.expectations) {
    const scenarios::Expectation& expectation = judged.expectation;
    json.push_back({{"name", expectation.quantity.text()},
                    {"expected", expectation.bound.text()},
                    {"actual", json_figure<Json>(metric_of(expectation.quantity).unit, judged.actual)},
                    {"holds", judged.holds()},
                    {"implied", judged.implied}});
  }
  return json;
}

Json checks(const scenarios::RunResult& result) {
  Json json = Json::array();
  for (const scenarios::CheckResult& check : result.checks)
    json.push_back({{"name", check.name}, {"passed", check.passed}, {"output", check.output}});
  return json;
}

Json story(const scenarios::RunResult& result) {
  Json json = Json::array();
  for (const check::StoryLine& line : result.story) {
    json.push_back({{"at", sim::to_seconds(line.at)}, {"text", line.text}});
    if (line.voice != check::StoryLine::Voice::checker)
      json.back()["quotes"] = line.voice == check::StoryLine::Voice::http ? "http" : "line";
  }
  return json;
}

Json run(const scenarios::RunResult& result) {
  Json json{{"format", 1},
            {"klamm", KLAMM_VERSION},
            {"scenario", result.scenario},
            {"kafka", result.kafka},
            {"seed", result.seed},
            {"passed", result.passed()},
            {"headline", headline_of(result).line()},
            {"trace_hash", fmt::format("{:016x}", result.trace_hash)},
            {"sim_seconds", sim::to_seconds(result.simulated)},
            {"wall_seconds", result.wall_seconds},
            {"events", result.events},
            {"messages", result.messages},
            {"counts", figures(result, MetricKind::count)},
            {"invariants", figures(result, MetricKind::invariant)},
            {"measures", figures(result, MetricKind::measure)},
            {"errors", errors(result.verdict)},
            {"faults_played", result.faults_played},
            {"waivers", result.verdict.waivers},
            {"expectations", expectations(result)},
            {"checks", checks(result)},
            {"problems", result.problems},
            {"findings", findings(result.verdict)},
            {"story", story(result)},
            {"partitions", partitions(result.verdict)},
            {"replay", result.replay}};
  if (!result.real_kafka.empty()) json["real_kafka"] = result.real_kafka;
  return json;
}

}  // namespace

std::string json_report(std::span<const scenarios::RunResult> results) {
  if (results.size() == 1) return json_text(run(results.front()));
  Json list = Json::array();
  for (const scenarios::RunResult& result : results) list.push_back(run(result));
  return json_text(list);
}

std::string trace_line(const sim::Event& event, const sim::World& world) {
  Json json{{"us", event.at.time_since_epoch().count()},
            {"host", event.host == sim::no_host ? std::string{} : world.host(event.host).name()},
            {"event", event.type->name}};
  for (const sim::EventField& field : sim::fields_of(event, world)) {
    std::visit([&](const auto& value) { json[std::string{field.name}] = value; }, field.value);
  }
  // On an event, since a line of its own would trip those who read each line as one.
  if (world.event_count() == 1) json["klamm"] = KLAMM_VERSION;
  return json_text(json, -1);
}

}  // namespace klamm::reports
