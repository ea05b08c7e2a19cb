#include "broker/replication/fetch_session_cache.h"

#include <algorithm>

#include "broker/remote/remote_fetch.h"
#include "broker/replication/fetch_session.h"
#include "broker/replication/fetch_session_id.h"

namespace klamm::broker {
namespace {

using protocol::FetchRequest;
using protocol::FetchResponse;

// A session gives up its slot only after this long without a fetch.
constexpr sim::Duration eviction_age = 120s;

}  // namespace

FetchSessionCache::FetchSessionCache(Broker& broker)
    : broker_(broker),
      slots_(broker.config.settings.integer("max.incremental.fetch.session.cache.slots")),
      max_response_bytes_(broker.config.settings.exists("fetch.max.bytes")
                              ? broker.config.settings.integer("fetch.max.bytes")
                              : INT32_MAX) {}

FetchResponse FetchSessionCache::fetch(const FetchRequest& request, NodeId replica_id, bool uses_topic_ids,
                                       bool may_read_followers) {
  const bool is_full = request.session_epoch == opening_session_epoch || request.session_epoch == sessionless_epoch;
  FetchResponse response;
  std::shared_ptr<FetchSession> session;
  if (is_full) {
    sessions_.erase(request.session_id);
    session = std::make_shared<FetchSession>(broker_, uses_topic_ids);
  } else {
    const auto found = sessions_.find(request.session_id);
    if (found == sessions_.end()) return {.error_code = ErrorCode::fetch_session_id_not_found};
    session = found->second;
    if (session->epoch != request.session_epoch) return {.error_code = ErrorCode::invalid_fetch_session_epoch};
    if (session->uses_topic_ids() != uses_topic_ids) return {.error_code = ErrorCode::fetch_session_topic_id_error};
  }

  session->update(request, replica_id, may_read_followers);
  const int32_t epoch = session->epoch = next_session_epoch(request.session_epoch);
  if (!is_full) {
    if (session->empty()) {
      sessions_.erase(request.session_id);
    } else {
      response.session_id = request.session_id;
    }
  }

  session->await_data(request.min_bytes, sim::millis(request.max_wait_ms));
  if (session->epoch != epoch) return {.error_code = ErrorCode::invalid_fetch_session_epoch};
  RemoteFetch remote;
  session->read(std::min<int64_t>(request.max_bytes, max_response_bytes_), response, remote);
  if (!remote.empty()) remote.complete(broker_, sim::millis(request.max_wait_ms), response);
  if (request.session_epoch == opening_session_epoch && !session->empty()) response.session_id = add(session);
  return response;
}

int32_t FetchSessionCache::add(const std::shared_ptr<FetchSession>& session) {
  if (sessions_.size() >= slots_) {
    const auto oldest = std::min_element(sessions_.begin(), sessions_.end(), [](const auto& left, const auto& right) {
      return left.second->last_used() < right.second->last_used();
    });
    if (oldest == sessions_.end() || broker_.host.pulse_now() - oldest->second->last_used() <= eviction_age) {
      return no_session;
    }
    sessions_.erase(oldest);
  }
  // Random, so that an id from this broker's previous process finds nothing.
  while (true) {
    const auto id = static_cast<int32_t>(broker_.host.random().between(1, INT32_MAX));
    if (sessions_.try_emplace(id, session).second) return id;
  }
}

}  // namespace klamm::broker
