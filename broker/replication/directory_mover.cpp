#include "broker/replication/directory_mover.h"

#include <algorithm>

#include "broker/log/log_manager.h"
#include "broker/replication/truncation.h"
#include "protocol/records/batch.h"

namespace klamm::broker {
namespace {

constexpr int64_t copied_bytes_per_microsecond = 100;

// A future log found at start-up may hold records that the current log has lost or truncated since.
void reconcile(Log& future, const Log& current) {
  while (future.is_online() && future.latest_epoch() != protocol::no_leader_epoch) {
    const Truncation truncation = find_truncation(future, current.end_offset_for_epoch(future.latest_epoch()));
    future.truncate_to(std::min(truncation.offset, current.log_end_offset()));
    if (truncation.is_final) return;
  }
}

}  // namespace

DirectoryMover::DirectoryMover(Broker& broker, const ReplicationConfig& config,
                               std::function<void(Partition&)> on_moved)
    : broker_(broker), config_(config), on_moved_(std::move(on_moved)) {}

void DirectoryMover::add(Partition& partition) {
  reconcile(*broker_.logs->future_of(*partition.log()), *partition.log());
  if (std::find(moving_.begin(), moving_.end(), &partition) == moving_.end()) moving_.push_back(&partition);
  if (!task_.running()) task_ = broker_.host.spawn([this] { run(); });
}

// One at a time, as in Kafka, so that each frees its old space as early as it can.
void DirectoryMover::run() {
  while (!moving_.empty()) {
    if (copy_some(*moving_.front())) moving_.erase(moving_.begin());
  }
}

bool DirectoryMover::copy_some(Partition& partition) {
  Log* current = partition.log();
  Log* future = current ? broker_.logs->future_of(*current) : nullptr;
  if (!future || !current->is_online()) return true;
  if (!future->is_online()) {
    // Left in place, it would keep the cleaner from this log for good.
    broker_.logs->remove_future(*current);
    return true;
  }

  if (future->log_end_offset() < current->local_log_start_offset() ||
      future->log_end_offset() > current->log_end_offset()) {
    future->restart_beside(*current);
    if (!current->is_online() || !future->is_online()) return false;
  }
  if (future->log_end_offset() == current->log_end_offset()) {
    future->set_high_watermark(current->high_watermark());
    future->advance_log_start(current->log_start_offset(), protocol::events::LogStartReason::follow_leader);
    // An epoch without records is in no batch, yet followers ask about it.
    if (current->latest_epoch() > future->latest_epoch()) future->assign_epoch_start(current->latest_epoch());
    if (!future->is_online()) return false;
    partition.set_log(broker_.logs->promote_future(*current));
    on_moved_(partition);
    return true;
  }

  const sim::Bytes records =
      current->read(future->log_end_offset(), config_.fetch_partition_max_bytes, Isolation::log_end, true).records;
  const bool is_readable = protocol::whole_batch_size(records.span()) > 0;
  if (is_readable) {
    const Offset base_offset = protocol::BatchView(records.data()).base_offset();
    if (base_offset < future->log_end_offset()) future->truncate_fully_and_start_at(base_offset);
  }
  if (!is_readable || future->append_as_follower(records.span()).error != ErrorCode::none) {
    // A move to another directory may have replaced this one while the append waited for the disk.
    if (broker_.logs->future_of(*current) != future) return false;
    broker_.logs->remove_future(*current);
    return true;
  }
  if (future->log_end_offset() != current->log_end_offset()) {
    broker_.host.sleep(sim::Duration{1 + static_cast<int64_t>(records.size()) / copied_bytes_per_microsecond});
  }
  return false;
}

}  // namespace klamm::broker
