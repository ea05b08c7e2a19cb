// Takes a member through a rebalance: give up partitions, join, assign if it leads, sync, take partitions.
// It moves only inside `poll`, and each poll takes it up where the last one left it.
#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "clients/consumer/assignors.h"
#include "clients/consumer/committer.h"
#include "clients/consumer/membership.h"

namespace klamm::clients {

class Rebalancer {
 public:
  Rebalancer(ConsumerContext& context, CoordinatorLink& coordinator, Membership& membership, Committer& committer,
             const RebalanceListener& listener);

  // As of the last completed rebalance.
  const GroupIdentity& identity() const { return identity_; }

  // Whether a rebalance is called for or under way.
  bool is_needed();
  // Returns whether the member is through it.
  bool advance(const Deadline& deadline);
  // Does not wait for a coordinator, as librdkafka does not.
  void give_up_if_lost();
  // Gives up every partition, then leaves.
  void leave();

 private:
  struct Attempt;

  bool partition_counts_changed();
  bool prepare(const Deadline& deadline);
  bool commit_before_join(const Deadline& deadline);
  void send_join();
  bool await_attempt(const Deadline& deadline);
  protocol::ErrorCode accept_join();
  void send_sync();
  protocol::ErrorCode receive_sync(const ClientResponse& response, Attempt& attempt);
  void complete(const Attempt& attempt);
  void handle_failure(protocol::ErrorCode error);

  ConsumerContext& context_;
  const ConsumerConfig& config_;
  CoordinatorLink& coordinator_;
  Membership& membership_;
  Committer& committer_;
  const RebalanceListener& listener_;
  GroupIdentity identity_;
  Partitions last_assignment_;

  bool prepared_ = false;
  std::shared_ptr<const Commit> last_commit_;
  std::optional<Deadline> commit_deadline_;
  std::shared_ptr<Attempt> attempt_;
  sim::Timer backoff_;
  // What the leader's assignment was made from.
  std::vector<std::pair<const TopicMetadata*, size_t>> assigned_counts_;
};

}  // namespace klamm::clients
