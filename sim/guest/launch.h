// What to run as a host's process, and how that can go wrong.
#pragma once

#include <csignal>
#include <stdexcept>
#include <string>
#include <vector>

#include "sim/guest/shared/calls.h"
#include "sim/guest/shared/paths.h"
#include "sim/time.h"

namespace klamm::sim::guest {

using Variables = std::vector<std::pair<std::string, std::string>>;

struct Launch {
  std::vector<std::string> arguments;  // the first is the path of the program
  Variables variables;                 // they win over those that every program gets
  std::string folder;                  // the real one that the program sees at `scenario_path`
  std::string user = "app";            // only what the program is told
  int stop_signal = SIGTERM;
  Duration watchdog = 10s;  // in real time
  // `skip` waits out every timer of a program. With this it jumps regardless, and only the program's calendar moves.
  bool sleeps_through_skips = false;
  // A wait may end late by a tenth of its length, and at most by this, so that idle threads wake together.
  Duration timer_slack{0};
  bool is_quoted = true;  // its lines are events, and not only logged
  // Paths and texts of files below /klamm, which only it may read and no fault hits.
  Variables files{};
  std::vector<std::string> secrets{};  // left out of its lines, in events and logs
};

// How a program knows a path that is relative to Launch::folder.
[[nodiscard]] std::string seen_path(const std::string& relative);

// The program did what a simulation cannot go on from. `what` follows its name: "crashes with SIGSEGV".
struct Misbehaviour : std::runtime_error {
  Misbehaviour(Misdeed kind, const std::string& deed) : std::runtime_error(deed), misdeed(kind) {}

  Misdeed misdeed;
};

}  // namespace klamm::sim::guest
