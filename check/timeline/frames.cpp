#include "check/timeline/frames.h"

#include "protocol/events/application.h"

namespace klamm::check {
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
    using namespace events;
    const PartitionId id = frames.facts_.partition_ids.get(fields.partition);
    if (id == none) return;
    const PartitionFacts& partition = frames.facts_.partitions[id];
    if (partition.internal || !partition.exists()) return;
    note(frames.tracks_[id], fields);
    frames.take(id, event.at, is_one_of<Fields, PartitionChanged, LogOpened, LogTruncated, LogRemoved, OffsetExpired>);
  }

  static GroupPlace* place_of(Track& track, GroupId group) {
    const bool has_room = track.groups.size() < most_groups_of_a_partition || track.groups.contains(group);
    return group != none && has_room ? &track.groups[group] : nullptr;
  }
  GroupPlace* place_of(Track& track, sim::Name group) const {
    return place_of(track, frames.facts_.group_ids.get(group));
  }
  GroupPlace* own_place(Track& track) const { return place_of(track, frames.facts_.hosts[event.host].declared_group); }

  // What the history does not keep as it stands now.
  void note(Track& track, const events::OffsetCommitted& commit) const {
    if (GroupPlace* place = place_of(track, commit.group)) place->committed = commit.offset;
  }
  void note(Track& track, const events::OffsetExpired& expiry) const {
    if (GroupPlace* place = place_of(track, expiry.group)) place->committed = -1;
  }
  void note(Track& track, const events::OffsetStored& stored) const {
    if (GroupPlace* place = own_place(track)) place->committed = stored.offset;
  }
  void note(Track& track, const events::RecordHandled& handled) const {
    GroupPlace* place = own_place(track);
    if (place != nullptr && handled.handling == events::Handling::processed) place->worked_to = handled.offset + 1;
  }
  void note(Track& track, const events::LogCompacted& cleaning) const {
    track.cleaned_to[event.host] = cleaning.end_offset;
  }
  template <class Fields>
  void note(Track& /*track*/, const Fields& /*fields*/) const {}
};

void Frames::observe(const sim::Event& event) {
  using namespace events;
  dispatch<LogAppended, HighWatermarkMoved, FollowerHighWatermarkMoved, RecordHandled, OffsetCommitted, OffsetStored,
           OffsetExpired, PartitionChanged, BecameLeader, LogOpened, LogTruncated, LogStartMoved, LogCompacted,
           LocalLogStartMoved, LogRemoved>(event, Handler{*this, event});
}

// reports/html/assets/recording.js reads the values in this order.
void Frames::describe(const PartitionFacts& partition, const Track& track) {
  const auto exists = [](const ReplicaFacts& replica) { return replica.exists; };
  values_ = {partition.leader, partition.leader_epoch, std::ranges::count_if(partition.replicas, exists)};
  for (const ReplicaFacts& replica : partition.replicas) {
    if (!replica.exists) continue;
    const auto cleaned = track.cleaned_to.find(replica.host);
    const std::span all_epochs{replica.log.runs()};
    const std::span epochs = all_epochs.last(std::min(all_epochs.size(), most_epochs_in_a_log));
    values_.insert(values_.end(),
                   {replica.host, contains(partition.isr, facts_.hosts[replica.host].broker) ? 1 : 0, replica.start,
                    replica.local_start, replica.log.end(), replica.high_watermark,
                    cleaned == track.cleaned_to.end() ? Offset{0} : std::min(cleaned->second, replica.log.end()),
                    std::ssize(epochs)});
    for (const LogEpochs::Run& run : epochs) values_.insert(values_.end(), {run.start, run.epoch});
  }
  values_.push_back(std::ssize(track.groups));
  for (const auto& [group, place] : track.groups) {
    values_.insert(values_.end(), {group, place.committed, place.worked_to});
  }
}

bool Frames::stands_for_its_time(const Frame& frame, sim::Instant next) const {
  return frame.pinned || frame.at.time_since_epoch() / resolution_ != next.time_since_epoch() / resolution_;
}

void Frames::take(PartitionId id, sim::Instant at, bool pinned) {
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

std::vector<Timeline::Partition> Frames::finish() {
  std::vector<Timeline::Partition> all;
  all.reserve(tracks_.size());
  for (auto& [id, track] : tracks_) {
    const PartitionFacts& partition = facts_.partitions[id];
    all.push_back({id, facts_.text_of(partition.name), partition.deleted_at, std::move(track.frames)});
  }
  std::ranges::stable_sort(all, {}, [this](const Timeline::Partition& each) {
    return std::pair{facts_.partitions[each.id].truncations.empty(), -facts_.partitions[each.id].committed.end()};
  });
  return all;
}

}  // namespace klamm::check
