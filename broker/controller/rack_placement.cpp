#include "broker/controller/rack_placement.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "sim/defect.h"

namespace klamm::broker {
namespace {

std::string rack_of(const UsableBrokers& brokers, NodeId id) { return brokers.image.broker(id)->rack.value_or(""); }

template <class Item>
void shuffle_items(std::vector<Item>& items, sim::Random& random) {
  for (size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[random.below(left)]);
}

// Brokers of one rack, in the order in which the next partition takes them.
struct Stripe {
  Replicas active;
  Replicas fenced;
  size_t taken = 0;

  bool is_used_up() const { return taken == active.size() + fenced.size(); }
  NodeId take() {
    const size_t turn = taken++;
    return turn < active.size() ? active[turn] : fenced[turn - active.size()];
  }
  // Each partition that it has served begins one broker further on.
  void move_on() {
    if (taken > 0 && !active.empty()) std::ranges::rotate(active, active.begin() + 1);
    if (taken > active.size()) std::ranges::rotate(fenced, fenced.begin() + 1);
    taken = 0;
  }
};

std::vector<Stripe> stripes_of(const UsableBrokers& brokers) {
  std::map<std::string, Stripe> by_rack;
  for (const NodeId id : brokers.active) by_rack[rack_of(brokers, id)].active.push_back(id);
  for (const NodeId id : brokers.fenced) by_rack[rack_of(brokers, id)].fenced.push_back(id);
  std::vector<Stripe> stripes;
  stripes.reserve(by_rack.size());
  for (auto& [rack, stripe] : by_rack) {
    for (Replicas* ids : {&stripe.active, &stripe.fenced}) {
      const auto start = static_cast<std::ptrdiff_t>(brokers.random.below(ids->size()));
      std::ranges::rotate(*ids, ids->begin() + start);
    }
    stripes.push_back(std::move(stripe));
  }
  return stripes;
}

// The first broker of each rack, then the second of each, and so on.
Replicas in_alternating_racks(const UsableBrokers& brokers) {
  std::map<std::string, size_t> seen;
  std::map<std::pair<size_t, std::string>, NodeId> places;
  for (const NodeId id : brokers.active) {
    const std::string rack = rack_of(brokers, id);
    places[{seen[rack]++, rack}] = id;
  }
  Replicas ring;
  ring.reserve(places.size());
  for (const auto& [place, id] : places) ring.push_back(id);
  return ring;
}

}  // namespace

void stripe_over_racks(const UsableBrokers& brokers, size_t count, size_t factor, std::vector<Replicas>& assignments) {
  KLAMM_ASSERT(!brokers.active.empty() && factor <= brokers.active.size() + brokers.fenced.size());
  std::vector<Stripe> stripes = stripes_of(brokers);
  const size_t start = brokers.random.below(stripes.size());
  for (size_t partition = 0; partition < count; ++partition) {
    // Or the same lists would come round again.
    if (partition > 0 && partition % brokers.active.size() == 0 && brokers.active.size() > 1) {
      shuffle_items(stripes, brokers.random);
      for (Stripe& stripe : stripes) {
        shuffle_items(stripe.active, brokers.random);
        shuffle_items(stripe.fenced, brokers.random);
      }
    }
    size_t leading = start + partition;
    while (stripes[leading % stripes.size()].active.empty()) ++leading;
    Replicas& replicas = assignments.emplace_back(Replicas{stripes[leading % stripes.size()].take()});
    for (size_t turn = start + partition; replicas.size() < factor; ++turn) {
      Stripe& stripe = stripes[turn % stripes.size()];
      if (turn != leading && !stripe.is_used_up()) replicas.push_back(stripe.take());
    }
    for (Stripe& stripe : stripes) stripe.move_on();
  }
}

void alternate_racks(const UsableBrokers& brokers, size_t count, size_t factor, std::vector<Replicas>& assignments) {
  KLAMM_ASSERT(factor <= brokers.active.size());
  const Replicas ring = in_alternating_racks(brokers);
  std::set<std::string> racks;
  for (const NodeId id : ring) racks.insert(rack_of(brokers, id));
  const size_t start = brokers.random.below(ring.size());
  const size_t first_shift = brokers.random.below(ring.size());
  for (size_t partition = 0; partition < count; ++partition) {
    const size_t leader = (start + partition) % ring.size();
    Replicas& replicas = assignments.emplace_back(Replicas{ring[leader]});
    std::set<std::string> used{rack_of(brokers, ring[leader])};
    for (size_t shift = (first_shift + partition / ring.size()) * racks.size(); replicas.size() < factor; ++shift) {
      const NodeId next = ring[(leader + 1 + shift % (ring.size() - 1)) % ring.size()];
      if (contains(replicas, next)) continue;
      if (used.insert(rack_of(brokers, next)).second || used.size() == racks.size()) replicas.push_back(next);
    }
  }
}

}  // namespace klamm::broker
