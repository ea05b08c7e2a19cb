// The placeholders of Docker Compose and of the tools that fill in properties. Spring's: spring_environment.cpp.
#include "audit/read/forms.h"

namespace klamm::audit {
namespace {

constexpr std::string_view variable_letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";
constexpr int deepest_default = 16;

// What follows the name in ${NAME...}, if that is a default. ${env:X} and ${file:...} name Kafka's config providers.
std::optional<std::string_view> default_in(std::string_view name, std::string_view rest) {
  if (rest.starts_with(":-")) return rest.substr(2);
  if (rest.starts_with('-')) return rest.substr(1);
  const bool is_variable = name.find_first_of(variable_letters.substr(0, 26)) == std::string_view::npos;
  if (is_variable && rest.starts_with(':') && !rest.starts_with(":?") && !rest.starts_with(":+")) return rest.substr(1);
  return std::nullopt;
}

std::string expand_variables(std::string_view text, std::string& unknown, int depth) {
  std::string result;
  while (unknown.empty()) {
    const size_t dollar = text.find('$');
    result += text.substr(0, dollar);
    if (dollar == std::string_view::npos) break;
    text.remove_prefix(dollar + 1);
    const size_t close = text.starts_with('{') ? closing_brace(text, 0) : std::string_view::npos;
    const std::string_view inside = close == std::string_view::npos ? text : text.substr(1, close - 1);
    const std::string_view name = inside.substr(0, inside.find_first_not_of(variable_letters));
    if (text.starts_with('{') && close == std::string_view::npos) return result.append("$").append(text);
    if (name.empty()) {
      result += '$';
      if (text.starts_with('$')) text.remove_prefix(1);
    } else if (close == std::string_view::npos) {
      unknown = "$" + std::string{name};
    } else if (const auto fallback = default_in(name, inside.substr(name.size()));
               fallback && depth < deepest_default) {
      result += expand_variables(*fallback, unknown, depth + 1);
      text.remove_prefix(close + 1);
    } else {
      unknown = "${" + std::string{inside} + "}";
    }
  }
  return result;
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

Line with_shell_defaults(Line line) {
  if (const size_t at = std::min(line.value.find("{{"), line.value.find("<%")); at != std::string::npos) {
    line.unknown = line.value.substr(at);
  } else {
    line.value = expand_variables(line.value, line.unknown, 0);
  }
  return line;
}

}  // namespace klamm::audit
