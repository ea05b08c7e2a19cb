// A summary as JSON, in format 1; docs/fuzzing.md describes it.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "search/summary.h"

namespace klamm::search {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format = 1;
// Far beyond any search, and sums of many such still fit.
constexpr int64_t largest_count = int64_t{1} << 50;
constexpr double most_seconds = 9e12;

Json json_of(const Failure& failure) {
  const Diagnosis& diagnosis = failure.diagnosis;
  return {{"seed", failure.seed},
          {"kind", diagnosis.signature.kind},
          {"seeds", failure.seeds},
          {"mechanism", diagnosis.signature.mechanism},
          {"cause", diagnosis.cause},
          {"advice", diagnosis.advice},
          {"promise", diagnosis.promise},
          {"counts", failure.counts},
          {"trace_hash", failure.trace_hash},
          {"steps", failure.steps},
          {"shrunk", failure.shrunk},
          {"file", failure.file},
          {"replay", failure.replay},
          {"replay_seed", failure.replay_seed},
          {"plan", failure.plan}};
}

Json json_of(const std::map<std::string, HarmTally>& harms) {
  Json json = Json::object();
  for (const auto& [name, harm] : harms) json[name] = {{"count", harm.count}, {"seeds", harm.seeds}};
  return json;
}

Json json_of(const std::optional<CampaignTally>& known) {
  const CampaignTally tally = known.value_or(CampaignTally{});
  Json json{{"faults_played", tally.faults_played},
            {"drawn_faults_played", tally.drawn_faults_played ? Json(*tally.drawn_faults_played) : Json{}},
            {"waivers", tally.waivers},
            {"expected_harm", json_of(tally.expected_harm)},
            {"other_harm", json_of(tally.other_harm)},
            {"unknown", tally.unknown},
            {"caveats", tally.caveats}};
  if (!known) std::fill(json.begin(), json.end(), Json{});
  return json;
}

// The library would take -1, 1.5 and true for whole numbers.
uint64_t whole_at(const Json& json, const std::string& key, uint64_t most = UINT64_MAX) {
  const Json& value = json.at(key);
  if (!value.is_number_unsigned() || value.get<uint64_t>() > most)
    throw std::runtime_error{fmt::format("'{}' is no whole number from 0 to {}", key, most)};
  return value;
}

int64_t count_at(const Json& json, const std::string& key) {
  return static_cast<int64_t>(whole_at(json, key, largest_count));
}

const Json::object_t& map_at(const Json& json, const std::string& key) {
  return json.at(key).get_ref<const Json::object_t&>();
}

const Json::array_t& list_at(const Json& json, const std::string& key) {
  return json.at(key).get_ref<const Json::array_t&>();
}

std::map<std::string, int64_t> counts_at(const Json& json, const std::string& key) {
  std::map<std::string, int64_t> counts;
  for (const auto& [name, value] : map_at(json, key)) counts[name] = count_at(json.at(key), name);
  return counts;
}

std::map<std::string, HarmTally> harms_at(const Json& json, const std::string& key) {
  std::map<std::string, HarmTally> harms;
  for (const auto& [name, harm] : map_at(json, key)) harms[name] = {count_at(harm, "count"), count_at(harm, "seeds")};
  return harms;
}

sim::Duration simulated_in(const Json& json) {
  const double seconds = json.at("sim_seconds");
  if (seconds < 0 || seconds > most_seconds) throw std::runtime_error{"'sim_seconds' is out of range"};
  return sim::Duration{std::llround(seconds * 1e6)};
}

// Klamm 0.1.0 kept none.
std::optional<CampaignTally> tally_in(const Json& json) {
  if (json.value("faults_played", Json{}).is_null()) return std::nullopt;
  CampaignTally tally{.faults_played = counts_at(json, "faults_played"),
                      .waivers = counts_at(json, "waivers"),
                      .expected_harm = harms_at(json, "expected_harm"),
                      .other_harm = harms_at(json, "other_harm"),
                      .unknown = json.at("unknown"),
                      .caveats = counts_at(json, "caveats")};
  if (!json.at("drawn_faults_played").is_null()) tally.drawn_faults_played = count_at(json, "drawn_faults_played");
  return tally;
}

Failure failure_in(const Json& json) {
  return {whole_at(json, "seed"),
          whole_at(json, "seeds", largest_count),
          {{json.at("kind"), json.at("mechanism")}, json.at("cause"), json.at("advice"), json.value("promise", "")},
          counts_at(json, "counts"),
          json.at("plan"),
          count_at(json, "steps"),
          json.at("shrunk"),
          json.at("file"),
          json.at("replay"),
          json.at("replay_seed"),
          json.value("trace_hash", "")};
}

// Else one shard could stand in for another that is missing.
std::vector<Shard> shards_in(const Json& json) {
  std::vector<Shard> shards;
  for (const Json& shard : list_at(json, "shards")) shards.push_back({whole_at(shard, "index"), whole_at(shard, "of")});
  if (shards.empty()) throw std::runtime_error{"it names no shard"};
  std::ranges::sort(shards);
  const auto is_misfit = [&](const Shard& shard) {
    return shard.index < 1 || shard.index > shard.of || shard.of != shards.front().of;
  };
  if (std::ranges::any_of(shards, is_misfit) || std::ranges::adjacent_find(shards) != shards.end())
    throw std::runtime_error{"its 'shards' are not distinct shares of one run"};
  return shards;
}

}  // namespace

std::string to_json(const Summary& summary) {
  Json failures = Json::array();
  for (const Failure& failure : summary.failures) failures.push_back(json_of(failure));
  Json shards = Json::array();
  for (const Shard& shard : summary.shards) shards.push_back({{"index", shard.index}, {"of", shard.of}});
  Json json{{"format", format},
            {"klamm", KLAMM_VERSION},
            {"run_by", summary.version},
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
            {"shards", shards},
            {"shards_missing", summary.shards_missing()}};
  json.update(json_of(summary.tally));
  if (!summary.real_kafka.empty()) {
    json["real_kafka"] = summary.real_kafka;
    json["real_kafka_folder"] = summary.real_kafka_folder;
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Summary summary_from_json(std::string_view text) try {
  const Json json = Json::parse(text);
  if (whole_at(json, "format") != format) throw std::runtime_error{"its format is newer than this Klamm"};
  Summary summary{.version = json.at(json.contains("run_by") ? "run_by" : "klamm"),
                  .scenario = json.at("scenario"),
                  .real_kafka = json.value("real_kafka", ""),
                  .real_kafka_folder = json.value("real_kafka_folder", ""),
                  .fingerprint = json.at("fingerprint"),
                  .shards = shards_in(json),
                  .seeds_run = whole_at(json, "seeds_run", largest_count),
                  .seeds_failed = whole_at(json, "seeds_failed", largest_count),
                  .interrupted = json.at("interrupted"),
                  .simulated = simulated_in(json),
                  .wall_seconds = json.at("wall_seconds"),
                  .messages = whole_at(json, "messages", largest_count)};
  for (const auto& [probe, seeds] : counts_at(json, "probes")) summary.probes[probe] = seeds;
  for (const Json& failure : list_at(json, "failures")) summary.failures.push_back(failure_in(failure));
  summary.tally = tally_in(json);
  return summary;
} catch (const Json::exception& error) {
  throw std::runtime_error{error.what()};
}

}  // namespace klamm::search
