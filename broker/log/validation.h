// What a leader checks in a batch, and changes, before it gives it offsets.
#pragma once

#include "broker/log/log_config.h"
#include "broker/log/types.h"
#include "protocol/records/batch.h"

namespace klamm::broker {

struct ValidatedBatch {
  ErrorCode error = ErrorCode::none;
  int32_t bad_record = -1;
  // Empty if the batch can be stored as it came. Else it has the topic's codec, or other timestamps.
  sim::Bytes rewritten;
};

ValidatedBatch validate_batch(sim::ByteSpan bytes, AppendOrigin origin, const LogConfig& config, Timestamp now);

struct BadRecord {
  int32_t index;
  ErrorCode error;
};

// KIP-467: a producer is told every record that is to blame.
std::vector<BadRecord> find_bad_records(protocol::BatchView batch, const LogConfig& config, Timestamp now);

}  // namespace klamm::broker
