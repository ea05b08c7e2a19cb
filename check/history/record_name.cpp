#include "check/history/record_name.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace klamm::check {
namespace {

// Ends a prefix that the number follows with no dash.
constexpr std::string_view number_slot = "{}";
constexpr size_t most_digits = 18;

std::string uuid_text(const std::array<uint64_t, 2>& words) {
  std::string text = fmt::format("{:016x}{:016x}", words[0], words[1]);
  for (const size_t at : {8, 13, 18, 23}) text.insert(at, 1, '-');
  return text;
}

// All zeros unless it is one, in lower case.
std::array<uint64_t, 2> uuid_in(std::string_view id) {
  if (id.size() != 36) return {};
  std::string digits{id};
  std::erase(digits, '-');
  if (digits.size() != 32) return {};
  std::array<uint64_t, 2> words{};
  std::from_chars(digits.data(), digits.data() + 16, words[0], 16);
  std::from_chars(digits.data() + 16, digits.data() + 32, words[1], 16);
  return uuid_text(words) == id ? words : std::array<uint64_t, 2>{};
}

}  // namespace

std::string RecordName::text(const sim::Names& names) const {
  if (uuid != decltype(uuid){}) return uuid_text(uuid);
  const std::string_view prefix = names.text_of(producer);
  if (number < 0) return std::string{prefix};
  if (!prefix.ends_with(number_slot)) return fmt::format("{}-{}", prefix, number);
  return fmt::format("{}{}", prefix.substr(0, prefix.size() - number_slot.size()), number);
}

std::pair<std::string, RecordName> split_record_id(std::string_view id) {
  RecordName name{{}, -1, uuid_in(id)};
  if (name.uuid != decltype(name.uuid){}) return {"(uuid)", name};
  size_t start = std::max(id.find_last_not_of("0123456789") + 1, id.size() - std::min(id.size(), most_digits));
  if (start == id.size()) return {std::string{id}, name};
  start = std::min(id.find_first_not_of('0', start), id.size() - 1);
  std::from_chars(id.data() + start, id.data() + id.size(), name.number);

  const std::string_view prefix = id.substr(0, start);
  const bool has_dash = start > 1 && prefix.back() == '-' && !prefix.substr(0, start - 1).ends_with(number_slot);
  return {has_dash ? std::string{prefix.substr(0, start - 1)} : std::string{prefix}.append(number_slot), name};
}

}  // namespace klamm::check
