#include "broker/groups/consumer/subscriptions.h"

#include <algorithm>

#include "broker/coordination/name_pattern.h"

namespace klamm::broker {
namespace {

std::optional<NamePattern> pattern_of(const ConsumerProfile& profile) {
  return profile.pattern.value_or("").empty() ? std::nullopt : NamePattern::compile(*profile.pattern);
}

}  // namespace

TopicSizes subscribed_topics(const ConsumerProfile& profile, const MetadataImage& image) {
  TopicSizes sizes;
  const auto add = [&](const TopicImage& topic) { sizes[topic.id] = static_cast<int32_t>(topic.partitions.size()); };
  for (const std::string& name : profile.topics) {
    if (const TopicImage* topic = image.topic(name)) add(*topic);
  }
  if (const std::optional<NamePattern> pattern = pattern_of(profile)) {
    for (const auto& [name, topic] : image.topics()) {
      if (pattern->matches(name)) add(topic);
    }
  }
  return sizes;
}

bool is_subscribed(const ConsumerProfile& profile, const std::string& topic) {
  if (std::binary_search(profile.topics.begin(), profile.topics.end(), topic)) return true;
  const std::optional<NamePattern> pattern = pattern_of(profile);
  return pattern && pattern->matches(topic);
}

}  // namespace klamm::broker
