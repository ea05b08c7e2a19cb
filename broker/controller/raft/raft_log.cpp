#include "broker/controller/raft/raft_log.h"

#include <algorithm>
#include <utility>

#include "protocol/records/batch.h"
#include "sim/defect.h"

namespace klamm::broker::raft {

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
  return batches_.empty() ? LogPosition{} : LogPosition{batches_.back().epoch, batches_.back().end_offset};
}

LogPosition RaftLog::end_of(Epoch epoch) const {
  const auto after =
      std::partition_point(batches_.begin(), batches_.end(), [&](const Batch& batch) { return batch.epoch <= epoch; });
  if (after == batches_.begin()) return {};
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

void RaftLog::truncate_to(Offset offset) {
  while (!batches_.empty() && batches_.back().end_offset > offset) batches_.pop_back();
  saved_batches_ = std::min(saved_batches_, batches_.size());
}

}  // namespace klamm::broker::raft
