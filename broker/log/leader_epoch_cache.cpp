#include "broker/log/leader_epoch_cache.h"

#include <algorithm>

#include "broker/log/checkpoint_file.h"
#include "sim/defect.h"

namespace klamm::broker {
namespace {

constexpr std::string_view checkpoint_name = "leader-epoch-checkpoint";

}  // namespace

LeaderEpoch LeaderEpochCache::epoch_at(Offset offset) const {
  const auto later = std::partition_point(entries_.begin(), entries_.end(),
                                          [&](const Entry& entry) { return entry.start_offset <= offset; });
  return later == entries_.begin() ? protocol::no_leader_epoch : std::prev(later)->epoch;
}

std::vector<EpochStart> LeaderEpochCache::entries_between(Offset from, Offset to) const {
  const LeaderEpoch first = epoch_at(from);
  std::vector<EpochStart> between;
  for (const Entry& entry : entries_) {
    if (entry.epoch >= first && entry.start_offset < to)
      between.push_back({entry.epoch, std::max(entry.start_offset, from)});
  }
  return between;
}

EpochEnd LeaderEpochCache::end_of(LeaderEpoch epoch, Offset log_end, bool answers_below_first) const {
  if (epoch < 0 || epoch > latest()) return {};
  if (epoch == latest()) return {epoch, log_end};
  const auto later =
      std::partition_point(entries_.begin(), entries_.end(), [&](const Entry& entry) { return entry.epoch <= epoch; });
  if (later != entries_.begin()) return {std::prev(later)->epoch, later->start_offset};
  return answers_below_first ? EpochEnd{epoch, later->start_offset} : EpochEnd{};
}

void LeaderEpochCache::add(LeaderEpoch epoch, Offset start_offset) {
  if (epoch < 0) return;
  while (!entries_.empty() && (entries_.back().epoch >= epoch || entries_.back().start_offset >= start_offset)) {
    entries_.pop_back();
  }
  entries_.push_back({epoch, start_offset});
  changed_ = true;
}

void LeaderEpochCache::truncate_from_end(Offset end_offset) {
  for (; !entries_.empty() && entries_.back().start_offset >= end_offset; entries_.pop_back()) changed_ = true;
}

void LeaderEpochCache::truncate_from_start(Offset start_offset) {
  if (entries_.empty() || entries_.front().start_offset >= start_offset) return;
  const LeaderEpoch first = epoch_at(start_offset);
  std::erase_if(entries_, [&](const Entry& entry) { return entry.epoch < first; });
  entries_.front().start_offset = start_offset;
  changed_ = true;
}

void LeaderEpochCache::load(const LogFolder& folder) {
  for (const CheckpointEntry& entry : read_checkpoint(folder.disk(), folder.path(checkpoint_name))) {
    add(LeaderEpoch::of(parse_integer(entry.key).value_or(protocol::no_leader_epoch)), entry.offset);
  }
  changed_ = false;
}

void LeaderEpochCache::save(const LogFolder& folder) {
  for (size_t next = 1; next < entries_.size(); ++next) {
    KLAMM_ASSERT(entries_[next - 1].epoch < entries_[next].epoch);
    KLAMM_ASSERT(entries_[next - 1].start_offset < entries_[next].start_offset);
  }
  std::vector<CheckpointEntry> lines;
  lines.reserve(entries_.size());
  for (const Entry& entry : entries_) lines.push_back({std::to_string(entry.epoch), entry.start_offset});
  folder.disk().replace(folder.path(checkpoint_name), sim::as_bytes(format_checkpoint(lines)));
  changed_ = false;
}

}  // namespace klamm::broker
