#include "broker/replication/replication_config.h"

#include <algorithm>

#include "protocol/settings/replica_selector.h"
#include "protocol/settings/settings.h"

namespace klamm::broker {

ReplicationConfig::ReplicationConfig(const protocol::Settings& broker)
    : max_lag(broker.duration("replica.lag.time.max.ms")),
      fetch_wait(broker.duration("replica.fetch.wait.max.ms")),
      fetch_backoff(broker.duration("replica.fetch.backoff.ms")),
      socket_timeout(broker.duration("replica.socket.timeout.ms")),
      request_timeout(broker.duration("request.timeout.ms")),
      fetch_min_bytes(broker.integer("replica.fetch.min.bytes")),
      fetch_partition_max_bytes(broker.integer("replica.fetch.max.bytes")),
      fetch_response_max_bytes(broker.integer("replica.fetch.response.max.bytes")),
      receive_buffer_bytes(broker.integer("replica.socket.receive.buffer.bytes")),
      fetchers_per_leader(std::max<int64_t>(1, broker.integer("num.replica.fetchers"))),
      selects_by_rack(broker.exists("replica.selector.class") &&
                      broker.text("replica.selector.class") == protocol::rack_aware_selector) {}

}  // namespace klamm::broker
