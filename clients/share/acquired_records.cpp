#include "clients/share/acquired_records.h"

#include <map>

#include "clients/consumer/fetched_data.h"

namespace klamm::clients {

using Entry = AcquiredRecords::Entry;

std::deque<Entry> acquired_in(const protocol::ShareFetchResponse::Partition& answer, const PartitionState& partition,
                              bool check_crcs, sim::Instant now) {
  std::map<protocol::Offset, int16_t> counts;
  for (const auto& range : answer.acquired_records) {
    for (protocol::Offset offset = range.first_offset; offset <= range.last_offset; ++offset)
      counts.emplace_hint(counts.end(), offset, range.delivery_count);
  }
  std::deque<Entry> entries;
  auto next = counts.begin();
  const auto pass_to = [&](protocol::Offset end, Entry::Kind kind) {
    for (; next != counts.end() && next->first < end; ++next) entries.push_back({kind, {.offset = next->first}});
  };
  for (const protocol::BatchView batch : protocol::Batches{answer.records}) {
    pass_to(batch.base_offset(), Entry::Kind::gap);
    if (check_crcs && !batch.is_intact()) {
      pass_to(batch.next_offset(), Entry::Kind::corrupt);
      continue;
    }
    if (batch.is_control() || next == counts.end() || next->first >= batch.next_offset()) continue;
    bool is_first = true;
    protocol::Records records{batch};
    for (const protocol::RecordView& view : records) {
      pass_to(view.offset, Entry::Kind::gap);
      if (next == counts.end() || next->first != view.offset) continue;
      ConsumerRecord record = record_of(partition, batch, view,
                                        records.decompressed().empty() ? answer.records : records.decompressed(), now);
      record.delivery_count = (next++)->second;
      entries.push_back({Entry::Kind::record, std::move(record), std::exchange(is_first, false)});
    }
    if (records.is_malformed()) pass_to(batch.next_offset(), Entry::Kind::corrupt);
  }
  pass_to(protocol::Offset::of(INT64_MAX), Entry::Kind::gap);
  return entries;
}

}  // namespace klamm::clients
