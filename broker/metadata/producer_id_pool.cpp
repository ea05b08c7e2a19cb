#include "broker/metadata/producer_id_pool.h"

#include "broker/metadata/controller_channel.h"
#include "protocol/messages/allocate_producer_ids.h"

namespace klamm::broker {
namespace {

constexpr sim::Duration block_wait = 100ms;

}  // namespace

std::optional<protocol::ProducerId> ProducerIdPool::next() {
  if (next_ == end_) {
    if (!task_.running()) task_ = host_.spawn([this] { fetch_block(); });
    block_arrived_.wait_for(block_wait, sim::TimerKind::deadline);
    if (next_ == end_) return std::nullopt;
  }
  return protocol::ProducerId::of(next_++);
}

void ProducerIdPool::fetch_block() {
  ControllerChannel channel{host_, link_};
  const auto response = channel.call(protocol::AllocateProducerIdsRequest{config_.node_id, link_.broker_epoch()});
  if (!response || response->error_code != protocol::ErrorCode::none) return;
  next_ = response->producer_id_start;
  end_ = next_ + response->producer_id_len;
  block_arrived_.notify();
}

}  // namespace klamm::broker
