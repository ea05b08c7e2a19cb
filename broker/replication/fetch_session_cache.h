// A broker's fetch sessions, and which of them a request belongs to (KIP-227).
#pragma once

#include <map>
#include <memory>

#include "broker/broker.h"
#include "protocol/messages/fetch.h"

namespace klamm::broker {

class FetchSession;

class FetchSessionCache {
 public:
  explicit FetchSessionCache(Broker& broker);

  // Answers a fetch, which blocks for up to its max_wait_ms.
  protocol::FetchResponse fetch(const protocol::FetchRequest& request, protocol::NodeId replica_id, bool uses_topic_ids,
                                bool may_read_followers);

 private:
  // Gives no_session if every slot is in use.
  int32_t add(const std::shared_ptr<FetchSession>& session);

  Broker& broker_;
  size_t slots_;
  int64_t max_response_bytes_;
  // Shared with a fetch that is still waiting when its session is closed.
  std::map<int32_t, std::shared_ptr<FetchSession>> sessions_;
};

}  // namespace klamm::broker
