#include "sim/guest/preload/processor.h"

#include <cstring>

// Unwinders know the end of a signal's frame by its name or its very instructions, and by the lack of a table for the
// byte before.
asm(R"(
  .pushsection .text
  .macro klamm_function name
    .hidden \name
    .globl \name
    .type \name, @function
    \name:
  .endm

  nop
  klamm_function __restore_rt
  movq $15, %rax
  syscall
  .size __restore_rt, . - __restore_rt

  klamm_function klamm_switch_stacks
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret

  klamm_function klamm_enter_child
  mov %rdi, %rax
  mov 0(%rax), %r8; mov 8(%rax), %r9; mov 16(%rax), %r10; mov 24(%rax), %r11
  mov 32(%rax), %r12; mov 40(%rax), %r13; mov 48(%rax), %r14; mov 56(%rax), %r15
  mov 64(%rax), %rdi; mov 72(%rax), %rsi; mov 80(%rax), %rbp; mov 88(%rax), %rbx
  mov 96(%rax), %rdx; mov 128(%rax), %rcx
  mov %rsi, %rsp
  xor %eax, %eax
  jmp *%rcx

  klamm_function klamm_enter_program
  mov %rdi, %rsp
  xor %edx, %edx
  jmp *%rsi

  klamm_function klamm_stand_in_for
  mov %rdx, %r9
  mov %rsi, %r8
  mov %rcx, %r10
  mov %rdi, %rsi
  mov $0x2d0f00, %edi  # VM, FS, FILES, SIGHAND, THREAD, SYSVSEM, SETTLS and CHILD_CLEARTID
  mov $56, %eax        # clone
  syscall
  test %rax, %rax
  jz klamm_parked_thread
  ret

  klamm_function klamm_parked_thread
  .cfi_startproc
  .cfi_def_cfa_offset 56
  .cfi_offset %rbp, -16; .cfi_offset %rbx, -24; .cfi_offset %r12, -32
  .cfi_offset %r13, -40; .cfi_offset %r14, -48; .cfi_offset %r15, -56
1:
  mov %r9, %rdi
  xor %esi, %esi; xor %edx, %edx; xor %r10d, %r10d
  mov $202, %eax  # futex
  syscall
  cmpl $0, (%r9)
  je 1b
  xor %edi, %edi
  mov $60, %eax  # exit
  syscall
  .cfi_endproc
  .size klamm_parked_thread, . - klamm_parked_thread
  .popsection
)");

namespace klamm::preload {

void* prepare_stack(uint64_t top, void (*begin)()) {
  // Six registers, where to return to, and where that would return to.
  constexpr size_t words = 8;
  auto* frame = from_word<long*>(static_cast<long>((top - 256) & ~uint64_t{15})) - words;
  std::memset(frame, 0, words * sizeof *frame);
  frame[words - 2] = to_word(begin);
  return frame;
}

void write_jump(uint8_t* from, uint64_t to) {
  uint8_t code[] = {0x48, 0xb8, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xe0};  // movabs $to, %rax; jmp *%rax
  std::memcpy(code + 2, &to, sizeof to);
  std::memcpy(from, code, sizeof code);
}

int time_stamp_read_at(const ucontext_t& context) {
  const auto* code = from_word<const uint8_t*>(context.uc_mcontext.gregs[REG_RIP]);
  if (code[0] != 0x0f) return 0;
  if (code[1] == 0x31) return 2;
  return code[1] == 0x01 && code[2] == 0xf9 ? 3 : 0;
}

}  // namespace klamm::preload
