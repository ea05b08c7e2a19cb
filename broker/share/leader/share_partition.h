// A share-partition on its leader: ties its window to the log, the clock and the share coordinator. Nothing here
// blocks.
//
// It loads its state, serves, and ends when this broker stops leading or the coordinator fences it. A later fetch then
// makes a new one, which knows nothing of who held what.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "broker/replication/partition.h"
#include "broker/share/leader/delivery_window.h"
#include "broker/share/persister.h"
#include "broker/share/share_key.h"
#include "broker/share/share_settings.h"

namespace klamm::broker {

class SharePartition final : public std::enable_shared_from_this<SharePartition>, private PartitionWatcher {
 public:
  using Done = std::function<void(ErrorCode)>;
  using Answer = protocol::ShareFetchResponse::Partition;

  SharePartition(Broker& broker, Persister& persister, ShareKey key, Partition& partition);
  ~SharePartition() override;

  void load();
  void end();
  bool has_ended() const { return has_ended_; }
  // Why it ended without having loaded, if it did.
  ErrorCode load_error() const { return load_error_; }

  // The signal is notified whenever a fetch might find more.
  void add_waiter(sim::Signal& signal) { waiters_.push_back(&signal); }
  void remove_waiter(sim::Signal& signal) { std::erase(waiters_, &signal); }

  bool may_fetch();
  // The next two need may_fetch. This is `unlimited` if a fetch is to be answered at once.
  int64_t fetchable_bytes();
  // A batch that is larger than `max_bytes` comes only if `is_first`.
  Answer fetch(DeliveryWindow::Demand demand, int64_t max_bytes, bool is_first);

  // `done` is called once the coordinator has the change, or at once if there is none.
  void acknowledge(DeliveryWindow::Holder holder, std::span<const protocol::AcknowledgementBatch> batches,
                   const Done& done);
  void release(DeliveryWindow::Holder holder);

 private:
  void on_change(PartitionChange change) override;

  ErrorCode restore(const protocol::ReadShareGroupStateResponse::Partition& stored);
  std::optional<Offset> reset_offset();
  ReadResult read_enough(int64_t max_records, int64_t max_bytes, bool is_first);
  bool is_in_object_store() const;
  bool has_read_from_object_store();
  void store(DeliveryWindow::Change change, const Done& done);
  void write(DeliveryWindow::StateBatches batches, Done done);
  void expire_locks();
  void arm_lock_timer();
  void wake_fetches();
  const DeliveryLimits& limits() { return settings_.now().delivery; }

  Broker& broker_;
  Persister& persister_;
  ShareKey key_;
  Partition& partition_;
  ShareSettings settings_;
  LeaderEpoch leader_epoch_;
  int32_t state_epoch_ = 0;
  std::optional<DeliveryWindow> window_;
  bool has_ended_ = false;
  ErrorCode load_error_ = ErrorCode::none;
  std::vector<sim::Signal*> waiters_;
  sim::Timer lock_timer_;
  // With tiered storage: the last read of the object store, and where it began.
  std::optional<ReadResult> remote_read_;
  Offset remote_read_from_ = 0;
  sim::Task remote_reader_;
};

}  // namespace klamm::broker
