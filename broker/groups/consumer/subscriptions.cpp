#include "broker/groups/consumer/subscriptions.h"

#include <algorithm>

#include "broker/coordination/name_pattern.h"

namespace klamm::broker {
namespace {

void add_sizes(TopicSizes& sizes, const std::vector<std::string>& names, const MetadataImage& image) {
  for (const std::string& name : names) {
    if (const TopicImage* topic = image.topic(name)) sizes[topic->id] = static_cast<int32_t>(topic->partitions.size());
  }
}

}  // namespace

TopicSizes subscribed_topics(const ConsumerGroupState& group, const ConsumerProfile& profile,
                             const MetadataImage& image) {
  TopicSizes sizes;
  add_sizes(sizes, profile.topics, image);
  if (const auto resolved = group.patterns.find(profile.pattern); resolved != group.patterns.end())
    add_sizes(sizes, resolved->second.topics, image);
  return sizes;
}

bool is_subscribed(const ConsumerGroupState& group, const std::string& topic) {
  const auto names_it = [&](const auto& entry) {
    return std::ranges::binary_search(entry.second.profile.topics, topic);
  };
  const auto matched_it = [&](const auto& entry) { return std::ranges::binary_search(entry.second.topics, topic); };
  return std::ranges::any_of(group.members, names_it) || std::ranges::any_of(group.patterns, matched_it);
}

int64_t hash_of_topics(const ConsumerGroupState& group, const MetadataImage& image) {
  TopicSizes topics;
  for (const auto& [id, member] : group.members) add_sizes(topics, member.profile.topics, image);
  for (const auto& [pattern, resolved] : group.patterns) add_sizes(topics, resolved.topics, image);
  constexpr uint64_t fnv_prime = 0x100000001b3;
  uint64_t hash = 0;
  for (const auto& [id, size] : topics) {
    for (const uint64_t part : {id.high, id.low, static_cast<uint64_t>(size)}) hash = (hash ^ part) * fnv_prime;
  }
  return static_cast<int64_t>(hash);
}

bool subscribe_alike(const ConsumerGroupState& group) {
  return std::ranges::all_of(group.members, [&](const auto& entry) {
    const ConsumerProfile& first = group.members.begin()->second.profile;
    const ConsumerProfile& own = entry.second.profile;
    return own.topics == first.topics && own.pattern == first.pattern && (own.topics.empty() || own.pattern.empty());
  });
}

std::set<std::string> subscribed_patterns(const ConsumerGroupState& group) {
  std::set<std::string> patterns;
  for (const auto& [id, member] : group.members) {
    if (!member.profile.pattern.empty()) patterns.insert(member.profile.pattern);
  }
  return patterns;
}

void drop_unused_patterns(ConsumerGroupState& group) {
  const std::set<std::string> used = subscribed_patterns(group);
  std::erase_if(group.patterns, [&](const auto& entry) { return !used.contains(entry.first); });
}

bool resolve_patterns(ConsumerGroupState& group, const MetadataImage& image, int64_t image_offset,
                      protocol::Timestamp now) {
  bool has_changed = false;
  for (const std::string& text : subscribed_patterns(group)) {
    const std::optional<NamePattern> pattern = NamePattern::compile(text);
    ResolvedPattern fresh{.image_offset = image_offset, .resolved_at = now};
    for (const auto& [name, topic] : image.topics()) {
      if (pattern && pattern->matches(name)) fresh.topics.push_back(name);
    }
    ResolvedPattern& known = group.patterns[text];
    has_changed |= known.topics != fresh.topics;
    known = std::move(fresh);
  }
  return has_changed;
}

}  // namespace klamm::broker
