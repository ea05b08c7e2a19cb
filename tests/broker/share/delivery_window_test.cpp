#include "broker/share/leader/delivery_window.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "broker/share/coordinator/share_records.h"
#include "sim/random.h"

namespace klamm::broker {
namespace {

using namespace protocol;

constexpr int64_t log_size = 300;

std::vector<DeliveryWindow::LogBatch> log_from(Offset offset, int64_t batch_size) {
  std::vector<DeliveryWindow::LogBatch> batches;
  for (int64_t first = offset / batch_size * batch_size; first < log_size; first += batch_size)
    batches.push_back({Offset::of(first), Offset::of(first + batch_size - 1)});
  return batches;
}

DeliveryWindow window_from_zero() { return DeliveryWindow::restore(0, {}).value(); }

// "0-9x1 10-10x2"
std::string fetch_text(DeliveryWindow& window, std::span<const DeliveryWindow::LogBatch> batches,
                       const DeliveryLimits& limits = {}, int64_t max_records = 1) {
  std::string text;
  for (const auto& [first, last, count] : window.acquire({1, false, max_records, 500, batches}, limits, {}))
    text +=
        (text.empty() ? "" : " ") + std::to_string(first) + "-" + std::to_string(last) + "x" + std::to_string(count);
  return text;
}

// One state for each offset, with none of the window's runs, batches or start. It follows the window's choice of what
// to hand out, and predicts all else. Beside it is what a share coordinator would have stored.
class QueueModel {
 public:
  explicit QueueModel(uint64_t seed) : random_(seed, "queue") {
    limits_ = {.max_deliveries = random_.between(2, 6),
               .max_in_flight = random_.between(20, 120),
               .throttles = random_.chance(0.7),
               .caps_fetch = random_.chance(0.7),
               .closing_counts = random_.chance(0.7)};
  }

  void step() {
    const int64_t draw = random_.between(0, 99);
    if (draw < 35) {
      fetch();
    } else if (draw < 65) {
      acknowledge();
    } else if (draw < 90) {
      settle(random_.chance(0.85));
    } else if (draw < 93) {
      close_session();
    } else if (draw < 99) {
      pass(sim::millis(random_.between(0, 20'000)));
    } else {
      change_leader();
    }
    int32_t complete = 0;
    for (int64_t offset = 0; offset < log_size; ++offset) {
      ASSERT_TRUE(offset >= window_.start() || (records_[offset].is_complete() && !records_[offset].change)) << offset;
      complete += offset >= window_.start() && records_[offset].is_complete() ? 1 : 0;
    }
    ASSERT_EQ(window_.complete_count(), complete);
    ASSERT_EQ(window_.next_offset(), std::ranges::find_if(records_, &Record::is_free) - records_.begin());
  }

  // Without any acknowledgement, locks that run out use up every record's deliveries.
  void drain() {
    while (!changes_.empty()) settle(false);
    for (int round = 0; round < 6 * log_size && window_.start() < log_size; ++round) {
      fetch();
      pass(limits_.lock_duration);
    }
    EXPECT_EQ(window_.start(), log_size);
  }

 private:
  struct Record {
    DeliveryState state = DeliveryState::available;
    int16_t count = 0;
    int64_t holder = 0;
    sim::Instant until = {};
    uint64_t change = 0;
    int16_t count_when_held = 0;

    bool is_free() const { return state == DeliveryState::available && change == 0; }
    bool is_complete() const { return state >= DeliveryState::acknowledged; }
    bool is_held_by(int64_t member) const { return state == DeliveryState::acquired && holder == member; }
  };

  DeliveryState given_back(const Record& record) const {
    return record.count < limits_.max_deliveries ? DeliveryState::available : DeliveryState::archived;
  }

  void fetch() {
    const Offset next = window_.next_offset();
    if (!window_.has_room(limits_) || next == log_size) return;
    const Offset end = window_.end();
    const auto batches = log_from(next, batch_size_);
    const DeliveryWindow::Demand demand{random_.between(1, 3), random_.chance(0.5), random_.between(1, 40),
                                        random_.between(1, 30), batches};
    const DeliveryWindow::Acquired acquired = window_.acquire(demand, limits_, now_);
    ASSERT_FALSE(acquired.empty());
    ASSERT_EQ(acquired.front().first_offset, next);
    int64_t taken = 0;
    for (const auto& [first, last, count] : acquired) {
      for (int64_t offset = first; offset <= last; ++offset, ++taken) {
        Record& record = records_.at(offset);
        ASSERT_TRUE(record.is_free()) << offset;
        ASSERT_EQ(count, record.count + 1);
        ASSERT_LE(count, limits_.max_deliveries);
        record = {DeliveryState::acquired, count, demand.holder, now_ + limits_.lock_duration, 0, count};
      }
    }
    ASSERT_TRUE(!demand.is_record_limit || taken <= demand.max_records);
    ASSERT_TRUE(!limits_.caps_fetch || window_.end() == end ||
                window_.end() - window_.start() < limits_.max_in_flight + batch_size_);
  }

  void acknowledge() {
    const int64_t holder = random_.between(1, 3);
    int64_t first =
        std::ranges::find_if(records_, [&](auto& one) { return one.is_held_by(holder); }) - records_.begin();
    if (first == log_size || random_.chance(0.1)) first = random_.between(0, log_size - 1);
    const int64_t last = std::min(first + random_.between(0, 8), log_size - 1);
    AcknowledgementBatch batch{Offset::of(first), Offset::of(last)};
    batch.acknowledge_types.resize(random_.chance(0.5) ? 1 : last - first + 1);
    for (AcknowledgeType& type : batch.acknowledge_types) type = static_cast<AcknowledgeType>(random_.between(0, 4));

    const int64_t from = std::max<int64_t>(first, window_.start());
    bool holds_all = true;
    for (int64_t offset = from; offset <= last; ++offset) holds_all = holds_all && records_[offset].is_held_by(holder);
    // A renewal outlasts the failure of its request.
    if (!holds_all) std::ranges::replace(batch.acknowledge_types, AcknowledgeType::renew, AcknowledgeType::accept);
    const DeliveryWindow::Change change = window_.acknowledge(holder, {&batch, 1}, limits_, now_);
    // Offsets that a new leader knows nothing of are passed over.
    if (!holds_all && change.error == ErrorCode::none) {
      ASSERT_TRUE(has_changed_leader_);
    }
    ASSERT_TRUE(!holds_all || change.error == ErrorCode::none);
    if (change.error != ErrorCode::none) return;
    for (int64_t offset = from; offset <= last; ++offset) {
      Record& record = records_[offset];
      if (record.is_free() && record.count == 0) continue;
      ASSERT_TRUE(record.is_held_by(holder));
      const AcknowledgeType type = batch.acknowledge_types[(offset - first) % batch.acknowledge_types.size()];
      if (type == AcknowledgeType::renew) {
        record.until = now_ + limits_.lock_duration;
        continue;
      }
      record.change = change.id;
      record.state = type == AcknowledgeType::accept ? DeliveryState::acknowledged : DeliveryState::archived;
      if (type == AcknowledgeType::release) record.state = given_back(record);
    }
    begin_write(change);
  }

  void close_session() {
    const int64_t holder = random_.between(1, 3);
    const DeliveryWindow::Change change = window_.release(holder, limits_);
    for (Record& record : records_) {
      if (!record.is_held_by(holder)) continue;
      if (!limits_.closing_counts) --record.count;
      record.change = change.id;
      record.state = given_back(record);
    }
    begin_write(change);
  }

  void begin_write(const DeliveryWindow::Change& change) {
    int64_t written = 0;
    for (const auto& [first, last, state, count] : change.batches) {
      for (int64_t offset = first; offset <= last; ++offset, ++written)
        ASSERT_TRUE(records_[offset].state == state && records_[offset].count == count) << offset;
    }
    ASSERT_EQ(written, std::ranges::count(records_, change.id, &Record::change));
    if (written > 0) changes_.push_back({change.id, {.start_offset = window_.start(), .batches = change.batches}});
  }

  void settle(bool is_stored) {
    if (changes_.empty()) return;
    const auto [id, update] = changes_.front();
    changes_.erase(changes_.begin());
    window_.settle(id, is_stored, limits_, now_);
    if (is_stored) apply_update(update, stored_);
    for (int64_t offset = 0; offset < log_size; ++offset) {
      Record& record = records_[offset];
      if (record.change != id) continue;
      record.change = 0;
      if (is_stored) {
        is_accepted_[offset] = record.state == DeliveryState::acknowledged;
      } else {
        record.count = record.count_when_held;
        record.state = record.until <= now_ ? given_back(record) : DeliveryState::acquired;
      }
    }
  }

  void pass(sim::Duration time) {
    now_ += time;
    apply_update({.batches = window_.expire(limits_, now_)}, stored_);
    window_.advance();
    for (Record& record : records_) {
      if (record.state == DeliveryState::acquired && record.until <= now_) record.state = given_back(record);
    }
    ASSERT_GT(window_.next_expiry(), now_);
  }

  void change_leader() {
    has_changed_leader_ = true;
    changes_.clear();
    window_ = DeliveryWindow::restore(stored_.start_offset, stored_.batches).value();
    records_.assign(log_size, {});
    for (int64_t offset = 0; offset < stored_.start_offset; ++offset) records_[offset].state = DeliveryState::archived;
    for (const auto& [first, last, state, count] : stored_.batches)
      std::fill(records_.begin() + first, records_.begin() + last + 1, Record{state, count});
    // Before 4.2 a delivery could be taken back, and the higher count that was stored earlier then wins.
    for (int64_t offset = 0; offset < log_size && limits_.closing_counts; ++offset)
      ASSERT_TRUE(!is_accepted_[offset] || records_[offset].is_complete()) << offset;
  }

  sim::Random random_;
  int64_t batch_size_ = random_.chance(0.5) ? 3 : 10;
  DeliveryLimits limits_;
  sim::Instant now_;
  DeliveryWindow window_ = window_from_zero();
  std::vector<Record> records_ = std::vector<Record>(log_size);
  std::vector<bool> is_accepted_ = std::vector<bool>(log_size);
  std::vector<std::pair<uint64_t, ShareUpdate>> changes_;
  ShareSnapshot stored_{.start_offset = 0};
  bool has_changed_leader_ = false;
};

TEST(DeliveryWindow, AgreesWithOneStateForEachOffset) {
  for (uint64_t seed = 1; seed <= 25 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    QueueModel model{seed};
    for (int step = 0; step < 400 && !HasFailure(); ++step) model.step();
    model.drain();
  }
}

TEST(DeliveryWindow, HalvesTheLotsOfRecordsThatKeepFailing) {
  for (const bool throttles : {true, false}) {
    const DeliveryLimits limits{.throttles = throttles};
    DeliveryWindow window = window_from_zero();
    std::string lots;
    for (int delivery = 1; delivery <= 5; ++delivery) {
      lots += fetch_text(window, log_from(0, 20), limits) + ",";
      window.expire(limits, sim::Instant{limits.lock_duration});
    }
    EXPECT_EQ(lots, throttles ? "0-19x1,0-19x2,0-19x3,0-9x4,0-0x5," : "0-19x1,0-19x2,0-19x3,0-19x4,0-19x5,");
  }
}

TEST(DeliveryWindow, PassesOverAbortedCompactedAndDeletedRecords) {
  DeliveryWindow window = window_from_zero();
  std::vector<DeliveryWindow::LogBatch> log{{5, 9}, {10, 14, true}, {15, 15}, {20, 29}};
  EXPECT_EQ(fetch_text(window, log, {}, 500), "5-9x1 15-29x1");
  EXPECT_EQ(window.start(), 5);
  window.expire({}, sim::Instant{1min});
  window.skip_to(7);
  EXPECT_EQ(window.next_offset(), 7);
  EXPECT_EQ(fetch_text(window, std::span{log}.last(1)), "20-29x2");
  window.advance();
  EXPECT_EQ(window.start(), 20);

  window.skip_to(25);
  const AcknowledgementBatch all{20, 29, {AcknowledgeType::accept}};
  window.settle(window.acknowledge(1, {&all, 1}, {}, {}).id, true, {}, {});
  EXPECT_EQ(window.start(), 25);
  window.expire({}, sim::Instant{1min});
  window.advance();
  EXPECT_EQ(window.start(), 30);
}

}  // namespace
}  // namespace klamm::broker
