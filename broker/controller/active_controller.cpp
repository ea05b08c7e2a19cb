#include "broker/controller/active_controller.h"

namespace klamm::broker {

using protocol::Rule;

ActiveController::PeriodicElection::PeriodicElection(ActiveController& controller, sim::Duration first,
                                                     sim::Duration period, void (*elect)(ClusterState&))
    : sweep(controller.state_.host(), first, period), task(controller.state_.host().spawn([this, &controller, elect] {
        while (true) {
          sweep.wait();
          elect(controller.state_);
          controller.append_decided();
        }
      })) {}

ActiveController::ActiveController(sim::Host& host, const NodeConfig& config, raft::Quorum& quorum)
    : quorum_(quorum),
      state_(host, config, quorum.log()),
      session_expired_(host),
      brokers_(state_, [this] { session_expired_.notify(); }) {
  bootstrap_features(state_);
  const bool is_zookeeper = state_.has(Rule::zookeeper);
  if (config.settings.flag("auto.leader.rebalance.enable")) {
    const sim::Duration period = config.settings.duration("leader.imbalance.check.interval.seconds");
    balancing_.emplace(*this, is_zookeeper ? 5s : period, period, balance_leaders);
  }
  if (!is_zookeeper && state_.has(Rule::periodic_unclean_election)) {
    const sim::Duration period = config.settings.duration("unclean.leader.election.interval.ms");
    unclean_elections_.emplace(*this, period, period, elect_unclean_leaders);
  }
  request_periodic_elections();
  fencing_ = host.spawn([this] {
    while (true) {
      brokers_.fence_expired_brokers();
      append_decided();
      session_expired_.wait();
    }
  });
}

void ActiveController::append_decided() {
  const std::optional<sim::Bytes> batch = state_.take_batch();
  if (!batch) return;
  state_.host().note_change(sim::Change::layout);
  request_periodic_elections();
  quorum_.append(*batch);
}

void ActiveController::request_periodic_elections() {
  if (balancing_) balancing_->sweep.request();
  if (unclean_elections_) unclean_elections_->sweep.request();
}

}  // namespace klamm::broker
