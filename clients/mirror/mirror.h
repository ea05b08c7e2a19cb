// Copies topics from one cluster to another, as MirrorMaker does: each record goes to the same topic and partition,
// with its key, value, headers and timestamp. Its offset there is whatever the target gives it.
#pragma once

#include <string>
#include <vector>

#include "clients/common/client_config.h"

namespace klamm::sim {
class Host;
}

namespace klamm::clients {

struct MirrorConfig {
  // The consumer's. The mirror commits what the target has acknowledged, every auto.commit.interval.ms.
  ClientConfig source;
  // The producer's. With a transactional.id, each batch and the position behind it are one transaction in the target.
  ClientConfig target;
  std::vector<std::string> topics;
  // Of a topic that the mirror has to create.
  int32_t replicas = 2;
};

// A host's whole life. It starts over after an error that may pass, and exits on any other.
void run_mirror(sim::Host& host, MirrorConfig config);

}  // namespace klamm::clients
