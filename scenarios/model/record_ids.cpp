#include "scenarios/model/record_ids.h"

#include <algorithm>
#include <cctype>

namespace klamm::scenarios {
namespace {

// Protobuf puts a string's length before it, and Avro twice that. The byte that follows it may pass for a digit.
size_t size_of_id(std::string_view text, size_t at, size_t least, size_t most) {
  const size_t before = at > 0 ? static_cast<unsigned char>(text[at - 1]) : 0;
  if (before == 0 || before >= ' ' || most == least) return most;
  const auto is_binary = [](unsigned char byte) { return byte < ' ' && std::isspace(byte) == 0; };
  if (std::ranges::none_of(text, is_binary)) return most;
  for (const size_t size : {before, before % 2 == 0 ? before / 2 : 0}) {
    if (size >= least && size <= most) return size;
  }
  return most;
}

}  // namespace

RecordIds::RecordIds(const Scenario& scenario) {
  for (const ProducerSpec& producer : scenario.producers) prefixes_.push_back(producer.name + "-");
  for (const ProgramSpec& program : scenario.programs) {
    if (!program.instances) prefixes_.push_back(program.name + "-");
  }
  for (const CallerSpec& caller : scenario.callers) {
    prefixes_.push_back(caller.name + "-");
    callers_.push_back(caller.name);
  }
  // The records of "shop-2" must not pass for one of "shop".
  std::ranges::stable_sort(prefixes_, std::greater{}, &std::string::size);
}

std::optional<std::string_view> RecordIds::find(std::string_view text, size_t from) const {
  std::optional<std::string_view> first;
  for (const std::string& prefix : prefixes_) {
    const size_t limit = first ? first->data() - text.data() : text.size();
    for (size_t at = text.find(prefix, from); at < limit; at = text.find(prefix, at + 1)) {
      const size_t digits = at + prefix.size();
      const size_t end = std::min(text.find_first_not_of("0123456789", digits), text.size());
      if (end == digits || (at > 0 && std::isalnum(static_cast<unsigned char>(text[at - 1])) != 0)) continue;
      first = text.substr(at, size_of_id(text, at, prefix.size() + 1, end - at));
      break;
    }
  }
  return first;
}

std::vector<std::string_view> RecordIds::all_in(std::string_view text) const {
  std::vector<std::string_view> ids;
  for (auto id = find(text, 0); id; id = find(text, id->data() + id->size() - text.data())) {
    if (std::ranges::count(ids, *id) == 0) ids.push_back(*id);
  }
  return ids;
}

std::vector<std::string_view> RecordIds::calls_in(std::string_view text) const {
  if (callers_.empty()) return {};
  std::vector<std::string_view> ids = all_in(text);
  std::erase_if(ids,
                [this](std::string_view id) { return std::ranges::count(callers_, id.substr(0, id.rfind('-'))) == 0; });
  return ids;
}

}  // namespace klamm::scenarios
