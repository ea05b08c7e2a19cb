// All that is particular to x86-64, and the two ways around this library: to the kernel and to the C library.
#pragma once

#include <dlfcn.h>
#include <linux/audit.h>
#include <sys/syscall.h>
#include <sys/ucontext.h>

#include <array>
#include <cstdint>
#include <type_traits>

// Declares a function that takes the place of the C library's `symbol`.
#define KLAMM_REPLACES(symbol) __asm__(#symbol) __attribute__((visibility("default")))

namespace klamm::preload {

inline constexpr uint32_t architecture = AUDIT_ARCH_X86_64;
inline constexpr uint32_t first_foreign_call = 0x40000000;  // x32

// The filter lets a system call through if this is its sixth argument. A test of the caller's address would not
// survive an exec.
inline constexpr uint32_t filter_pass = 0x6b6c616d;

using Arguments = std::array<long, 6>;

template <class Value>
long to_word(Value value) {
  if constexpr (std::is_pointer_v<Value> || std::is_null_pointer_v<Value>) {
    return reinterpret_cast<long>(value);
  } else {
    return static_cast<long>(value);
  }
}

// A real system call. It leaves errno alone and gives the error negated.
template <class... Values>
long kernel(long number, Values... values) {
  const std::array<long, 5> words{to_word(values)...};
  long result = number;
  asm volatile("mov %4, %%r10; mov %5, %%r8; mov %6, %%r9d; syscall; xor %%r9d, %%r9d"
               : "+a"(result)
               : "D"(words[0]), "S"(words[1]), "d"(words[2]), "r"(words[3]), "r"(words[4]), "i"(filter_pass)
               : "rcx", "r8", "r9", "r10", "r11", "memory", "cc");
  return result;
}

// The same, for a call that the filter does not trap. A signal handler that it runs must not find the pass in a
// register.
inline long unmarked_kernel(long number, long first, long second, long third, const void* fourth) {
  long result = number;
  asm volatile("mov %4, %%r10; syscall"
               : "+a"(result)
               : "D"(first), "S"(second), "d"(third), "r"(fourth)
               : "rcx", "r10", "r11", "memory", "cc");
  return result;
}

inline Arguments arguments_in(const ucontext_t& context) {
  const auto& registers = context.uc_mcontext.gregs;
  return {registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
          registers[REG_R10], registers[REG_R8],  registers[REG_R9]};
}

inline void set_result(ucontext_t& context, long result) { context.uc_mcontext.gregs[REG_RAX] = result; }

// struct sigaction as the kernel has it.
struct SignalAction {
  static constexpr unsigned long has_restorer = 0x04000000;

  uintptr_t handler = 0;
  unsigned long flags = 0;
  void (*restorer)() = nullptr;
  uint64_t mask = 0;
};

// Ends a signal handler.
void return_from_signal() __asm__("klamm_return_from_signal");

// The C library's own function behind one of ours.
template <auto& Replacement>
auto original(const char* symbol) {
  static auto* const function = reinterpret_cast<decltype(&Replacement)>(dlsym(RTLD_NEXT, symbol));
  return function;
}

}  // namespace klamm::preload
