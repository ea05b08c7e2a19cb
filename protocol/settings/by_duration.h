// The offset reset that starts some time back (KIP-1106), as in `by_duration:PT1H30M`.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace klamm::protocol {

inline constexpr std::string_view by_duration_prefix = "by_duration:";

// Nothing for another kind of reset. Throws BadValue unless days, hours, minutes and seconds follow, as in ISO 8601.
[[nodiscard]] std::optional<int64_t> look_back_ms(std::string_view reset);

}  // namespace klamm::protocol
