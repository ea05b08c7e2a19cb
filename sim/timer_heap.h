// The queue of timers, ordered by due time and then by when they were armed.
#pragma once

#include <vector>

#include "sim/timer.h"

namespace klamm::sim {

// Most timers are timeouts that are cancelled or put off long before they are due. Those only change the
// Timer; its entry keeps its earlier place, and is corrected when it reaches the top.
class TimerHeap {
 public:
  // Call after arming.
  void update(Timer& timer) {
    if (timer.heap_index_ == Timer::not_queued) {
      entries_.emplace_back();
      sift_up(entries_.size() - 1, entry_for(timer));
    } else if (timer.due_ < entries_[timer.heap_index_].due) {
      sift_up(timer.heap_index_, entry_for(timer));
    }
  }

  void remove(Timer& timer) {
    const size_t index = timer.heap_index_;
    timer.heap_index_ = Timer::not_queued;
    const Entry last = entries_.back();
    entries_.pop_back();
    if (index == entries_.size()) return;
    if (index > 0 && last < entries_[(index - 1) / 2]) {
      sift_up(index, last);
    } else {
      sift_down(index, last);
    }
  }

  // Removes and returns the first armed timer, if it is due before `end`.
  Timer* pop_before(Instant end) {
    while (!entries_.empty() && entries_.front().due < end) {
      Timer& timer = *entries_.front().timer;
      if (timer.armed_ && timer.order_ != entries_.front().order) {
        sift_down(0, entry_for(timer));
        continue;
      }
      remove(timer);
      if (timer.armed_) return &timer;
    }
    return nullptr;
  }

  // Corrects the entries at the top, so that nobody wakes for a timeout that was put off.
  Instant first_due() {
    while (!entries_.empty()) {
      Timer& timer = *entries_.front().timer;
      if (!timer.armed_) {
        remove(timer);
      } else if (timer.order_ != entries_.front().order) {
        sift_down(0, entry_for(timer));
      } else {
        return timer.due_;
      }
    }
    return Instant::max();
  }

  template <class Visit>
  void for_each_armed(Visit visit) const {
    for (const Entry& entry : entries_) {
      if (entry.timer->armed_) visit(*entry.timer);
    }
  }

  // Puts off every timer that is not a deadline.
  void shift_pulses(Duration by) {
    std::vector<Entry> before;
    before.swap(entries_);
    for (const Entry& entry : before) {
      Timer& timer = *entry.timer;
      timer.heap_index_ = Timer::not_queued;
      if (!timer.armed_) continue;
      if (timer.kind_ != TimerKind::deadline) {
        timer.due_ += by;
        timer.armed_at_ += by;
      }
      update(timer);
    }
  }

 private:
  struct Entry {
    Instant due;
    uint64_t order;
    Timer* timer;

    bool operator<(const Entry& other) const { return due != other.due ? due < other.due : order < other.order; }
  };

  static Entry entry_for(Timer& timer) { return {timer.due_, timer.order_, &timer}; }

  void place(size_t index, const Entry& entry) {
    entries_[index] = entry;
    entry.timer->heap_index_ = static_cast<uint32_t>(index);
  }

  void sift_up(size_t index, const Entry& entry) {
    while (index > 0 && entry < entries_[(index - 1) / 2]) {
      place(index, entries_[(index - 1) / 2]);
      index = (index - 1) / 2;
    }
    place(index, entry);
  }

  void sift_down(size_t index, const Entry& entry) {
    const size_t size = entries_.size();
    for (size_t child = 2 * index + 1; child < size; child = 2 * index + 1) {
      if (child + 1 < size && entries_[child + 1] < entries_[child]) ++child;
      if (!(entries_[child] < entry)) break;
      place(index, entries_[child]);
      index = child;
    }
    place(index, entry);
  }

  std::vector<Entry> entries_;
};

}  // namespace klamm::sim
