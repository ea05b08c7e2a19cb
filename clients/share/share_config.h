// What a share consumer's settings add to a consumer's, and those that it refuses.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "clients/common/client_config.h"

namespace klamm::clients {

struct ShareConfig {
  // Throws ClientError for what share_config_conflict finds.
  explicit ShareConfig(const ClientConfig& config);

  bool acknowledges_explicitly;
  // share.acquire.mode=record_limit (KIP-1206). Otherwise a broker hands out whole batches, whatever max.poll.records.
  bool limits_records;
  bool can_renew;  // KIP-1222
};

// Why a share consumer cannot have a setting of that name, if it cannot.
std::optional<std::string> why_not_for_share_group(std::string_view setting);
// Why the real client would refuse these settings, if it would.
std::optional<std::string> share_config_conflict(const ClientConfig& config);

}  // namespace klamm::clients
