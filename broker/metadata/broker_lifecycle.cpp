#include "broker/metadata/broker_lifecycle.h"

#include "broker/metadata/node_features.h"
#include "broker/metadata/session_timing.h"

namespace klamm::broker {
namespace {

using protocol::ErrorCode;
using sim::TimerKind;

constexpr protocol::Backoff registration_backoff{100ms, 1s};
constexpr sim::Duration controlled_shutdown_limit = 5min;
// initial.broker.registration.timeout.ms
constexpr sim::Duration registration_limit = 1min;

}  // namespace

BrokerLifecycle::BrokerLifecycle(sim::Host& host, ControllerLocator& locator, MetadataFollower& follower)
    : host_(host),
      config_(locator.config()),
      locator_(locator),
      follower_(follower),
      interval_(heartbeat_interval(config_)),
      patience_(session_timeout(config_) / 2),
      due_(host),
      channel_(std::in_place, host, locator) {
  heartbeat_.broker_id = config_.node_id;
}

bool BrokerLifecycle::join(std::vector<Uuid> online_directories, BrokerEpoch previous_epoch) {
  registration_.broker_id = config_.node_id;
  registration_.cluster_id = config_.cluster_id;
  registration_.rack = config_.rack;
  registration_.incarnation_id = random_uuid(host_.random());
  const sim::Address advertised = host_.public_address(broker_port);
  registration_.listeners.push_back({"PLAINTEXT", advertised.host, static_cast<uint16_t>(advertised.port), 0});
  registration_.log_dirs = std::move(online_directories);
  registration_.previous_broker_epoch = previous_epoch;
  state_features(registration_, config_);

  follower_.start(registration_.incarnation_id, [this] { send_heartbeat_now(); });
  session_ = host_.spawn([this] { keep_session(); });
  while (!has_been_unfenced_ && !host_.stop_requested()) host_.stop_signal().wait();
  return has_been_unfenced_;
}

void BrokerLifecycle::keep_session() {
  register_process();
  while (true) {
    // The first is due once the broker has caught up.
    if (!heartbeat_is_due_) due_.wait_for(interval_, TimerKind::beat);
    heartbeat_is_due_ = false;
    const auto response = heartbeat(patience_);
    if (!response) {
      heartbeat_is_due_ = true;
    } else if (response->error_code == ErrorCode::stale_broker_epoch) {
      // A late registration of an earlier process has displaced this one.
      register_process();
    } else if (!response->is_fenced && !has_been_unfenced_) {
      has_been_unfenced_ = true;
      host_.stop_signal().notify();  // join() waits for either
    }
  }
}

// The controller refuses while the session of this broker's last process lasts.
void BrokerLifecycle::register_process() {
  const sim::Instant give_up_at = host_.now() + registration_limit;
  for (int64_t failures = 0;; ++failures) {
    const auto response = channel_->call(registration_, patience_);
    if (!response) continue;
    if (response->error_code == ErrorCode::none) {
      epoch_ = response->broker_epoch;
      return;
    }
    if (response->error_code == ErrorCode::unsupported_version && host_.now() >= give_up_at) {
      const std::string why = why_unsupported(follower_.image().features(), config_);
      if (!why.empty()) host_.exit(why);
    }
    host_.sleep(registration_backoff.delay(failures, host_.random()));
  }
}

std::optional<protocol::BrokerHeartbeatResponse> BrokerLifecycle::heartbeat(sim::Duration patience) {
  heartbeat_.broker_epoch = epoch_;
  heartbeat_.current_metadata_offset = follower_.published_offset();
  return channel_->call(heartbeat_, patience);
}

void BrokerLifecycle::send_heartbeat_now() {
  heartbeat_is_due_ = true;
  due_.notify();
}

void BrokerLifecycle::report_failed_directory(const Uuid& directory) {
  heartbeat_.offline_log_dirs.push_back(directory);
  send_heartbeat_now();
}

void BrokerLifecycle::leave() {
  session_.cancel();
  if (!has_been_unfenced_) return;
  // The old connection may still owe an answer.
  channel_.emplace(host_, locator_);
  heartbeat_.want_shut_down = true;
  if (config_.rules.has(protocol::Rule::zookeeper)) {
    shut_down_under_zookeeper();
  } else if (config_.settings.flag("controlled.shutdown.enable")) {
    shut_down_under_kraft();
  }
}

void BrokerLifecycle::shut_down_under_kraft() {
  const sim::Instant give_up_at = host_.now() + controlled_shutdown_limit;
  sim::Duration pause = 50ms;
  while (host_.now() < give_up_at) {
    host_.note_change();
    const auto response = heartbeat(patience_);
    if (!response) continue;
    if (response->should_shut_down || response->error_code != ErrorCode::none) return;
    host_.sleep(std::exchange(pause, interval_));
  }
}

void BrokerLifecycle::shut_down_under_zookeeper() {
  const protocol::Settings& settings = config_.settings;
  if (settings.flag("controlled.shutdown.enable")) {
    // ZooKeeper's client goes on pinging between the attempts; here each ping is one more.
    const sim::Instant give_up_at =
        host_.now() + settings.integer("controlled.shutdown.max.retries") *
                          std::min<sim::Duration>(settings.duration("controlled.shutdown.retry.backoff.ms"), 24h);
    while (host_.now() < give_up_at) {
      const auto response = heartbeat(patience_);
      if (response && response->should_shut_down) return;
      host_.sleep(std::min(interval_, give_up_at - host_.now()));
    }
  }
  // Closing the session fences the broker at once, with or without successors.
  heartbeat_.want_fence = true;
  heartbeat(patience_);
}

}  // namespace klamm::broker
