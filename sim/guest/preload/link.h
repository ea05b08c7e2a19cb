// The program's end of its channel to Klamm.
#pragma once

#include <string_view>

#include "sim/guest/channel.h"

namespace klamm::preload {

using sim::guest::Call;
using sim::guest::Kind;
using sim::guest::Misdeed;

extern sim::guest::Channel* channel;

void open_channel();
long ask(Call call, int64_t first = 0, int64_t second = 0, int64_t third = 0);
long ask_about(Call call, std::string_view text, int64_t first = 0);
// Has Klamm end the program, and fail the run. `deed` follows the program's name: "forks a process".
[[noreturn]] void confess(Misdeed misdeed, std::string_view deed);
// How far the program's clock has run ahead of its host's, in microseconds.
int64_t time_ahead();

}  // namespace klamm::preload
