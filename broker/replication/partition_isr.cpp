// A leader's ISR and high watermark.
//
// A change of ISR counts once the controller has accepted it. Until then the leader goes by the *maximal* ISR: a
// follower that is joining is already waited for, and one that is leaving still is.
#include <algorithm>

#include "broker/metadata/cluster_link.h"
#include "broker/replication/alter_partition_manager.h"
#include "broker/replication/delayed_produce.h"
#include "broker/replication/partition.h"
#include "broker/replication/replica_manager.h"
#include "protocol/events/replication.h"

namespace klamm::broker {

using protocol::AlterPartitionRequest;
using protocol::AlterPartitionResponse;
using protocol::Rule;

void Partition::commit_isr(const Replicas& isr, int32_t partition_epoch) {
  KLAMM_ASSERT(is_leader());
  KLAMM_ASSERT(contains(isr, broker_.id()));
  drop_proposal();
  partition_epoch_ = partition_epoch;
  isr_size_ = static_cast<int32_t>(isr.size());
  for (Replica& follower : followers_) follower.in_isr = contains(isr, follower.id());
  tell_watchers(PartitionChange::details);
}

int32_t Partition::min_isr() const {
  const int32_t configured = topic_.config.min_insync_replicas;
  if (!broker_.has(Rule::high_watermark_needs_min_isr)) return configured;
  return std::min(configured, static_cast<int32_t>(followers_.size()) + 1);
}

bool Partition::is_caught_up(const Replica& follower, sim::Duration max_lag) const {
  if (follower.log_end_offset() == log_->log_end_offset() && broker_.has(Rule::follower_at_log_end_stays)) return true;
  return broker_.host.pulse_now() - follower.last_caught_up() <= max_lag;
}

// KIP-841 and KIP-903. Under ZooKeeper a leader took any follower that fetched.
bool Partition::is_isr_eligible(const Replica& follower) const {
  if (broker_.has(Rule::zookeeper)) return true;
  const BrokerRegistration* registration = broker_.cluster->image().broker(follower.id());
  if (!registration || !registration->is_active()) return false;
  return follower.broker_epoch() == no_broker_epoch || follower.broker_epoch() == registration->epoch;
}

bool Partition::may_join_isr(const Replica& follower) const {
  if (proposal_ || follower.log_end_offset() < log_->high_watermark()) return false;
  // A new leader's high watermark can trail what its predecessor committed (KAFKA-7128).
  if (broker_.has(Rule::isr_join_needs_epoch_start) && follower.log_end_offset() < epoch_start_offset_) return false;
  return is_isr_eligible(follower);
}

bool Partition::shrink_isr_if_lagging() {
  if (proposal_) return true;
  Replicas leaving;
  bool lagging = false;
  for (const Replica& follower : followers_) {
    if (!follower.in_isr) continue;
    if (!is_caught_up(follower, config_.max_lag)) leaving.push_back(follower.id());
    // A healthy follower comes back after each long poll.
    lagging = lagging || !is_caught_up(follower, 2 * config_.fetch_wait);
  }
  if (!leaving.empty()) propose_isr(protocol::no_node, leaving);
  return lagging;
}

void Partition::propose_isr(NodeId joining, const Replicas& leaving) {
  KLAMM_ASSERT(is_leader() && !proposal_);
  // A proposal grows the ISR or shrinks it, never both.
  KLAMM_ASSERT((joining == protocol::no_node) != leaving.empty());
  joining_ = joining;
  proposal_ = std::make_unique<AlterPartitionRequest::Partition>();
  proposal_->partition_index = index_;
  proposal_->leader_epoch = leader_epoch_;
  proposal_->partition_epoch = partition_epoch_;
  auto& isr = proposal_->new_isr_with_epochs;
  isr.push_back({broker_.id(), broker_.cluster->broker_epoch()});
  for (const Replica& follower : followers_) {
    if (in_maximal_isr(follower) && !contains(leaving, follower.id())) {
      isr.push_back({follower.id(), follower.broker_epoch().value_or(no_broker_epoch)});
    }
  }
  isr_changes_.submit(*this);
}

void Partition::drop_proposal() {
  proposal_.reset();
  joining_ = protocol::no_node;
}

bool Partition::on_proposal_answered(const AlterPartitionRequest::Partition& sent,
                                     const AlterPartitionResponse::Partition& answer) {
  // The metadata log got here first.
  if (!proposal_ || sent.partition_epoch != partition_epoch_) return false;
  switch (answer.error_code) {
    case ErrorCode::none:
      if (answer.leader_epoch == leader_epoch_ && answer.partition_epoch >= partition_epoch_) {
        commit_isr(answer.isr, answer.partition_epoch);
        raise_high_watermark();
      }
      return false;
    case ErrorCode::operation_not_attempted:
    case ErrorCode::ineligible_replica: drop_proposal(); return false;
    // The controller knows something newer, perhaps that an earlier attempt went through. The maximal ISR is safe
    // either way, so it stays until the metadata log tells.
    case ErrorCode::unknown_topic_or_partition:
    case ErrorCode::unknown_topic_id:
    case ErrorCode::fenced_leader_epoch:
    case ErrorCode::invalid_update_version:
    case ErrorCode::invalid_request:
    case ErrorCode::new_leader_elected: return false;
    default: return true;
  }
}

void Partition::raise_high_watermark() {
  KLAMM_ASSERT(is_leader());
  if (broker_.has(Rule::high_watermark_needs_min_isr) && isr_size_ < min_isr()) return;
  Offset high_watermark = log_->log_end_offset();
  for (const Replica& follower : followers_) {
    if (follower.log_end_offset() >= high_watermark) continue;
    // Without the wait for one that is catching up, a lone leader's high watermark would always outrun it.
    if (in_maximal_isr(follower) || (is_caught_up(follower, config_.max_lag) && is_isr_eligible(follower))) {
      high_watermark = follower.log_end_offset();
    }
  }
  if (high_watermark <= log_->high_watermark()) return;

  log_->set_high_watermark(high_watermark);
  KLAMM_ASSERT(log_->high_watermark() == high_watermark);
  broker_.host.emit(
      protocol::events::HighWatermarkMoved{log_->name(), high_watermark, log_->last_stable_offset(), leader_epoch_});
  std::erase_if(pending_acks_, [&](PendingAck* ack) {
    if (ack->required_offset > high_watermark) return false;
    ack->settle(replicated_outcome());
    return true;
  });
  tell_watchers(PartitionChange::high_watermark);
  if (topic_.listener) topic_.listener->on_high_watermark(index_, high_watermark);
}

ErrorCode Partition::replicated_outcome() const {
  const int32_t maximal_size = isr_size_ + (joining_ == protocol::no_node ? 0 : 1);
  return maximal_size >= min_isr() ? ErrorCode::none : ErrorCode::not_enough_replicas_after_append;
}

}  // namespace klamm::broker
