#include "sim/guest/preload/entropy.h"

#include <cstdlib>

#include "sim/guest/preload/link.h"
#include "sim/guest/preload/machine.h"

namespace klamm::preload {

long on_getrandom(uint8_t* bytes, size_t size) {
  for (size_t index = 0; index < size; ++index) bytes[index] = static_cast<uint8_t>(channel->entropy.next());
  return static_cast<long>(size);
}

// From glibc 2.41 this makes no system call.
long our_getrandom(uint8_t* bytes, size_t size, unsigned flags) KLAMM_REPLACES(getrandom);
long our_getrandom(uint8_t* bytes, size_t size, unsigned /*flags*/) { return on_getrandom(bytes, size); }

// librdkafka seeds it with a thread's address, which would give every seed the same jitter.
int our_rand_r(unsigned* state) KLAMM_REPLACES(rand_r);
int our_rand_r(unsigned* /*state*/) { return static_cast<int>(channel->entropy.next() & RAND_MAX); }

// std::random_device asks the processor.
unsigned our_random_device(void* device) KLAMM_REPLACES(_ZNSt13random_device9_M_getvalEv);
unsigned our_random_device(void* /*device*/) { return static_cast<unsigned>(channel->entropy.next()); }

}  // namespace klamm::preload
