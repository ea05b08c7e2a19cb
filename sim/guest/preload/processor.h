// What is particular to x86-64, and the way around this library to the kernel.
#pragma once

#include <sys/syscall.h>
#include <sys/ucontext.h>

#include <array>
#include <cstdint>
#include <type_traits>

namespace klamm::preload {

inline constexpr size_t page_bytes = 4096;
inline constexpr int system_call_bytes = 2;

using Arguments = std::array<long, 6>;

constexpr uint64_t whole_pages(uint64_t bytes) { return (bytes + page_bytes - 1) / page_bytes * page_bytes; }

template <class Value>
long to_word(Value value) {
  if constexpr (std::is_pointer_v<Value> || std::is_null_pointer_v<Value>) {
    return reinterpret_cast<long>(value);
  } else {
    return static_cast<long>(value);
  }
}

template <class Value>
Value from_word(long word) {
  if constexpr (std::is_pointer_v<Value>) {
    return reinterpret_cast<Value>(word);  // NOLINT(performance-no-int-to-ptr): it came in a register
  } else {
    return static_cast<Value>(word);
  }
}

// A real system call. It leaves errno alone and gives the error negated.
template <class... Values>
long kernel(long number, Values... values) {
  const Arguments words{to_word(values)...};
  long result = number;
  asm volatile("mov %4, %%r10; mov %5, %%r8; mov %6, %%r9; syscall"
               : "+a"(result)
               : "D"(words[0]), "S"(words[1]), "d"(words[2]), "rm"(words[3]), "rm"(words[4]), "rm"(words[5])
               : "rcx", "r8", "r9", "r10", "r11", "memory", "cc");
  return result;
}

inline Arguments arguments_in(const ucontext_t& context) {
  const auto& registers = context.uc_mcontext.gregs;
  return {registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
          registers[REG_R10], registers[REG_R8],  registers[REG_R9]};
}

// Where the running thread has its thread-local data. This library has none, since a static program's is not glibc's.
inline uint64_t thread_pointer() {
  uint64_t base = 0;
  asm volatile("rdfsbase %0" : "=r"(base));
  return base;
}

inline void set_thread_pointer(uint64_t base) { asm volatile("wrfsbase %0" ::"r"(base) : "memory"); }

// struct sigaction as the kernel has it.
struct SignalAction {
  static constexpr unsigned long has_restorer = 0x04000000;

  uintptr_t handler = 0;
  unsigned long flags = 0;
  void (*restorer)() = nullptr;
  uint64_t mask = 0;
};

// The ends of this library's code, by the linker's names.
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[], __etext[];  // NOLINT(readability-identifier-naming)
inline constexpr const char* library_begin = __ehdr_start;
inline constexpr const char* library_end = __etext;

// Ends a signal handler.
void return_from_signal() __asm__("__restore_rt");

// Leaves this stack, whose place goes to `from`, for one that was left so.
void switch_stacks(void** from, void* to) __asm__("klamm_switch_stacks");
// A place for `switch_stacks` below `top`, at which `begin` is called.
void* prepare_stack(uint64_t top, void (*begin)());
// Goes on after a `clone` as its child does, with the stack that the call named.
[[noreturn]] void enter_child(const greg_t* registers) __asm__("klamm_enter_child");
// Starts a program on the stack that the kernel made, as if it had been loaded first.
[[noreturn]] void enter_program(char** stack, uint64_t entry) __asm__("klamm_enter_program");
// Starts a real thread that only sleeps, below a stack that was left, until `*word` is not 0. To a debugger it looks
// like the thread that left the stack. `*alive` is cleared when it has ended.
long stand_in_for(void* stack, uint64_t thread_data, uint32_t* word, uint32_t* alive) __asm__("klamm_stand_in_for");
// Makes the code at `from` go on at `to`.
void write_jump(uint8_t* from, uint64_t to);
// The length of the instruction if it reads the time stamp counter, or else 0.
int time_stamp_read_at(const ucontext_t& context);

}  // namespace klamm::preload
