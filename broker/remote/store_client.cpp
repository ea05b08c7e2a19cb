#include "broker/remote/store_client.h"

#include <algorithm>
#include <utility>

namespace klamm::broker {
namespace {

// Kafka sets no limit, and the clients of object stores do.
constexpr sim::Duration longest_store_silence = 30s;
// An upload may take longer than that, as long as it gets on.
constexpr size_t upload_piece_bytes = 65536;

}  // namespace

bool StoreClient::Link::wait() { return activity.wait_for(longest_store_silence, sim::TimerKind::timeout); }

std::optional<sim::Bytes> StoreClient::Link::exchange(const sim::Bytes& frame) {
  size_t sent = 0;
  while (true) {
    if (std::optional<sim::Bytes> reply = frames.next(socket)) return reply;
    const sim::SocketState state = socket.state();
    if (state != sim::SocketState::open && state != sim::SocketState::connecting) return std::nullopt;
    while (state == sim::SocketState::open && sent < frame.size() && socket.flushed()) {
      const size_t size = std::min(upload_piece_bytes, frame.size() - sent);
      socket.send(frame.slice(std::exchange(sent, sent + size), size));
    }
    if (!wait()) return std::nullopt;
  }
}

std::unique_ptr<StoreClient::Link> StoreClient::take_link() {
  std::erase_if(idle_, [](const auto& link) { return link->socket.state() != sim::SocketState::open; });
  if (!idle_.empty()) {
    std::unique_ptr<Link> link = std::move(idle_.back());
    idle_.pop_back();
    return link;
  }
  auto link = std::make_unique<Link>(host_);
  link->socket = host_.connect(address_);
  link->socket.notify(&link->activity);
  return link;
}

StoreResponse StoreClient::call(const StoreRequest& request) {
  std::unique_ptr<Link> link = take_link();
  std::optional<sim::Bytes> reply = link->exchange(store_frame(request));
  if (!reply) {
    // The others will have met the same fate, though they have not noticed yet.
    idle_.clear();
    return {.error = ErrorCode::unknown_server_error};
  }
  idle_.push_back(std::move(link));
  protocol::Reader reader{std::move(*reply)};
  return protocol::decode<StoreResponse>(reader, 0);
}

}  // namespace klamm::broker
