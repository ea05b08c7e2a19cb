#include "reports/recording/frames.h"

#include "protocol/events/application.h"
#include "reports/recording/packing.h"
#include "sim/world.h"

namespace klamm::reports {
namespace {

constexpr size_t most_unpinned_frames = 30'000;
constexpr size_t most_epochs_in_a_log = 64;
constexpr size_t most_groups_of_a_partition = 12;

template <class Fields, class... Types>
constexpr bool is_one_of = (std::is_same_v<Fields, Types> || ...);

}  // namespace

struct Frames::Handler {
  Frames& frames;
  const sim::Event& event;

  template <class Fields>
  void on(const Fields& fields) const {
    using namespace check::events;
    const check::PartitionId id = frames.facts_.partition_ids.get(fields.partition);
    if (id == check::none) return;
    const check::PartitionFacts& partition = frames.facts_.partitions[id];
    if (partition.internal || !partition.exists()) return;
    note(frames.tracks_[id], fields);
    frames.take(id, event.at, is_one_of<Fields, PartitionChanged, LogOpened, LogTruncated, LogRemoved, OffsetExpired>);
  }

  static GroupPlace* place_of(Track& track, check::GroupId group) {
    const bool has_room = track.groups.size() < most_groups_of_a_partition || track.groups.contains(group);
    return group != check::none && has_room ? &track.groups[group] : nullptr;
  }
  GroupPlace* place_of(Track& track, sim::Name group) const {
    return place_of(track, frames.facts_.group_ids.get(group));
  }
  GroupPlace* own_place(Track& track) const { return place_of(track, frames.facts_.hosts[event.host].declared_group); }

  // What the history does not keep as it stands now.
  void note(Track& track, const check::events::OffsetCommitted& commit) const {
    if (GroupPlace* place = place_of(track, commit.group)) place->committed = commit.offset;
  }
  void note(Track& track, const check::events::OffsetExpired& expiry) const {
    if (GroupPlace* place = place_of(track, expiry.group)) place->committed = -1;
  }
  void note(Track& track, const check::events::OffsetStored& stored) const {
    if (GroupPlace* place = own_place(track)) place->committed = stored.offset;
  }
  void note(Track& track, const check::events::RecordHandled& handled) const {
    GroupPlace* place = own_place(track);
    if (place != nullptr && handled.handling == check::events::Handling::processed)
      place->worked_to = handled.offset + 1;
  }
  void note(Track& track, const check::events::LogCompacted& cleaning) const {
    track.cleaned_to[event.host] = cleaning.end_offset;
  }
  template <class Fields>
  void note(Track& /*track*/, const Fields& /*fields*/) const {}
};

void Frames::observe(const sim::Event& event) {
  using namespace check::events;
  check::dispatch<LogAppended, HighWatermarkMoved, FollowerHighWatermarkMoved, RecordHandled, OffsetCommitted,
                  OffsetStored, OffsetExpired, PartitionChanged, BecameLeader, LogOpened, LogTruncated, LogStartMoved,
                  LogCompacted, LogRemoved>(event, Handler{*this, event});
}

void Frames::describe(const check::PartitionFacts& partition, const Track& track) {
  const auto exists = [](const check::ReplicaFacts& replica) { return replica.exists; };
  values_ = {partition.leader, partition.leader_epoch, std::ranges::count_if(partition.replicas, exists)};
  for (const check::ReplicaFacts& replica : partition.replicas) {
    if (!replica.exists) continue;
    const auto cleaned = track.cleaned_to.find(replica.host);
    const std::span all_epochs{replica.log.runs()};
    const std::span epochs = all_epochs.last(std::min(all_epochs.size(), most_epochs_in_a_log));
    values_.insert(
        values_.end(),
        {replica.host, check::contains(partition.isr, facts_.hosts[replica.host].broker) ? 1 : 0, replica.start,
         replica.log.end(), replica.high_watermark,
         cleaned == track.cleaned_to.end() ? 0 : std::min(cleaned->second, replica.log.end()), std::ssize(epochs)});
    for (const check::LogEpochs::Run& run : epochs) values_.insert(values_.end(), {run.start, run.epoch});
  }
  values_.push_back(std::ssize(track.groups));
  for (const auto& [group, place] : track.groups) {
    values_.insert(values_.end(), {group, place.committed, place.worked_to});
  }
}

bool Frames::stands_for_its_time(const Frame& frame, sim::Instant next) const {
  return frame.pinned || frame.at.time_since_epoch() / resolution_ != next.time_since_epoch() / resolution_;
}

void Frames::take(check::PartitionId id, sim::Instant at, bool pinned) {
  Track& track = tracks_[id];
  describe(facts_.partitions[id], track);
  if (track.frames.empty()) return track.frames.push_back({at, true, values_});
  Frame& last = track.frames.back();
  if (last.values == values_) return;
  last.pinned |= pinned;
  if (last.at == at || !stands_for_its_time(last, at)) {
    last.at = at;
    last.values = values_;
    return;
  }
  unpinned_ += last.pinned ? 0 : 1;
  track.frames.push_back({at, pinned, values_});
  while (unpinned_ > most_unpinned_frames) thin();
}

void Frames::thin() {
  resolution_ *= 2;
  for (auto& [id, track] : tracks_) {
    std::vector<Frame> all = std::exchange(track.frames, {});
    for (size_t index = 0; index < all.size(); ++index) {
      if (index + 1 == all.size() || stands_for_its_time(all[index], all[index + 1].at)) {
        track.frames.push_back(std::move(all[index]));
      } else {
        --unpinned_;
      }
    }
  }
}

std::vector<check::PartitionId> Frames::partitions() const {
  std::vector<std::tuple<bool, int64_t, check::PartitionId>> ranked;
  ranked.reserve(tracks_.size());
  for (const auto& [id, track] : tracks_) {
    const check::PartitionFacts& partition = facts_.partitions[id];
    ranked.emplace_back(partition.truncations.empty(), -partition.committed.end(), id);
  }
  std::sort(ranked.begin(), ranked.end());
  std::vector<check::PartitionId> ids;
  ids.reserve(ranked.size());
  for (const auto& entry : ranked) ids.push_back(std::get<check::PartitionId>(entry));
  return ids;
}

std::string Frames::packed_frames(check::PartitionId partition) const {
  std::string bytes;
  std::vector<int64_t> previous;
  sim::Instant previous_at = facts_.world.origin();
  for (const Frame& frame : tracks_.at(partition).frames) {
    append_varint(bytes, (frame.at - std::exchange(previous_at, frame.at)).count());
    append_varint(bytes, std::ssize(frame.values));
    append_differences(bytes, frame.values, previous);
  }
  return packed(bytes);
}

}  // namespace klamm::reports
