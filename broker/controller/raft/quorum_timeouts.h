// The controller.quorum.* settings, read once.
#pragma once

#include <algorithm>

#include "protocol/rpc/backoff.h"
#include "protocol/settings/settings.h"

namespace klamm::broker::raft {

struct QuorumTimeouts {
  explicit QuorumTimeouts(const protocol::Settings& settings)
      : election(settings.duration("controller.quorum.election.timeout.ms")),
        election_backoff_max(settings.duration("controller.quorum.election.backoff.max.ms")),
        fetch(settings.duration("controller.quorum.fetch.timeout.ms")),
        request(settings.duration("controller.quorum.request.timeout.ms")),
        fetch_wait(std::max<sim::Duration>(1ms, std::min<sim::Duration>({500ms, fetch / 4, request / 4}))) {}

  sim::Duration election;
  sim::Duration election_backoff_max;
  sim::Duration fetch;
  sim::Duration request;
  // How long the leader may hold an empty fetch.
  sim::Duration fetch_wait;
};

// Between failed attempts to reach a controller.
inline constexpr protocol::Backoff controller_backoff{20ms, 500ms};

}  // namespace klamm::broker::raft
