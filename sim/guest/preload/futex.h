// Futexes, on which every runtime builds its locks, conditions, semaphores and joins.
#pragma once

#include <cstdint>
#include <ctime>

namespace klamm::preload {

long on_futex(const uint32_t* word, int operation, uint32_t value, const timespec* time, const uint32_t* other_word,
              uint32_t bits);
// Wakes all of this process that wait for it.
void wake_futex(const uint32_t* word);

}  // namespace klamm::preload
