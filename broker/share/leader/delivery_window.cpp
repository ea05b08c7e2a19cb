// Acknowledgements, locks and the start. Handing records out is in acquisition.cpp.
#include "broker/share/leader/delivery_window.h"

#include <algorithm>

#include "sim/defect.h"

namespace klamm::broker {

using namespace protocol;

void DeliveryWindow::Run::give_back(const DeliveryLimits& limits) {
  state = is_deleted || deliveries >= limits.max_deliveries ? DeliveryState::archived : DeliveryState::available;
}

std::optional<DeliveryWindow> DeliveryWindow::restore(Offset start, const StateBatches& stored) {
  DeliveryWindow window{start};
  for (const auto& [first, last, state, deliveries] : stored) {
    const bool is_state =
        state == DeliveryState::archived || (state >= DeliveryState::available && state <= DeliveryState::acknowledged);
    if (start < 0 || first < window.end_ || last < first || last == INT64_MAX || !is_state) return std::nullopt;
    if (first > window.end_) {
      window.runs_.emplace(
          window.end_, Run{.last = first - 1, .batch_first = window.end_, .batch_last = first - 1, .is_unseen = true});
    }
    window.runs_.emplace(first, Run{last, first, last, state, deliveries});
    window.end_ = last + 1;
  }
  window.advance();
  return window;
}

int32_t DeliveryWindow::complete_count() const {
  int64_t count = 0;
  for (const auto& [first, run] : runs_) count += run.is_complete() && !run.is_deleted ? run.last - first + 1 : 0;
  return static_cast<int32_t>(count);
}

Offset DeliveryWindow::next_offset() const {
  for (const auto& [first, run] : runs_) {
    if (run.is_free()) return first;
  }
  return end_;
}

sim::Instant DeliveryWindow::next_expiry() const {
  sim::Instant earliest = sim::Instant::max();
  for (const auto& [first, run] : runs_) {
    if (run.is_held()) earliest = std::min(earliest, run.locked_until);
  }
  return earliest;
}

// The first run from `at` on, after cutting the one that spans it.
DeliveryWindow::Runs::iterator DeliveryWindow::split(Offset at) {
  const auto after = runs_.lower_bound(at);
  if (after == runs_.begin()) return after;
  Run& before = std::prev(after)->second;
  if (before.last < at) return after;
  const auto rest = runs_.emplace_hint(after, at, before);
  before.last = at - 1;
  return rest;
}

std::ranges::subrange<DeliveryWindow::Runs::iterator> DeliveryWindow::cut(Offset first, Offset last) {
  KLAMM_ASSERT(first <= last);
  const auto end = split(last + 1);
  return {split(first), end};
}

// The last that begins at or below the offset.
const DeliveryWindow::Run* DeliveryWindow::known_run_up_to(Offset offset) const {
  for (auto entry = runs_.upper_bound(offset); entry != runs_.begin();) {
    if (!(--entry)->second.is_unseen) return &entry->second;
  }
  return nullptr;
}

void DeliveryWindow::note(const Runs::value_type& entry, StateBatches& batches) {
  const auto& [first, run] = entry;
  StateBatch* last = batches.empty() ? nullptr : &batches.back();
  if (last && last->last_offset + 1 == first && last->delivery_state == run.state &&
      last->delivery_count == run.deliveries) {
    last->last_offset = run.last;
  } else {
    batches.push_back({first, run.last, run.state, run.deliveries});
  }
}

DeliveryWindow::Change DeliveryWindow::acknowledge(Holder holder, std::span<const AcknowledgementBatch> batches,
                                                   const DeliveryLimits& limits, sim::Instant now) {
  Change change{.id = ++changes_};
  for (const AcknowledgementBatch& batch : batches) {
    if (const ErrorCode error = acknowledge(holder, batch, limits, now, change); error != ErrorCode::none) {
      settle(change.id, false, limits, now);
      return {error};
    }
  }
  return change;
}

ErrorCode DeliveryWindow::acknowledge(Holder holder, const AcknowledgementBatch& batch, const DeliveryLimits& limits,
                                      sim::Instant now, Change& change) {
  // So an acknowledgement succeeds, however late it is, once the start has passed its records.
  if (batch.last_offset < start_) return ErrorCode::none;
  Offset first = std::max(batch.first_offset, start_);
  if (!known_run_up_to(first)) return ErrorCode::invalid_record_state;
  if (known_run_up_to(batch.last_offset)->last < batch.last_offset) return ErrorCode::invalid_request;

  const std::vector<AcknowledgeType>& types = batch.acknowledge_types;
  const auto type_at = [&](Offset offset) { return types[types.size() == 1 ? 0 : offset - batch.first_offset]; };
  for (Offset last = first; first <= batch.last_offset; first = ++last) {
    const AcknowledgeType type = type_at(first);
    if (types.size() == 1) last = batch.last_offset;
    while (last < batch.last_offset && type_at(last + 1) == type) ++last;
    for (auto& entry : cut(first, last)) {
      Run& run = entry.second;
      if (run.is_unseen) continue;
      if (!run.is_held() || run.holder != holder) return ErrorCode::invalid_record_state;
      if (type == AcknowledgeType::renew) {
        if (!limits.may_renew) return ErrorCode::invalid_record_state;
        run.locked_until = now + limits.lock_duration;
        continue;
      }
      run.change = change.id;
      run.deliveries_before_change = run.deliveries;
      run.state = type == AcknowledgeType::accept ? DeliveryState::acknowledged : DeliveryState::archived;
      if (type == AcknowledgeType::release) run.give_back(limits);
      note(entry, change.batches);
    }
  }
  return ErrorCode::none;
}

DeliveryWindow::Change DeliveryWindow::release(Holder holder, const DeliveryLimits& limits) {
  Change change{.id = ++changes_};
  for (auto& entry : runs_) {
    Run& run = entry.second;
    if (!run.is_held() || run.holder != holder) continue;
    run.change = change.id;
    run.deliveries_before_change = run.deliveries;
    if (!limits.closing_counts) --run.deliveries;
    run.give_back(limits);
    note(entry, change.batches);
  }
  return change;
}

void DeliveryWindow::settle(uint64_t change, bool is_stored, const DeliveryLimits& limits, sim::Instant now) {
  KLAMM_ASSERT(change != 0);
  for (auto& [first, run] : runs_) {
    if (run.change != change) continue;
    KLAMM_ASSERT(!run.is_held());
    run.change = 0;
    if (is_stored) continue;
    run.deliveries = run.deliveries_before_change;
    run.state = DeliveryState::acquired;
    if (run.locked_until <= now) run.give_back(limits);
  }
  if (is_stored) advance();
}

DeliveryWindow::StateBatches DeliveryWindow::expire(const DeliveryLimits& limits, sim::Instant now) {
  StateBatches batches;
  for (auto& entry : runs_) {
    if (!entry.second.is_held() || entry.second.locked_until > now) continue;
    entry.second.give_back(limits);
    note(entry, batches);
  }
  return batches;
}

void DeliveryWindow::advance() {
  while (!runs_.empty() && runs_.begin()->second.is_complete() && runs_.begin()->second.change == 0)
    runs_.erase(runs_.begin());
  start_ = std::max(start_, runs_.empty() ? end_ : runs_.begin()->first);
  KLAMM_ASSERT(start_ == end_ || (start_ < end_ && runs_.rbegin()->second.last + 1 == end_));
}

void DeliveryWindow::skip_to(Offset log_start) {
  if (log_start <= start_) return;
  const auto kept = split(log_start);
  for (auto entry = runs_.begin(); entry != kept;) {
    entry->second.is_deleted = true;
    entry = entry->second.is_held() ? std::next(entry) : runs_.erase(entry);
  }
  start_ = log_start;
  end_ = std::max(end_, start_);
}

}  // namespace klamm::broker
