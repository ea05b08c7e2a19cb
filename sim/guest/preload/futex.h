// Futexes, on which the C library builds every lock, condition, semaphore and join.
#pragma once

#include <cstdint>
#include <ctime>

namespace klamm::preload {

long on_futex(const uint32_t* word, int operation, uint32_t value, const timespec* time, const uint32_t* other_word,
              uint32_t bits);
// Does what the kernel would do when that thread ends.
void wake_joiners(uint32_t kernel_id);

}  // namespace klamm::preload
