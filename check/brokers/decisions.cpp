#include "check/brokers/decisions.h"

#include <algorithm>

#include "protocol/messages/create_topics.h"
#include "protocol/messages/elect_leaders.h"
#include "sim/text/words.h"

namespace klamm::brokers {
namespace {

constexpr int8_t unclean_election_type = 1;

events::Election election_of(NodeId leader, const DecidedPartition& before) {
  const auto is_among = [&](const std::vector<NodeId>& ids) { return std::ranges::count(ids, leader) > 0; };
  if (leader == protocol::no_node || leader == before.leader) return events::Election::none;
  if (before.leader_epoch < 0 || is_among(before.isr)) return events::Election::in_sync;
  if (is_among(before.eligible)) return events::Election::eligible;
  // PartitionChangeBuilder.canElectLastKnownLeader.
  const bool is_last_hope = before.isr.empty() && before.eligible.empty() && is_among(before.last_known_eligible);
  return is_last_hope ? events::Election::last_known_leader : events::Election::unclean;
}

events::Stated unclean_election_in(const StatedConfig& config) {
  const auto found = config.find("unclean.leader.election.enable");
  if (found == config.end()) return events::Stated::unset;
  return equal_ignoring_case(trim(found->second), "true") ? events::Stated::on : events::Stated::off;
}

}  // namespace

void Decisions::set_standing(const WatchedNode& by, NodeId broker, events::BrokerStanding standing) {
  watched_.emit(by, events::BrokerStandingChanged{watched_.cluster, next_offset(), broker, standing});
  WatchedNode* node = watched_.broker(broker);
  if (node != nullptr && standing == events::BrokerStanding::unfenced) node->has_been_unfenced = true;
}

void Decisions::register_controller(const WatchedNode& by, NodeId controller) {
  watched_.emit(by, events::ControllerRegistered{watched_.cluster, next_offset(), controller});
}

void Decisions::set_feature(const WatchedNode& by, std::string_view name, int16_t level) {
  watched_.emit(by,
                events::FeatureLevelSet{watched_.cluster, next_offset(), watched_.world.names().intern(name), level});
}

void Decisions::add_topic(const WatchedNode& by, const std::string& name, protocol::Uuid id) {
  watched_.topics[name] = {id};
  if (!id.is_zero()) watched_.topic_names[id] = name;
  if (topics_asked_for_.erase(name) == 0 && name != offsets_topic && name != transactions_topic &&
      name != share_state_topic)
    watched_.emit(by, events::TopicAutoCreated{watched_.scoped(name)});
}

void Decisions::remove_topic(const WatchedNode& by, const std::string& name) {
  if (watched_.topics.erase(name) == 0) return;
  watched_.configs.erase(name);
  for (auto& [host, node] : watched_.nodes)
    std::erase_if(node.highest_epochs, [&](const auto& entry) { return entry.first.topic == name; });
  watched_.emit(by, events::TopicDeleted{watched_.cluster, next_offset(), watched_.scoped(name)});
}

void Decisions::set_partition(const WatchedNode& by, const TopicPartition& partition, DecidedPartition state) {
  DecidedTopic& topic = watched_.topics[partition.topic];
  DecidedPartition& known = topic.partitions[partition.partition];
  const events::Election election = election_of(state.leader, known);
  state.leaders = std::move(known.leaders);
  state.leaders[state.leader_epoch] = state.leader;
  known = std::move(state);
  const auto list = [this](const std::vector<NodeId>& ids) {
    return watched_.world.names().intern(events::broker_list(ids));
  };
  watched_.emit(by, events::PartitionChanged{watched_.cluster, next_offset(), watched_.scoped(partition.topic),
                                             watched_.name_of(partition), known.partition_epoch, known.leader,
                                             known.leader_epoch, election, list(known.replicas), list(known.isr),
                                             list(known.eligible), static_cast<int64_t>(topic.id.low)});
  // A lone voter tells its own broker before it has synced.
  if (by.layout.id == known.leader) replicas_.look_for_new_epoch(*watched_.broker(known.leader), partition);
}

void Decisions::set_config(const WatchedNode& by, const std::string& topic, const StatedConfig& config) {
  const StatedConfig before = std::exchange(watched_.configs[topic], config);
  if (unclean_election_in(config) != unclean_election_in(before)) {
    watched_.emit(by, events::UncleanElectionSet{watched_.cluster, next_offset(),
                                                 topic.empty() ? sim::Name::none : watched_.scoped(topic),
                                                 unclean_election_in(config)});
  }
  if (config != before) replicas_.note_new_settings(topic);
}

void Decisions::forget_all() {
  watched_.topics.clear();
  watched_.configs.clear();
  for (auto& [host, node] : watched_.nodes) node.highest_epochs.clear();
}

void Decisions::hear(const WatchedNode& node, const Exchange& exchange) {
  if (watched_.nodes.contains(exchange.link.peer)) return;
  if (exchange.header.api == protocol::ApiKey::create_topics) {
    for (const auto& topic : exchange.request<protocol::CreateTopicsRequest>().topics)
      topics_asked_for_.insert(topic.name);
  }
  if (exchange.header.api != protocol::ApiKey::elect_leaders) return;
  const auto request = exchange.request<protocol::ElectLeadersRequest>();
  if (request.election_type != unclean_election_type) return;
  for (const auto& [name, topic] : watched_.topics) {
    for (const auto& [index, partition] : topic.partitions) {
      const auto names_it = [&](const auto& asked) {
        return asked.topic == name && std::ranges::count(asked.partitions, index) > 0;
      };
      const bool is_asked = !request.topic_partitions || std::ranges::any_of(*request.topic_partitions, names_it);
      if (is_asked && partition.leader == protocol::no_node)
        watched_.emit(node, events::UncleanElectionAsked{watched_.name_of({name, index})});
    }
  }
}

}  // namespace klamm::brokers
