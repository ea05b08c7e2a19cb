#include "check/wire/unacked_sends.h"

namespace klamm::wire {

void UnackedSends::add(const UnackedSend& unacked, bool has_id) {
  remove(unacked.send);
  unacked_.emplace(unacked.send, unacked);
  if (has_id) return;
  owned_.emplace(unacked.content, unacked.producer, unacked.partition, unacked.send);
  offered_.emplace(unacked.content, unacked.producer, unacked.send);
}

void UnackedSends::remove(check::SendId send) {
  const auto found = unacked_.find(send);
  if (found == unacked_.end()) return;
  const UnackedSend& unacked = found->second;
  owned_.erase({unacked.content, unacked.producer, unacked.partition, send});
  withdraw(unacked);
  unacked_.erase(found);
}

const UnackedSend* UnackedSends::of(check::SendId send) const {
  const auto found = unacked_.find(send);
  return found == unacked_.end() ? nullptr : &found->second;
}

const UnackedSend* UnackedSends::own(uint64_t content, Producers::Id producer, sim::Name partition) const {
  if (owned_.empty()) return nullptr;
  for (const sim::Name from : {partition, sim::Name::none}) {
    const auto found = owned_.lower_bound({content, producer, from, 0});
    if (found == owned_.end()) continue;
    const auto& [its_content, its_producer, its_partition, send] = *found;
    if (its_content == content && its_producer == producer) return of(send);
  }
  return nullptr;
}

std::vector<const UnackedSend*> UnackedSends::alike(uint64_t content) const {
  std::vector<const UnackedSend*> candidates;
  for (Producers::Id from = 0; !offered_.empty();) {
    const auto found = offered_.lower_bound({content, from, 0});
    if (found == offered_.end() || std::get<0>(*found) != content) break;
    candidates.push_back(of(std::get<2>(*found)));
    from = candidates.back()->producer + 1;
  }
  return candidates;
}

}  // namespace klamm::wire
