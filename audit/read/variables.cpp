// Variables: .env files, and the placeholders of Docker Compose and of the tools that fill in properties.
#include <algorithm>

#include "audit/read/lines.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

constexpr std::string_view variable_letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";
constexpr int deepest_default = 16;
constexpr size_t longest_filled_in = 1 << 12;  // of one variable, so that doubling them gets nowhere

// ${NAME} and what follows the name.
struct Placeholder {
  std::string_view name;
  char sign = 0;  // `-` for a default, `+` for an alternative
  bool empty_is_unset = false;
  std::string_view word;
  bool is_variable = true;  // not ${file:...}, which names one of Kafka's config providers
};

Placeholder placeholder_of(std::string_view inside) {
  if (inside.starts_with("env:")) inside.remove_prefix(4);
  Placeholder found{inside.substr(0, inside.find_first_not_of(variable_letters))};
  std::string_view rest = inside.substr(found.name.size());
  found.empty_is_unset = rest.size() > 1 && rest[0] == ':' && contains_any("-+?", {rest.substr(1, 1)});
  if (found.empty_is_unset) rest.remove_prefix(1);
  if (rest.empty()) return found;
  const bool is_upper_case = found.name.find_first_of(variable_letters.substr(0, 26)) == std::string_view::npos;
  found.sign = rest[0] == ':' ? '-' : rest[0];
  found.word = rest.substr(1);
  found.is_variable = rest[0] == ':' ? is_upper_case : contains_any("-+?", {rest.substr(0, 1)});
  return found;
}

const Line* variable_called(const Lines& variables, std::string_view name) {
  const std::string upper = name.find('.') == std::string_view::npos ? "" : variable_name(name);
  const auto found = std::find_if(variables.rbegin(), variables.rend(),
                                  [&](const Line& line) { return line.name == name || line.name == upper; });
  return found == variables.rend() ? nullptr : &*found;
}

class Filler {
 public:
  Filler(const Lines& variables, std::string& unknown) : variables_(variables), unknown_(unknown) {}

  std::string fill(std::string_view text, int depth = 0) {
    std::string result;
    for (size_t dollar = text.find('$'); dollar != std::string_view::npos; dollar = text.find('$')) {
      result += text.substr(0, dollar);
      text.remove_prefix(dollar + 1);
      const size_t close = text.starts_with('{') ? closing_brace(text, 0) : std::string_view::npos;
      if (text.starts_with('{') && close == std::string_view::npos) return result.append("$").append(text);
      const bool has_braces = close != std::string_view::npos;
      const size_t length =
          has_braces ? close + 1 : std::min(text.find_first_not_of(variable_letters.substr(0, 63)), text.size());
      const Placeholder placeholder = placeholder_of(has_braces ? text.substr(1, close - 1) : text.substr(0, length));
      if (placeholder.name.empty()) {
        result += '$';
        if (text.starts_with('$')) text.remove_prefix(1);
        continue;
      }
      result += value_of(placeholder, depth);
      text.remove_prefix(length);
    }
    return result.append(text);
  }

 private:
  std::string value_of(const Placeholder& placeholder, int depth) {
    std::string written = "${" + std::string{placeholder.name} + (placeholder.is_variable ? "}" : ":...}");
    // A secret's value could end up in a message about this line.
    if (placeholder.is_variable && !names_a_secret(placeholder.name) && depth < deepest_default) {
      const Line* variable = variable_called(variables_, placeholder.name);
      if (variable != nullptr && !variable->unknown.empty()) written = variable->unknown;
      const bool is_set = variable != nullptr && !(placeholder.empty_is_unset && variable->value.empty());
      if (variable == nullptr || variable->unknown.empty()) {
        if (placeholder.sign == '+') return is_set ? fill(placeholder.word, depth + 1) : "";
        if (is_set && variable->value.size() <= longest_filled_in) return variable->value;
        if (!is_set && placeholder.sign == '-') return fill(placeholder.word, depth + 1);
      }
    }
    if (unknown_.empty()) unknown_ = written;
    return written;
  }

  const Lines& variables_;
  std::string& unknown_;
};

// Where the quote that a value opens with ends, which may be on a later line.
size_t closing_quote(std::string_view text) {
  for (size_t at = 1; at < text.size(); ++at) {
    if (text[at] == text[0]) return at;
    if (text[at] == '\\' && text[0] == '"') ++at;
  }
  return std::string_view::npos;
}

std::string_view without_export(std::string_view line) {
  return starts_with_any(line, {"export ", "export\t"}) ? trim(line.substr(6)) : line;
}

}  // namespace

size_t closing_brace(std::string_view text, size_t open) {
  int depth = 0;
  for (size_t at = open; at < text.size(); ++at) {
    if (text[at] == '{') ++depth;
    if (text[at] == '}' && --depth == 0) return at;
  }
  return std::string_view::npos;
}

Line filled_in(Line line, const Lines& variables) {
  if (const size_t at = std::min(line.value.find("{{"), line.value.find("<%")); at != std::string::npos)
    line.unknown = line.value.substr(at);
  line.value = Filler{variables, line.unknown}.fill(line.value);
  return line;
}

std::string variable_name(std::string_view key) {
  std::string name;
  for (const unsigned char letter : key)
    name += std::isalnum(letter) != 0 ? static_cast<char>(std::toupper(letter)) : '_';
  return name;
}

bool holds_variables(const Text& text) {
  const std::string name = lower_case(text.file_name());
  if (name.starts_with(".env") || name.ends_with(".env")) return true;
  if (text.is_yaml() || name.ends_with(".properties")) return false;
  bool has_any = false;
  for (const std::string_view raw : split_lines(text.content())) {
    const std::string_view line = without_export(trim(raw));
    if (line.empty() || line.starts_with('#')) continue;
    const std::string_view key = trim(line.substr(0, line.find('=')));
    if (key.size() == line.size() || key != variable_name(key)) return false;
    has_any = true;
  }
  return has_any;
}

Lines parse_variables(const Text& text, const Lines& given) {
  Lines variables;
  const std::string_view content = text.content();
  const char* resume = content.data();  // behind a value of several lines
  int number = 0;
  for (const std::string_view raw : split_lines(content)) {
    ++number;
    const std::string_view whole = trim(raw);
    if (whole.empty() || whole.starts_with('#') || whole.data() < resume) continue;
    const Place place = text.place(number, static_cast<int>(whole.data() - raw.data()) + 1);
    const std::string_view entry = without_export(whole);
    const size_t sign = std::min(entry.find_first_of("=:"), entry.size());
    const std::string name{trim(entry.substr(0, sign))};
    if (name.empty() || name.find_first_of(" \t\"'") != std::string::npos) throw BadInput(place, "expected NAME=VALUE");
    // It passes on a variable of the caller's.
    if (sign == entry.size()) {
      if (const Line* passed = variable_called(given, name)) variables.push_back(*passed);
      continue;
    }
    const size_t start = std::min(entry.find_first_not_of(" \t", sign + 1), entry.size());
    std::string_view value = entry.substr(start);
    const std::string quote{starts_with_any(value, {"\"", "'"}) ? value.substr(0, 1) : ""};
    const std::string before{whole.substr(0, whole.size() - value.size())};
    if (quote.empty()) {
      value = value.starts_with('#') && start > sign + 1
                  ? ""
                  : trim(value.substr(0, std::min(value.find(" #"), value.find("\t#"))));
    } else {
      value = content.substr(value.data() - content.data());
      const size_t end = closing_quote(value);
      if (end == std::string_view::npos) throw BadInput(place, "this quote is not closed");
      resume = value.data() + end;
      value = value.substr(1, end - 1);
    }
    Line line{name, std::string{value}, place, "", text.has_exact_places() ? Frame{before + quote, quote} : Frame{}};
    if (quote != "'" && contains_any(value, {"$", "{{", "<%"})) {
      // For the moment, so that the given ones win.
      variables.insert(variables.end(), given.begin(), given.end());
      line = filled_in(std::move(line), variables);
      variables.resize(variables.size() - given.size());
    }
    variables.push_back(std::move(line));
  }
  return variables;
}

Lines variables_in(const File& file, const Lines& earlier) {
  if (file.more) throw BadInput({file.name}, "the file is past the limit of size");
  return parse_variables(Text{file}, earlier);
}

}  // namespace klamm::audit
