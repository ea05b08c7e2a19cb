#include "protocol/rpc/connection.h"

#include <algorithm>

#include "protocol/messages/api_versions.h"
#include "protocol/settings/rules.h"

namespace klamm::protocol {
namespace {

// KIP-511: the refusal names the broker's newest version. Version 0 would not tell of its features.
int16_t version_to_retry(const Reply& refusal) {
  try {
    Reader reader{refusal.body};
    for (const ApiVersionsResponse::Api& offer : decode<ApiVersionsResponse>(reader, 0).api_keys) {
      const bool is_older = 0 <= offer.max_version && offer.max_version < refusal.version;
      if (static_cast<ApiKey>(offer.api_key) == ApiKey::api_versions && is_older) return offer.max_version;
    }
  } catch (const MalformedMessage&) {
    return 0;  // Other errors come in the version that was asked for.
  }
  return 0;
}

}  // namespace

Connection::Connection(sim::Host& host, const sim::Address& address, const ConnectionOptions& options,
                       sim::Signal& wake)
    : socket_(host.connect(address)),
      id_(socket_.connection_id()),
      client_id_(options.client_id),
      rules_(options.rules),
      frames_(INT32_MAX) {
  socket_.notify(&wake);
  socket_.set_buffer_sizes(options.send_buffer_bytes, options.receive_buffer_bytes);
}

Connection::State Connection::advance() {
  const sim::SocketState socket = socket_.state();
  if (socket == sim::SocketState::connecting) return state_;
  if (socket != sim::SocketState::open) return state_ = State::closed;
  if (state_ == State::connecting) {
    state_ = rules_ ? State::negotiating : State::ready;
    if (rules_) ask_versions(std::min(rules_->max_version(ApiKey::api_versions), version(ApiKey::api_versions)));
  }
  if (state_ == State::negotiating) negotiate();
  return state_;
}

void Connection::ask_versions(int16_t version) {
  send_version(ApiVersionsRequest{"klamm", rules_->release().name()}, version);
}

void Connection::negotiate() {
  const std::optional<Reply> reply = next_reply();
  if (!reply) return;
  // A broker that does not know the version answers in version 0, so only the error code is sure to be readable.
  if (static_cast<ErrorCode>(Reader{reply->body}.int16()) != ErrorCode::none) {
    if (reply->version > 0) {
      ask_versions(version_to_retry(*reply));
    } else {
      socket_.close();
      state_ = State::closed;
    }
    return;
  }
  const auto response = reply->as<ApiVersionsResponse>();
  versions_.assign(api_key_count, -1);
  for (const ApiVersionsResponse::Api& offer : response.api_keys) {
    const auto api = static_cast<ApiKey>(offer.api_key);
    const ApiInfo& known = api_info(api);
    if (known.name.empty()) continue;
    const int16_t newest = std::min({offer.max_version, known.max_version, rules_->max_version(api)});
    if (newest >= std::max(offer.min_version, known.min_version)) versions_[offer.api_key] = newest;
  }
  transaction_version_.epoch = response.finalized_features_epoch;
  for (const auto& feature : response.finalized_features) {
    if (feature.name == "transaction.version") transaction_version_.level = feature.max_version_level;
  }
  state_ = State::ready;
}

int16_t Connection::version(ApiKey api) const {
  return versions_.empty() ? api_info(api).max_version : versions_[static_cast<size_t>(api)];
}

int32_t Connection::send_encoded(ApiKey api, int16_t version, sim::ByteSpan body, bool expects_reply) {
  sim::ByteBuffer frame = begin_request(api, version, next_correlation_id_, client_id_);
  frame.append(body);
  return send_frame(finish_frame(frame), api, version, expects_reply);
}

int32_t Connection::send_frame(sim::Bytes frame, ApiKey api, int16_t version, bool expects_reply) {
  KLAMM_ASSERT(version >= 0);
  socket_.send(std::move(frame));
  if (expects_reply) awaited_.push_back({api, version, next_correlation_id_});
  return next_correlation_id_++;
}

std::optional<Reply> Connection::receive() {
  if (state_ != State::ready) return std::nullopt;
  return next_reply();
}

std::optional<Reply> Connection::next_reply() {
  std::optional<sim::Bytes> frame = frames_.next(socket_);
  if (!frame) return std::nullopt;
  KLAMM_ASSERT(!awaited_.empty());
  const Awaited awaited = awaited_.front();
  awaited_.pop_front();
  Reader reader{std::move(*frame)};
  const int32_t correlation_id = read_response_header(reader, awaited.api, awaited.version);
  KLAMM_ASSERT(correlation_id == awaited.correlation_id);
  return Reply{awaited.api, awaited.version, correlation_id, reader.rest()};
}

}  // namespace klamm::protocol
