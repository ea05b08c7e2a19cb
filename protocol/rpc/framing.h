// Kafka's frames: a 32-bit size, then a header and a message.
#pragma once

#include <optional>

#include "protocol/codec.h"
#include "protocol/headers.h"
#include "sim/socket.h"

namespace klamm::protocol {

// Cuts a socket's bytes into frames. A frame that arrived in one piece is not copied.
class FrameReader {
 public:
  explicit FrameReader(size_t max_frame_bytes) : max_frame_bytes_(max_frame_bytes) {}

  // The next whole frame, without its size. Never blocks. Throws MalformedMessage for a size out of bounds.
  std::optional<sim::Bytes> next(sim::Socket& socket);

 private:
  size_t whole_size(const uint8_t* start) const;

  size_t max_frame_bytes_;
  sim::Bytes unread_;
  sim::ByteBuffer partial_;
};

// An empty frame with its header written. Encode the message into it, then finish it.
sim::ByteBuffer begin_request(ApiKey api, int16_t version, int32_t correlation_id, std::string_view client_id);
sim::ByteBuffer begin_response(const RequestHeader& request);
sim::Bytes finish_frame(sim::ByteBuffer& frame);
// With a size and no header, as SASL's tokens have after SaslHandshake 0.
sim::Bytes bare_frame(std::string_view content);

template <class Message>
sim::Bytes finish_frame(sim::ByteBuffer frame, const Message& message, int16_t version) {
  Writer writer{frame};
  encode(writer, message, version);
  return finish_frame(frame);
}

}  // namespace klamm::protocol
