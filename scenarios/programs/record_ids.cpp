#include "scenarios/programs/record_ids.h"

#include <algorithm>
#include <cctype>

namespace klamm::scenarios {

RecordIds::RecordIds(const Scenario& scenario) {
  for (const ProducerSpec& producer : scenario.producers) prefixes_.push_back(producer.name + "-");
  for (const ProgramSpec& program : scenario.programs) prefixes_.push_back(program.name + "-");
  for (const CallerSpec& caller : scenario.callers) prefixes_.push_back(caller.name + "-");
  // The records of "shop-2" must not pass for one of "shop".
  std::ranges::stable_sort(prefixes_, std::greater{}, &std::string::size);
}

std::optional<std::string_view> RecordIds::first_in(std::string_view text) const {
  std::optional<std::string_view> first;
  for (const std::string& prefix : prefixes_) {
    const size_t limit = first ? first->data() - text.data() : text.size();
    for (size_t at = text.find(prefix); at < limit; at = text.find(prefix, at + 1)) {
      const size_t digits = at + prefix.size();
      const size_t end = std::min(text.find_first_not_of("0123456789", digits), text.size());
      if (end == digits || (at > 0 && std::isalnum(static_cast<unsigned char>(text[at - 1])) != 0)) continue;
      first = text.substr(at, end - at);
      break;
    }
  }
  return first;
}

}  // namespace klamm::scenarios
