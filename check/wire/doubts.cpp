#include "check/wire/doubts.h"

namespace klamm::wire {

void Doubts::add(const Doubt& doubt, bool has_id) {
  remove(doubt.send);
  doubts_.emplace(doubt.send, doubt);
  if (has_id) return;
  owned_.emplace(doubt.content, doubt.producer, doubt.partition, doubt.send);
  offered_.emplace(doubt.content, doubt.producer, doubt.send);
}

void Doubts::remove(check::SendId send) {
  const auto found = doubts_.find(send);
  if (found == doubts_.end()) return;
  const Doubt& doubt = found->second;
  owned_.erase({doubt.content, doubt.producer, doubt.partition, send});
  withdraw(doubt);
  doubts_.erase(found);
}

const Doubt* Doubts::of(check::SendId send) const {
  const auto found = doubts_.find(send);
  return found == doubts_.end() ? nullptr : &found->second;
}

const Doubt* Doubts::own(uint64_t content, Producers::Id producer, sim::Name partition) const {
  if (owned_.empty()) return nullptr;
  for (const sim::Name from : {partition, sim::Name::none}) {
    const auto found = owned_.lower_bound({content, producer, from, 0});
    if (found == owned_.end()) continue;
    const auto& [its_content, its_producer, its_partition, send] = *found;
    if (its_content == content && its_producer == producer) return of(send);
  }
  return nullptr;
}

std::vector<const Doubt*> Doubts::alike(uint64_t content) const {
  std::vector<const Doubt*> doubts;
  for (Producers::Id from = 0; !offered_.empty();) {
    const auto found = offered_.lower_bound({content, from, 0});
    if (found == offered_.end() || std::get<0>(*found) != content) break;
    doubts.push_back(of(std::get<2>(*found)));
    from = doubts.back()->producer + 1;
  }
  return doubts;
}

}  // namespace klamm::wire
