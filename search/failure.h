// What makes two failing runs the same failure.
#pragma once

#include <string>

#include "scenarios/run/result.h"
#include "sim/defect.h"

namespace klamm::search {

// Kinds of failure that are no count: a step that never fired or a run that could not finish; a real program's own
// failure; one of the scenario's `checks`; and defects in Klamm.
inline constexpr std::string_view unfinished_kind = "unfinished";
inline constexpr std::string_view program_kind = "program";
inline constexpr std::string_view check_kind = "check";
inline constexpr std::string_view crash_kind = "crash";
inline constexpr std::string_view hang_kind = "hang";
inline constexpr std::string_view replay_kind = "replay";
// The mechanism of an `unfinished` run whose real brokers, or whatever runs beside them, would not start.
inline constexpr std::string_view start_mechanism = "start";

struct Signature {
  std::string kind;       // a count's name, or one of the above
  std::string mechanism;  // the checker's word for the cause, if it has one

  [[nodiscard]] bool is_defect() const { return kind == crash_kind || kind == hang_kind || kind == replay_kind; }
  [[nodiscard]] bool is_of_start() const { return kind == unfinished_kind && mechanism == start_mechanism; }
  // Each such run takes as long as the program's watchdog, or a start of real brokers.
  [[nodiscard]] bool stalls() const {
    return is_of_start() || (kind == program_kind && (mechanism == "spin" || mechanism == "block"));
  }
  [[nodiscard]] bool can_be_shrunk() const {
    return !is_defect() && !stalls() && (kind != program_kind || mechanism != replay_kind);
  }
  auto operator<=>(const Signature&) const = default;
};

struct Diagnosis {
  Signature signature;
  std::string cause;
  std::string advice{};
  std::string promise{};  // that it breaks, if it is a violation
};

// Every way in which the run failed, the gravest first. Empty if it passed.
[[nodiscard]] std::vector<Diagnosis> diagnose(const scenarios::RunResult& result);

// "broker-2: log.cpp:40: ..." is the same defect on any host.
[[nodiscard]] std::string without_host(const sim::Defect& defect);

}  // namespace klamm::search
