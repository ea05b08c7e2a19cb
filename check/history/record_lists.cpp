#include "check/history/record_lists.h"

#include <set>

#include "check/history/facts.h"
#include "sim/world.h"

namespace klamm::check {

std::vector<std::string> record_names(const History& history, Metric metric) {
  const Facts& facts = history.facts();
  std::vector<std::string> names;
  std::set<std::string> seen;
  const auto add = [&](const RecordName& name, bool is_acked) {
    std::string text = name.text(facts.world.names());
    if ((is_acked || metric == Metric::sent) && seen.insert(text).second) names.push_back(std::move(text));
  };
  for (const Call& call : facts.calls.all) add(call.name, call.is_acked());
  for (RecordId id = 0; id < static_cast<RecordId>(facts.records.size()); ++id) {
    const Record record = facts.records[id];
    if (facts.calls.carried_by(id) == nullptr && !facts.is_of_framework(record.topic))
      add(record.name, record.acked_send != none);
  }
  return names;
}

}  // namespace klamm::check
