// Files behind a page cache. A kill keeps everything written. A power loss keeps what was synced or written
// back by the operating system (after about 30 s), plus a random prefix of the rest, whose end may be torn.
// Creating, renaming, truncating and removing are durable at once. Directories are only prefixes of paths.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "sim/bytes.h"
#include "sim/random.h"
#include "sim/time.h"

namespace klamm::sim {

class Disk;
class Host;
enum class DiskFault : int64_t;

// Linux's vm.dirty_expire_centisecs.
inline constexpr Duration write_back_after = 30s;

// The disk is full or has failed. The call that throws it has changed nothing.
struct DiskError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A handle. It stays usable after its file is renamed or removed, as on POSIX.
class File {
 public:
  File() = default;

  explicit operator bool() const { return node_ != nullptr; }
  size_t size() const { return node_->bytes.size(); }
  int64_t modified_ms() const { return node_->modified_ms; }
  void set_modified_ms(int64_t calendar_ms) { node_->modified_ms = calendar_ms; }

  // The whole file, valid until it is next written; so copy before blocking.
  ByteSpan read() const;
  // Returns the new bytes in the page cache, which the caller may still amend before it blocks.
  std::span<uint8_t> append(ByteSpan bytes);
  void truncate(size_t size);
  // Blocks for the disk's latency, unless there is nothing to write.
  void sync();

 private:
  friend class Disk;

  struct Node {
    Disk* disk;
    ByteBuffer bytes;
    size_t durable = 0;
    Instant dirty_since;
    int64_t modified_ms = 0;
    bool linked = true;

    void write_back(Instant now);
  };

  explicit File(std::shared_ptr<Node> node) : node_(std::move(node)) {}

  std::shared_ptr<Node> node_;
};

// The files that a real program keeps on a disk, in place of the disk's own.
class Volume {
 public:
  virtual ~Volume() = default;
  virtual ByteSpan inspect(std::string_view path) const = 0;
  virtual std::vector<std::string> inspect_paths(std::string_view prefix) const = 0;
  virtual void flip_bit(std::string_view path, uint64_t bit) = 0;
};

class Disk {
 public:
  Disk(Host& host, std::string name, Random random);
  Disk(const Disk&) = delete;
  Disk& operator=(const Disk&) = delete;

  const std::string& name() const { return name_; }

  // Creates the file if it is missing.
  File open(std::string_view path);
  // A null handle if it is missing.
  File find(std::string_view path) const;
  // Every path that begins with `prefix`, sorted.
  std::vector<std::string> list(std::string_view prefix) const;
  // As writing a temporary file, syncing it and renaming it; for checkpoints. Does not block.
  void replace(std::string_view path, ByteSpan contents);
  // Renames a file, over any that has the new name.
  void rename(std::string_view from, std::string_view to);
  void remove(std::string_view path);

  // Blocks for as long as a write takes to reach the page cache, which is not at all on a healthy disk.
  // Call it before a write, where blocking is safe.
  void throttle() {
    if (added_latency_ > Duration{0}) wait(added_latency_);
  }

  uint64_t used_bytes() const { return used_; }
  uint64_t capacity() const { return capacity_; }
  bool failed() const { return failed_; }
  bool filled() const { return filled_; }
  Duration sync_latency() const { return sync_latency_; }
  Duration added_latency() const { return added_latency_; }

  // For whoever stages the faults.
  // `corrupt` and the `inspect` functions go by it from now on. It must last as long as they are called.
  void mount(Volume& volume) { volume_ = &volume; }
  void set_capacity(uint64_t bytes) { capacity_ = bytes; }
  void set_sync_latency(Duration typical) { sync_latency_ = typical; }
  void wipe();
  // Flips a bit at a random place in a random file whose path has that prefix and suffix. False if there is none.
  bool corrupt(std::string_view prefix, std::string_view suffix);
  void fill();
  void fail();
  void slow(Duration added_latency);
  // Ends `fill`, `fail` and `slow`. False if there was none.
  bool repair();
  // What a file holds, even on a failed disk; nothing if it is missing.
  ByteSpan inspect(std::string_view path) const;
  std::vector<std::string> inspect_paths(std::string_view prefix) const;

 private:
  friend class File;
  friend class Host;

  void announce(DiskFault fault);
  void check_health() const;
  void check_room(size_t bytes) const;
  void wait(Duration latency);
  // Returns how many bytes were lost.
  uint64_t lose_power();

  Host& host_;
  std::string name_;
  Random random_;
  std::map<std::string, std::shared_ptr<File::Node>, std::less<>> files_;
  Volume* volume_ = nullptr;
  uint64_t used_ = 0;
  uint64_t capacity_ = UINT64_MAX;
  Duration sync_latency_ = 600us;
  Duration added_latency_{0};
  bool filled_ = false;
  bool failed_ = false;
};

}  // namespace klamm::sim
