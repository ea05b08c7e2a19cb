#include "check/brokers/segment_tail.h"

#include <algorithm>
#include <charconv>

namespace klamm::brokers {

SegmentTail::SegmentTail(const sim::Disk& disk, std::string folder)
    : disk_(&disk), folder_(std::move(folder) + "/"), segments_(list()) {
  if (segments_.empty()) return;
  end_ = segments_.back().base;
  read_on(segments_.back(), nullptr);
}

std::vector<SegmentTail::Segment> SegmentTail::list(bool* is_swapping) const {
  std::vector<Segment> found;
  for (std::string& path : disk_->inspect_paths(folder_)) {
    if (is_swapping != nullptr && path.ends_with(".log.swap")) *is_swapping = true;
    if (!path.ends_with(".log")) continue;
    int64_t base = 0;
    std::from_chars(path.data() + folder_.size(), path.data() + path.size(), base);
    found.push_back({Offset::of(base), std::move(path)});
  }
  return found;
}

void SegmentTail::read_on(const Segment& segment, std::vector<protocol::BatchView>* appended) {
  for (const protocol::BatchView batch : protocol::Batches{disk_->inspect(segment.path).subspan(bytes_read_)}) {
    bytes_read_ += batch.size();
    end_ = batch.next_offset();
    if (appended != nullptr) appended->push_back(batch);
  }
}

SegmentTail::News SegmentTail::look() {
  bool is_swapping = false;
  std::vector<Segment> now = list(&is_swapping);
  if (now.empty()) return {};
  // The cleaner has taken old segments away, and has yet to put its own in their place.
  if (is_swapping && exists() && now.front().base > first_base()) now.insert(now.begin(), segments_.front());

  News news;
  auto next = exists() ? std::ranges::find(now, last_base(), &Segment::base) : now.end();
  const bool has_shrunk = next != now.end() && disk_->inspect(next->path).size() < bytes_read_;
  if (has_shrunk || now.back().base < last_base()) {
    const Offset old_start = first_base();
    bytes_read_ = 0;
    end_ = now.back().base;
    read_on(now.back(), nullptr);
    news.cut_to = end_;
    news.is_emptied = now.front().base < old_start;
    next = now.end() - 1;
  } else if (now.front().base > end_) {
    news = {.cut_to = end_ = now.front().base, .is_emptied = true};
    if (next == now.end()) bytes_read_ = 0;
    next = next == now.end() ? now.begin() : next;
  } else if (next == now.end()) {
    bytes_read_ = 0;
    next = std::ranges::lower_bound(now, last_base(), {}, &Segment::base);
  }
  for (read_on(*next, &news.appended); ++next != now.end(); read_on(*next, &news.appended)) bytes_read_ = 0;
  segments_ = std::move(now);
  return news;
}

int64_t SegmentTail::size() const {
  int64_t bytes = 0;
  for (const Segment& segment : segments_) bytes += std::ssize(disk_->inspect(segment.path));
  return bytes;
}

void SegmentTail::for_each_batch(Offset from, const std::function<void(protocol::BatchView)>& visit) const {
  for (const Segment& segment : list()) {
    for (const protocol::BatchView batch : protocol::Batches{disk_->inspect(segment.path)}) {
      if (batch.next_offset() > from) visit(batch);
    }
  }
}

}  // namespace klamm::brokers
