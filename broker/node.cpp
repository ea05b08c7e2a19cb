#include "broker/node.h"

#include <optional>

#include "broker/api/dispatch.h"
#include "broker/controller/controller.h"
#include "broker/groups/group_coordinator.h"
#include "broker/log/log_manager.h"
#include "broker/metadata/cluster_link.h"
#include "broker/remote/remote_log_manager.h"
#include "broker/replication/fetch_session_cache.h"
#include "broker/replication/replica_manager.h"
#include "broker/security/sasl_authenticator.h"
#include "broker/share/shares.h"
#include "broker/transactions/transaction_coordinator.h"
#include "protocol/events/replication.h"
#include "protocol/settings/tiering.h"
#include "sim/text/words.h"

namespace klamm::broker {
namespace {

// Returns once the broker has handed over its leaderships, with every part that could still write to a log gone.
void serve_until_stopped(Broker& broker) {
  ReplicaManager replicas{broker};
  broker.replicas = &replicas;
  std::optional<RemoteLogManager> remote;
  if (broker.config.settings.flag(protocol::cluster_tiering_switch)) broker.remote = &remote.emplace(broker);
  FetchSessionCache fetch_sessions{broker};
  broker.fetch_sessions = &fetch_sessions;
  GroupCoordinator groups{broker};
  broker.groups = &groups;
  TransactionCoordinator transactions{broker};
  broker.transactions = &transactions;
  Shares shares{broker};
  broker.shares = &shares;

  // A broker that answered before it had caught up would deny that topics exist.
  std::optional<protocol::Server> server;
  broker.cluster->on_change([&](const MetadataImage& /*image*/, const MetadataDelta& delta) {
    if (!delta.is_first) return;
    const protocol::Settings& settings = broker.config.settings;
    protocol::ServerOptions options{broker_port, static_cast<size_t>(settings.integer("socket.request.max.bytes")),
                                    settings.duration("connections.max.idle.ms"), [&broker](int64_t connection_id) {
                                      broker.shares->leader.on_disconnect(connection_id);
                                    }};
    if (broker.config.security.has_sasl()) {
      options.authenticator = [&broker](const sim::Socket& socket) {
        return std::make_unique<SaslAuthenticator>(broker, socket);
      };
    }
    server.emplace(broker.host, options,
                   [&broker](const protocol::Incoming& request) { return dispatch(broker, request); });
  });

  if (broker.cluster->join(replicas.online_directories(), broker.logs->previous_broker_epoch()))
    broker.host.wait_for_stop();
  replicas.begin_controlled_shutdown();
  broker.cluster->leave();
}

void run_broker(sim::Host& host, NodeConfig config) {
  const sim::Name cluster_name = host.intern(config.cluster_id);
  host.emit(protocol::events::BrokerStarted{cluster_name, config.node_id});
  LogManager logs{host, config.settings, config.rules, config.cluster_id};
  ClusterLink cluster{host, config};
  cluster.on_change([&config](const MetadataImage& image, const MetadataDelta& delta) {
    if (delta.features_changed) protocol::follow_levels(config.rules, image.features());
  });
  Broker broker{.host = host, .config = config, .logs = &logs, .cluster = &cluster};
  broker.super_users = split(config.settings.text("super.users"), ';');
  serve_until_stopped(broker);
  // A process that never registered leaves the logs as the one before it did (KIP-966).
  logs.shutdown(cluster.broker_epoch() == no_broker_epoch ? logs.previous_broker_epoch() : cluster.broker_epoch());
}

}  // namespace

void run_node(sim::Host& host, const NodeConfig& config) {
  std::optional<Controller> controller;
  if (config.is_controller) controller.emplace(host, config);
  if (config.is_broker) {
    run_broker(host, config);
  } else {
    host.wait_for_stop();
  }
  if (controller) controller->shut_down();
}

}  // namespace klamm::broker
