// What a struct needs in order to describe its own wire format.
//
// `fields` names the members in wire order, each with the versions that carry it. `tagged_fields`, if there is one,
// names the optional members of flexible versions by tag (KIP-482); one that holds its default is not sent.
//
//   static void fields(auto& wire, auto& m) { wire(m.name); wire(m.topic_id, since(10)); }
//   static void tagged_fields(auto& wire, auto& m) { wire(0, m.epoch, since(12), -1); }
//
// Nullable strings and arrays are optionals and start as null. Null bytes read as empty.
#pragma once

#include <cstdint>

#include "protocol/api_key.h"
#include "protocol/errors.h"
#include "protocol/types.h"
#include "sim/bytes.h"

namespace klamm::protocol {

struct Versions {
  int16_t first = 0;
  int16_t last = INT16_MAX;
};

inline constexpr Versions always;
constexpr Versions since(int16_t first) { return {first, INT16_MAX}; }
constexpr Versions until(int16_t last) { return {0, last}; }
constexpr Versions between(int16_t first, int16_t last) { return {first, last}; }

// In earlier versions null is sent as empty, and refused when read.
struct NullSince {
  int16_t version = 0;
};
constexpr NullSince null_since(int16_t version) { return {version}; }

// A struct that belongs to no API states its own `first_flexible`, which may be this.
inline constexpr int16_t never_flexible = INT16_MAX;

}  // namespace klamm::protocol
