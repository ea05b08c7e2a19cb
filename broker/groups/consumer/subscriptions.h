// Which topics the members' names and patterns stand for. A pattern stands for what it matched when it was last
// resolved, and for nothing until then.
#pragma once

#include <map>

#include "broker/groups/consumer/consumer_state.h"
#include "broker/metadata/image.h"

namespace klamm::broker {

// From a topic's id to its number of partitions.
using TopicSizes = std::map<Uuid, int32_t>;

TopicSizes subscribed_topics(const ConsumerGroupState& group, const ConsumerProfile& profile,
                             const MetadataImage& image);
bool is_subscribed(const ConsumerGroupState& group, const std::string& topic);
// Of the ids and sizes of all the group's topics. 0 if it has none.
int64_t hash_of_topics(const ConsumerGroupState& group, const MetadataImage& image);
// Whether all members name the same topics, or all have the same pattern and nothing else.
bool subscribe_alike(const ConsumerGroupState& group);

std::set<std::string> subscribed_patterns(const ConsumerGroupState& group);
void drop_unused_patterns(ConsumerGroupState& group);
// Matches every pattern anew. Returns whether any now stands for other topics.
bool resolve_patterns(ConsumerGroupState& group, const MetadataImage& image, int64_t image_offset,
                      protocol::Timestamp now);

}  // namespace klamm::broker
