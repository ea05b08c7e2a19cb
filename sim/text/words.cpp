#include "sim/text/words.h"

#include <algorithm>

#include "sim/text/figures.h"

namespace klamm {
namespace {

constexpr size_t longest_quote = 80;

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

// Letter case and the choice of separator cost nothing.
char folded(char c) { return c == '_' || c == '-' || c == ' ' ? '.' : lower(c); }

// Levenshtein's distance, with swapped neighbours counted as one edit.
size_t edits(std::string_view a, std::string_view b) {
  std::vector<size_t> before(b.size() + 1);
  std::vector<size_t> previous(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  for (size_t j = 0; j <= b.size(); ++j) row[j] = j;
  for (size_t i = 1; i <= a.size(); ++i) {
    before.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t change = folded(a[i - 1]) == folded(b[j - 1]) ? 0 : 1;
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) row[j] = std::min(row[j], before[j - 2] + 1);
    }
  }
  return row[b.size()];
}

// Where a credential may start in a line pasted into the wrong place, as in "ssl.key.password=hunter2".
size_t start_of_secret(std::string_view text) {
  const std::string lowered = lower_case(text);
  size_t start = std::string_view::npos;
  for (const std::string_view word :
       {"passw", "secret", "token", "jaas", "user.info", "loginmodule", "-----begin", "ssl.key"}) {
    if (const size_t at = lowered.find(word); at != std::string::npos) {
      start = std::min(start, lowered.find_first_of("=: \t\r\n\"'", at));
    }
  }
  return start;
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string result{text};
  std::transform(result.begin(), result.end(), result.begin(), lower);
  return result;
}

std::string capitalised(std::string text) {
  if (!text.empty() && text[0] >= 'a' && text[0] <= 'z') text[0] = static_cast<char>(text[0] - 'a' + 'A');
  return text;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](char x, char y) { return lower(x) == lower(y); });
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const size_t end = std::min(text.find(separator), text.size());
    if (const std::string_view piece = trim(text.substr(0, end)); !piece.empty()) pieces.push_back(piece);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
  }
  return lines;
}

bool is_listed(std::string_view word, std::string_view words) {
  for (size_t at = words.find(word); !word.empty() && at != std::string_view::npos; at = words.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' ')) return true;
  }
  return false;
}

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

bool names_a_secret(std::string_view name) {
  return start_of_secret(std::string{name} + "=") != std::string_view::npos;
}

std::string in_quotes(std::string_view text) {
  size_t shown = std::min({text.size(), longest_quote, start_of_secret(text), text.find('\n')});
  while (shown > 0 && shown < text.size() && (text[shown] & 0xC0) == 0x80) --shown;  // not inside a UTF-8 character
  return "'" + std::string{text.substr(0, shown)} + (shown < text.size() ? "...'" : "'");
}

std::string alternatives(std::span<const std::string_view> names) {
  return list_text({names.begin(), names.end()}, names.size(), " or ");
}

std::string_view nearest(std::string_view word, std::span<const std::string_view> names, size_t most_edits) {
  constexpr size_t shortest_part = 5;  // "idempotence" is near "enable.idempotence"
  std::string_view best;
  size_t fewest = most_edits + 1;
  for (const std::string_view name : names) {
    if (std::max(word.size(), name.size()) - std::min(word.size(), name.size()) >= fewest) continue;
    const size_t count = edits(word, name);
    const bool is_part = word.size() >= shortest_part && name.find(word) != std::string_view::npos;
    if (count < fewest && (is_part || count <= (std::max(word.size(), name.size()) + 2) / 3)) {
      best = name;
      fewest = count;
    }
  }
  return best;
}

std::string suggestion(std::string_view word, std::span<const std::string_view> names) {
  constexpr size_t most_listed = 36;
  if (const std::string_view name = nearest(word, names); !name.empty()) {
    return "; did you mean '" + std::string{name} + "'?";
  }
  return names.empty() || names.size() > most_listed ? "" : "; expected " + alternatives(names);
}

}  // namespace klamm
