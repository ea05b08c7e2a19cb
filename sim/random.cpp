#include "sim/random.h"

#include <xxhash.h>

namespace klamm::sim {

Random::Random(uint64_t seed, std::string_view name) : state_(XXH3_64bits_withSeed(name.data(), name.size(), seed)) {}

}  // namespace klamm::sim
