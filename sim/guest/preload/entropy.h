// Every source of randomness draws from the seed.
#pragma once

#include <cstddef>
#include <cstdint>

namespace klamm::preload {

long on_getrandom(uint8_t* bytes, size_t size);

}  // namespace klamm::preload
