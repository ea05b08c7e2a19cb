// Calls from a leader or a group coordinator to the share coordinators, always over the network.
//
//   persister.writes.send(request, [](const WriteShareGroupStateResponse& response) { ... });
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "broker/transactions/peer_sender.h"
#include "protocol/messages/delete_share_group_state.h"
#include "protocol/messages/initialize_share_group_state.h"
#include "protocol/messages/read_share_group_state.h"
#include "protocol/messages/read_share_group_state_summary.h"
#include "protocol/messages/write_share_group_state.h"

namespace klamm::broker {

class StateTopic;

// Each partition of a request goes to its own coordinator, with whatever else of its group waits for that one, and is
// tried five times in about 30 s. One that is tried again can be overtaken by a later one.
template <class Request>
class StateCalls {
 public:
  using Response = typename Request::Response;
  using Done = std::function<void(const Response&)>;

  StateCalls(Broker& broker, const StateTopic& topic);

  // The request names at least one partition. `done` is called later, with the same partitions in the same order.
  void send(Request request, Done done);
  // Blocks.
  Response call(Request request);

 private:
  struct Whole {
    Request request;
    Response response;
    size_t unanswered = 0;
    Done done;
  };
  struct Part {
    std::shared_ptr<Whole> whole;
    size_t topic = 0;
    size_t partition = 0;
    int64_t failed_lookups = 0;
    int64_t failed_calls = 0;

    const protocol::Uuid& topic_id() const { return whole->request.topics[topic].topic_id; }
    const typename Request::Partition& asked() const { return whole->request.topics[topic].partitions[partition]; }
  };

  void route(Part part);
  bool ask(PeerSender::Peer& coordinator);
  void retry(Part part, int64_t failures, protocol::ErrorCode error);
  void run_retries();
  static void finish(const Part& part, typename Response::Partition answer);

  Broker& broker_;
  const StateTopic& topic_;
  std::map<protocol::NodeId, std::vector<Part>> queued_;
  std::multimap<sim::Instant, Part> backing_off_;
  sim::Timer retry_timer_;
  PeerSender sender_;
};

struct Persister {
  Persister(Broker& broker, const StateTopic& topic)
      : initializations(broker, topic),
        reads(broker, topic),
        writes(broker, topic),
        deletions(broker, topic),
        summaries(broker, topic) {}

  StateCalls<protocol::InitializeShareGroupStateRequest> initializations;
  StateCalls<protocol::ReadShareGroupStateRequest> reads;
  StateCalls<protocol::WriteShareGroupStateRequest> writes;
  StateCalls<protocol::DeleteShareGroupStateRequest> deletions;
  StateCalls<protocol::ReadShareGroupStateSummaryRequest> summaries;
};

// Of the first partition that has one.
template <class Topic>
protocol::ErrorCode first_error(const Topic& topic) {
  for (const auto& partition : topic.partitions) {
    if (partition.error_code != protocol::ErrorCode::none) return partition.error_code;
  }
  return protocol::ErrorCode::none;
}

template <class Topic>
protocol::ErrorCode first_error(const std::vector<Topic>& topics) {
  for (const Topic& topic : topics) {
    if (const protocol::ErrorCode error = first_error(topic); error != protocol::ErrorCode::none) return error;
  }
  return protocol::ErrorCode::none;
}

}  // namespace klamm::broker
