// The few functions of the C and C++ libraries that matter although they make no system call.
#include <dlfcn.h>
#include <pthread.h>
#include <threads.h>

#include <cstdlib>

#include "sim/guest/preload/threads.h"

// Declares a function that takes the place of the library's `symbol`.
#define KLAMM_REPLACES(symbol) __asm__(#symbol) __attribute__((visibility("default")))

namespace klamm::preload {
namespace {

template <auto& Replacement>
auto original(const char* symbol) {
  static auto* const function = reinterpret_cast<decltype(&Replacement)>(dlsym(RTLD_NEXT, symbol));
  return function;
}

}  // namespace

// A free lock is where races most often show.
int our_pthread_mutex_lock(pthread_mutex_t* mutex) KLAMM_REPLACES(pthread_mutex_lock);
int our_pthread_mutex_lock(pthread_mutex_t* mutex) {
  maybe_yield();
  return original<our_pthread_mutex_lock>("pthread_mutex_lock")(mutex);
}

int our_mtx_lock(mtx_t* mutex) KLAMM_REPLACES(mtx_lock);
int our_mtx_lock(mtx_t* mutex) {
  maybe_yield();
  return original<our_mtx_lock>("mtx_lock")(mutex);
}

int our_pthread_spin_lock(pthread_spinlock_t* lock) KLAMM_REPLACES(pthread_spin_lock);
int our_pthread_spin_lock(pthread_spinlock_t* lock) {
  while (pthread_spin_trylock(lock) != 0) on_sched_yield();
  return 0;
}

// librdkafka seeds it with a thread's address, which would give every seed the same jitter.
int our_rand_r(unsigned* state) KLAMM_REPLACES(rand_r);
int our_rand_r(unsigned* /*state*/) { return static_cast<int>(machine->entropy().next() & RAND_MAX); }

// std::random_device asks the processor.
unsigned our_random_device(void* device) KLAMM_REPLACES(_ZNSt13random_device9_M_getvalEv);
unsigned our_random_device(void* /*device*/) { return static_cast<unsigned>(machine->entropy().next()); }

}  // namespace klamm::preload
