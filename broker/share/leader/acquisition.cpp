// Which of the records that a fetch has read it gets.
#include <algorithm>

#include "broker/share/leader/delivery_window.h"
#include "sim/defect.h"

namespace klamm::broker {

using namespace protocol;

struct DeliveryWindow::Taking {
  const Demand& demand;
  const DeliveryLimits& limits;
  sim::Instant locked_until;
  int64_t room;  // whole batches can take it below zero
  Acquired acquired = {};

  void lock(Offset first, Run& run, bool may_join_last) {
    KLAMM_ASSERT(run.is_free());
    run.state = DeliveryState::acquired;
    run.holder = demand.holder;
    run.locked_until = locked_until;
    ++run.deliveries;
    room -= run.last - first + 1;
    if (may_join_last && acquired.back().last_offset + 1 == first && acquired.back().delivery_count == run.deliveries) {
      acquired.back().last_offset = run.last;
    } else {
      acquired.push_back({first, run.last, run.deliveries});
    }
  }
};

DeliveryWindow::Acquired DeliveryWindow::acquire(const Demand& demand, const DeliveryLimits& limits, sim::Instant now) {
  if (demand.batches.empty() || demand.max_records <= 0) return {};
  const Offset wanted = next_offset();
  const Offset base = std::max(demand.batches.front().first, start_);
  Offset last = demand.batches.back().last;
  Taking taking{demand, limits, now + limits.lock_duration, demand.max_records};
  if (limits.caps_fetch) {
    taking.room = std::min(taking.room, limits.max_in_flight - (end_ - start_));
    // A full window still gives out again what is in it.
    if (taking.room <= 0) {
      taking.room = std::min(demand.max_records, end_ - wanted);
      last = std::min(last, end_ - 1);
    }
  }
  if (wanted < base && wanted < end_) forget_compacted(wanted, base - 1);

  for (Offset next = base; taking.room > 0 && next < end_;) {
    const auto entry = split(next);
    if (entry->first > last) break;
    const Offset first = entry->first;
    const Offset until = std::min(entry->second.batch_last, last);
    if (entry->second.is_unseen) {
      take_new(first, until, taking);
    } else {
      take_again(first, until, taking);
    }
    next = until + 1;
  }
  if (taking.room > 0 && std::max(base, end_) <= last) take_new(std::max(base, end_), last, taking);
  archive_aborted(taking);
  return std::move(taking.acquired);
}

// Records that were to go out again, and that the log no longer has.
void DeliveryWindow::forget_compacted(Offset first, Offset last) {
  auto [entry, end] = cut(first, last);
  while (entry != end) {
    if (entry->second.is_free()) entry->second.state = DeliveryState::archived;
    entry = entry->second.is_unseen ? runs_.erase(entry) : std::next(entry);
  }
}

void DeliveryWindow::take_new(Offset first, Offset last, Taking& taking) {
  const Demand& demand = taking.demand;
  if (taking.room <= last - first) {
    const Offset enough = first + (taking.room - 1);
    const auto batch = std::ranges::find_if(demand.batches, [&](const LogBatch& one) { return one.last >= enough; });
    last = batch->first <= enough ? std::min(batch->last, last) : enough;
  }
  const auto unseen = cut(first, last);
  runs_.erase(unseen.begin(), unseen.end());
  if (runs_.empty() || first < runs_.begin()->first) start_ = first;
  end_ = std::max(end_, last + 1);

  const auto add_batch = [&](Offset from, Offset to) {
    Run& run = runs_.emplace(from, Run{to, from, to}).first->second;
    if (demand.is_record_limit && taking.room <= to - from) split(from + taking.room);
    taking.lock(from, run, false);
  };
  for (const LogBatch& batch : demand.batches) {
    if (demand.is_record_limit || batch.first > last) break;
    if (batch.first - first < std::max<int64_t>(demand.batch_size, 1)) continue;
    add_batch(first, batch.first - 1);
    first = batch.first;
  }
  add_batch(first, last);
}

// The free records of one batch. To find the one that keeps failing, those with half their deliveries behind them go
// without any others, in lots that halve each time, and the last time one by one.
void DeliveryWindow::take_again(Offset first, Offset last, Taking& taking) {
  const int64_t most_deliveries = taking.limits.max_deliveries;
  const int64_t suspect_from = std::max<int64_t>(2, (most_deliveries + 1) / 2);
  const auto runs = cut(first, last);
  const auto is_suspect = [&](const Runs::value_type& entry) {
    return taking.limits.throttles && entry.second.is_free() && entry.second.deliveries >= suspect_from;
  };
  const bool is_throttled = std::ranges::any_of(runs, is_suspect);
  if (is_throttled && !taking.acquired.empty()) {
    taking.room = 0;
    return;
  }
  int64_t taken = 0;
  int64_t lot = 0;
  for (auto& entry : runs) {
    Run& run = entry.second;
    if (!run.is_free()) continue;
    const bool is_last_chance = is_suspect(entry) && most_deliveries > 2 && run.deliveries == most_deliveries - 1;
    if (is_last_chance && taken > 0) break;
    if (lot == 0 && is_suspect(entry)) {
      const int64_t halvings = std::min<int64_t>(run.deliveries - suspect_from + 1, 62);
      lot = std::max<int64_t>(1, (run.batch_last - run.batch_first + 1) >> halvings);
    }
    int64_t most = is_last_chance ? 1 : INT64_MAX;
    if (taking.demand.is_record_limit) most = std::min(most, taking.room);
    if (taken < lot) most = std::min(most, lot - taken);
    const int64_t size = run.last - entry.first + 1;
    if (most < size) split(entry.first + most);
    taking.lock(entry.first, run, taken > 0);
    taken += size;
    if (most <= size) break;
  }
  if (is_throttled) taking.room = 0;
}

// Under read_committed the broker leaves out aborted records, where a plain consumer does so itself.
void DeliveryWindow::archive_aborted(Taking& taking) {
  const std::span<const LogBatch> batches = taking.demand.batches;
  if (std::ranges::none_of(batches, &LogBatch::is_aborted)) return;
  auto batch = batches.begin();
  for (auto rest : std::exchange(taking.acquired, {})) {
    for (; batch != batches.end() && batch->first <= rest.last_offset; ++batch) {
      if (batch->is_aborted && batch->last >= rest.first_offset) {
        const Offset first = std::max(batch->first, rest.first_offset);
        const Offset last = std::min(batch->last, rest.last_offset);
        for (auto& entry : cut(first, last)) entry.second.state = DeliveryState::archived;
        if (rest.first_offset < first) taking.acquired.push_back({rest.first_offset, first - 1, rest.delivery_count});
        rest.first_offset = last + 1;
      }
      if (batch->last > rest.last_offset) break;
    }
    if (rest.first_offset <= rest.last_offset) taking.acquired.push_back(rest);
  }
}

}  // namespace klamm::broker
