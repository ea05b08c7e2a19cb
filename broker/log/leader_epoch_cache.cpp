#include "broker/log/leader_epoch_cache.h"

#include <algorithm>
#include <utility>

#include "broker/log/checkpoint_file.h"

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
  add({epoch, start_offset}, std::to_string(epoch) + ' ' + std::to_string(start_offset));
}

void LeaderEpochCache::add(Entry entry, std::string_view line) {
  if (entry.epoch < 0) return;
  while (!entries_.empty() &&
         (entries_.back().epoch >= entry.epoch || entries_.back().start_offset >= entry.start_offset)) {
    drop_last();
  }
  entries_.push_back(entry);
  lines_.append(line).push_back('\n');
  changed_ = true;
}

void LeaderEpochCache::drop_last() {
  entries_.pop_back();
  lines_.resize(entries_.empty() ? 0 : lines_.rfind('\n', lines_.size() - 2) + 1);
  changed_ = true;
}

void LeaderEpochCache::truncate_from_end(Offset end_offset) {
  while (!entries_.empty() && entries_.back().start_offset >= end_offset) drop_last();
}

void LeaderEpochCache::truncate_from_start(Offset start_offset) {
  if (entries_.empty() || entries_.front().start_offset >= start_offset) return;
  lines_.clear();
  // Of those that begin at or below it, each gives way to the next.
  for (const Entry& entry : std::exchange(entries_, {})) add(entry.epoch, std::max(entry.start_offset, start_offset));
}

void LeaderEpochCache::load(const LogFolder& folder) {
  const auto take = [this](std::string_view key, Offset offset, std::string_view line) {
    add({LeaderEpoch::of(parse_integer(key).value_or(protocol::no_leader_epoch)), offset}, line);
  };
  if (!visit_checkpoint(folder.disk(), folder.path(checkpoint_name), take)) *this = {};
  changed_ = false;
}

void LeaderEpochCache::save(const LogFolder& folder) {
  folder.disk().replace(folder.path(checkpoint_name), sim::as_bytes(format_checkpoint(entries_.size(), lines_)));
  changed_ = false;
}

}  // namespace klamm::broker
