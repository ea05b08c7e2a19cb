// Which topics a member's names and pattern stand for.
#pragma once

#include <map>

#include "broker/groups/consumer/consumer_state.h"
#include "broker/metadata/image.h"

namespace klamm::broker {

// From a topic's id to its number of partitions.
using TopicSizes = std::map<Uuid, int32_t>;

TopicSizes subscribed_topics(const ConsumerProfile& profile, const MetadataImage& image);
bool is_subscribed(const ConsumerProfile& profile, const std::string& topic);

}  // namespace klamm::broker
