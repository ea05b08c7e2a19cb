// The program's end of the memory that it shares with Klamm.
#pragma once

#include <cerrno>
#include <string_view>

#include "sim/guest/preload/processor.h"
#include "sim/guest/shared/machine.h"

namespace klamm::preload {

using namespace sim::guest;

extern Machine* machine;
extern Channel* channel;

void open_channel();
// Obeys any order that comes meanwhile.
void await_turn();

// The call's data, if any, is the first `size` bytes of Machine::data.
long ask_with(size_t size, Call call, int64_t first = 0, int64_t second = 0, int64_t third = 0);
inline long ask(Call call, int64_t first = 0, int64_t second = 0, int64_t third = 0) {
  return ask_with(0, call, first, second, third);
}
long ask_about(std::string_view text, Call call, int64_t first = 0, int64_t second = 0, int64_t third = 0);
// Klamm takes it at the next call. Gives the place for its data, of at most `most_posted` bytes.
uint8_t* post(Call call, int64_t first, int64_t second = 0, size_t size = 0);
inline constexpr size_t most_posted = posted_bytes / 4;

// Has Klamm end the program, and fail the run. `deed` follows the program's name: "cannot fork".
[[noreturn]] void confess(Misdeed misdeed, std::string_view deed);
// With a status as waitpid gives it.
[[noreturn]] void end_process(int status);

}  // namespace klamm::preload
