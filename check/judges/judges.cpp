#include "check/judges/judges.h"

#include <fmt/core.h>

namespace klamm::check {

std::string Trial::place_of(const Copy& copy) const {
  return fmt::format("offset {} of {}", copy.offset, say.name(facts.partitions[copy.partition].name));
}

bool Trial::promises_replication() const {
  using protocol::Rule;
  return facts.promises(Rule::truncate_by_leader_epoch) && facts.promises(Rule::epoch_answer_names_epoch) &&
         facts.promises(Rule::isr_join_needs_epoch_start) && facts.promises(Rule::fetch_fenced_by_leader_epoch) &&
         facts.promises(Rule::diverging_fetch_is_no_progress);
}

bool had_excused_loss(const PartitionFacts& partition) {
  return std::any_of(partition.terms.begin(), partition.terms.end(), [](const Term& term) { return term.may_lose; });
}

}  // namespace klamm::check
