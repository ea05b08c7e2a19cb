#include "sim/disk.h"

#include <algorithm>

#include "sim/events.h"
#include "sim/scheduler.h"

namespace klamm::sim {
namespace {

constexpr size_t sector_bytes = 512;

}  // namespace

void File::Node::write_back(Instant now) {
  if (now - dirty_since >= write_back_after) durable = bytes.size();
}

ByteSpan File::read() const {
  if (node_->disk->failed_) node_->disk->check_health();
  return node_->bytes.span();
}

std::span<uint8_t> File::append(ByteSpan bytes) {
  Node& node = *node_;
  Disk& disk = *node.disk;
  disk.check_room(bytes.size());
  const size_t size = node.bytes.size();
  node.write_back(disk.host_.now());
  if (node.durable == size) node.dirty_since = disk.host_.now();
  node.bytes.append(bytes);
  node.modified_ms = disk.host_.calendar_ms();
  if (node.linked) disk.used_ += bytes.size();
  return {node.bytes.data() + size, bytes.size()};
}

void File::truncate(size_t size) {
  Node& node = *node_;
  node.disk->check_health();
  if (size >= node.bytes.size()) return;
  if (node.linked) node.disk->used_ -= node.bytes.size() - size;
  node.bytes.resize(size);
  node.durable = std::min(node.durable, size);
  node.modified_ms = node.disk->host_.calendar_ms();
}

void File::sync() {
  // The handle may be gone by the time the disk answers.
  const std::shared_ptr<Node> node = node_;
  Disk& disk = *node->disk;
  disk.check_health();
  node->write_back(disk.host_.now());
  const size_t size = node->bytes.size();
  if (node->durable == size) return;
  disk.wait(disk.random_.between(disk.sync_latency_ / 2, disk.sync_latency_ * 3 / 2) + disk.added_latency_);
  disk.check_health();
  node->durable = std::max(node->durable, std::min(size, node->bytes.size()));
}

Disk::Disk(Host& host, std::string name, Random random) : host_(host), name_(std::move(name)), random_(random) {}

void Disk::check_health() const {
  if (!host_.running_) host_.scheduler_.check_cancelled();
  if (failed_) throw DiskError{"Input/output error"};
}

void Disk::check_room(size_t bytes) const {
  check_health();
  if (bytes > 0 && (filled_ || used_ + bytes > capacity_)) throw DiskError{"No space left on device"};
}

void Disk::wait(Duration latency) {
  // A sync is part of idle work too, such as a flushed auto-commit, so only a slow one counts as a change.
  if (added_latency_ > 0s) host_.scheduler_.note_change(Change::state, latency);
  host_.sleep(latency, TimerKind::background);
}

File Disk::open(std::string_view path) {
  if (File known = find(path)) return known;
  auto node = std::make_shared<File::Node>(File::Node{.disk = this, .modified_ms = host_.calendar_ms()});
  files_.emplace(path, node);
  return File{std::move(node)};
}

File Disk::find(std::string_view path) const {
  check_health();
  const auto known = files_.find(path);
  return known == files_.end() ? File{} : File{known->second};
}

std::vector<std::string> Disk::list(std::string_view prefix) const {
  check_health();
  return inspect_paths(prefix);
}

void Disk::replace(std::string_view path, ByteSpan contents) {
  check_room(contents.size());
  remove(path);
  File file = open(path);
  file.append(contents);
  file.node_->durable = contents.size();
}

void Disk::rename(std::string_view from, std::string_view to) {
  check_health();
  const auto source = files_.find(from);
  if (source == files_.end()) throw DiskError{"No such file or directory"};
  if (from == to) return;
  remove(to);
  auto entry = files_.extract(source);
  entry.key() = to;
  files_.insert(std::move(entry));
}

void Disk::remove(std::string_view path) {
  check_health();
  const auto known = files_.find(path);
  if (known == files_.end()) return;
  used_ -= known->second->bytes.size();
  known->second->linked = false;
  files_.erase(known);
}

ByteSpan Disk::inspect(std::string_view path) const {
  if (volume_) return volume_->inspect(path);
  const auto known = files_.find(path);
  return known == files_.end() ? ByteSpan{} : known->second->bytes.span();
}

std::vector<std::string> Disk::inspect_paths(std::string_view prefix) const {
  if (volume_) return volume_->inspect_paths(prefix);
  std::vector<std::string> paths;
  for (auto file = files_.lower_bound(prefix); file != files_.end() && file->first.starts_with(prefix); ++file) {
    paths.push_back(file->first);
  }
  return paths;
}

uint64_t Disk::lose_power() {
  uint64_t lost = 0;
  for (const auto& [path, node] : files_) {
    node->write_back(host_.now());
    const size_t size = node->bytes.size();
    if (node->durable == size) continue;
    // Mostly the kernel has not begun to write; sometimes it is part of the way.
    const size_t kept = node->durable + (random_.chance(0.5) ? random_.below(size - node->durable + 1) : 0);
    // The file's size can reach the disk before its last sector does.
    const size_t zeros = random_.chance(0.25) ? std::min(size - kept, sector_bytes) : 0;
    std::fill_n(node->bytes.data() + kept, zeros, 0);
    node->bytes.resize(kept + zeros);
    node->durable = kept + zeros;
    used_ -= size - node->durable;
    lost += size - kept;
  }
  return lost;
}

void Disk::announce(DiskFault fault) { host_.emit(DiskChanged{fault, host_.intern(name_)}); }

void Disk::wipe() {
  for (const auto& [path, node] : files_) node->linked = false;
  files_.clear();
  used_ = 0;
  failed_ = filled_ = false;
  announce(DiskFault::wipe);
}

bool Disk::corrupt(std::string_view prefix, std::string_view suffix) {
  std::vector<std::string> candidates = inspect_paths(prefix);
  std::erase_if(candidates, [&](const std::string& path) { return !path.ends_with(suffix) || inspect(path).empty(); });
  if (candidates.empty()) return false;
  const std::string& path = candidates[random_.below(candidates.size())];
  const uint64_t bit = random_.below(inspect(path).size() * 8);
  if (volume_) {
    volume_->flip_bit(path, bit);
  } else {
    files_.at(path)->bytes.data()[bit / 8] ^= 1U << (bit % 8);
  }
  host_.emit(FileCorrupted{host_.intern(path)});
  announce(DiskFault::corrupt);
  return true;
}

void Disk::fill() {
  filled_ = true;
  announce(DiskFault::fill);
}

void Disk::fail() {
  failed_ = true;
  announce(DiskFault::fail);
}

void Disk::slow(Duration added_latency) {
  added_latency_ = added_latency;
  announce(DiskFault::slow);
}

bool Disk::repair() {
  if (!filled_ && !failed_ && added_latency_ == 0s) return false;
  filled_ = failed_ = false;
  added_latency_ = 0s;
  announce(DiskFault::repair);
  return true;
}

}  // namespace klamm::sim
