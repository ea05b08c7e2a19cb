// The features in a broker's answer to ApiVersions (KIP-584).
#pragma once

#include "broker/broker.h"
#include "protocol/messages/api_versions.h"

namespace klamm::broker {

void offer_features(const Broker& broker, int16_t version, protocol::ApiVersionsResponse& response);

}  // namespace klamm::broker
