// A topic's settings as clients are told them.
#pragma once

#include "broker/broker.h"
#include "broker/metadata/image.h"
#include "protocol/messages/describe_configs.h"

namespace klamm::broker {

// Every modelled one, with its source and synonyms. `stated` is what was set on the topic itself.
std::vector<protocol::DescribeConfigsResponse::Config> describe_topic_settings(const Broker& broker,
                                                                               const ConfigMap& stated);

}  // namespace klamm::broker
