#include "reports/recording/sheets.h"

#include <fmt/core.h>

#include <functional>

#include "reports/recording/packing.h"
#include "scenarios/workloads/producer_records.h"
#include "sim/text/printable.h"
#include "sim/world.h"

namespace klamm::reports {
namespace {

// The network's jitter does not compress, so later sheets are timed to the millisecond.
constexpr size_t sheets_timed_exactly = 32;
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
  for (int64_t number = std::max<int64_t>(first, 1); number < first + Sheets::size && number <= spec->count; ++number) {
    const scenarios::RecordSpec stated = spec->records.empty() ? scenarios::RecordSpec{} : spec->records[number - 1];
    lines += fmt::format("{}\t{}\n", content_text(scenarios::make_record(*spec, number).key),
                         stated.tombstone ? "-" : content_text(stated.value));
  }
  return packed(lines);
}

}  // namespace

Sheets::Sheet& Sheets::sheet_of(check::RecordId record) {
  const check::RecordName& name = facts_.records[record].name;
  const auto [entry, is_new] = of_records_.try_emplace({name.producer, name.number / size});
  if (is_new && of_records_.size() > sheets_timed_exactly) entry->second.tick_us = 1000;
  return entry->second;
}

std::string Sheets::Sheet::bytes() const {
  std::string all;
  append_varint(all, tick_us);
  append_varint(all, hops);
  all += order;
  for (const auto& of_kind : columns) {
    for (const Column& column : of_kind) all += column.bytes;
  }
  return all;
}

int64_t Sheets::index_of(sim::Name name) {
  int32_t& index = name_indexes_[name];
  if (index == 0 && name != sim::Name::none) {
    index = static_cast<int32_t>(names_.size());
    names_.push_back(name);
  }
  return index;
}

void Sheets::write(check::RecordId record, const Hop& hop, int64_t ordinal, int64_t offset) {
  Sheet& sheet = sheet_of(record);
  const auto kind = static_cast<size_t>(hop.kind);
  const int64_t tick = (hop.at - facts_.world.origin()).count() / sheet.tick_us;
  ++sheet.hops;
  append_varint(sheet.order, static_cast<int64_t>(kind));
  append_varint(sheet.order, tick - std::exchange(sheet.last_tick, tick));
  const std::array<int64_t, Sheet::fields> row{
      facts_.records[record].name.number, hop.host, hop.peer, index_of(hop.name), hop.detail, ordinal, offset};
  for (size_t field = 0; field < row.size(); ++field) {
    Column& column = sheet.columns[kind][field];
    append_varint(column.bytes, row[field] - std::exchange(column.last, row[field]));
  }
}

// Only the append states where a copy lies. The other hops give its ordinal, which is nearly always 1.
void Sheets::file_copy(check::CopyId id, const Hop& hop) {
  const check::Copy& copy = facts_.copies[id];
  if (hop.kind != Hop::Kind::appended) return write(copy.record, hop, ordinals_.get(id), 0);
  const check::RecordName& name = facts_.records[copy.record].name;
  ordinals_[id] = ++sheet_of(copy.record).copies[std::max<int64_t>(name.number, 0) % size];
  write(copy.record, hop, ordinals_.get(id), copy.offset);

  OffsetSheet& offsets = of_offsets_[{copy.partition, copy.offset / size}];
  const std::array<int64_t, 4> row{copy.offset, copy.epoch, index_of(name.producer), name.number};
  append_differences(offsets.bytes, row, offsets.previous);
}

void Sheets::prefer(check::RecordId record, int rank) {
  const auto raise = [rank](auto& sheet) { sheet.rank = std::min(sheet.rank, rank); };
  raise(sheet_of(record));
  for (check::CopyId id = facts_.records[record].last_copy; id != check::none;
       id = facts_.copies[id].earlier_of_record) {
    raise(of_offsets_[{facts_.copies[id].partition, facts_.copies[id].offset / size}]);
  }
}

std::vector<Sheets::Packed> Sheets::pack(const scenarios::Scenario& scenario, int64_t& room) const {
  struct Candidate {
    int rank;
    int64_t index;
    std::function<Packed()> pack;
  };
  std::vector<Candidate> candidates;
  candidates.reserve(count());
  for (const auto& entry : of_records_) {
    candidates.push_back({entry.second.rank, entry.first.second, [&] {
                            const std::string& producer = facts_.text_of(entry.first.first);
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
  std::stable_sort(candidates.begin(), candidates.end(), [](const Candidate& left, const Candidate& right) {
    return std::tie(left.rank, left.index) < std::tie(right.rank, right.index);
  });

  constexpr int64_t punctuation = 12;
  std::vector<Packed> sheets;
  for (const Candidate& candidate : candidates) {
    Packed sheet = candidate.pack();
    const int64_t takes = std::ssize(sheet.key) + std::ssize(sheet.rows) + std::ssize(sheet.contents) + punctuation;
    if (takes > room) break;
    room -= takes;
    sheets.push_back(std::move(sheet));
  }
  return sheets;
}

}  // namespace klamm::reports
