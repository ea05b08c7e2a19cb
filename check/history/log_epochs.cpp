#include "check/history/log_epochs.h"

#include <algorithm>

namespace klamm::check {

size_t LogEpochs::run_at(int64_t offset) const {
  if (offset >= runs_.back().start) return runs_.size() - 1;
  const auto starts_later = [](int64_t wanted, const Run& run) { return wanted < run.start; };
  return std::upper_bound(runs_.begin(), runs_.end(), offset, starts_later) - runs_.begin() - 1;
}

int64_t LogEpochs::epoch_at(int64_t offset) const {
  return offset < 0 || offset >= end_ ? unknown : runs_[run_at(offset)].epoch;
}

bool LogEpochs::holds(int64_t offset, int64_t epoch) const {
  const int64_t own = epoch_at(offset);
  return offset < end_ && (own == epoch || own == unknown || epoch == unknown);
}

int64_t LogEpochs::end_of(int64_t epoch) const {
  const auto later = std::ranges::find_if(runs_, [epoch](const Run& run) { return run.epoch > epoch; });
  return later != runs_.end() ? later->start : end_;
}

int64_t LogEpochs::common_prefix(const LogEpochs& other) const {
  const int64_t limit = std::min(end_, other.end_);
  int64_t offset = 0;
  while (offset < limit && holds(offset, other.epoch_at(offset))) {
    offset = std::min(end_of_run(run_at(offset)), other.end_of_run(other.run_at(offset)));
  }
  return offset;
}

void LogEpochs::extend(int64_t to, int64_t epoch) {
  if (to <= end_) return;
  if (runs_.empty() || runs_.back().epoch != epoch) runs_.push_back({end_, epoch});
  end_ = to;
}

void LogEpochs::append(int64_t from, int64_t to, int64_t epoch) {
  if (from != end_) set_end(from);
  extend(to, epoch);
}

void LogEpochs::set_end(int64_t end) {
  extend(end, unknown);
  while (!runs_.empty() && runs_.back().start >= end) runs_.pop_back();
  end_ = end;
}

void LogEpochs::forget_below(int64_t offset) {
  LogEpochs rest;
  rest.set_end(std::min(offset, end_));
  rest.extend_from(*this, end_);
  *this = std::move(rest);
}

void LogEpochs::extend_from(const LogEpochs& other, int64_t to) {
  while (end_ < std::min(to, other.end_)) {
    const size_t run = other.run_at(end_);
    extend(std::min(to, other.end_of_run(run)), other.runs_[run].epoch);
  }
}

}  // namespace klamm::check
