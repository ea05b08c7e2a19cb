#include "cli/crash_guard.h"

#include <unistd.h>

#include <csignal>
#include <iterator>

#include "cli/commands.h"
#include "cli/terminal.h"

namespace klamm::cli {
namespace {

constexpr int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

// A signal handler can be handed nothing, and may not allocate.
std::string last_words;
// A fiber that overflows its stack leaves none for the handler.
char handler_stack[1 << 16];

void on_fatal_signal(int /*signal*/) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, last_words.data(), last_words.size());
  _exit(static_cast<int>(Status::defect));
}

// Leaves alone a signal that has another handler, such as a sanitizer's.
void replace_handlers(sighandler_t expected, sighandler_t replacement) {
  for (const int signal : fatal_signals) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != expected) continue;
    action.sa_handler = replacement;
    action.sa_flags = SA_ONSTACK;
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace

CrashGuard::CrashGuard(const std::string& replay) {
  last_words = defect_text("it crashed", replay);
  stack_t stack{};
  if (sigaltstack(nullptr, &stack) == 0 && stack.ss_flags == SS_DISABLE) {
    stack = {.ss_sp = handler_stack, .ss_flags = 0, .ss_size = std::size(handler_stack)};
    sigaltstack(&stack, nullptr);
  }
  replace_handlers(SIG_DFL, on_fatal_signal);
}

CrashGuard::~CrashGuard() { replace_handlers(on_fatal_signal, SIG_DFL); }

}  // namespace klamm::cli
