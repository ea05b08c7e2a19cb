#include "reports/recording/sheets.h"

#include <fmt/core.h>

#include "reports/printable.h"
#include "reports/recording/packing.h"
#include "scenarios/script/workloads/producer_records.h"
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
std::string packed_contents(const script::ProducerSpec* spec, int64_t first) {
  if (spec == nullptr || (spec->records.empty() && spec->keys.empty() && spec->key_count == 0)) return "";
  std::string lines = first == 0 ? "\n" : "";
  for (int64_t number = std::max<int64_t>(first, 1); number < first + Sheets::size && number <= spec->count; ++number) {
    const script::RecordSpec stated = spec->records.empty() ? script::RecordSpec{} : spec->records[number - 1];
    lines += fmt::format("{}\t{}\n", content_text(script::make_record(*spec, number).key),
                         stated.tombstone ? "-" : content_text(stated.value));
  }
  return packed(lines);
}

}  // namespace

Sheets::Sheet& Sheets::sheet_of(check::RecordId record) {
  const check::RecordName& name = facts_.records[record].name;
  const auto [entry, is_new] = of_records_.try_emplace({name.producer, name.number / size});
  Sheet& sheet = entry->second;
  if (is_new) {
    sheet.tick_us = of_records_.size() <= sheets_timed_exactly ? 1 : 1000;
    sheet.copies.resize(size);
    append_varint(sheet.bytes, sheet.tick_us);
  }
  return sheet;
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
  append_varint(sheet.bytes, static_cast<int64_t>(kind));
  append_varint(sheet.bytes, tick - std::exchange(sheet.last_tick, tick));
  const std::array<int64_t, 7> row{
      facts_.records[record].name.number, hop.host, hop.peer, index_of(hop.name), hop.detail, ordinal, offset};
  append_differences(sheet.bytes, row, sheet.previous[kind]);
}

// Only the append states where a copy lies. The other hops give its ordinal, which is nearly always 1.
void Sheets::file_copy(check::CopyId id, const Hop& hop) {
  const check::Copy& copy = facts_.copies[id];
  if (hop.kind != Hop::Kind::appended) return write(copy.record, hop, ordinals_.get(id), 0);
  const check::RecordName& name = facts_.records[copy.record].name;
  ordinals_[id] = ++sheet_of(copy.record).copies[name.number % size];
  write(copy.record, hop, ordinals_.get(id), copy.offset);

  Sheet& offsets = of_offsets_[{copy.partition, copy.offset / size}];
  const std::array<int64_t, 4> row{copy.offset, copy.epoch, index_of(name.producer), name.number};
  append_differences(offsets.bytes, row, offsets.previous[0]);
}

void Sheets::prefer(check::RecordId record, int rank) {
  const auto raise = [rank](Sheet& sheet) { sheet.rank = std::min(sheet.rank, rank); };
  raise(sheet_of(record));
  for (check::CopyId id = facts_.records[record].last_copy; id != check::none;
       id = facts_.copies[id].earlier_of_record) {
    raise(of_offsets_[{facts_.copies[id].partition, facts_.copies[id].offset / size}]);
  }
}

std::vector<Sheets::Packed> Sheets::pack(const script::Scenario& scenario, int64_t& room) const {
  struct Candidate {
    const Sheet* sheet;
    int64_t index;
    std::string owner;
    const script::ProducerSpec* spec;
  };
  std::vector<Candidate> candidates;
  candidates.reserve(count());
  for (const auto& [key, sheet] : of_records_) {
    const std::string& producer = facts_.text_of(key.first);
    candidates.push_back({&sheet, key.second, printable(producer), scenario.find_producer(producer)});
  }
  for (const auto& [key, sheet] : of_offsets_) {
    candidates.push_back({&sheet, key.second, fmt::format("#{}", key.first), nullptr});
  }
  std::stable_sort(candidates.begin(), candidates.end(), [](const Candidate& left, const Candidate& right) {
    return std::tie(left.sheet->rank, left.index) < std::tie(right.sheet->rank, right.index);
  });

  constexpr int64_t punctuation = 12;
  std::vector<Packed> sheets;
  for (const Candidate& candidate : candidates) {
    Packed sheet{fmt::format("{} {}", candidate.owner, candidate.index), packed(candidate.sheet->bytes),
                 packed_contents(candidate.spec, candidate.index * size)};
    const int64_t takes = std::ssize(sheet.key) + std::ssize(sheet.rows) + std::ssize(sheet.contents) + punctuation;
    if (takes > room) break;
    room -= takes;
    sheets.push_back(std::move(sheet));
  }
  return sheets;
}

}  // namespace klamm::reports
