// A broker as an observer of the quorum: it fetches the committed metadata log into its image.
#pragma once

#include <functional>

#include "broker/controller/raft/consensus.h"
#include "broker/controller/raft/quorum_timeouts.h"
#include "broker/metadata/controller_locator.h"
#include "broker/metadata/image.h"
#include "protocol/rpc/channel.h"

namespace klamm::broker {

class MetadataFollower {
 public:
  using Publisher = std::function<void(const MetadataDelta&)>;

  MetadataFollower(sim::Host& host, ControllerLocator& locator, MetadataImage& image, Publisher publish);

  // Publishes nothing until the image has the registration of this incarnation: all before it may be out of date.
  // `on_caught_up` is called once the first delta has been published.
  void start(const Uuid& incarnation, std::function<void()> on_caught_up);
  // Waits for a publication that is under way.
  void stop();

  const MetadataImage& image() const { return image_; }
  // Of the registration that it waited for.
  BrokerEpoch broker_epoch() const { return broker_epoch_; }
  // Of the last record that has been published; -1 before the first.
  Offset published_offset() const { return published_offset_; }
  Offset applied_offset() const { return ask_.log_end.offset - 1; }

 private:
  void follow();
  bool fetch();
  bool fetch_snapshot(raft::LogPosition id);
  void apply(const std::vector<raft::Batch>& batches);
  void advance_to(raft::LogPosition end);
  bool is_taken_for_dead() const;

  sim::Host& host_;
  ControllerLocator& locator_;
  MetadataImage& image_;
  Publisher publish_;
  std::function<void()> on_caught_up_;
  raft::QuorumTimeouts timeouts_;
  Uuid incarnation_;
  BrokerEpoch broker_epoch_ = no_broker_epoch;
  raft::FetchAsk ask_;
  Offset published_offset_ = -1;
  MetadataDelta unpublished_;
  sim::Mutex publishing_;
  protocol::Channel channel_;
  sim::Task task_;
};

}  // namespace klamm::broker
