#include "check/wire/records_by_id.h"

#include <algorithm>

#include "check/history/facts.h"
#include "sim/world.h"

namespace klamm::wire {
namespace {

uint64_t hash_of_name(const check::RecordName& name) {
  uint64_t hash = 0;
  for (const uint64_t word :
       {static_cast<uint64_t>(name.producer), static_cast<uint64_t>(name.number), name.uuid[0], name.uuid[1]})
    hash = hash * 0x9e3779b97f4a7c15 + word;
  return hash;
}

// The name with the round number at or below its own, and how far below that is.
std::pair<check::RecordName, int32_t> rounded(check::RecordName name) {
  const auto distance = static_cast<int32_t>(std::max<int64_t>(name.number, 0) % 16);
  name.number -= distance;
  return {name, distance};
}

}  // namespace

check::RecordName RecordsById::name_for(std::string_view id) const {
  auto [prefix, name] = check::split_record_id(id);
  name.producer = facts_.world.names().intern(prefix);
  return name;
}

void RecordsById::add(check::RecordId record) {
  if (has(record)) return;
  if (record >= std::ssize(added_)) added_.resize(record + 1);
  added_[record] = true;
  const auto [round, distance] = rounded(facts_.records[record].name);
  if (distance > 0 && has(record - distance) && facts_.records[record - distance].name == round) return;
  index_.add(record, [this](check::RecordId id) { return hash_of_name(facts_.records[id].name); });
}

std::vector<check::RecordId> RecordsById::indexed_as(const check::RecordName& name) const {
  std::vector<check::RecordId> records;
  index_.find(hash_of_name(name), [&](check::RecordId record) {
    if (facts_.records[record].name == name) records.push_back(record);
    return false;
  });
  return records;
}

std::vector<check::RecordId> RecordsById::find(std::string_view id) const {
  const auto parts = check::split_record_id(id);
  check::RecordName name = parts.second;
  name.producer = facts_.world.names().find(parts.first);
  std::vector<check::RecordId> records = indexed_as(name);
  if (const auto [round, distance] = rounded(name); distance > 0) {
    for (const check::RecordId before : indexed_as(round)) {
      if (has(before + distance) && facts_.records[before + distance].name == name)
        records.push_back(before + distance);
    }
  }
  std::ranges::sort(records);
  records.erase(std::unique(records.begin(), records.end()), records.end());
  return records;
}

}  // namespace klamm::wire
