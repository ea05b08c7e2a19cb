#include "broker/controller/raft/raft_store.h"

#include "protocol/codec.h"
#include "sim/defect.h"

namespace klamm::broker::raft {
namespace {

constexpr std::string_view log_path = "__cluster_metadata-0/00000000000000000000.log";
constexpr std::string_view election_path = "__cluster_metadata-0/quorum-state";

}  // namespace

RaftStore::RaftStore(sim::Disk& disk) : disk_(disk), file_(disk.open(log_path)) {}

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

}  // namespace klamm::broker::raft
