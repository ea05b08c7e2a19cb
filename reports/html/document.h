// A whole page, with its style and script inside it.
#pragma once

#include "reports/headline.h"
#include "reports/html/markup.h"

namespace klamm::reports {

[[nodiscard]] std::string html_document(std::string_view title, const Html& body);

// An outcome in words, with a sign and a colour.
[[nodiscard]] Html badge(Mood mood, std::string_view text);
// The top of a result's page: its name, its outcome, and the rest of its first line.
[[nodiscard]] Html title_block(std::string_view name, const Headline& headline, std::string_view outcome,
                               std::string_view facts);
// The class that colours an element so.
[[nodiscard]] std::string_view class_of(Mood mood);

}  // namespace klamm::reports
