#include "sim/guest/files/contents.h"

#include <algorithm>

#include "sim/disk.h"

namespace klamm::sim::guest {
namespace {

// Under such a load the kernel writes back early.
constexpr int64_t most_undo_bytes = 64 << 20;
constexpr int64_t undo_overhead = 100;

}  // namespace

Contents::~Contents() {
  cut(0);
  if (mapped_) storage_.pages.clear(mapped_->offset, Storage::largest_file);
}

size_t Contents::read(int64_t offset, std::span<uint8_t> room) const {
  room = room.first(std::clamp<int64_t>(size() - offset, 0, std::ssize(room)));
  if (mapped_ && !room.empty()) {
    storage_.pages.read(mapped_->offset + offset, room);
  } else {
    const size_t stored =
        offset < std::ssize(bytes_) ? bytes_.copy(reinterpret_cast<char*>(room.data()), room.size(), offset) : 0;
    std::ranges::fill(room.subspan(stored), 0);
  }
  return room.size();
}

std::string Contents::text() const {
  std::string whole(size(), '\0');
  read(0, {reinterpret_cast<uint8_t*>(whole.data()), whole.size()});
  return whole;
}

void Contents::put(int64_t offset, std::string_view bytes) {
  if (bytes.empty()) return;
  const int64_t end = offset + std::ssize(bytes);
  if (end > std::ssize(bytes_)) {
    storage_.used += end - std::ssize(bytes_);
    bytes_.resize(end);
  }
  bytes.copy(bytes_.data() + offset, bytes.size());
  size_ = std::max(size_, end);
}

void Contents::cut(int64_t size) {
  size_ = size;
  if (size >= std::ssize(bytes_)) return;
  storage_.used -= std::ssize(bytes_) - size;
  bytes_.resize(size);
}

void Contents::write_back(Instant now) {
  while (!unsynced_.empty() && (now - unsynced_.front().at >= write_back_after || undo_bytes_ > most_undo_bytes)) {
    undo_bytes_ -= std::ssize(unsynced_.front().bytes) + undo_overhead;
    unsynced_.pop_front();
  }
}

void Contents::remember(int64_t begin, int64_t end, Instant now) {
  std::string old = begin < std::ssize(bytes_) ? bytes_.substr(begin, end - begin) : "";
  // What is not stored was zeros, and must be again.
  old.resize(std::max<int64_t>(std::min(end, size_) - begin, 0));
  undo_bytes_ += std::ssize(old) + undo_overhead;
  unsynced_.push_back({now, size_, begin, std::move(old)});
  write_back(now);
}

void Contents::write(int64_t offset, ByteSpan bytes, Instant now) {
  if (mapped_) {
    storage_.pages.write(mapped_->offset + offset, bytes);
    mapped_->size = std::max(mapped_->size, offset + std::ssize(bytes));
    return;
  }
  remember(offset, offset + std::ssize(bytes), now);
  put(offset, as_text(bytes));
}

void Contents::resize(int64_t size, Instant now) {
  if (mapped_) {
    storage_.pages.clear(mapped_->offset + size, Storage::largest_file - size);
    mapped_->size = size;
    return;
  }
  remember(size, std::max(size, std::ssize(bytes_)), now);
  cut(size);
}

// Kafka maps ten megabytes for each index, and touches a page or two.
std::string Contents::touched_pages() const {
  std::string front(storage_.pages.touched_size(mapped_->offset, mapped_->size), '\0');
  read(0, {reinterpret_cast<uint8_t*>(front.data()), front.size()});
  return front.erase(front.find_last_not_of('\0') + 1);
}

void Contents::sync() {
  unsynced_.clear();
  undo_bytes_ = 0;
  if (!mapped_) return;
  cut(0);
  put(0, touched_pages());
  size_ = mapped_->size;
}

void Contents::lose_power(Instant now, Random& random) {
  write_back(now);
  // Mostly the kernel has not begun to write; sometimes it is part of the way.
  const size_t kept = !unsynced_.empty() && random.chance(0.5) ? random.below(unsynced_.size() + 1) : 0;
  for (; unsynced_.size() > kept; unsynced_.pop_back()) {
    const Undo& undo = unsynced_.back();
    put(undo.offset, undo.bytes);
    cut(undo.size);
  }
  if (mapped_) {
    if (random.chance(0.5)) keep_some_pages(random);
    storage_.pages.clear(mapped_->offset, Storage::largest_file);
    storage_.pages.write(mapped_->offset, as_bytes(bytes_));
    mapped_->size = size_;
  }
  sync();
}

void Contents::keep_some_pages(Random& random) {
  std::string latest = touched_pages();
  cut(mapped_->size);
  latest.resize(std::max(latest.size(), bytes_.size()));
  for (int64_t page = 0; page < std::ssize(latest); page += Storage::page_bytes) {
    if (random.chance(0.5)) put(page, std::string_view{latest}.substr(page, Storage::page_bytes));
  }
}

int64_t Contents::map() {
  if (!mapped_) {
    mapped_ = {storage_.reserve(Storage::largest_file), size_};
    storage_.pages.write(mapped_->offset, stored());
  }
  return mapped_->offset;
}

bool Contents::is_mapped_at(int64_t offset) const {
  return mapped_ && offset >= mapped_->offset && offset < mapped_->offset + Storage::largest_file;
}

}  // namespace klamm::sim::guest
