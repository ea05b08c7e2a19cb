// A run's result for a terminal.
#pragma once

#include <span>
#include <string>

#include "scenarios/run/result.h"
#include "sim/text/printable.h"

namespace klamm::reports {

struct TextStyle {
  int width = 100;  // in columns
  bool colour = false;
};

// One screen: what happened when, what was harmed and why, what to change, and how to replay it.
[[nodiscard]] std::string text_report(const scenarios::RunResult& result, const TextStyle& style = {});

// For several runs: a line for each as it ends, then their total. Show the failed ones in full besides.
[[nodiscard]] std::string text_line(const scenarios::RunResult& result, const TextStyle& style = {});
[[nodiscard]] std::string text_total(std::span<const scenarios::RunResult> results, const TextStyle& style = {});

}  // namespace klamm::reports
