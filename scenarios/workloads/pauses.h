// Holds a consumer's partitions back with pause and resume, so that it goes on polling and stays in its group.
#pragma once

#include <map>

#include "clients/consumer/consumer.h"
#include "sim/host.h"

namespace klamm::scenarios {

class Pauses {
 public:
  Pauses(sim::Host& host, clients::Consumer& consumer);

  void hold(const protocol::TopicPartition& partition, sim::Instant until) { held_[partition] = until; }
  void hold_all(sim::Instant until) { all_held_until_ = until; }
  // For as long as there is no room for more records.
  void set_full(bool full) { full_ = full; }
  bool is_full() const { return full_; }
  // Brings the consumer into line. Call it before each poll, and when partitions arrive.
  void apply();

 private:
  sim::Host& host_;
  clients::Consumer& consumer_;
  std::map<protocol::TopicPartition, sim::Instant> held_;
  sim::Instant all_held_until_;
  bool full_ = false;
  bool any_paused_ = false;
  sim::Timer next_release_;
};

}  // namespace klamm::scenarios
