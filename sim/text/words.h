// Text that users type and read. Here are words: comparing, splitting, quoting, and finding what was meant. Beside it,
// units.h parses numbers, figures.h writes them for a reader, and printable.h makes any text safe to show.
//
//   const std::string_view names[] = {"acks", "retries"};
//   in_quotes("akcs") + " is unknown" + suggestion("akcs", names);  // 'akcs' is unknown; did you mean 'acks'?
//   span_text(parse_duration("1500ms"));                            // 1.5 s
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace klamm {

[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] std::string lower_case(std::string_view text);
[[nodiscard]] std::string capitalised(std::string text);
[[nodiscard]] bool equal_ignoring_case(std::string_view a, std::string_view b);
// Trimmed, and without the empty pieces.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);
// Without their breaks, of whichever kind.
[[nodiscard]] std::vector<std::string_view> split_lines(std::string_view text);

// What `make`, a function or a member, gives for each item.
template <class Items, class Make>
[[nodiscard]] auto mapped(const Items& items, Make make) {
  std::vector<std::decay_t<decltype(std::invoke(make, *std::begin(items)))>> made;
  made.reserve(std::size(items));
  for (const auto& item : items) made.push_back(std::invoke(make, item));
  return made;
}

// Whether `word` is among `words`, which spaces part.
[[nodiscard]] bool is_listed(std::string_view word, std::string_view words);
[[nodiscard]] bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts);
[[nodiscard]] bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts);

// Whether a setting of this name holds a credential.
[[nodiscard]] bool names_a_secret(std::string_view name);
// For a message: in quotes, and cut short if long. Whatever looks like a credential is left out.
[[nodiscard]] std::string in_quotes(std::string_view text);
// "a, b or c"
[[nodiscard]] std::string alternatives(std::span<const std::string_view> names);

// The name with the fewest edits from `word`; empty if each takes more than `most_edits`, or a change of most letters.
[[nodiscard]] std::string_view nearest(std::string_view word, std::span<const std::string_view> names,
                                       size_t most_edits = 40);
// The end of a message about an unknown `word`: "; did you mean 'acks'?", or failing that the names, if they are few.
[[nodiscard]] std::string suggestion(std::string_view word, std::span<const std::string_view> names);

}  // namespace klamm
