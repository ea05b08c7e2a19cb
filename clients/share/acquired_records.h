// One partition's part of a ShareFetch response: the offsets that it acquired. Java's ShareCompletedFetch.
#pragma once

#include <deque>
#include <vector>

#include "clients/consumer/subscriptions.h"
#include "clients/share/acknowledgements.h"
#include "protocol/messages/share_fetch.h"

namespace klamm::clients {

struct AcquiredRecords {
  struct Entry {
    // A gap is an offset without a record: a marker, or one that was compacted away.
    enum class Kind : uint8_t { record, gap, corrupt };

    Kind kind;
    ConsumerRecord record;  // of the others, only the offset
    bool begins_batch = false;
  };

  protocol::NodeId node;
  SharePartition partition;
  protocol::ErrorCode error = protocol::ErrorCode::none;  // for `poll` to throw
  std::deque<Entry> entries{};
};

// A response has whole batches, and may hold records that others have acquired.
std::deque<AcquiredRecords::Entry> acquired_in(const protocol::ShareFetchResponse::Partition& answer,
                                               const PartitionState& partition, bool check_crcs, sim::Instant now);

}  // namespace klamm::clients
