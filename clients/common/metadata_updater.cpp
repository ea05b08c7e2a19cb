// The part of NetworkClient that chooses a node and asks it for metadata.
#include <algorithm>

#include "clients/common/network_link.h"
#include "protocol/messages/metadata.h"

namespace klamm::clients {

using protocol::Rule;

bool NetworkClient::is_overtaken(const Link& link) const {
  return tuning_->rules.has(Rule::librdkafka) && host_.pulse_now() >= link.last_attempt + librdkafka_connect_period;
}

const Node* NetworkClient::least_loaded_node() {
  if (!tuning_->rules.has(Rule::prefer_connected_nodes)) return least_loaded_in_any_state();
  const std::vector<Node>& nodes = metadata_.nodes();
  const bool rotates = tuning_->rules.has(Rule::connection_setup_timeout);
  const Node* connected = nullptr;
  const Node* preparing = nullptr;
  const Node* unconnected = nullptr;
  size_t least_load = SIZE_MAX;
  sim::PulseInstant oldest_attempt = sim::PulseInstant::max();
  const size_t start = host_.random().below(nodes.size());
  for (size_t step = 0; step < nodes.size(); ++step) {
    const Node& node = nodes[(start + step) % nodes.size()];
    const Link* link = find(node.id);
    if (can_send(link)) {
      if (link->requests.size() >= least_load) continue;
      least_load = link->requests.size();
      connected = &node;
    } else if (link && link->preparing()) {
      if (!preparing || is_overtaken(*find(preparing->id))) preparing = &node;
    } else if (can_connect(link)) {
      const sim::PulseInstant attempt = link ? link->last_attempt : sim::PulseInstant::min();
      if (rotates && attempt >= oldest_attempt) continue;
      oldest_attempt = attempt;
      unconnected = &node;
    }
  }
  if (connected) return connected;
  return preparing && !(unconnected && is_overtaken(*find(preparing->id))) ? preparing : unconnected;
}

const Node* NetworkClient::least_loaded_in_any_state() {
  const std::vector<Node>& nodes = metadata_.nodes();
  const Node* found = nullptr;
  size_t least_load = SIZE_MAX;
  const size_t start = host_.random().below(nodes.size());
  for (size_t step = 0; step < nodes.size(); ++step) {
    const Node& node = nodes[(start + step) % nodes.size()];
    const Link* link = find(node.id);
    const size_t load = link ? link->requests.size() + (link->state == Link::State::negotiating ? 1 : 0) : 0;
    if (load == 0 && can_send(link) && !metadata_due()) return &node;
    const bool backing_off = link && link->state == Link::State::closed && !can_connect(link);
    if (backing_off || load >= least_load) continue;
    least_load = load;
    found = &node;
  }
  return found;
}

bool NetworkClient::metadata_due() const {
  return !metadata_in_flight_ && host_.pulse_now() >= metadata_.next_update();
}

void NetworkClient::wake_for_metadata(sim::PulseInstant at, sim::TimerKind kind) {
  if (metadata_timer_.armed() && at == metadata_timer_at_) return;
  metadata_timer_at_ = at;
  metadata_timer_.arm(at - host_.pulse_now(), kind);
}

void NetworkClient::update_metadata() {
  restless_ = false;
  if (metadata_sought_since_) rebootstrap_if_overdue();
  if (metadata_due()) {
    seek_metadata();
  } else if (!metadata_in_flight_) {
    wake_for_metadata(metadata_.next_update(),
                      metadata_.update_requested() ? sim::TimerKind::beat : sim::TimerKind::refresh);
  }
}

// KIP-1102
void NetworkClient::rebootstrap_if_overdue() {
  if (host_.pulse_now() - *metadata_sought_since_ <= tuning_->rebootstrap_trigger) return;
  rebootstrap();
}

void NetworkClient::rebootstrap() {
  metadata_sought_since_ = host_.pulse_now();
  if (tuning_->rules.has(Rule::librdkafka)) return add_bootstrap_servers();
  for (const Node& node : metadata_.nodes()) disconnect(node.id);
  metadata_.rebootstrap();
}

// librdkafka closed its first connections to them once it knew the brokers, so those that are added connect anew.
void NetworkClient::add_bootstrap_servers() {
  const size_t known = metadata_.nodes().size();
  metadata_.add_bootstrap_servers();
  for (size_t index = known; index < metadata_.nodes().size(); ++index) disconnect(metadata_.nodes()[index].id);
}

// librdkafka hangs up on a broker that has turned up elsewhere. Java keeps the connection until it fails.
void NetworkClient::leave_old_addresses() {
  for (const Node& node : metadata_.nodes()) {
    if (const Link* link = find(node.id); link && link->address != node.address) disconnect(node.id);
  }
}

void NetworkClient::seek_metadata() {
  const sim::PulseInstant now = host_.pulse_now();
  if (!metadata_sought_since_) metadata_sought_since_ = now;
  const auto any_node_is = [this](Link::State state) {
    return std::ranges::any_of(metadata_.nodes(), [&](const Node& node) {
      const Link* link = find(node.id);
      return link && link->state == state;
    });
  };

  const bool is_librdkafka = tuning_->rules.has(Rule::librdkafka);
  const auto is_down = [this](const Node& node) {
    const Link* link = find(node.id);
    return link && link->is_down;
  };
  if (is_librdkafka && tuning_->rebootstraps && std::ranges::all_of(metadata_.nodes(), is_down))
    add_bootstrap_servers();
  const Node* node = least_loaded_node();
  if (!node && tuning_->rebootstraps && !is_librdkafka && !any_node_is(Link::State::ready)) {
    metadata_.rebootstrap();
    metadata_sought_since_ = now;
    node = least_loaded_node();
  }
  if (node && can_send(find(node->id))) return request_metadata(node->id);

  if (node && (is_librdkafka || !any_node_is(Link::State::connecting)) && can_connect(find(node->id))) connect(*node);
  restless_ = !node || any_node_is(Link::State::connecting);

  // Java tries again every reconnect.backoff.ms. Only these two things can turn out differently without news.
  sim::Duration delay = sim::forever;
  if (!node) {
    for (const Node& other : metadata_.nodes()) delay = std::min(delay, connection_delay(other.id));
  } else if (is_librdkafka) {
    if (metadata_timer_.armed() && metadata_timer_at_ <= now + librdkafka_connect_period) return;
    delay = librdkafka_connect_period;
  } else if (!tuning_->rules.has(Rule::prefer_connected_nodes) && restless_ && any_node_is(Link::State::ready)) {
    delay = std::max(tuning_->reconnect.initial, clock_tick);
  }
  if (delay < sim::forever) {
    wake_for_metadata(now + delay, sim::TimerKind::beat);
  } else {
    metadata_timer_.cancel();
  }
}

void NetworkClient::request_metadata(protocol::NodeId node) {
  metadata_in_flight_ = true;
  metadata_timer_.cancel();
  // Requests that had to give way to this one may go now.
  eventful_ = true;
  send(node, metadata_.begin_update(), [this](const ClientResponse& response) {
    metadata_in_flight_ = false;
    if (!response.answered()) return metadata_.fail_update();
    const auto answer = response.as<protocol::MetadataResponse>();
    for (const auto& topic : answer.topics) note_error(topic.error_code);
    if (answer.error_code == protocol::ErrorCode::rebootstrap_required && tuning_->rebootstraps) {
      note_error(answer.error_code);
      rebootstrap();
      return metadata_.fail_update();
    }
    if (answer.brokers.empty()) return metadata_.fail_update();
    metadata_.update(answer, response.reply.version);
    metadata_sought_since_.reset();
    if (tuning_->rules.has(Rule::librdkafka)) leave_old_addresses();
  });
}

}  // namespace klamm::clients
