#include "check/wire/labels.h"

#include <algorithm>
#include <charconv>

#include "check/history/facts.h"
#include "sim/world.h"

namespace klamm::wire {
namespace {

// Ids such as shop-23 are kept as a prefix and a number. That takes no room, and a finding can tell runs of them.
std::pair<std::string, int64_t> split_id(std::string_view id) {
  const size_t dash = id.rfind('-');
  const std::string_view digits = dash == std::string_view::npos || dash == 0 ? "" : id.substr(dash + 1);
  int64_t number = 0;
  std::from_chars(digits.begin(), digits.end(), number);
  if (std::to_string(number) != digits) return {std::string{id}, -1};
  return {std::string{id.substr(0, dash)}, number};
}

uint64_t hash_of_name(const check::RecordName& name) {
  return static_cast<uint64_t>(name.producer) * 0x9e3779b97f4a7c15 + static_cast<uint64_t>(name.number);
}

bool operator==(const check::RecordName& left, const check::RecordName& right) {
  return left.producer == right.producer && left.number == right.number;
}

}  // namespace

check::RecordName Labels::name_for(std::string_view id) const {
  const auto [prefix, number] = split_id(id);
  return {facts_.world.names().intern(prefix), number};
}

void Labels::add(check::RecordId record) {
  const auto hash_of = [this](check::RecordId id) { return hash_of_name(facts_.records[id].name); };
  if (index_.find(hash_of(record), [record](check::RecordId id) { return id == record; }) == check::none)
    index_.add(record, hash_of);
}

std::vector<check::RecordId> Labels::find(std::string_view id) const {
  const auto [prefix, number] = split_id(id);
  const check::RecordName name{facts_.world.names().find(prefix), number};
  std::vector<check::RecordId> records;
  index_.find(hash_of_name(name), [&](check::RecordId record) {
    if (facts_.records[record].name == name) records.push_back(record);
    return false;
  });
  std::ranges::sort(records);
  return records;
}

}  // namespace klamm::wire
