// Between what a classic member says, which names topics, and what a consumer group keeps, which goes by their ids.
#pragma once

#include "broker/groups/classic/member.h"
#include "broker/groups/consumer/consumer_state.h"
#include "broker/metadata/image.h"

namespace klamm::broker {

// Of any list of {topic, partitions}. These two leave out the topics that the image lacks.
template <class Topic>
PartitionSet partitions_named(const std::vector<Topic>& topics, const MetadataImage& image) {
  PartitionSet partitions;
  for (const Topic& named : topics) {
    const TopicImage* topic = image.topic(named.topic);
    if (!topic) continue;
    for (const PartitionIndex index : named.partitions) partitions.insert({topic->id, index});
  }
  return partitions;
}
protocol::ConsumerProtocolAssignment classic_assignment(const PartitionSet& partitions, const MetadataImage& image);

// `profile` with what a join says.
ConsumerProfile classic_profile(ConsumerProfile profile, const std::string& client_id, const JoinTerms& terms,
                                const protocol::ConsumerProtocolSubscription& subscription);
// And back, of a classic member.
JoinTerms join_terms(const ConsumerProfile& profile);

}  // namespace klamm::broker
