// Cuts a real client's bytes into whole frames, which is how the wire tap and `intercept` need them.
#pragma once

#include <optional>

#include "sim/bytes.h"

namespace klamm::wire {

class FrameCutter {
 public:
  explicit FrameCutter(size_t max_frame_bytes) : max_frame_bytes_(max_frame_bytes) {}

  // Takes from the front of `piece` up to the end of a frame, and returns that frame with its size; nothing once the
  // piece is used up. Throws MalformedMessage for a size out of bounds.
  std::optional<sim::Bytes> cut(sim::Bytes& piece);
  bool is_midway() const { return !begun_.empty(); }

 private:
  size_t length_of(sim::ByteSpan start) const;

  size_t max_frame_bytes_;
  sim::ByteBuffer begun_;
};

}  // namespace klamm::wire
