#include "check/judges/disk_reader.h"

#include "sim/disk.h"
#include "sim/world.h"

namespace klamm::check {

namespace {

// Calls `visit(disk, path)` for each, oldest first.
template <class Visit>
void for_each_segment_file(const Facts& facts, const PartitionFacts& partition, const ReplicaFacts& replica,
                           Visit visit) {
  const std::string folder = std::string{facts.plain_text_of(partition.name)} + "/";
  for (const auto& disk : facts.world.host(replica.host).disks()) {
    if (disk->name() != facts.text_of(replica.directory)) continue;
    for (const std::string& path : disk->inspect_paths(folder)) {
      if (path.ends_with(".log")) visit(*disk, path);
    }
  }
}

sim::ByteSpan batches_below(sim::ByteSpan batches, Offset end) {
  size_t size = 0;
  for (const protocol::BatchView batch : protocol::Batches{batches}) {
    if (batch.base_offset() >= end) break;
    size += batch.size();
  }
  return batches.first(size);
}

Segments stored_segments_of(const Facts& facts, const PartitionFacts& partition, const ReplicaFacts& replica) {
  const Offset local_start = local_start_of(facts, partition, replica);
  const sim::Disk& disk = facts.world.host(facts.clusters.at(partition.cluster).store).disk();
  std::multimap<Offset, const StoredSegment*> in_order;
  for (const StoredSegment& segment : partition.tier.segments) {
    if (segment.deleted_at == never) in_order.emplace(segment.from, &segment);
  }
  Segments segments;
  for (const auto& [from, segment] : in_order) {
    const Offset end = std::min(segment->agreed_end(replica.log), local_start);
    if (end > std::max(from, replica.start))
      segments.push_back(batches_below(disk.inspect(facts.text_of(segment->path)), end));
  }
  return segments;
}

}  // namespace

Offset local_start_of(const Facts& facts, const PartitionFacts& partition, const ReplicaFacts& replica) {
  if (!partition.tier.is_used) return replica.start;
  std::optional<int64_t> first;
  for_each_segment_file(facts, partition, replica, [&](const sim::Disk& /*disk*/, const std::string& path) {
    if (!first) first = std::stoll(path.substr(path.rfind('/') + 1));
  });
  return std::max(replica.start, Offset::of(first.value_or(0)));
}

Segments segments_of(const Facts& facts, const PartitionFacts& partition, const ReplicaFacts& replica) {
  Segments segments = partition.tier.segments.empty() ? Segments{} : stored_segments_of(facts, partition, replica);
  for_each_segment_file(facts, partition, replica, [&](const sim::Disk& disk, const std::string& path) {
    segments.push_back(disk.inspect(path));
  });
  return segments;
}

void for_each_record(const Segments& segments,
                     const std::function<void(protocol::BatchView, const protocol::RecordView&)>& visit) {
  Offset last = -1;
  for (const sim::ByteSpan segment : segments) {
    for (const protocol::BatchView batch : protocol::Batches{segment}) {
      if (!batch.is_intact()) continue;
      for (const protocol::RecordView& record : protocol::Records{batch}) {
        if (record.offset <= last) continue;
        last = record.offset;
        visit(batch, record);
      }
    }
  }
}

std::vector<int64_t> read_contents(const Segments& segments, Offset end) {
  std::vector<int64_t> contents(end);
  for_each_record(segments, [&](protocol::BatchView /*batch*/, const protocol::RecordView& record) {
    if (record.offset < end)
      contents[record.offset] = (events::content_hash(record.key) / 2 ^ events::content_hash(record.value)) | 1;
  });
  return contents;
}

std::map<int64_t, std::string> read_keys(const Facts& facts) {
  std::map<int64_t, std::string> keys;
  for (const PartitionFacts& partition : facts.partitions) {
    if (partition.internal || !partition.exists() || partition.acting_leader() == nullptr) continue;
    for_each_record(segments_of(facts, partition, *partition.acting_leader()),
                    [&](protocol::BatchView, const protocol::RecordView& record) {
                      if (record.key)
                        keys.try_emplace(events::content_hash(record.key), record.key->substr(0, longest_key_shown));
                    });
  }
  return keys;
}

}  // namespace klamm::check
