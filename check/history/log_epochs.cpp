#include "check/history/log_epochs.h"

#include <algorithm>

namespace klamm::check {

size_t LogEpochs::run_at(Offset offset) const {
  if (offset >= runs_.back().start) return runs_.size() - 1;
  return std::ranges::upper_bound(runs_, offset, {}, &Run::start) - runs_.begin() - 1;
}

Epoch LogEpochs::epoch_at(Offset offset) const {
  return offset < 0 || offset >= end_ ? unknown : runs_[run_at(offset)].epoch;
}

bool LogEpochs::holds(Offset offset, Epoch epoch) const {
  const Epoch own = epoch_at(offset);
  return offset < end_ && (own == epoch || own == unknown || epoch == unknown);
}

Offset LogEpochs::end_of(Epoch epoch) const {
  const auto later = std::ranges::find_if(runs_, [epoch](const Run& run) { return run.epoch > epoch; });
  return later != runs_.end() ? later->start : end_;
}

Offset LogEpochs::common_prefix(const LogEpochs& other) const {
  const Offset limit = std::min(end_, other.end_);
  // Two logs mostly have all their runs in common but the last.
  const auto differs = std::ranges::mismatch(runs_, other.runs_).in1;
  Offset offset = differs == runs_.begin() ? Offset{0} : std::prev(differs)->start;
  while (offset < limit && holds(offset, other.epoch_at(offset))) {
    offset = std::min(end_of_run(run_at(offset)), other.end_of_run(other.run_at(offset)));
  }
  return offset;
}

void LogEpochs::extend(Offset to, Epoch epoch) {
  if (to <= end_) return;
  if (runs_.empty() || runs_.back().epoch != epoch) runs_.push_back({end_, epoch});
  end_ = to;
}

void LogEpochs::append(Offset from, Offset to, Epoch epoch) {
  if (from != end_) set_end(from);
  extend(to, epoch);
}

void LogEpochs::set_end(Offset end) {
  extend(end, unknown);
  while (!runs_.empty() && runs_.back().start >= end) runs_.pop_back();
  end_ = end;
}

void LogEpochs::forget_below(Offset offset) {
  LogEpochs rest;
  rest.set_end(std::min(offset, end_));
  rest.extend_from(*this, end_);
  *this = std::move(rest);
}

void LogEpochs::extend_from(const LogEpochs& other, Offset to) {
  while (end_ < std::min(to, other.end_)) {
    const size_t run = other.run_at(end_);
    extend(std::min(to, other.end_of_run(run)), other.runs_[run].epoch);
  }
}

}  // namespace klamm::check
