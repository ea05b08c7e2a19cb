// The work that each simulator is measured on: hosts in pairs, which send a message back and forth.
#pragma once

#include <array>
#include <cstdint>

namespace klamm {

constexpr int hosts = 20;
constexpr int messages = 200'000;
using Payload = std::array<uint8_t, 100>;

}  // namespace klamm
