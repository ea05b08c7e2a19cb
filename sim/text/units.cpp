#include "sim/text/units.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>

#include "sim/text/words.h"

namespace klamm {
namespace {

struct Unit {
  std::string_view spellings;  // parted by spaces; the first is the one written
  int64_t scale;
};

constexpr Unit time_units[] = {
    {"d day days", 86'400'000'000},
    {"h hr hrs hour hours", 3'600'000'000},
    {"m min mins minute minutes", 60'000'000},
    {"s sec secs second seconds", 1'000'000},
    {"ms msec millis millisecond milliseconds", 1'000},
    {"us microsecond microseconds", 1},
};

constexpr Unit size_units[] = {
    {"b byte bytes", 1},          {"kb", 1'000},       {"mb", 1'000'000},   {"gb", 1'000'000'000},
    {"tb", 1'000'000'000'000},    {"kib ki", 1 << 10}, {"mib mi", 1 << 20}, {"gib gi", 1 << 30},
    {"tib ti", int64_t{1} << 40},
};

[[noreturn]] void refuse(std::string_view text, std::string_view why) {
  throw BadValue(in_quotes(text) + " " + std::string{why});
}

[[noreturn]] void refuse_overflow(std::string_view text) { refuse(text, "is past the limit of a 64-bit number"); }

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

std::optional<int64_t> scale_of(std::string_view unit, std::span<const Unit> units) {
  for (const Unit& candidate : units) {
    for (const std::string_view spelling : split(candidate.spellings, ' ')) {
      if (equal_ignoring_case(unit, spelling)) return candidate.scale;
    }
  }
  return std::nullopt;
}

// Takes a text apart from the left: signs, decimal numbers and the units after them.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(trim(text)), rest_(text_) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }

  bool negative() {
    const bool minus = rest_.starts_with('-');
    if (minus || rest_.starts_with('+')) rest_.remove_prefix(1);
    return minus;
  }

  // False if no digit comes next.
  bool number() {
    digits_ = 0;
    divisor_ = 1;
    bool any = false;
    bool after_point = false;
    for (; !rest_.empty(); rest_.remove_prefix(1)) {
      const char c = rest_.front();
      const bool digit_follows = rest_.size() > 1 && is_digit(rest_[1]);
      if (c == ',' && any && digit_follows)
        refuse(text_, "has a comma, which could part thousands or decimals; write 1500 or 1.5");
      if (c == '.' && !after_point && digit_follows) {
        after_point = true;
      } else if (is_digit(c)) {
        any = true;
        digits_ = digits_ * 10 + (c - '0');
        if (after_point) divisor_ *= 10;
        if (digits_ > INT64_MAX || divisor_ > INT64_MAX) refuse_overflow(text_);
      } else if (c != '_' || !any || !digit_follows) {
        break;
      }
    }
    rest_ = trim(rest_);
    return any;
  }

  std::string_view unit() {
    const std::string_view letters =
        rest_.substr(0, std::find_if_not(rest_.begin(), rest_.end(), is_letter) - rest_.begin());
    rest_ = trim(rest_.substr(letters.size()));
    return letters;
  }

  [[nodiscard]] int64_t decimals_divisor() const { return static_cast<int64_t>(divisor_); }

  // The last number times `scale`, if that is whole.
  [[nodiscard]] std::optional<int64_t> scaled(int64_t scale) const {
    const __int128 product = digits_ * scale;
    if (product / divisor_ > INT64_MAX) refuse_overflow(text_);
    if (product % divisor_ != 0) return std::nullopt;
    return static_cast<int64_t>(product / divisor_);
  }

 private:
  std::string_view text_;
  std::string_view rest_;
  __int128 digits_ = 0;
  __int128 divisor_ = 1;
};

}  // namespace

int64_t parse_integer(std::string_view text) {
  Scanner scanner{text};
  const bool negative = scanner.negative();
  if (!scanner.number() || !scanner.done() || !scanner.scaled(1)) refuse(text, "is not a whole number");
  if (scanner.decimals_divisor() == 1000) refuse(text, "has a point that could part thousands; write only the digits");
  return negative ? -*scanner.scaled(1) : *scanner.scaled(1);
}

uint64_t parse_seed(std::string_view text) {
  const std::string_view number = trim(text);
  uint64_t seed = 0;
  const auto [end, error] = std::from_chars(number.begin(), number.end(), seed);
  if (error == std::errc::result_out_of_range) refuse_overflow(text);
  if (error != std::errc{} || end != number.end()) refuse(text, "is not a seed, which is a whole number from 0");
  return seed;
}

double parse_number(std::string_view text) {
  const std::string_view number = trim(text);
  double value = 0;
  const auto [end, error] = std::from_chars(number.begin(), number.end(), value);
  if (error != std::errc{} || end != number.end() || !std::isfinite(value)) refuse(text, "is not a number such as 0.5");
  return value;
}

bool parse_flag(std::string_view text) {
  const std::string word = lower_case(trim(text));
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  refuse(text, "is neither true nor false");
}

sim::Duration parse_duration(std::string_view text) {
  constexpr std::string_view expected = "is not a duration such as 200ms, 45s, 10m, 2h or 8d";
  Scanner scanner{text};
  const bool negative = scanner.negative();
  int64_t total = 0;
  int64_t previous_scale = INT64_MAX;
  do {
    if (!scanner.number()) refuse(text, expected);
    const std::string_view unit = scanner.unit();
    if (unit.empty() && scanner.done()) {
      if (previous_scale == INT64_MAX && scanner.scaled(1) == 0) break;
      refuse(text, "has no unit; add ms, s, m, h or d");
    }
    if (unit == "M") refuse(text, "could be minutes, months or millions; for minutes write m");
    const std::optional<int64_t> scale = scale_of(unit, time_units);
    if (!scale || *scale >= previous_scale) refuse(text, expected);
    previous_scale = *scale;
    const std::optional<int64_t> part = scanner.scaled(*scale);
    if (!part) refuse(text, "is finer than the limit of a microsecond");
    if (__builtin_add_overflow(total, *part, &total)) refuse_overflow(text);
  } while (!scanner.done());
  return sim::Duration{negative ? -total : total};
}

int64_t parse_size(std::string_view text) {
  if (!has_unit(text)) return parse_integer(text);
  Scanner scanner{text};
  const bool has_number = scanner.number();
  const std::string_view unit = scanner.unit();
  if (has_number && unit.size() == 1 && scale_of(std::string{unit} + "ib", size_units)) {
    refuse(text, "could count in thousands or in 1024s; write KB, MB, GB or KiB, MiB, GiB");
  }
  const std::optional<int64_t> scale = scale_of(unit, size_units);
  if (!has_number || !scale || !scanner.done()) refuse(text, "is not a size such as 100, 16KiB or 1MB");
  const std::optional<int64_t> bytes = scanner.scaled(*scale);
  if (!bytes) refuse(text, "is not a whole number of bytes");
  return *bytes;
}

sim::LogLevel parse_log_level(std::string_view text) {
  constexpr std::string_view levels[] = {"trace", "debug", "info", "warn", "error", "off"};
  const auto* level = std::ranges::find(levels, lower_case(text));
  if (level == std::end(levels)) throw BadValue("unknown level " + in_quotes(text) + suggestion(text, levels));
  return static_cast<sim::LogLevel>(level - levels);
}

bool has_unit(std::string_view text) {
  text = trim(text);
  return !text.empty() && is_letter(text.back());
}

std::string duration_text(sim::Duration duration) {
  if (duration.count() == 0) return "0s";
  const Unit& unit = *std::find_if(std::begin(time_units), std::end(time_units),
                                   [&](const Unit& candidate) { return duration.count() % candidate.scale == 0; });
  return std::to_string(duration.count() / unit.scale) +
         std::string{unit.spellings.substr(0, unit.spellings.find(' '))};
}

}  // namespace klamm
