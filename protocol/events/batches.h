// What an application publishes if it takes the records of a poll at once.
#pragma once

#include "protocol/events/common.h"

namespace klamm::protocol::events {

// This record threw. A RecordHandled follows for each record of its batch.
struct BatchFailed {
  static constexpr sim::EventType type{"batch_failed", "partition:name offset leader_epoch"};
  sim::Name partition;
  Offset offset;
  WideEpoch leader_epoch;
};

}  // namespace klamm::protocol::events
