// Times, sizes and lists as a reader wants them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sim/time.h"

namespace klamm {

// "12 ms", "30 s", "1.5 s", "5 min", "16 h 48 min", "7 d".
std::string span_text(sim::Duration span);
// A moment, by its distance from time 0: "0.012 s", "82.5 s", "2 d 16 h 1 min".
std::string moment_text(sim::Duration since_origin);
// "512 B", "16 KiB", "1.5 MiB".
std::string size_text(int64_t bytes);
// "1,200".
std::string number_text(int64_t number);
// "1 record", "1,200 records".
std::string counted(int64_t count, std::string_view noun);
// "a, b and c"; with more than `most`, "a, b and 4 more".
std::string list_text(const std::vector<std::string>& items, size_t most = 3, std::string_view last_joint = " and ");

// What two lines have in common if they tell of the same kind of thing. Digits that are part of a name stay.
std::string without_numbers(std::string_view text);

}  // namespace klamm
