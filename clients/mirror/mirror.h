// Copies topics from one cluster to another, as MirrorMaker does: each record goes to the same topic and partition,
// with its key, value, headers and timestamp. Its offset there is whatever the target gives it.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "clients/common/client_config.h"
#include "clients/mirror/translation_config.h"
#include "sim/host.h"

namespace klamm::clients {

struct MirrorConfig {
  // The consumer's. The mirror commits what the target has acknowledged, every auto.commit.interval.ms.
  ClientConfig source;
  // The producer's. With a transactional.id, each batch and the position behind it are one transaction in the target.
  ClientConfig target;
  std::vector<std::string> topics;
  // Of a topic that the mirror has to create.
  int32_t replicas = 2;
  // With this, it carries groups' offsets over too.
  std::optional<TranslationConfig> translation{};
  std::set<std::string> known_groups{};       // which it need not find first, as a mirror that has long been running
  std::set<std::string> groups_of_mirrors{};  // which MirrorMaker does not have
};

// What the mirror's host runs. It starts over after an error that may pass, and exits on any other.
sim::Host::Main mirror_process(MirrorConfig config);

}  // namespace klamm::clients
