// One entry of log.dirs, which is a disk of its own: its checkpoints, its delayed deletions and its failure.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "protocol/types.h"
#include "sim/disk.h"
#include "sim/timer.h"

namespace klamm::broker {

class Log;
struct LogContext;

// The offsets that a directory keeps for each of its logs, one file for each kind.
enum class Checkpoint : uint8_t { high_watermark, recovery_point, log_start, first_dirty };
inline constexpr size_t checkpoint_kinds = 4;

struct CheckpointedOffsets {
  protocol::Offset& operator[](Checkpoint kind) { return offsets[static_cast<size_t>(kind)]; }
  protocol::Offset operator[](Checkpoint kind) const { return offsets[static_cast<size_t>(kind)]; }

  std::array<protocol::Offset, checkpoint_kinds> offsets{};
};

// What the last process left in a directory.
struct DirectoryContents {
  struct Folder {
    protocol::TopicPartition partition;
    bool is_future;
    CheckpointedOffsets checkpointed;
  };

  std::vector<Folder> folders;
  bool was_shut_down_cleanly = false;
  int64_t broker_epoch = -1;
};

class LogDirectory {
 public:
  LogDirectory(LogContext& context, std::string path);

  const std::string& path() const { return path_; }
  bool is_online() const { return online_; }
  sim::Disk& disk() const { return disk_; }
  // Current and future; see Log::is_future.
  const std::vector<Log*>& logs() const { return logs_; }

  // Runs `work` unless the directory is offline, and takes it offline on a disk error. True if the work was done.
  template <class Work>
  bool attempt(Work&& work) {
    if (!online_) return false;
    try {
      work();
      return true;
    } catch (const sim::DiskError&) {
      fail();
      return false;
    }
  }

  void add(Log& log) { logs_.push_back(&log); }
  void drop(Log& log);

  // The checkpoint is written at its next turn.
  void note_moved(Checkpoint kind) {
    if (!stale_[static_cast<size_t>(kind)]) schedule(kind);
  }

  // The rest throw sim::DiskError.

  // Also clears away what was being deleted or cleaned, and the mark of a clean shutdown.
  DirectoryContents open();
  void close(int64_t broker_epoch);
  void save(Checkpoint kind);
  // For when an offset has moved back, so that its old value would mislead the next load.
  void save_all_but_high_watermarks();
  // The file takes up room until the delay is over.
  void delete_later(const std::string& file, int64_t delay_ms);

 private:
  void fail();
  void schedule(Checkpoint kind);
  void on_high_watermark_timer();
  void delete_due_files();

  LogContext& context_;
  std::string path_;
  sim::Disk& disk_;
  bool online_ = true;
  std::vector<Log*> logs_;

  sim::PulseInstant first_checkpoint_at_;
  std::array<bool, checkpoint_kinds> stale_{};
  std::array<std::string, checkpoint_kinds> saved_;
  sim::Timer high_watermark_timer_;
  sim::Timer recovery_point_timer_;
  sim::Timer log_start_timer_;

  std::multimap<sim::Instant, std::string> deletions_;
  sim::Timer deletion_timer_;
};

}  // namespace klamm::broker
