// The syntax of java.util.Properties, of which librdkafka's files use a part.
#include <charconv>

#include "audit/read/lines.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

constexpr std::string_view blanks = " \t\f";

std::string_view without_indent(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(blanks), text.size()));
}

bool continues(std::string_view line) { return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1; }

// No name or value that Klamm models goes beyond ASCII, so an escape that does stays as it is.
std::string unescaped(std::string_view text) {
  constexpr size_t digits = 4;
  std::string result;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\\') {
      result += text[at];
      continue;
    }
    if (++at == text.size()) break;
    if (const size_t control = std::string_view{"tnrf"}.find(text[at]); control != std::string_view::npos) {
      result += "\t\n\r\f"[control];
    } else if (text[at] == 'u') {
      const std::string_view hex = text.substr(at + 1, digits);
      unsigned code = 0;
      const bool is_ascii = std::from_chars(hex.begin(), hex.end(), code, 16).ptr == hex.end() && code < 0x80;
      result += is_ascii && hex.size() == digits ? std::string(1, static_cast<char>(code)) : "\\u" + std::string{hex};
      at += hex.size();
    } else {
      result += text[at];
    }
  }
  return result;
}

Line key_and_value(std::string_view text, const Place& place) {
  size_t end = 0;
  while (end < text.size() && std::string_view{"=: \t\f"}.find(text[end]) == std::string_view::npos)
    end += text[end] == '\\' ? 2 : 1;
  end = std::min(end, text.size());
  std::string_view value = without_indent(text.substr(end));
  if (value.starts_with('=') || value.starts_with(':')) value = without_indent(value.substr(1));
  return {unescaped(text.substr(0, end)), unescaped(value), place, "",
          Frame{std::string{text.substr(0, text.size() - value.size())}}};
}

}  // namespace

std::vector<Lines> parse_properties(const Text& text) {
  std::vector<Lines> documents(1);
  const std::vector<std::string_view> lines = split_lines(text.content());
  for (size_t index = 0; index < lines.size(); ++index) {
    std::string_view piece = without_indent(lines[index]);
    if (piece.empty()) continue;
    if (piece.starts_with('#') || piece.starts_with('!')) {
      // For Spring Boot, the dashes part nothing if they are indented or beside a remark.
      const bool follows_remark = index > 0 && without_indent(lines[index - 1]).starts_with(piece.front());
      const bool parts = !follows_remark && lines[index].substr(1).starts_with("---") && trim(piece).size() == 4;
      if (parts && !documents.back().empty()) documents.emplace_back();
      if (!parts && documents.back().empty() && documents.size() > 1) documents.pop_back();
      continue;
    }
    const Place place =
        text.place(static_cast<int>(index + 1), static_cast<int>(lines[index].size() - piece.size() + 1));
    std::string whole;
    while (continues(piece)) {
      whole += piece.substr(0, piece.size() - 1);
      piece = ++index < lines.size() ? without_indent(lines[index]) : "";
    }
    documents.back().push_back(key_and_value(whole.append(piece), place));
    if (!text.has_exact_places()) documents.back().back().frame = {};
  }
  return documents;
}

}  // namespace klamm::audit
