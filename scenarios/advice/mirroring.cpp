// The cure for a group that moves between mirrored clusters.
#include <fmt/core.h>

#include <algorithm>

#include "scenarios/advice/cures.h"

namespace klamm::scenarios {
namespace {

constexpr sim::Duration shortest_interval = 1s;

// Whether the group had run long enough in the source to commit there, and for that to be carried over.
bool had_time_to_commit(const AdviceBuilder& advice, const ConsumerSpec& earlier, const Evidence& evidence) {
  const sim::Duration needed = earlier.settings.duration("auto.commit.interval.ms") + 10s;
  return earlier.commit != CommitMode::none && earlier.commit != CommitMode::external && earlier.start &&
         evidence.at - advice.run.origin >= *earlier.start + needed;
}

}  // namespace

void translate_sooner(AdviceBuilder& advice, const Postmortem::Reader& reader, const Evidence& evidence) {
  const std::string& topic = advice.run.partitions[evidence.partition].topic;
  const auto mirror = std::ranges::find_if(advice.scenario.mirrors, [&](const MirrorSpec& each) {
    return each.to == cluster_of(topic) && std::ranges::count(each.topics, without_cluster(topic)) > 0;
  });
  const bool translates = mirror != advice.scenario.mirrors.end() && mirror->sync_offsets;
  advice.otherwise(fmt::format("{} both sides share a record of what is done, as translation always lags.",
                               translates ? "Let" : "Give the mirror `sync_offsets` and the time to use it, and let"));
  const ConsumerSpec* earlier = advice.scenario.find_consumer(reader.earlier_client);
  if (mirror == advice.scenario.mirrors.end() || !mirror->rules.has(protocol::Rule::mirror_syncs_group_offsets) ||
      (earlier != nullptr && !had_time_to_commit(advice, *earlier, evidence)))
    return;
  const clients::TranslationConfig now = mirror->sync_offsets.value_or(clients::TranslationConfig{});
  if (now.checkpoint_interval + now.sync_interval <= 10 * shortest_interval) return;
  advice.explain("Translation always lags, so the work must bear a few repeats.");
  advice.change({"mirrors", mirror->name, "sync_offsets", "offset.lag.max"}, "0");
  advice.change({"mirrors", mirror->name, "sync_offsets", "emit.checkpoints.interval.seconds"}, "1");
  advice.change({"mirrors", mirror->name, "sync_offsets", "sync.group.offsets.interval.seconds"}, "1",
                fmt::format("give {} `sync_offsets` with offset.lag.max=0, emit.checkpoints.interval.seconds=1 and "
                            "sync.group.offsets.interval.seconds=1",
                            mirror->name));
}

}  // namespace klamm::scenarios
