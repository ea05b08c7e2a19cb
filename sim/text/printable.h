// Makes text from a user or a file safe to show.
#pragma once

#include <string>
#include <string_view>

namespace klamm {

// The text with control characters, bidirectional overrides and invalid UTF-8 written as escapes such as \x1b, so that
// it can neither steer a terminal nor break an XML file.
[[nodiscard]] std::string printable(std::string_view text);
// For XML and HTML, of text that is printable already, apart from its line breaks.
[[nodiscard]] std::string xml_escaped(std::string_view text);

}  // namespace klamm
