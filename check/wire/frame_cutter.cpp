#include "check/wire/frame_cutter.h"

#include <algorithm>

#include "protocol/codec.h"

namespace klamm::wire {

// Until the size is complete, that is all the frame is known to need.
size_t FrameCutter::length_of(sim::ByteSpan start) const {
  if (start.size() < sizeof(int32_t)) return sizeof(int32_t);
  const auto size = protocol::load_big_endian<int32_t>(start.data());
  if (size <= 0 || static_cast<size_t>(size) > max_frame_bytes_) protocol::throw_malformed("impossible frame size");
  return sizeof(int32_t) + size;
}

std::optional<sim::Bytes> FrameCutter::cut(sim::Bytes& piece) {
  const auto take = [&piece](size_t count) {
    sim::Bytes front = piece.slice(0, std::min(count, piece.size()));
    piece = piece.slice(front.size(), std::dynamic_extent);
    return front;
  };
  if (begun_.empty() && length_of(piece.span()) <= piece.size()) return take(length_of(piece.span()));
  while (!piece.empty()) {
    begun_.append(take(length_of(begun_.span()) - begun_.size()).span());
    if (begun_.size() == length_of(begun_.span())) return begun_.freeze();
  }
  return std::nullopt;
}

}  // namespace klamm::wire
