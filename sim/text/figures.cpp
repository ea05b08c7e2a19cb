#include "sim/text/figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace klamm {
namespace {

// `value` divided by `unit`, rounded to `digits` decimals, without trailing zeros.
std::string decimal(int64_t value, int64_t unit, int digits) {
  std::string text = fmt::format("{:.{}f}", static_cast<double>(value) / static_cast<double>(unit), digits);
  if (digits > 0) text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text;
}

// Its largest units, as many as `parts`, leaving out those that are 0.
std::string in_units(sim::Duration span, int parts) {
  constexpr std::array<std::pair<sim::Duration, std::string_view>, 4> units{
      {{24h, "d"}, {1h, "h"}, {1min, "min"}, {1s, "s"}}};
  std::string text;
  for (const auto& [length, name] : units) {
    const int64_t count = span / length;
    span %= length;
    if (count > 0) text += fmt::format("{}{} {}", text.empty() ? "" : " ", count, name);
    if (!text.empty() && --parts == 0) break;
  }
  return text;
}

}  // namespace

std::string span_text(sim::Duration span) {
  if (span.count() < 0) return "-" + span_text(-span);
  if (span < 1s) return decimal(span.count(), 1'000, span < 10ms ? 1 : 0) + " ms";
  if (span < 2min) return decimal(span.count(), 1'000'000, 1) + " s";
  return in_units(span, 2);
}

std::string moment_text(sim::Duration since_origin) {
  if (since_origin >= 1000s) return in_units(since_origin, 3);
  return decimal(since_origin.count(), 1'000'000, since_origin < 10s ? 3 : 1) + " s";
}

std::string size_text(int64_t bytes) {
  int64_t unit = 1;
  for (const std::string_view name : {"B", "KiB", "MiB"}) {
    if (bytes < unit * 1024) return fmt::format("{} {}", decimal(bytes, unit, 1), name);
    unit *= 1024;
  }
  return decimal(bytes, unit, 1) + " GiB";
}

std::string number_text(int64_t number) {
  std::string digits = std::to_string(number);
  for (auto at = std::ssize(digits) - 3; at > (number < 0 ? 1 : 0); at -= 3) digits.insert(at, 1, ',');
  return digits;
}

std::string counted(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", number_text(count), noun, count == 1 ? "" : "s");
}

std::string list_text(const std::vector<std::string>& items, size_t most, std::string_view last_joint) {
  const size_t shown = items.size() <= most ? items.size() : std::max<size_t>(most, 2) - 1;
  std::string text;
  for (size_t index = 0; index < shown; ++index) {
    text.append(index == 0 ? "" : index + 1 == items.size() ? last_joint : ", ").append(items[index]);
  }
  return shown == items.size() ? text : fmt::format("{} and {} more", text, items.size() - shown);
}

std::string without_numbers(std::string_view text) {
  std::string wording;
  for (const char letter : text) {
    const bool is_numeral = (letter >= '0' && letter <= '9') || letter == '.' || letter == ',';
    if (!is_numeral || (!wording.empty() && wording.back() != ' ')) wording += letter;
  }
  return wording;
}

}  // namespace klamm
