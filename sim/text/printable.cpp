#include "sim/text/printable.h"

#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <cstdint>

namespace klamm {
namespace {

// Control characters, those that break lines or change the direction of text, and the two that XML forbids.
bool steers(uint32_t code) {
  return code < 0x20 || (code >= 0x7f && code <= 0x9f) || code == 0x61c || code == 0x200e || code == 0x200f ||
         (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) || code == 0xfffe || code == 0xffff;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t valid = std::min(utf8::find_invalid(text), text.size());
    for (const char32_t code : utf8::utf8to32(text.substr(0, valid))) {
      if (!steers(code)) {
        utf8::append(code, result);
      } else {
        result += code < 0x80 ? fmt::format("\\x{:02x}", uint32_t{code}) : fmt::format("\\u{:04x}", uint32_t{code});
      }
    }
    if (valid == text.size()) break;
    result += fmt::format("\\x{:02x}", static_cast<uint8_t>(text[valid]));
    text.remove_prefix(valid + 1);
  }
  return result;
}

std::string xml_escaped(std::string_view text) {
  std::string xml;
  for (const char letter : text) {
    switch (letter) {
      case '&': xml += "&amp;"; break;
      case '<': xml += "&lt;"; break;
      case '>': xml += "&gt;"; break;
      case '"': xml += "&quot;"; break;
      default: xml += letter;
    }
  }
  return xml;
}

}  // namespace klamm
