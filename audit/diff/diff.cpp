#include "audit/diff/diff.h"

#include <algorithm>

#include "audit/diff/rule_notes.h"
#include "protocol/settings/definitions.h"
#include "scenarios/model/in_effect.h"

namespace klamm::diff {
namespace {

using protocol::Scope;
using protocol::Settings;

// A process or a topic of the scenario.
struct Part {
  Settings settings;
  const protocol::Rules* rules = nullptr;
};

std::vector<Part> parts_of(const scenarios::Scenario& scenario) {
  std::vector<Part> parts;
  parts.reserve(scenario.clusters.size());
  for (const scenarios::ClusterSpec& cluster : scenario.clusters)
    parts.push_back({settings_in_effect(cluster), &cluster.rules});
  for (const scenarios::ProducerSpec& producer : scenario.producers)
    parts.push_back({producer.settings, &producer.rules});
  for (const scenarios::ConsumerSpec& consumer : scenario.consumers) {
    parts.push_back({consumer.settings, &consumer.rules});
    if (consumer.output) parts.push_back({consumer.output->settings});
  }
  for (const scenarios::MirrorSpec& mirror : scenario.mirrors) {
    parts.push_back({mirror.settings, &mirror.rules});
    parts.push_back({mirror.producer_settings});
  }
  return parts;
}

// A topic's defaults are its brokers', so these cover them.
void add_defaults(const Settings& first, const Settings& second, std::vector<DefaultChange>& changes) {
  const Scope scope = first.scope();
  for (const protocol::Definition* definition : protocol::definitions(scope)) {
    const auto value_in = [&](const Settings& settings) {
      return settings.exists(definition->name) ? std::optional{std::string{settings.text(definition->name)}}
                                               : std::nullopt;
    };
    const DefaultChange change{scope == Scope::broker     ? "broker"
                               : scope == Scope::producer ? "producer"
                                                          : "consumer",
                               definition->name,
                               {value_in(first), value_in(second)}};
    const auto is_it = [&](const DefaultChange& known) { return known.of == change.of && known.name == change.name; };
    if (change.values[0] != change.values[1] && std::ranges::none_of(changes, is_it)) changes.push_back(change);
  }
}

void add_counts(Diff& diff, uint64_t first_seed, const Runner& run) {
  std::array<std::array<Range, check::metric_count>, 2> ranges;
  for (size_t side = 0; side < 2; ++side) {
    for (uint64_t i = 0; i < diff.seeds; ++i) {
      const scenarios::RunResult result = run(side, first_seed + i);
      diff.seeds_passed[side] += result.passed() ? 1 : 0;
      for (size_t metric = 0; metric < check::metric_count; ++metric) {
        const int64_t value = result.verdict.total[metric];
        Range& range = ranges[side][metric];
        range = i == 0 ? Range{value, value} : Range{std::min(range.min, value), std::max(range.max, value)};
      }
    }
  }
  for (const check::MetricInfo& info : check::all_metrics()) {
    const Range& first = ranges[0][static_cast<size_t>(info.metric)];
    const Range& second = ranges[1][static_cast<size_t>(info.metric)];
    // A measure varies a little with any change of timing, so it counts only if it halves or doubles.
    const bool is_far = first.min / 2 >= second.max || second.min / 2 >= first.max;
    if (first != second && (info.kind != check::MetricKind::measure || is_far))
      diff.counts.push_back({info.metric, {first, second}});
  }
}

}  // namespace

Diff compare(const scenarios::Scenario& first, const scenarios::Scenario& second, uint64_t first_seed, uint64_t seeds,
             const Runner& run) {
  Diff diff{.scenario = first.name, .kafka = {first.kafka.name(), second.kafka.name()}, .seeds = seeds};
  const std::vector<Part> before = parts_of(first);
  const std::vector<Part> after = parts_of(second);
  for (size_t i = 0; i < before.size(); ++i) add_defaults(before[i].settings, after[i].settings, diff.defaults);
  for (const RuleNote& note : rule_notes()) {
    for (size_t i = 0; i < before.size(); ++i) {
      if (before[i].rules == nullptr || before[i].rules->has(note.rule) == after[i].rules->has(note.rule)) continue;
      diff.rules.push_back({note.name, note.about, {before[i].rules->has(note.rule), after[i].rules->has(note.rule)}});
      break;
    }
  }
  add_counts(diff, first_seed, run);
  return diff;
}

}  // namespace klamm::diff
