#include "check/wire/group_traffic.h"

#include "check/history/facts.h"

namespace klamm::wire {

bool GroupTraffic::is_sorted(const sim::Host& client) const {
  return facts_.sources.has_programs() && client.id() < std::ssize(facts_.hosts) &&
         facts_.hosts[client.id()].declared_group != check::none;
}

bool GroupTraffic::speaks_of(const Peer& peer, std::string_view group, const std::string& client_id,
                             const std::vector<std::string>& topics) {
  if (!is_sorted(peer.client)) return true;
  Program& program = programs_[peer.client.id()];
  const bool is_own = peer.scoped(group) == facts_.groups[facts_.hosts[peer.client.id()].declared_group].name;
  (is_own ? program.topics : program.topics_of_others).insert(topics.begin(), topics.end());
  if (is_own) {
    program.client_ids.insert(client_id);
  } else if (program.other_group == sim::Name::none || !topics.empty()) {
    program.other_group = peer.scoped(group);
  }
  return is_own;
}

bool GroupTraffic::joins(const Peer& peer, std::string_view group, const std::string& client_id,
                         const std::vector<std::string>& topics) {
  if (!is_sorted(peer.client)) return true;
  if (!speaks_of(peer, group, client_id, topics)) return false;
  Program& program = programs_[peer.client.id()];
  if (std::exchange(program.incarnation, peer.client.incarnation()) != peer.client.incarnation())
    program.members.clear();
  program.members.insert(client_id);
  return true;
}

bool GroupTraffic::leaves(const Peer& peer, std::string_view group, const std::string& client_id) {
  if (!is_sorted(peer.client)) return true;
  if (!speaks_of(peer, group, client_id)) return false;
  std::set<std::string>& members = programs_[peer.client.id()].members;
  members.erase(client_id);
  return members.empty();
}

GroupTraffic::Fetch GroupTraffic::fetches(const Peer& peer, const std::string& client_id, std::string_view topic) {
  const Program& program = programs_[peer.client.id()];
  // Some clients fetch under another client.id than they join with, but never under one that Streams gives.
  if (client_id.ends_with("restore-consumer") || client_id.ends_with("global-consumer")) return Fetch::other;
  if (program.topics.contains(topic)) {
    const bool is_of_both = program.topics_of_others.contains(topic);
    return !is_of_both || program.client_ids.contains(client_id) ? Fetch::of_group : Fetch::other;
  }
  if (program.topics_of_others.contains(topic)) return Fetch::other;
  const check::GroupFacts& group = facts_.groups[facts_.hosts[peer.client.id()].declared_group];
  if (std::ranges::count(group.subscriptions, peer.scoped(topic), &check::Subscription::to) > 0) return Fetch::of_group;
  return program.topics.empty() ? Fetch::perhaps : Fetch::other;
}

sim::Name GroupTraffic::stray_group(const sim::Host& client) const {
  const auto found = programs_.find(client.id());
  return found != programs_.end() && found->second.client_ids.empty() ? found->second.other_group : sim::Name::none;
}

}  // namespace klamm::wire
