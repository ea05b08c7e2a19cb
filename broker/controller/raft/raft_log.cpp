#include "broker/controller/raft/raft_log.h"

#include <algorithm>
#include <utility>

#include "protocol/records/batch.h"
#include "sim/defect.h"

namespace klamm::broker::raft {
namespace {

// Each start of a node replays what follows the snapshot. Kafka lets 20 MB gather, which would cost more than all else.
constexpr size_t bytes_between_snapshots = 64 << 10;
// What replaying a batch costs beside its records.
constexpr size_t weight_of_a_batch = 512;
// So that a node that is only a moment behind needs no snapshot.
constexpr size_t batches_kept = 16;

}  // namespace

std::vector<Batch> split_batches(const sim::Bytes& bytes) {
  std::vector<Batch> batches;
  size_t position = 0;
  for (const protocol::BatchView batch : protocol::Batches(bytes)) {
    if (!batch.is_intact()) break;
    batches.push_back(
        {batch.leader_epoch(), batch.base_offset(), batch.next_offset(), bytes.slice(position, batch.size())});
    position += batch.size();
  }
  return batches;
}

LogPosition RaftLog::end() const {
  return batches_.empty() ? start() : LogPosition{batches_.back().epoch, batches_.back().end_offset};
}

LogPosition RaftLog::end_of(Epoch epoch) const {
  const auto after =
      std::partition_point(batches_.begin(), batches_.end(), [&](const Batch& batch) { return batch.epoch <= epoch; });
  if (after == batches_.begin()) return epoch >= start().epoch ? start() : LogPosition{};
  return {std::prev(after)->epoch, std::prev(after)->end_offset};
}

std::span<const Batch> RaftLog::read(Offset from, Offset to) const {
  const auto first = std::partition_point(batches_.begin(), batches_.end(),
                                          [&](const Batch& batch) { return batch.base_offset < from; });
  const auto last =
      std::partition_point(first, batches_.end(), [&](const Batch& batch) { return batch.end_offset <= to; });
  return {first, last};
}

bool RaftLog::accepts(const Batch& batch) const {
  const LogPosition last = end();
  return batch.base_offset == last.offset && batch.end_offset > batch.base_offset && batch.epoch >= last.epoch;
}

void RaftLog::append(Batch batch) {
  KLAMM_ASSERT(accepts(batch));
  batches_.push_back(std::move(batch));
}

std::span<const Batch> RaftLog::due_for_snapshot(Offset committed) const {
  std::span<const Batch> old = read(start().offset, committed);
  old = old.first(old.size() - std::min(old.size(), batches_kept));
  size_t weight = 0;
  for (const Batch& batch : old) weight += batch.bytes.size() + weight_of_a_batch;
  // Writing snapshots must not cost more than the log that they save.
  return weight >= std::max(bytes_between_snapshots, snapshot_.bytes.size()) ? old : std::span<const Batch>{};
}

void RaftLog::compact(Snapshot snapshot) {
  const std::span<const Batch> covered = read(start().offset, snapshot.end.offset);
  KLAMM_ASSERT(!covered.empty() && snapshot.end == (LogPosition{covered.back().epoch, covered.back().end_offset}));
  batches_.erase(batches_.begin(), batches_.begin() + std::ssize(covered));
  snapshot_ = std::move(snapshot);
  saved_batches_ = 0;
}

void RaftLog::reset(Snapshot snapshot) {
  batches_.clear();
  snapshot_ = std::move(snapshot);
  saved_batches_ = 0;
}

void RaftLog::truncate_to(Offset offset) {
  if (offset < start().offset) return reset({});
  while (!batches_.empty() && batches_.back().end_offset > offset) batches_.pop_back();
  saved_batches_ = std::min(saved_batches_, batches_.size());
}

}  // namespace klamm::broker::raft
