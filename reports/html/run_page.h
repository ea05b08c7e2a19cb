// Runs as a page: the verdict and its cause in plain HTML, then the pictures that the script draws of the recording.
#pragma once

#include <span>

#include "reports/html/document.h"
#include "scenarios/run/result.h"

namespace klamm::reports {

struct RecordedRun {
  scenarios::RunResult result;
  std::string recording;  // Recorder::json()
};

[[nodiscard]] std::string run_page(std::span<const RecordedRun> runs);

// The parts that a lesson shares with it.
struct Tab {
  Html label;
  Html content;
};

[[nodiscard]] Html tabs(std::span<const Tab> all, size_t chosen);
[[nodiscard]] Html finding_cards(const scenarios::RunResult& result);
// Its counts, and below them the pictures.
[[nodiscard]] Html run_pictures(const RecordedRun& run);

}  // namespace klamm::reports
