#include "audit/read/text.h"

#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <utility>

#include "audit/read/lines.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

constexpr std::string_view utf8_bom = "\xef\xbb\xbf";

// `acks: all` is a line of either form, so only nesting tells, or else the file's name.
bool reads_like_yaml(const std::string& name, std::string_view text) {
  const std::string lowered = lower_case(name);
  if (lowered.ends_with(".yml") || lowered.ends_with(".yaml") || trim(text).starts_with('{')) return true;
  // A JSON list of objects, as against an INI file's first section.
  const std::string_view start = trim(text);
  if (start.starts_with('[') && trim(start.substr(1)).starts_with('{')) return true;
  size_t indent_of_opener = std::string_view::npos;
  for (const std::string_view line : split_lines(text)) {
    const std::string_view content = trim(line.substr(0, line.find(" #")));
    if (content.empty() || content.starts_with('#') || content.starts_with('!')) continue;
    if (line.starts_with("apiVersion: ") || line.starts_with("services: ")) return true;
    const size_t indent = line.find_first_not_of(" \t");
    if (indent > indent_of_opener && content.find(':') != std::string_view::npos) return true;
    const bool opens = content.ends_with(':') && content.find('=') == std::string_view::npos;
    indent_of_opener = opens ? indent : std::string_view::npos;
  }
  return false;
}

// Maven fills in @name@ when it builds a Spring application. Until then that is no YAML.
std::string with_maven_placeholders(std::string text) {
  for (size_t at = text.find(": @"); at != std::string::npos; at = text.find(": @", at + 1)) {
    const size_t end = text.find_first_of("@ \r\n", at + 3);
    if (end == std::string::npos || text[end] != '@') continue;
    text[at + 2] = '$';
    text[end] = ' ';
  }
  return text;
}

// Where the first line of a value that is written with `|` begins.
std::optional<Place> start_of_literal(const Node& value) {
  const std::string_view text = value.source->text;
  if (value.offset >= text.size() || text[value.offset] != '|') return std::nullopt;
  const size_t first = text.find_first_not_of(" \r\n", text.find('\n', value.offset));
  const size_t own_indent = value.scalar.find_first_not_of(" \n");
  if (first == std::string_view::npos || own_indent == std::string::npos) return std::nullopt;
  const auto column_of = [](std::string_view all, size_t at) { return static_cast<int>(at - all.rfind('\n', at)); };
  const int shift = value.column - column_of(text, value.offset);
  return Place{value.source->name, value.line + 1,
               shift + column_of(text, first) - column_of(value.scalar, own_indent) + 1};
}

}  // namespace

Text::Text(const File& file)
    : path_(std::filesystem::path{file.name}.lexically_normal()), origin_{file.name, 1, 1}, more_(file.more) {
  // PowerShell redirects output as UTF-16.
  if (file.bytes.starts_with("\xff\xfe")) encoding_ = Encoding::utf16_little;
  if (file.bytes.starts_with("\xfe\xff")) encoding_ = Encoding::utf16_big;
  has_bom_ = file.bytes.starts_with(utf8_bom);
  content_ = decoded(std::string_view{file.bytes}.substr(has_bom_ ? utf8_bom.size() : is_utf16() ? 2 : 0));
  if (content_.find('\0') == std::string::npos) return;
  if (!is_whole()) throw BadInput(origin_, fmt::format("the file is past the limit of {} MiB", most_file_bytes >> 20));
  throw BadInput(origin_, "this is no text file, or it is UTF-16 without a byte order mark");
}

Text::Text(const std::filesystem::path& path, const Node& value)
    : path_(path.lexically_normal()), origin_(value.place()), content_(value.scalar) {
  if (value.is_map()) {
    is_yaml_ = true;
    nodes_ = {value};
  } else if (const std::optional<Place> start = start_of_literal(value)) {
    origin_ = *start;
  } else {
    has_exact_places_ = false;
  }
}

std::string Text::decoded(std::string_view bytes) const {
  if (!is_utf16()) return std::string{bytes};
  const size_t high = encoding_ == Encoding::utf16_little ? 1 : 0;
  std::u16string units = std::exchange(half_a_pair_, {});
  for (size_t at = 0; at + 1 < bytes.size(); at += 2)
    units +=
        static_cast<char16_t>(static_cast<uint8_t>(bytes[at + high]) << 8 | static_cast<uint8_t>(bytes[at + 1 - high]));
  if (!is_whole() && !units.empty() && (units.back() & 0xFC00) == 0xD800) {
    half_a_pair_ = units.back();
    units.pop_back();
  }
  try {
    return utf8::utf16to8(units);
  } catch (const utf8::exception&) {
    throw BadInput(origin_, "this is broken UTF-16; save the file as UTF-8");
  }
}

std::string Text::more() const { return is_whole() ? "" : decoded(more_()); }

Place Text::place(int line, int column) const {
  return has_exact_places_ ? Place{origin_.file, origin_.line + line - 1, origin_.column + column - 1} : origin_;
}

bool Text::is_yaml() const {
  if (!is_yaml_) is_yaml_ = reads_like_yaml(file_name(), content_);
  return *is_yaml_;
}

void Text::move_into_place(Node& node) const {
  const Place outer = place(node.line, node.column);
  node.line = outer.line;
  node.column = outer.column;
  if (!has_exact_places_) node.offset = std::string::npos;
  for (Node& key : node.keys) move_into_place(key);
  for (Node& item : node.items) move_into_place(item);
}

const std::vector<Node>& Text::nodes() const {
  if (nodes_) return *nodes_;
  if (!is_yaml()) return nodes_.emplace();
  const std::string text = with_maven_placeholders(content_);
  try {
    nodes_ = scenarios::parse_documents(source_.emplace(origin_.file, text));
  } catch (const BadInput&) {
    if (const size_t at = text.find("{{"); at != std::string::npos) {
      throw BadInput(place(static_cast<int>(std::count(text.data(), text.data() + at, '\n')) + 1),
                     "this is a template; render it first, as with 'helm template'");
    }
    // Fails again, at the line of the outer file.
    if (origin_.line > 1)
      nodes_ = scenarios::parse_documents(source_.emplace(origin_.file, std::string(origin_.line - 1, '\n') + text));
    throw;
  }
  for (Node& node : *nodes_) move_into_place(node);
  return *nodes_;
}

const std::vector<Lines>& Text::documents() const {
  if (!documents_) documents_ = is_yaml() ? mapped(nodes(), flattened) : parse_properties(*this);
  return *documents_;
}

Notation Text::notation(size_t document) const {
  if (document < nodes().size()) return dotted_notation(nodes()[document]);
  if (!has_exact_places_ || document >= documents().size() || documents()[document].empty())
    return notation_elsewhere(place());
  // Above the last line, since the first may be behind a byte order mark.
  return properties_notation(documents()[document].back().place);
}

Source Text::source() const {
  Source whole{.place = place(), .add = notation()};
  for (const Lines& lines : documents()) whole.lines.insert(whole.lines.end(), lines.begin(), lines.end());
  return whole;
}

}  // namespace klamm::audit
