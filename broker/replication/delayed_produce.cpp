#include "broker/replication/delayed_produce.h"

#include "broker/replication/partition.h"
#include "broker/replication/replica_manager.h"

namespace klamm::broker {

void PendingAck::settle(ErrorCode error) {
  *outcome = error;
  partition = nullptr;
  if (--request->unsettled_ == 0) request->settled_.notify();
}

DelayedProduce::DelayedProduce(sim::Host& host, size_t max_appends) : settled_(host) { acks_.reserve(max_appends); }

DelayedProduce::~DelayedProduce() {
  for (PendingAck& ack : acks_) {
    if (ack.partition) ack.partition->remove_pending_ack(ack);
  }
}

void DelayedProduce::add(const LeaderAppend& append, ErrorCode& outcome) {
  outcome = append.error;
  if (outcome != ErrorCode::none) return;
  // Partitions point into the vector.
  KLAMM_ASSERT(acks_.size() < acks_.capacity());
  outcome = ErrorCode::request_timed_out;
  ++unsettled_;
  acks_.push_back({this, append.partition, append.end_offset, &outcome});
  append.partition->add_pending_ack(acks_.back(), append.leader_epoch);
}

void DelayedProduce::wait(sim::Duration timeout) {
  if (unsettled_ > 0) settled_.wait_for(timeout, sim::TimerKind::timeout);
}

}  // namespace klamm::broker
