#include "cli/determinism.h"

#include <fmt/core.h>

#include "reports/trace.h"
#include "sim/world.h"

namespace klamm::cli {
namespace {

std::string event_text(const sim::Event& event, const sim::World& world) {
  std::string line = reports::trace_line(event, world);
  line.pop_back();
  return line;
}

}  // namespace

void DeterminismCheck::watch_first_run(scenarios::RunOptions& options) {
  options.on_event = [this, earlier = std::move(options.on_event)](const sim::Event& event, const sim::World& world) {
    notes_.push_back({event_text(event, world), world.trace_hash()});
    if (earlier) earlier(event, world);
  };
}

std::optional<std::string> DeterminismCheck::repeat(const scenarios::Scenario& plan,
                                                    const scenarios::RunResult& first) const {
  std::optional<std::string> difference;
  size_t seen = 0;
  const auto contrast = [&](std::string_view second) {
    difference = fmt::format("at event {}: the first run has {} and the second {}", seen + 1,
                             seen < notes_.size() ? notes_[seen].line : "ended", second);
  };
  const auto compare = [&](const sim::Event& event, const sim::World& world) {
    if (difference) return;
    const std::string line = event_text(event, world);
    if (seen == notes_.size() || line != notes_[seen].line) {
      contrast(line);
    } else if (world.trace_hash() != notes_[seen].hash_so_far) {
      difference = fmt::format("in the bytes delivered just before event {}, {}", seen + 1, line);
    }
    ++seen;
  };
  if (scenarios::run_scenario(plan, {.seed = first.seed, .on_event = compare}).trace_hash == first.trace_hash)
    return {};
  if (!difference && seen < notes_.size()) contrast("has ended");
  return fmt::format("two runs of seed {} differ, first {}", first.seed,
                     difference.value_or("in the bytes delivered after the last event"));
}

}  // namespace klamm::cli
