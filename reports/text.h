// A run's result for a terminal.
#pragma once

#include <span>
#include <string>

#include "sim/text/printable.h"
#include "scenarios/run/result.h"

namespace klamm::reports {

struct TextStyle {
  int width = 100;  // in columns
  bool colour = false;
};

// One screen: what happened when, what was harmed and why, what to change, and how to replay it.
[[nodiscard]] std::string text_report(const script::RunResult& result, const TextStyle& style = {});

// For several runs: a line for each as it ends, then their total. Show the failed ones in full besides.
[[nodiscard]] std::string text_line(const script::RunResult& result, const TextStyle& style = {});
[[nodiscard]] std::string text_total(std::span<const script::RunResult> results, const TextStyle& style = {});

}  // namespace klamm::reports
