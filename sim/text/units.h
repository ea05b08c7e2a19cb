// Numbers, durations and sizes as users write them. Each parser takes the whole text or throws BadValue.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "sim/time.h"

namespace klamm::sim {
enum class LogLevel : uint8_t;
}

namespace klamm {

// The message quotes the text and says what is wrong with it.
class BadValue : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// "42", "-1", "1_000_000".
[[nodiscard]] int64_t parse_integer(std::string_view text);
// From 0 to 2^64 - 1.
[[nodiscard]] uint64_t parse_seed(std::string_view text);
// "0.5"
[[nodiscard]] double parse_number(std::string_view text);
// "true" or "false", and YAML's "yes", "no", "on" and "off".
[[nodiscard]] bool parse_flag(std::string_view text);
// "200ms", "1.5s", "1h30m", "8 days", "-5m". Only 0 needs no unit.
[[nodiscard]] sim::Duration parse_duration(std::string_view text);
// "100", "16KiB", "1MB".
[[nodiscard]] int64_t parse_size(std::string_view text);
// "debug"
[[nodiscard]] sim::LogLevel parse_log_level(std::string_view text);

// Whether it ends in a letter, as "7d" and "16KiB" do.
[[nodiscard]] bool has_unit(std::string_view text);

// In the largest unit that loses nothing: "90s", "8d".
[[nodiscard]] std::string duration_text(sim::Duration duration);

}  // namespace klamm
