#include "protocol/rpc/channel.h"

namespace klamm::protocol {

Channel::Channel(sim::Host& host, sim::Address address, ConnectionOptions options)
    : host_(host), address_(std::move(address)), options_(std::move(options)), wake_(host) {}

void Channel::set_address(const sim::Address& address) {
  if (address == address_) return;
  address_ = address;
  close();
}

std::optional<Reply> Channel::call_encoded(ApiKey api, int16_t version, sim::ByteSpan body, sim::Duration timeout) {
  if (!connect(timeout)) return std::nullopt;
  connection_->send_encoded(api, version, body);
  return await_reply();
}

void Channel::close() {
  connection_.reset();
  wake_.notify();
}

bool Channel::connect(sim::Duration timeout) {
  give_up_at_ = host_.pulse_now() + timeout;
  // A reply still owed belongs to a call that was cancelled.
  if (connection_ && connection_->in_flight() == 0 && connection_->advance() == Connection::State::ready) return true;
  connection_.emplace(host_, address_, options_, wake_);
  while (wait()) {
    const Connection::State state = connection_->advance();
    if (state == Connection::State::ready) return true;
    if (state == Connection::State::closed) break;
  }
  connection_.reset();
  return false;
}

std::optional<Reply> Channel::await_reply() {
  while (wait()) {
    if (std::optional<Reply> reply = connection_->receive()) return reply;
    if (connection_->advance() == Connection::State::closed) break;
  }
  connection_.reset();
  return std::nullopt;
}

bool Channel::wait() { return wake_.wait_for(give_up_at_ - host_.pulse_now(), sim::TimerKind::timeout) && connection_; }

}  // namespace klamm::protocol
