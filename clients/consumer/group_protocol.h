// How a consumer comes by its partitions: ClassicProtocol, or with group.protocol=consumer, ConsumerProtocol.
#pragma once

#include "clients/consumer/committer.h"

namespace klamm::clients {

class GroupProtocol : protected CommittingMember {
 public:
  Committer& committer() { return committer_; }
  void set_listener(RebalanceListener listener) { listener_ = std::move(listener); }
  // For the offsets of a transaction.
  virtual const GroupIdentity& identity() const = 0;

  virtual void note_new_topics() = 0;
  virtual void note_coordinator_found() = 0;
  // The background fiber's work, whenever it wakes.
  virtual void tend() = 0;
  // The work of each turn of `poll`, listeners included. False if the consumer has yet to get through a rebalance.
  virtual bool advance(const Deadline& deadline) = 0;
  // Whether `poll` must `advance` before it returns what has just been fetched.
  virtual bool holds_back_records() = 0;
  // Gives up every partition, then leaves.
  virtual void leave() = 0;

  ~GroupProtocol() override = default;

 protected:
  GroupProtocol(ConsumerContext& context, CoordinatorLink& coordinator)
      : context_(context),
        config_(context.config),
        coordinator_(coordinator),
        committer_(context, coordinator, *this) {}

  ConsumerContext& context_;
  const ConsumerConfig& config_;
  CoordinatorLink& coordinator_;
  Committer committer_;
  RebalanceListener listener_;
};

}  // namespace klamm::clients
