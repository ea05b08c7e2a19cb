#include "protocol/rpc/framing.h"

#include <algorithm>

namespace klamm::protocol {
namespace {

constexpr size_t size_bytes = sizeof(int32_t);
// Most frames fit, and it is within what malloc keeps at hand.
constexpr size_t usual_frame_bytes = 496;

sim::ByteBuffer begin_frame() {
  sim::ByteBuffer frame{usual_frame_bytes};
  frame.resize(size_bytes);
  return frame;
}

}  // namespace

size_t FrameReader::whole_size(const uint8_t* start) const {
  const auto size = load_big_endian<int32_t>(start);
  if (size < 0 || static_cast<size_t>(size) > max_frame_bytes_) throw_malformed("the frame's size is out of bounds");
  return size_bytes + size;
}

std::optional<sim::Bytes> FrameReader::next(sim::Socket& socket) {
  while (true) {
    if (unread_.empty()) unread_ = socket.receive();
    if (unread_.empty()) return std::nullopt;
    if (partial_.empty() && unread_.size() >= size_bytes && whole_size(unread_.data()) == unread_.size()) {
      return std::exchange(unread_, {}).slice(size_bytes, std::dynamic_extent);
    }
    const size_t wanted = partial_.size() < size_bytes ? size_bytes : whole_size(partial_.data());
    const size_t taken = std::min(wanted - partial_.size(), unread_.size());
    partial_.append(unread_.span().first(taken));
    unread_ = unread_.slice(taken, std::dynamic_extent);
    if (partial_.size() >= size_bytes && partial_.size() == whole_size(partial_.data())) {
      return partial_.freeze().slice(size_bytes, std::dynamic_extent);
    }
  }
}

sim::ByteBuffer begin_request(ApiKey api, int16_t version, int32_t correlation_id, std::string_view client_id) {
  sim::ByteBuffer frame = begin_frame();
  Writer writer{frame};
  write_request_header(writer, api, version, correlation_id, client_id);
  return frame;
}

sim::ByteBuffer begin_response(const RequestHeader& request) {
  sim::ByteBuffer frame = begin_frame();
  Writer writer{frame};
  write_response_header(writer, request);
  return frame;
}

sim::Bytes finish_frame(sim::ByteBuffer& frame) {
  Writer{frame}.end_frame(size_bytes);
  return frame.freeze();
}

sim::Bytes bare_frame(std::string_view content) {
  sim::ByteBuffer frame = begin_frame();
  frame.append(sim::as_bytes(content));
  return finish_frame(frame);
}

}  // namespace klamm::protocol
