// The classic group protocol: all members join again at each change, and one of them assigns the partitions.
#pragma once

#include "clients/consumer/group_protocol.h"
#include "clients/consumer/rebalancer.h"

namespace klamm::clients {

class ClassicProtocol final : public GroupProtocol {
 public:
  ClassicProtocol(ConsumerContext& context, CoordinatorLink& coordinator) : GroupProtocol(context, coordinator) {}

  const GroupIdentity& identity() const override { return rebalancer_.identity(); }
  void note_new_topics() override { membership_.request_rejoin(); }
  void note_coordinator_found() override { membership_.note_coordinator_found(); }
  void tend() override { membership_.tend(); }
  bool advance(const Deadline& deadline) override;
  bool holds_back_records() override;
  void leave() override { rebalancer_.leave(); }

 private:
  int32_t commit_epoch() const override { return membership_.generation(); }
  const std::string& member_id() const override { return membership_.member_id(); }
  int64_t term() const override { return membership_.term(); }
  std::optional<ClientError> commit_refusal() const override;
  ClientError hear_refusal(protocol::ErrorCode error, int64_t sent_in_term) override;

  Membership membership_{context_, coordinator_};
  Rebalancer rebalancer_{context_, coordinator_, membership_, committer_, listener_};
};

}  // namespace klamm::clients
