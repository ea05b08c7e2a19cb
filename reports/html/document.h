// A whole page, with its style and script inside it.
#pragma once

#include "reports/html/markup.h"

namespace klamm::reports {

[[nodiscard]] std::string html_document(std::string_view title, const Html& body);

enum class Mood : uint8_t { good, notable, bad };

// An outcome in words, with a sign and a colour.
[[nodiscard]] Html badge(Mood mood, std::string_view text);
// The class that colours an element so.
[[nodiscard]] std::string_view class_of(Mood mood);

}  // namespace klamm::reports
