// Control batches: written by brokers, given an offset, and never handed to an application.
#pragma once

#include <cstdint>
#include <optional>

#include "protocol/records/batch_builder.h"

namespace klamm::protocol {

enum class ControlType : int16_t { abort = 0, commit = 1, leader_change = 2 };

struct TransactionMarker {
  bool is_commit = false;
  LeaderEpoch coordinator_epoch = 0;  // of the partition of the state topic that holds the transaction
};

// A batch of one control record.
sim::Bytes make_control_batch(BatchOptions options, Timestamp timestamp, ControlType type, std::string_view value);

sim::Bytes make_marker_batch(ProducerId id, ProducerEpoch epoch, TransactionMarker marker, Timestamp timestamp);

// Nothing for any batch but a commit or abort marker, and for one that compaction has emptied.
std::optional<TransactionMarker> read_marker(BatchView batch);

}  // namespace klamm::protocol
