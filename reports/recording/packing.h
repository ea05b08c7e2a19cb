// Rows of integers in little space: differences, as zigzag varints, deflated, in Base64. assets/packing.js reads them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace klamm::reports {

void append_varint(std::string& bytes, int64_t value);
// Appends each value less the one at its place in `previous`, which then becomes `row`.
void append_differences(std::string& bytes, std::span<const int64_t> row, std::vector<int64_t>& previous);
[[nodiscard]] std::string packed(std::string_view bytes);

}  // namespace klamm::reports
