#include "protocol/settings/by_duration.h"

#include <algorithm>
#include <string>

#include "sim/text/units.h"
#include "sim/text/words.h"

namespace klamm::protocol {
namespace {

// Takes a number from the front if `unit` follows it, and adds it to the sum.
void take_iso_part(std::string_view& rest, char unit, double unit_ms, std::optional<double>& sum_ms) {
  const size_t end = rest.find_first_not_of(unit == 's' ? "0123456789." : "0123456789");
  if (end == 0 || end == std::string_view::npos || rest[end] != unit) return;
  sum_ms = sum_ms.value_or(0) + parse_number(rest.substr(0, end)) * unit_ms;
  rest.remove_prefix(end + 1);
}

}  // namespace

std::optional<int64_t> look_back_ms(std::string_view reset) {
  const std::string lowered = lower_case(reset);
  if (!lowered.starts_with(by_duration_prefix)) return std::nullopt;
  std::string_view rest = std::string_view{lowered}.substr(by_duration_prefix.size());
  std::optional<double> sum_ms;
  if (rest.starts_with('p')) {
    rest.remove_prefix(1);
    take_iso_part(rest, 'd', 86'400'000, sum_ms);
    if (rest.size() > 1 && rest.starts_with('t')) {
      rest.remove_prefix(1);
      take_iso_part(rest, 'h', 3'600'000, sum_ms);
      take_iso_part(rest, 'm', 60'000, sum_ms);
      take_iso_part(rest, 's', 1000, sum_ms);
    }
  }
  if (!sum_ms || !rest.empty())
    throw BadValue(in_quotes(reset) +
                   " needs a duration as in ISO 8601, such as by_duration:PT1H30M or by_duration:P7D");
  constexpr double before_any_record_ms = 1e15;
  return static_cast<int64_t>(std::min(*sum_ms, before_any_record_ms));
}

}  // namespace klamm::protocol
