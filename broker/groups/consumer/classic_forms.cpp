#include "broker/groups/consumer/classic_forms.h"

namespace klamm::broker {

protocol::ConsumerProtocolAssignment classic_assignment(const PartitionSet& partitions, const MetadataImage& image) {
  protocol::ConsumerProtocolAssignment assignment;
  auto& topics = assignment.assigned_partitions;
  for (const auto& [topic_id, index] : partitions) {
    const TopicImage* topic = image.topic(topic_id);
    if (!topic) continue;
    if (topics.empty() || topics.back().topic != topic->name) topics.push_back({topic->name, {}});
    topics.back().partitions.push_back(index);
  }
  return assignment;
}

ConsumerProfile classic_profile(ConsumerProfile profile, const std::string& client_id, const JoinTerms& terms,
                                const protocol::ConsumerProtocolSubscription& subscription) {
  profile.client_id = client_id;
  profile.rebalance_timeout_ms = terms.rebalance_timeout_ms;
  if (!subscription.rack_id.value_or("").empty()) profile.rack_id = subscription.rack_id;
  profile.subscribe_to(subscription.topics);
  profile.pattern.clear();
  profile.classic = ClassicTerms{terms.session_timeout_ms, {}};
  for (const auto& offer : terms.protocols) profile.classic->protocols.push_back({offer.name, offer.metadata});
  return profile;
}

JoinTerms join_terms(const ConsumerProfile& profile) {
  JoinTerms terms{{}, profile.classic->session_timeout_ms, profile.rebalance_timeout_ms};
  for (const auto& [name, subscription] : profile.classic->protocols) terms.protocols.push_back({name, subscription});
  return terms;
}

}  // namespace klamm::broker
