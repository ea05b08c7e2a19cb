#include "broker/controller/broker_control.h"

#include <algorithm>

#include "broker/metadata/node_features.h"
#include "broker/metadata/session_timing.h"

namespace klamm::broker {
namespace {

using protocol::ErrorCode;
using protocol::Rule;

bool every_partition(const PartitionState& /*partition*/) { return true; }

// Under ZooKeeper each broker asks for its session's length, so the default is that of the broker's own release.
sim::Duration session_of(NodeId broker, const ClusterState& state, sim::Duration own) {
  constexpr std::string_view name = "zookeeper.session.timeout.ms";
  const NodeConfig& config = state.config();
  const bool is_mixed = config.upgraded_from || !state.image().supported_features().empty();
  if (!is_mixed || !config.rules.has(Rule::zookeeper) || config.settings.is_stated(name)) return own;
  const protocol::Release line = protocol::release_lines()[features_of(broker, state.image(), config).front().max];
  return protocol::Settings{protocol::Scope::broker, line}.duration(name);
}

}  // namespace

BrokerControl::BrokerControl(ClusterState& state, std::function<void()> on_expiry)
    : state_(state), on_expiry_(std::move(on_expiry)), session_timeout_(session_timeout(state.config())) {
  for (const auto& [id, broker] : state.image().brokers()) {
    if (!broker.fenced) renew_session(id);
  }
}

BrokerControl::Session& BrokerControl::renew_session(NodeId id) {
  Session& session = sessions_.try_emplace(id, state_.host(), on_expiry_).first->second;
  session.timer.arm(session_of(id, state_, session_timeout_));
  return session;
}

protocol::BrokerRegistrationResponse BrokerControl::decide(const protocol::BrokerRegistrationRequest& request) {
  const NodeId id = request.broker_id;
  if (request.cluster_id != state_.config().cluster_id) return {.error_code = ErrorCode::inconsistent_cluster_id};
  if (request.listeners.empty() || request.log_dirs.empty()) return {.error_code = ErrorCode::invalid_registration};

  const BrokerRegistration* existing = state_.image().broker(id);
  if (existing) {
    if (existing->incarnation == request.incarnation_id) return {.broker_epoch = existing->epoch};
    const auto farewell = farewells_.find(id);
    const bool has_just_left =
        farewell != farewells_.end() && state_.host().now() - farewell->second < session_timeout_;
    if (sessions_.contains(id) || has_just_left) return {.error_code = ErrorCode::duplicate_broker_registration};
  }
  protocol::FeatureRanges supported = stated_features(request);
  if (!protocol::first_unsupported(state_.image().features(), supported).empty())
    return {.error_code = ErrorCode::unsupported_version};
  if (supported != features_of(id, state_.image(), state_.config()))
    state_.write(SupportedFeaturesRecord{id, std::move(supported)});
  if (existing) remove_from_isrs(id, every_partition, request.previous_broker_epoch != existing->epoch);
  const BrokerEpoch epoch = state_.next_offset();
  state_.write(BrokerRecord{{.id = id,
                             .epoch = epoch,
                             .incarnation = request.incarnation_id,
                             .host = request.listeners.front().host,
                             .port = request.listeners.front().port,
                             .directories = request.log_dirs,
                             .rack = request.rack}});
  return {.broker_epoch = epoch};
}

protocol::BrokerHeartbeatResponse BrokerControl::decide(const protocol::BrokerHeartbeatRequest& request) {
  const NodeId id = request.broker_id;
  // A broker that has been unregistered must not take that for a reason to register again.
  if (!state_.image().broker(id)) return {.error_code = ErrorCode::broker_id_not_registered};
  if (!state_.is_current(id, request.broker_epoch)) return {.error_code = ErrorCode::stale_broker_epoch};
  if (!request.offline_log_dirs.empty()) take_directories_offline(id, request.offline_log_dirs);

  const BrokerRegistration& broker = *state_.image().broker(id);
  protocol::BrokerHeartbeatResponse response;
  response.is_caught_up = request.current_metadata_offset >= broker.epoch;
  if (request.want_shut_down) {
    response.should_shut_down = broker.fenced || request.want_fence || shut_down(id);
    if (response.should_shut_down) fence(id);
    if (state_.has(Rule::session_outlives_shutdown)) farewells_[id] = state_.host().now();
  } else if (request.want_fence) {
    fence(id);
  } else if (broker.fenced && !broker.in_controlled_shutdown && response.is_caught_up) {
    unfence(id);
  }
  response.is_fenced = broker.fenced;
  if (!broker.fenced) renew_session(id).metadata_offset = request.current_metadata_offset;
  return response;
}

protocol::UnregisterBrokerResponse BrokerControl::decide(const protocol::UnregisterBrokerRequest& request) {
  const NodeId id = request.broker_id;
  if (state_.has(Rule::zookeeper)) return {.error_code = ErrorCode::unsupported_version};
  if (!state_.image().broker(id)) {
    return {.error_code = ErrorCode::broker_id_not_registered,
            .error_message = fmt::format("Broker ID {} is not currently registered", id)};
  }
  state_.write(UnregisterBrokerRecord{id});
  sessions_.erase(id);
  farewells_.erase(id);
  remove_from_isrs(id, every_partition, true);
  return {};
}

void BrokerControl::fence_expired_brokers() {
  Replicas expired;
  for (const auto& [id, session] : sessions_) {
    if (!session.timer.armed()) expired.push_back(id);
  }
  for (const NodeId id : expired) fence(id);
}

void BrokerControl::fence(NodeId id) {
  BrokerRegistration broker = *state_.image().broker(id);
  if (broker.fenced) return;
  broker.fenced = true;
  state_.write(BrokerRecord{std::move(broker)});
  sessions_.erase(id);
  remove_from_isrs(id, every_partition);
}

void BrokerControl::unfence(NodeId id) {
  BrokerRegistration broker = *state_.image().broker(id);
  broker.fenced = false;
  state_.write(BrokerRecord{std::move(broker)});
  for (const auto& [name, topic] : state_.image().topics()) {
    const ElectionPolicy policy = state_.policy_for(topic);
    for (PartitionIndex index = 0; const PartitionState* partition = topic.partition(index); ++index) {
      if (partition->leader == no_leader) state_.update(topic, index, *partition, policy);
    }
  }
}

bool BrokerControl::shut_down(NodeId id) {
  const bool is_zookeeper = state_.has(Rule::zookeeper);
  BrokerRegistration broker = *state_.image().broker(id);
  const bool is_first_request = !broker.in_controlled_shutdown;
  if (is_first_request) {
    if (!leads_any(id, 1)) return true;
    broker.in_controlled_shutdown = true;
    state_.write(BrokerRecord{std::move(broker)});
  }
  if (is_zookeeper) {
    hand_over_partitions(id);
    return !leads_any(id, 2);
  }
  // The broker goes on answering until the others know of its successors, so that clients find them.
  if (!is_first_request) return active_brokers_have_seen(sessions_.at(id).handover_offset);
  remove_from_isrs(id, every_partition);
  sessions_.at(id).handover_offset = state_.next_offset() - 1;
  return false;
}

void BrokerControl::hand_over_partitions(NodeId id) {
  remove_from_isrs(id, [&](const PartitionState& partition) {
    return partition.leader != id || std::any_of(partition.isr.begin(), partition.isr.end(), [&](NodeId other) {
             return other != id && state_.can_lead(partition, other);
           });
  });
}

void BrokerControl::take_directories_offline(NodeId id, const std::vector<Uuid>& offline) {
  BrokerRegistration broker = *state_.image().broker(id);
  const auto is_offline = [&](const Uuid& directory) {
    return std::find(offline.begin(), offline.end(), directory) != offline.end();
  };
  if (std::erase_if(broker.directories, is_offline) == 0) return;
  state_.write(BrokerRecord{std::move(broker)});
  remove_from_isrs(id, [&](const PartitionState& partition) { return is_offline(partition.directory_of(id)); });
}

void BrokerControl::remove_from_isrs(NodeId id, const std::function<bool(const PartitionState&)>& is_affected,
                                     bool lost_data) {
  for (const auto& [name, topic] : state_.image().topics()) {
    ElectionPolicy policy = state_.policy_for(topic);
    if (lost_data) policy.untrusted = id;
    for (PartitionIndex index = 0; const PartitionState* partition = topic.partition(index); ++index) {
      const bool is_member = contains(partition->isr, id) || (lost_data && contains(partition->eligible, id));
      if (!is_member || !is_affected(*partition)) continue;
      PartitionState wanted = *partition;
      std::erase(wanted.isr, id);
      state_.update(topic, index, std::move(wanted), policy);
    }
  }
}

bool BrokerControl::leads_any(NodeId id, size_t min_replicas) const {
  for (const auto& [name, topic] : state_.image().topics()) {
    for (const PartitionState& partition : topic.partitions) {
      if (partition.leader == id && partition.replicas.size() >= min_replicas) return true;
    }
  }
  return false;
}

bool BrokerControl::active_brokers_have_seen(Offset offset) const {
  return std::all_of(sessions_.begin(), sessions_.end(), [&](const auto& entry) {
    return !state_.image().is_active(entry.first) || entry.second.metadata_offset >= offset;
  });
}

}  // namespace klamm::broker
