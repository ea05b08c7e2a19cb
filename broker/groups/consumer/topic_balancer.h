// The uniform assignor's work on one topic, in a group whose members subscribe to different things. A member's load is
// the size of its whole target.
#pragma once

#include <vector>

#include "broker/groups/consumer/server_assignors.h"

namespace klamm::broker {

class TopicBalancer {
 public:
  // Of `members`, whose order breaks ties, at least one subscribes to the topic.
  TopicBalancer(const Uuid& topic_id, int32_t size, const std::vector<Assignee*>& members);

  // The topic with more partitions for each subscriber, else the one with fewer subscribers.
  bool goes_before(const TopicBalancer& other) const;
  bool is_shared() const { return subscribers_.size() > 1; }

  // Gives each partition that nobody has to the least loaded subscriber.
  void deal_out_free();
  // The most loaded hand their highest partitions to the least loaded. Returns whether any moved.
  bool even_out();

 private:
  std::vector<Assignee*> by_load() const;

  Uuid topic_id_;
  int32_t size_;
  std::vector<Assignee*> subscribers_;
};

}  // namespace klamm::broker
