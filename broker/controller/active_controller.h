// The controller's work during one term as leader of the quorum. It is made on election and dropped on deposal.
#pragma once

#include <optional>

#include "broker/controller/broker_control.h"
#include "broker/controller/decisions.h"
#include "broker/controller/raft/quorum.h"
#include "sim/sweep.h"

namespace klamm::broker {

class ActiveController {
 public:
  ActiveController(sim::Host& host, const NodeConfig& config, raft::Quorum& quorum);

  // Decides and appends, without blocking. The answer holds only once the quorum has committed.
  template <class Request>
  typename Request::Response run(const Request& request) {
    typename Request::Response response;
    if constexpr (requires { brokers_.decide(request); }) {
      response = brokers_.decide(request);
    } else {
      response = decide(state_, request);
    }
    append_decided();
    return response;
  }

 private:
  // Sleeps through the ticks before which nothing has changed.
  struct PeriodicElection {
    PeriodicElection(ActiveController& controller, sim::Duration first, sim::Duration period,
                     void (*elect)(ClusterState&));

    sim::Sweep sweep;
    sim::Task task;
  };

  void append_decided();
  void request_periodic_elections();

  raft::Quorum& quorum_;
  ClusterState state_;
  sim::Signal session_expired_;
  BrokerControl brokers_;
  std::optional<PeriodicElection> balancing_;
  std::optional<PeriodicElection> unclean_elections_;
  sim::Task fencing_;
};

}  // namespace klamm::broker
