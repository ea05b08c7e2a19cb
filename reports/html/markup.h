// HTML in which text stays text: whatever is put into a form is escaped, unless it is Html already.
//
//   markup("<li>{}: {}</li>", finding.summary, prose(finding.cause))
#pragma once

#include <fmt/core.h>

#include <concepts>
#include <string>
#include <string_view>

namespace klamm::reports {

struct Html {
  std::string text;

  Html& operator+=(const Html& more) {
    text += more.text;
    return *this;
  }
};

// Safe between tags, and in an attribute in double quotes. Control characters become escapes, as on a terminal.
[[nodiscard]] std::string markup_of(std::string_view text);
inline const std::string& markup_of(const Html& html) { return html.text; }
std::string markup_of(std::integral auto number) { return std::to_string(number); }

template <class... Parts>
[[nodiscard]] Html markup(fmt::format_string<std::conditional_t<true, std::string, Parts>...> form,
                          const Parts&... parts) {
  return {fmt::format(form, std::string{markup_of(parts)}...)};
}

// Sentences, with the names of settings set as code.
[[nodiscard]] Html prose(std::string_view text);
// A file or a command, with its line breaks and a button that copies it.
[[nodiscard]] Html listing(std::string_view text);

}  // namespace klamm::reports
