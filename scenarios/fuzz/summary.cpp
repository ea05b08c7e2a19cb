#include "scenarios/fuzz/summary.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace klamm::fuzz {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format = 1;

Json json_of(const Failure& failure) {
  const Diagnosis& diagnosis = failure.diagnosis;
  return {{"seed", failure.seed},     {"kind", diagnosis.signature.kind},
          {"seeds", failure.seeds},   {"mechanism", diagnosis.signature.mechanism},
          {"cause", diagnosis.cause}, {"advice", diagnosis.advice},
          {"counts", failure.counts}, {"steps", failure.steps},
          {"shrunk", failure.shrunk}, {"file", failure.file},
          {"replay", failure.replay}, {"replay_seed", failure.replay_seed},
          {"plan", failure.plan}};
}

Failure failure_of(const Json& json) {
  return {json.at("seed"),
          json.at("seeds"),
          {{json.at("kind"), json.at("mechanism")}, json.at("cause"), json.at("advice")},
          json.at("counts"),
          json.at("plan"),
          json.at("steps"),
          json.at("shrunk"),
          json.at("file"),
          json.at("replay"),
          json.at("replay_seed")};
}

}  // namespace

bool Summary::found_defect() const {
  return std::any_of(failures.begin(), failures.end(),
                     [](const Failure& each) { return each.diagnosis.signature.is_defect(); });
}

void Summary::add(const Summary& other) {
  seeds_run += other.seeds_run;
  seeds_failed += other.seeds_failed;
  interrupted = interrupted || other.interrupted;
  simulated += other.simulated;
  wall_seconds += other.wall_seconds;
  messages += other.messages;
  for (const auto& [probe, seeds] : other.probes) probes[probe] += seeds;
  for (const Failure& failure : other.failures) {
    const auto known = std::find_if(failures.begin(), failures.end(), [&](const Failure& each) {
      return each.diagnosis.signature == failure.diagnosis.signature;
    });
    if (known == failures.end()) {
      failures.push_back(failure);
      continue;
    }
    const uint64_t seeds = known->seeds + failure.seeds;
    if (failure.seed < known->seed) *known = failure;
    known->seeds = seeds;
  }
  std::stable_sort(failures.begin(), failures.end(),
                   [](const Failure& left, const Failure& right) { return left.seed < right.seed; });
}

std::string to_json(const Summary& summary) {
  Json failures = Json::array();
  for (const Failure& failure : summary.failures) failures.push_back(json_of(failure));
  Json shards = Json::array();
  for (const Shard& shard : summary.shards) shards.push_back({{"index", shard.index}, {"of", shard.of}});
  const Json json{{"format", format},
                  {"klamm", summary.version},
                  {"scenario", summary.scenario},
                  {"seeds_run", summary.seeds_run},
                  {"seeds_failed", summary.seeds_failed},
                  {"passed", summary.passed()},
                  {"interrupted", summary.interrupted},
                  {"sim_seconds", sim::to_seconds(summary.simulated)},
                  {"wall_seconds", summary.wall_seconds},
                  {"messages", summary.messages},
                  {"failures", failures},
                  {"probes", summary.probes},
                  {"fingerprint", summary.fingerprint},
                  {"shards", shards}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Summary summary_from_json(std::string_view text) try {
  const Json json = Json::parse(text);
  if (json.at("format") != format) throw std::runtime_error{"its format is newer than this Klamm"};
  Summary summary{.version = json.at("klamm"),
                  .scenario = json.at("scenario"),
                  .fingerprint = json.at("fingerprint"),
                  .shards = {},
                  .seeds_run = json.at("seeds_run"),
                  .seeds_failed = json.at("seeds_failed"),
                  .interrupted = json.at("interrupted"),
                  .simulated = sim::Duration{std::llround(json.at("sim_seconds").get<double>() * 1e6)},
                  .wall_seconds = json.at("wall_seconds"),
                  .messages = json.at("messages"),
                  .probes = json.at("probes")};
  for (const Json& shard : json.at("shards")) summary.shards.push_back({shard.at("index"), shard.at("of")});
  if (summary.shards.empty()) throw std::runtime_error{"it names no shard"};
  for (const Json& failure : json.at("failures")) summary.failures.push_back(failure_of(failure));
  return summary;
} catch (const Json::exception& error) {
  throw std::runtime_error{error.what()};
}

}  // namespace klamm::fuzz
