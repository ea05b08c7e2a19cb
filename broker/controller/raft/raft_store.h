// A voter's durable state: its snapshot, the metadata log after it as one file of record batches, and the election
// state.
#pragma once

#include <vector>

#include "broker/controller/raft/consensus.h"
#include "sim/disk.h"

namespace klamm::broker::raft {

// Why a controller exits when its disk fails.
inline constexpr std::string_view metadata_disk_failed = "the disk of the metadata log failed";

// Every call throws sim::DiskError if the disk is full or has failed.
class RaftStore {
 public:
  explicit RaftStore(sim::Disk& disk);

  ElectionState load_election();
  // Cuts the file at its first torn or damaged batch.
  RaftLog load_log();

  // Never blocks. The election state is durable at once, the log after sync().
  void save(const ElectionState& election, RaftLog& log);
  void sync() { file_.sync(); }

 private:
  void start_anew(const RaftLog& log);
  void remove_other_files();

  sim::Disk& disk_;
  LogPosition start_;  // of `file_`, which is named for it, as the snapshot is
  sim::File file_;
  ElectionState saved_election_;
  std::vector<size_t> batch_positions_;
};

}  // namespace klamm::broker::raft
