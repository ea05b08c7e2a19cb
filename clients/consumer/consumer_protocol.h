// The consumer group protocol (KIP-848). The coordinator names each member's partitions in its heartbeats, and the
// member reconciles what it holds with that, inside `poll`, while it reads on in the partitions that stay.
#pragma once

#include <deque>
#include <map>
#include <memory>

#include "clients/consumer/consumer_membership.h"
#include "clients/consumer/group_protocol.h"

namespace klamm::clients {

class ConsumerProtocol final : public GroupProtocol {
 public:
  ConsumerProtocol(ConsumerContext& context, CoordinatorLink& coordinator) : GroupProtocol(context, coordinator) {}

  const GroupIdentity& identity() const override { return membership_.identity(); }
  void note_new_topics() override { hasten_librdkafka(); }
  void note_coordinator_found() override {}
  void tend() override { membership_.tend(); }
  bool advance(const Deadline& deadline) override;
  bool holds_back_records() override { return has_lost_partitions(); }
  void leave() override;

 private:
  enum class Step : uint8_t { commit, revoke, assign, acknowledge };

  // Each poll takes it up where the last one left it, be that in a wait or at a listener's exception.
  struct Reconciliation {
    int64_t term;
    TargetAssignment resolved;  // the target, less the topics whose names are not known yet
    Partitions partitions;
    Partitions revoked;
    Deadline commit_deadline;
    std::deque<Step> steps{};
    std::shared_ptr<const Commit> commit{};
    int64_t failed_commits = 0;
  };

  int32_t commit_epoch() const override { return membership_.epoch() > 0 ? membership_.epoch() : -1; }
  const std::string& member_id() const override { return membership_.member_id(); }
  int64_t term() const override { return membership_.term(); }
  std::optional<ClientError> commit_refusal() const override;
  ClientError hear_refusal(protocol::ErrorCode error, int64_t sent_in_term) override;

  bool has_lost_partitions();
  void hasten_librdkafka();
  const std::string* name_of(const protocol::Uuid& topic);
  std::shared_ptr<Reconciliation> begin_reconciliation();
  bool take_step(Reconciliation& reconciliation);
  bool commit_positions(Reconciliation& reconciliation);

  ConsumerMembership membership_{context_, coordinator_};
  std::shared_ptr<Reconciliation> reconciliation_;
  // Of assigned topics. They outlast the metadata of one that is deleted, or no longer subscribed to.
  std::map<protocol::Uuid, std::string> names_;
  sim::Timer commit_backoff_ = context_.timer(sim::TimerKind::background);
};

}  // namespace klamm::clients
