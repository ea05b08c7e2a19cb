#include "reports/recording/journey_chunks.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "reports/recording/packing.h"
#include "scenarios/workloads/producer_records.h"
#include "sim/text/printable.h"

namespace klamm::reports {
namespace {

// The network's jitter does not compress, so later chunks are timed to the millisecond.
constexpr size_t chunks_timed_exactly = 32;
constexpr size_t longest_content = 120;

// "=" and the text, so that an empty one differs from none.
std::string content_text(const std::optional<std::string>& content) {
  if (!content) return "";
  return "=" + printable(content->substr(0, longest_content)) + (content->size() > longest_content ? "..." : "");
}

// A line for each record: its key, a tab, and its value if the file states one, or "-" for a tombstone.
std::string packed_contents(const scenarios::ProducerSpec* spec, int64_t first) {
  if (spec == nullptr || (spec->records.empty() && spec->keys.empty() && spec->key_count == 0)) return "";
  std::string lines = first == 0 ? "\n" : "";
  for (int64_t number = std::max<int64_t>(first, 1); number < first + JourneyChunks::size && number <= spec->count;
       ++number) {
    const scenarios::RecordSpec stated = spec->records.empty() ? scenarios::RecordSpec{} : spec->records[number - 1];
    lines += fmt::format("{}\t{}\n", content_text(scenarios::make_record(*spec, number).key),
                         stated.tombstone ? "-" : content_text(stated.value));
  }
  return packed(lines);
}

}  // namespace

JourneyChunks::Chunk& JourneyChunks::chunk_of(const check::RecordName& name) {
  const auto [entry, is_new] = of_records_.try_emplace({name.producer, name.number / size});
  if (is_new && of_records_.size() > chunks_timed_exactly) entry->second.tick_us = 1000;
  return entry->second;
}

std::string JourneyChunks::Chunk::bytes() const {
  std::string all;
  append_varint(all, tick_us);
  append_varint(all, hops);
  all += order;
  for (const auto& of_kind : columns) {
    for (const Column& column : of_kind) all += column.bytes;
  }
  return all;
}

int64_t JourneyChunks::index_of(sim::Name name) {
  int32_t& index = name_indexes_[name];
  if (index == 0 && name != sim::Name::none) {
    index = static_cast<int32_t>(names_.size());
    names_.push_back(name);
  }
  return index;
}

void JourneyChunks::write(const Hop& hop, int64_t ordinal, int64_t offset) {
  Chunk& chunk = chunk_of(hop.record);
  const auto kind = static_cast<size_t>(hop.kind);
  const int64_t tick = (hop.at - world_.origin()).count() / chunk.tick_us;
  ++chunk.hops;
  append_varint(chunk.order, static_cast<int64_t>(kind));
  append_varint(chunk.order, tick - std::exchange(chunk.last_tick, tick));
  const std::array<int64_t, Chunk::fields> row{hop.record.number, hop.host, hop.peer, index_of(hop.name),
                                               hop.detail,        ordinal,  offset};
  for (size_t field = 0; field < row.size(); ++field) {
    Column& column = chunk.columns[kind][field];
    append_varint(column.bytes, row[field] - std::exchange(column.last, row[field]));
  }
}

// Only the append states where a copy lies. The other hops give its ordinal, which is nearly always 1.
void JourneyChunks::add(const Hop& hop) {
  if (!hop.copy) return write(hop, 0, 0);
  const check::CopyPlace& copy = *hop.copy;
  if (hop.kind != Hop::Kind::appended) return write(hop, ordinals_.get(copy.id), 0);
  const check::RecordName& name = hop.record;
  ordinals_[copy.id] = ++chunk_of(name).copies[std::max<int64_t>(name.number, 0) % size];
  write(hop, ordinals_.get(copy.id), copy.offset);

  OffsetChunk& offsets = of_offsets_[{copy.partition, copy.offset / size}];
  const std::array<int64_t, 4> row{copy.offset, copy.epoch, index_of(name.producer), name.number};
  append_differences(offsets.bytes, row, offsets.previous);
}

void JourneyChunks::prefer(const check::Timeline::HarmedRecord& record, int rank) {
  const auto raise = [rank](auto& chunk) { chunk.rank = std::min(chunk.rank, rank); };
  raise(chunk_of(record.name));
  for (const check::CopyPlace& copy : record.copies) raise(of_offsets_[{copy.partition, copy.offset / size}]);
}

std::vector<JourneyChunks::Packed> JourneyChunks::pack(const scenarios::Scenario& scenario, int64_t& room) const {
  struct Candidate {
    int rank;
    int64_t index;
    std::function<Packed()> pack;
  };
  std::vector<Candidate> candidates;
  candidates.reserve(count());
  for (const auto& entry : of_records_) {
    candidates.push_back({entry.second.rank, entry.first.second, [&] {
                            const std::string& producer = world_.names().text_of(entry.first.first);
                            const int64_t index = entry.first.second;
                            return Packed{fmt::format("{} {}", printable(producer), index),
                                          packed(entry.second.bytes()),
                                          packed_contents(scenario.find_producer(producer), index * size)};
                          }});
  }
  for (const auto& entry : of_offsets_) {
    candidates.push_back({entry.second.rank, entry.first.second, [&] {
                            return Packed{fmt::format("#{} {}", entry.first.first, entry.first.second),
                                          packed(entry.second.bytes)};
                          }});
  }
  std::ranges::stable_sort(candidates, {}, [](const Candidate& each) { return std::pair{each.rank, each.index}; });

  constexpr int64_t punctuation = 12;
  std::vector<Packed> chunks;
  for (const Candidate& candidate : candidates) {
    Packed chunk = candidate.pack();
    const int64_t takes = std::ssize(chunk.key) + std::ssize(chunk.rows) + std::ssize(chunk.contents) + punctuation;
    if (takes > room) break;
    room -= takes;
    chunks.push_back(std::move(chunk));
  }
  return chunks;
}

}  // namespace klamm::reports
