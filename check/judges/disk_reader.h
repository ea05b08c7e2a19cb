// Reads a replica's segment files as they lie on its disk, with none of the broker's code.
#pragma once

#include <functional>
#include <vector>

#include "check/history/facts.h"
#include "protocol/records/record.h"

namespace klamm::check {

// A report shows no more of a key than this many bytes.
inline constexpr size_t longest_key_shown = 60;

// The contents of each segment, oldest first; valid until the world runs again.
using Segments = std::vector<sim::ByteSpan>;

// Where a replica's files begin, if that is above its log start; else that start.
Offset local_start_of(const Facts& facts, const PartitionFacts& partition, const ReplicaFacts& replica);

// Below that, they are those of the object store, as far as they hold the replica's records.
Segments segments_of(const Facts& facts, const PartitionFacts& partition, const ReplicaFacts& replica);

// Visits the records, markers included, in rising order of offset. It passes over batches whose checksum fails.
void for_each_record(const Segments& segments,
                     const std::function<void(protocol::BatchView, const protocol::RecordView&)>& visit);

// A digest of what the segments hold at each offset below `end`; 0 where they hold nothing.
std::vector<int64_t> read_contents(const Segments& segments, Offset end);

// The text of each key that is still in a final log, by the hash of its content.
std::map<int64_t, std::string> read_keys(const Facts& facts);

}  // namespace klamm::check
