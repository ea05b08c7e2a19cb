#include "broker/controller/raft/raft_store.h"

#include <fmt/core.h>

#include "broker/log/checkpoint_file.h"
#include "protocol/codec.h"
#include "sim/defect.h"

namespace klamm::broker::raft {
namespace {

constexpr std::string_view metadata_folder = "__cluster_metadata-0/";
constexpr std::string_view election_path = "__cluster_metadata-0/quorum-state";
constexpr size_t digits_of_offset = 20;
constexpr size_t digits_of_epoch = 10;

std::string stem_of(LogPosition start) {
  return fmt::format("{}{:0{}}-{:0{}}", metadata_folder, start.offset, digits_of_offset, start.epoch, digits_of_epoch);
}

std::string log_path(LogPosition start) { return stem_of(start) + ".log"; }
std::string snapshot_path(LogPosition end) { return stem_of(end) + ".checkpoint"; }

// There is at most one.
LogPosition find_snapshot(const sim::Disk& disk) {
  for (const std::string& path : disk.list(metadata_folder)) {
    if (!path.ends_with(".checkpoint")) continue;
    const std::string_view name = std::string_view{path}.substr(metadata_folder.size());
    return {Epoch::of(parse_integer(name.substr(digits_of_offset + 1, digits_of_epoch)).value()),
            Offset::of(parse_integer(name.substr(0, digits_of_offset)).value())};
  }
  return {};
}

}  // namespace

RaftStore::RaftStore(sim::Disk& disk) : disk_(disk), start_(find_snapshot(disk)), file_(disk.open(log_path(start_))) {}

ElectionState RaftStore::load_election() {
  if (const sim::File file = disk_.find(election_path)) {
    protocol::Reader reader{sim::Bytes::copy_of(file.read())};
    saved_election_.epoch = Epoch::of(reader.int32());
    saved_election_.voted_for = NodeId::of(reader.int32());
  }
  return saved_election_;
}

RaftLog RaftStore::load_log() {
  RaftLog log;
  if (start_.offset > 0) log.reset({start_, sim::Bytes::copy_of(disk_.find(snapshot_path(start_)).read())});
  size_t good_bytes = 0;
  for (Batch& batch : split_batches(sim::Bytes::copy_of(file_.read()))) {
    if (!log.accepts(batch)) break;
    batch_positions_.push_back(good_bytes);
    good_bytes += batch.bytes.size();
    log.append(std::move(batch));
  }
  if (good_bytes < file_.size()) file_.truncate(good_bytes);
  log.mark_saved();
  return log;
}

void RaftStore::save(const ElectionState& election, RaftLog& log) {
  if (election != saved_election_) {
    KLAMM_ASSERT(election.epoch >= saved_election_.epoch);
    // One vote for each epoch.
    KLAMM_ASSERT(election.epoch > saved_election_.epoch || saved_election_.voted_for == nobody);
    sim::ByteBuffer buffer;
    protocol::Writer writer{buffer};
    writer.int32(election.epoch);
    writer.int32(election.voted_for);
    disk_.replace(election_path, buffer.span());
    saved_election_ = election;
  }
  if (log.start() != start_) {
    start_anew(log);
    return log.mark_saved();
  }
  const size_t kept = log.saved_batches();
  KLAMM_ASSERT(kept <= batch_positions_.size());
  if (kept < batch_positions_.size()) {
    file_.truncate(batch_positions_[kept]);
    batch_positions_.resize(kept);
  }
  for (const Batch& batch : log.batches().subspan(kept)) {
    batch_positions_.push_back(file_.size());
    file_.append(batch.bytes.span());
  }
  log.mark_saved();
}

// If the disk is full before the snapshot is written, the old files still hold.
void RaftStore::start_anew(const RaftLog& log) {
  sim::ByteBuffer rest;
  batch_positions_.clear();
  for (const Batch& batch : log.batches()) {
    batch_positions_.push_back(rest.size());
    rest.append(batch.bytes.span());
  }
  start_ = log.start();
  disk_.replace(log_path(start_), rest.span());
  if (start_.offset > 0) disk_.replace(snapshot_path(start_), log.snapshot().bytes.span());
  file_ = disk_.open(log_path(start_));
  remove_other_files();
}

void RaftStore::remove_other_files() {
  for (const std::string& path : disk_.list(metadata_folder)) {
    if (path != election_path && !path.starts_with(stem_of(start_))) disk_.remove(path);
  }
}

}  // namespace klamm::broker::raft
