// What a share consumer has to tell a leader about the records that it acquired there, and what came of that.
#pragma once

#include <map>
#include <optional>

#include "clients/common/client_error.h"
#include "protocol/messages/share_parts.h"
#include "protocol/types.h"

namespace klamm::clients {

using protocol::AcknowledgeType;

// A topic that is deleted and made again has other share-partitions.
struct SharePartition {
  protocol::Uuid topic_id;
  protocol::TopicPartition name;

  auto operator<=>(const SharePartition&) const = default;
};

using AcknowledgedOffsets = std::map<protocol::Offset, AcknowledgeType>;

struct Acknowledgements {
  protocol::NodeId node = protocol::no_node;  // that delivered the records; no other takes these
  SharePartition partition;
  AcknowledgedOffsets offsets{};
};

struct AcknowledgementResult {
  SharePartition partition;
  AcknowledgedOffsets offsets;
  std::optional<ClientError> error;
  int64_t commit = 0;  // the number of the commit that carried them; 0 for a fetch
};

}  // namespace klamm::clients
