#include "broker/metadata/metadata_follower.h"

#include <mutex>
#include <stdexcept>

#include "broker/controller/raft/raft_wire.h"
#include "broker/metadata/snapshot.h"

namespace klamm::broker {

MetadataFollower::MetadataFollower(sim::Host& host, ControllerLocator& locator, MetadataImage& image, Publisher publish)
    : host_(host),
      locator_(locator),
      image_(image),
      publish_(std::move(publish)),
      timeouts_(locator.config().settings),
      publishing_(host),
      channel_(host, locator.guess().address, {.client_id = host.name()}) {
  // On a combined node the broker must not be taken for the voter of the same id.
  ask_.replica = locator.config().is_controller ? raft::nobody : locator.config().node_id;
}

void MetadataFollower::start(const Uuid& incarnation, std::function<void()> on_caught_up) {
  incarnation_ = incarnation;
  on_caught_up_ = std::move(on_caught_up);
  task_ = host_.spawn([this] { follow(); });
}

void MetadataFollower::stop() {
  const std::lock_guard lock{publishing_};
  task_.cancel();
  channel_.close();
}

void MetadataFollower::follow() {
  const auto voters = std::ssize(locator_.config().voters);
  int64_t failures = 0;
  while (true) {
    if (fetch()) {
      failures = 0;
    } else {
      host_.sleep(raft::controller_backoff.delay(failures++ / voters, host_.random()), sim::TimerKind::background);
    }
  }
}

bool MetadataFollower::fetch() {
  const NodeId asked = locator_.guess().id;
  channel_.set_address(locator_.guess().address);
  const auto response = channel_.call(raft::to_request(ask_, timeouts_.fetch_wait), timeouts_.request);
  const std::optional<raft::FetchAnswer> answer = response ? raft::to_answer(*response) : std::nullopt;
  const bool is_current = answer && answer->view.epoch >= ask_.epoch;
  if (is_current) ask_.epoch = answer->view.epoch;
  if (answer && answer->served) {
    if (answer->diverging) host_.exit(metadata_lost);
    if (answer->snapshot) return fetch_snapshot(*answer->snapshot);
    if (!answer->batches.empty()) apply(answer->batches);
    return true;
  }
  if (is_current && answer->view.leader != raft::nobody && answer->view.leader != asked) {
    locator_.point_at(answer->view.leader);
  } else {
    locator_.try_next();
  }
  return false;
}

bool MetadataFollower::fetch_snapshot(raft::LogPosition id) {
  if (id.offset <= ask_.log_end.offset) host_.exit(metadata_lost);
  const auto response = channel_.call(raft::to_request(ask_, id), timeouts_.request);
  const std::optional<raft::Snapshot> snapshot = response ? raft::to_snapshot(*response) : std::nullopt;
  if (!snapshot) return false;
  const std::lock_guard lock{publishing_};
  if (published_offset_ >= 0) {
    image_.replace_with(replay_metadata(snapshot->bytes), unpublished_);
  } else {
    image_ = replay_metadata(snapshot->bytes);
  }
  advance_to(snapshot->end);
  return true;
}

// Under ZooKeeper the controller sends nothing to a broker whose session has ended, which keeps its old roles until it
// has a new one.
bool MetadataFollower::is_taken_for_dead() const {
  const BrokerRegistration* self = image_.broker(locator_.config().node_id);
  return locator_.config().rules.has(protocol::Rule::zookeeper) && self && self->fenced &&
         !self->in_controlled_shutdown;
}

void MetadataFollower::apply(const std::vector<raft::Batch>& batches) {
  const std::lock_guard lock{publishing_};
  const bool was_caught_up = published_offset_ >= 0;
  try {
    for (const raft::Batch& batch : batches) {
      for_each_metadata_record(batch.bytes, [&](Offset, MetadataRecord record) {
        image_.apply(std::move(record), was_caught_up ? &unpublished_ : nullptr);
      });
    }
  } catch (const std::out_of_range&) {
    // A record about an unknown topic: a wiped controller has written a new log past this broker's offset.
    host_.exit(metadata_lost);
  }
  advance_to({batches.back().epoch, batches.back().end_offset});
}

void MetadataFollower::advance_to(raft::LogPosition end) {
  const bool was_caught_up = published_offset_ >= 0;
  ask_.log_end = end;
  if (!was_caught_up) {
    const BrokerRegistration* self = image_.broker(locator_.config().node_id);
    if (!self || self->incarnation != incarnation_) return;
    broker_epoch_ = self->epoch;
    unpublished_ = image_.everything();
  }
  if (!unpublished_.empty() && !(was_caught_up && is_taken_for_dead())) {
    host_.note_change(sim::Change::layout);
    publish_(std::exchange(unpublished_, {}));
  }
  published_offset_ = ask_.log_end.offset - 1;
  if (!was_caught_up) on_caught_up_();
}

}  // namespace klamm::broker
