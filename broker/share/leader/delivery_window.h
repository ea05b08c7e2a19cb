// What has become of the records in flight in one share-partition. It reads no log, clock or network.
//
//   available --acquire--> acquired --accept--> acknowledged
//       ^                     |------reject, gap--> archived
//       '--release, timeout---'  (archived instead, once the deliveries are used up)
//
// Everything below `start` is done with, and nothing from `end` on has been handed out.
#pragma once

#include <map>
#include <optional>
#include <ranges>
#include <span>
#include <vector>

#include "protocol/messages/share_fetch.h"
#include "sim/time.h"

namespace klamm::broker {

struct DeliveryLimits {
  int64_t max_deliveries = 5;
  int64_t max_in_flight = 2000;
  sim::Duration lock_duration = 30s;
  bool may_renew = true;
  bool throttles = true;       // Rule::share_deliveries_are_throttled
  bool caps_fetch = true;      // Rule::share_window_caps_fetch
  bool closing_counts = true;  // Rule::closed_share_session_counts_delivery
};

class DeliveryWindow {
 public:
  using Offset = protocol::Offset;
  using Holder = int64_t;  // stands for a member's id
  using Acquired = std::vector<protocol::ShareFetchResponse::AcquiredRecords>;
  using StateBatches = std::vector<protocol::StateBatch>;

  struct LogBatch {
    Offset first;
    Offset last;
    bool is_aborted = false;
  };
  // What one fetch wants, and what the log gave for next_offset().
  struct Demand {
    Holder holder = 0;
    bool is_record_limit = false;  // else max_records is rounded up to whole batches
    int64_t max_records = 0;
    int64_t batch_size = 0;
    std::span<const LogBatch> batches = {};
  };
  // Its records are frozen until it is settled. With an error or without batches, there is nothing to settle.
  struct Change {
    protocol::ErrorCode error = protocol::ErrorCode::none;
    uint64_t id = 0;
    StateBatches batches = {};
  };

  // From what the share coordinator has. Nothing if that makes no sense.
  static std::optional<DeliveryWindow> restore(Offset start, const StateBatches& stored);

  Offset start() const { return start_; }
  Offset end() const { return end_; }
  // The acknowledged and archived records from the start on.
  int32_t complete_count() const;
  // Where the next fetch reads.
  Offset next_offset() const;
  bool has_room(const DeliveryLimits& limits) const {
    return end_ - start_ < limits.max_in_flight || next_offset() < end_;
  }
  // Instant::max() if no lock runs.
  sim::Instant next_expiry() const;

  Acquired acquire(const Demand& demand, const DeliveryLimits& limits, sim::Instant now);
  // All or nothing, except that renewals stay.
  Change acknowledge(Holder holder, std::span<const protocol::AcknowledgementBatch> batches,
                     const DeliveryLimits& limits, sim::Instant now);
  // Gives back all that a member holds.
  Change release(Holder holder, const DeliveryLimits& limits);
  // A change that could not be stored is undone.
  void settle(uint64_t change, bool is_stored, const DeliveryLimits& limits, sim::Instant now);
  // Ends the locks that have run out. That holds at once, whether or not it can be stored.
  StateBatches expire(const DeliveryLimits& limits, sim::Instant now);
  // Moves the start past what is complete.
  void advance();
  // The records below are gone from the log. Those that are held can no longer be acknowledged, and until their locks
  // end they keep the start from moving on.
  void skip_to(Offset log_start);

 private:
  // Neighbouring records of one batch that are alike in every way. A batch is what was first acquired together.
  struct Run {
    Offset last;
    Offset batch_first;
    Offset batch_last;
    protocol::DeliveryState state = protocol::DeliveryState::available;
    int16_t deliveries = 0;
    // It lay between two stored batches, so nothing is known of it. It is cut into batches like new records.
    bool is_unseen = false;
    bool is_deleted = false;  // it lies below the start
    Holder holder = 0;
    sim::Instant locked_until = sim::Instant::max();
    uint64_t change = 0;  // the one that is being stored
    int16_t deliveries_before_change = 0;

    bool is_free() const { return state == protocol::DeliveryState::available && change == 0; }
    bool is_held() const { return state == protocol::DeliveryState::acquired; }
    bool is_complete() const { return state >= protocol::DeliveryState::acknowledged; }
    void give_back(const DeliveryLimits& limits);
  };
  // By first offset. Offsets that compaction removed before they were read are in none.
  using Runs = std::map<Offset, Run>;
  struct Taking;

  explicit DeliveryWindow(Offset start) : start_(start), end_(start) {}

  // delivery_window.cpp
  Runs::iterator split(Offset at);
  std::ranges::subrange<Runs::iterator> cut(Offset first, Offset last);
  const Run* known_run_up_to(Offset offset) const;
  protocol::ErrorCode acknowledge(Holder holder, const protocol::AcknowledgementBatch& batch,
                                  const DeliveryLimits& limits, sim::Instant now, Change& change);
  static void note(const Runs::value_type& entry, StateBatches& batches);

  // acquisition.cpp
  void forget_compacted(Offset first, Offset last);
  void take_new(Offset first, Offset last, Taking& taking);
  void take_again(Offset first, Offset last, Taking& taking);
  void archive_aborted(Taking& taking);

  Offset start_;
  Offset end_;
  Runs runs_;
  uint64_t changes_ = 0;
};

}  // namespace klamm::broker
