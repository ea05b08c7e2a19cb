#include "check/judges/disk_reader.h"

#include "sim/disk.h"
#include "sim/world.h"

namespace klamm::check {

Segments segments_of(const Facts& facts, const PartitionFacts& partition, const ReplicaFacts& replica) {
  const std::string folder = std::string{facts.plain_text_of(partition.name)} + "/";
  Segments segments;
  for (const auto& disk : facts.world.host(replica.host).disks()) {
    if (disk->name() != facts.text_of(replica.directory)) continue;
    for (const std::string& path : disk->inspect_paths(folder)) {
      if (path.ends_with(".log")) segments.push_back(disk->inspect(path));
    }
  }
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
