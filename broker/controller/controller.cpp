#include "broker/controller/controller.h"

#include <algorithm>
#include <stdexcept>

#include "broker/controller/active_controller.h"
#include "broker/controller/decision_reporter.h"
#include "broker/metadata/node_features.h"
#include "broker/metadata/snapshot.h"
#include "protocol/error_reply.h"
#include "protocol/events/controller.h"
#include "protocol/messages/allocate_producer_ids.h"
#include "protocol/messages/alter_configs.h"
#include "protocol/messages/alter_partition.h"
#include "protocol/messages/alter_partition_reassignments.h"
#include "protocol/messages/alter_user_scram_credentials.h"
#include "protocol/messages/assign_replicas_to_dirs.h"
#include "protocol/messages/controller_registration.h"
#include "protocol/messages/create_acls.h"
#include "protocol/messages/create_partitions.h"
#include "protocol/messages/create_topics.h"
#include "protocol/messages/delete_acls.h"
#include "protocol/messages/delete_topics.h"
#include "protocol/messages/elect_leaders.h"
#include "protocol/messages/incremental_alter_configs.h"
#include "protocol/messages/list_partition_reassignments.h"
#include "protocol/messages/update_features.h"
#include "protocol/rpc/server.h"

namespace klamm::broker {

using protocol::Answer;
using protocol::ApiKey;
using protocol::Incoming;

class ControllerServer final : private raft::QuorumListener {
 public:
  ControllerServer(sim::Host& host, const NodeConfig& config)
      : host_(host),
        config_(config),
        reporter_(host, config.cluster_id),
        quorum_(host, config, *this),
        server_(host, {.port = controller_port}, [this](const Incoming& incoming) { return serve(incoming); }) {
    // What any other controller supports is known from the start.
    if (!config.upgraded_from) return;
    exit_unless_supported();
    registration_ = host.spawn([this] { register_process(); });
  }

  void shut_down() { quorum_.shut_down(); }

 private:
  MetadataImage replay(const raft::Snapshot& snapshot, std::span<const raft::Batch> after) const try {
    return replay_metadata(snapshot.bytes, after);
  } catch (const std::out_of_range&) {
    host_.exit(metadata_lost);
  }

  void exit_unless_supported() const {
    const MetadataImage image = replay(quorum_.log().snapshot(), quorum_.log().batches());
    if (const std::string why = why_unsupported(image.features(), config_); !why.empty()) host_.exit(why);
  }

  // KIP-919.
  void register_process() {
    protocol::ControllerRegistrationRequest request{config_.node_id, random_uuid(host_.random())};
    state_features(request, config_);
    const raft::QuorumTimeouts timeouts{config_.settings};
    protocol::Channel channel{host_, {}, {.client_id = host_.name()}};
    for (int64_t failures = 0;; ++failures) {
      host_.sleep(raft::controller_backoff.delay(failures, host_.random()), sim::TimerKind::background);
      const auto leader = std::ranges::find(config_.voters, quorum_.leader(), &Voter::id);
      if (leader == config_.voters.end()) continue;
      channel.set_address(leader->address);
      const auto response = channel.call(request, timeouts.request);
      if (response && response->error_code == protocol::ErrorCode::none) return;
    }
  }

  void on_elected() override {
    if (config_.upgraded_from) exit_unless_supported();
    active_.emplace(host_, config_, quorum_);
    host_.emit(protocol::events::ControllerElected{reporter_.cluster(), config_.node_id, quorum_.epoch()});
  }
  void on_deposed() override { active_.reset(); }
  void on_commit(const raft::Batch& batch) override {
    host_.emit(
        protocol::events::MetadataCommitted{reporter_.cluster(), batch.base_offset, batch.end_offset, batch.epoch});
    reporter_.report(batch.bytes);
  }
  void on_commit(const raft::Snapshot& snapshot) override { reporter_.start_from(snapshot.bytes); }
  sim::Bytes fold(const raft::Snapshot& snapshot, std::span<const raft::Batch> after) override {
    return snapshot_of(replay(snapshot, after));
  }

  template <class Request>
  Answer serve_quorum(const Incoming& incoming) {
    return incoming.reply(quorum_.handle(incoming.as<Request>()));
  }

  // Even an answer that wrote nothing may rest on records that are not committed yet.
  template <class Request>
  Answer serve_if_active(const Incoming& incoming) {
    const auto request = incoming.as<Request>();
    if (active_) {
      const auto response = active_->run(request);
      if (quorum_.await_commit()) return incoming.reply(response);
    }
    return incoming.reply(protocol::error_response(request, protocol::ErrorCode::not_controller));
  }

  Answer serve(const Incoming& incoming) {
    using namespace protocol;
    switch (incoming.header.api) {
      case ApiKey::fetch: return serve_quorum<FetchRequest>(incoming);
      case ApiKey::fetch_snapshot: return serve_quorum<FetchSnapshotRequest>(incoming);
      case ApiKey::vote: return serve_quorum<VoteRequest>(incoming);
      case ApiKey::begin_quorum_epoch: return serve_quorum<BeginQuorumEpochRequest>(incoming);
      case ApiKey::end_quorum_epoch: return serve_quorum<EndQuorumEpochRequest>(incoming);
      case ApiKey::describe_quorum: return serve_quorum<DescribeQuorumRequest>(incoming);
      case ApiKey::broker_registration: return serve_if_active<BrokerRegistrationRequest>(incoming);
      case ApiKey::broker_heartbeat: return serve_if_active<BrokerHeartbeatRequest>(incoming);
      case ApiKey::unregister_broker: return serve_if_active<UnregisterBrokerRequest>(incoming);
      case ApiKey::controller_registration: return serve_if_active<ControllerRegistrationRequest>(incoming);
      case ApiKey::update_features: return serve_if_active<UpdateFeaturesRequest>(incoming);
      case ApiKey::alter_partition: return serve_if_active<AlterPartitionRequest>(incoming);
      case ApiKey::assign_replicas_to_dirs: return serve_if_active<AssignReplicasToDirsRequest>(incoming);
      case ApiKey::allocate_producer_ids: return serve_if_active<AllocateProducerIdsRequest>(incoming);
      case ApiKey::create_topics: return serve_if_active<CreateTopicsRequest>(incoming);
      case ApiKey::create_partitions: return serve_if_active<CreatePartitionsRequest>(incoming);
      case ApiKey::delete_topics: return serve_if_active<DeleteTopicsRequest>(incoming);
      case ApiKey::incremental_alter_configs: return serve_if_active<IncrementalAlterConfigsRequest>(incoming);
      case ApiKey::alter_configs: return serve_if_active<AlterConfigsRequest>(incoming);
      case ApiKey::create_acls: return serve_if_active<CreateAclsRequest>(incoming);
      case ApiKey::delete_acls: return serve_if_active<DeleteAclsRequest>(incoming);
      case ApiKey::alter_user_scram_credentials: return serve_if_active<AlterUserScramCredentialsRequest>(incoming);
      case ApiKey::elect_leaders: return serve_if_active<ElectLeadersRequest>(incoming);
      case ApiKey::alter_partition_reassignments: return serve_if_active<AlterPartitionReassignmentsRequest>(incoming);
      case ApiKey::list_partition_reassignments: return serve_if_active<ListPartitionReassignmentsRequest>(incoming);
      default: return Answer::close_connection();
    }
  }

  sim::Host& host_;
  const NodeConfig& config_;
  DecisionReporter reporter_;
  raft::Quorum quorum_;
  std::optional<ActiveController> active_;
  protocol::Server server_;
  sim::Task registration_;
};

Controller::Controller(sim::Host& host, const NodeConfig& config) {
  try {
    server_ = std::make_unique<ControllerServer>(host, config);
  } catch (const sim::DiskError&) {
    host.exit(raft::metadata_disk_failed);
  }
}

Controller::~Controller() = default;

void Controller::shut_down() { server_->shut_down(); }

}  // namespace klamm::broker
