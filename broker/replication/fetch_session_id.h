// How a fetch names its session (KIP-227).
#pragma once

#include <cstdint>

namespace klamm::broker {

inline constexpr int32_t no_session = 0;
// With either epoch a request names all its partitions, and closes the session that it names.
inline constexpr int32_t opening_session_epoch = 0;
inline constexpr int32_t sessionless_epoch = -1;

constexpr int32_t next_session_epoch(int32_t epoch) { return epoch == INT32_MAX ? 1 : epoch + 1; }

}  // namespace klamm::broker
