// The reports. They put a result before a reader, and judge nothing themselves.
//
//   const scenarios::RunResult result = scenarios::run_scenario(scenario, options);
//   fmt::print("{}", reports::text_report(result, {.width = 80}));
//   fmt::print("{}", reports::json_report({&result, 1}));   // reports/json.h
//
// This header is for a terminal. junit.h is for CI, html/ for a page with the pictures that recording/ packs, book/ for
// the lessons, and fuzz_report.h and audit/ for searches. headline.h and phrases.h have the words that they share.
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
