#include "serve/comparison.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace klamm::serve {
namespace {

std::string input_text(const Input& input) {
  using Kind = Input::Kind;
  switch (input.kind) {
    case Kind::connect: return fmt::format("connection {} opens", input.connection);
    case Kind::bytes: return fmt::format("{} bytes on connection {}", input.bytes.size(), input.connection);
    case Kind::hang_up: return fmt::format("connection {} closes", input.connection);
    case Kind::step: return "POST /steps";
    case Kind::history: return "POST /history";
    case Kind::registry: return "a request to the registry";
    case Kind::inspect: return "GET /result";
    case Kind::calendar: return "the calendars are set";
    case Kind::reset: return "POST /reset";
    case Kind::settle: return "POST /finish";
    case Kind::drawn: return "the random faults are drawn";
    default: return "the end of the run";
  }
}

}  // namespace

void Comparison::follow(const sim::World& world) {
  const size_t input = followed_++;
  if (first_difference_ || input >= recording_.checkpoints.size()) return;
  if (recording_.checkpoints[input] == Checkpoint::of(world)) return;
  const auto is_reset = [this](size_t index) { return recording_.inputs[index].kind == Input::Kind::reset; };
  const bool is_new_world = input == 0 || is_reset(input);
  first_difference_ = {input, is_new_world || is_reset(input - 1) ? sim::Instant{} : recording_.inputs[input - 1].at,
                       is_new_world ? 0 : recording_.checkpoints[input - 1].events, world.event_count()};
}

std::string Comparison::text() const {
  const std::string start = fmt::format("Klamm {} recorded this, and the trace of this replay by {} ",
                                        recording_.version.substr(0, 40), KLAMM_VERSION);
  if (matches_) return start + "matches.";
  if (!first_difference_) {
    if (!recording_.trace_hash) return start + "differs: a defect ended the recorded run.";
    return start + (recording_.checkpoints.empty() ? "differs; that version's recordings do not show where."
                                                   : "differs after the last input.");
  }
  const Difference& difference = *first_difference_;
  const Input& input = recording_.inputs[difference.input];
  return fmt::format(
      "{}first differs at input {} of {} ({}, at {} us). The first {} events match, up to {} us; after that input "
      "there were {}, and now are {}.",
      start, difference.input + 1, recording_.inputs.size(), input_text(input), input.at.time_since_epoch().count(),
      difference.matching_events, difference.last_match.time_since_epoch().count(),
      recording_.checkpoints[difference.input].events, difference.events);
}

void Comparison::add_problem(scenarios::RunResult& result, std::string_view json) const {
  const auto recorded = nlohmann::json::parse(recording_.result, nullptr, false);
  if (matches_ || !recorded.contains("counts")) return;
  const auto replayed = nlohmann::ordered_json::parse(json);
  const nlohmann::json& counts = recorded.at("counts");
  std::vector<std::string> changes;
  if (recorded.contains("passed") && recorded.at("passed") == false && result.passed())
    changes.emplace_back("that run failed");
  for (const auto& count : replayed.at("counts").items()) {
    const auto before = counts.find(count.key());
    if (before == counts.end() || !before->is_number() || !count.value().is_number()) continue;
    if (before->dump() != count.value().dump())
      changes.push_back(fmt::format("{} was {} and is now {}", count.key(), before->dump(), count.value().dump()));
  }
  if (!changes.empty())
    result.problems.push_back(
        fmt::format("the replay does not give the recorded result: {}", fmt::join(changes, "; ")));
}

std::string Comparison::added_to(std::string_view json) const {
  auto result = nlohmann::ordered_json::parse(json);
  nlohmann::ordered_json& added = result["recording"];
  added = {{"klamm", recording_.version}, {"trace_matches", matches_}, {"first_difference", nullptr}};
  if (const std::optional<Difference>& difference = first_difference_) {
    added["first_difference"] = {{"input", difference->input + 1},
                                 {"us", recording_.inputs[difference->input].at.time_since_epoch().count()},
                                 {"matching_events", difference->matching_events}};
  }
  return result.dump(2, ' ', true, nlohmann::json::error_handler_t::replace) + "\n";
}

}  // namespace klamm::serve
