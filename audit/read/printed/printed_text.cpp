#include "audit/read/printed/printed_text.h"

#include <algorithm>
#include <cstring>

#include "sim/text/words.h"

namespace klamm::audit {
namespace {

constexpr size_t nowhere = std::string_view::npos;
constexpr size_t slice_bytes = 1 << 16;  // more than any block of settings has
constexpr size_t longest_line = 1 << 20;

// Where to part a line so that a block of settings, or else a record of JSON, stays in one piece.
size_t cut_in(std::string_view line) {
  const size_t from = line.size() - slice_bytes;
  size_t cut = position_in(line, "Config values:", from);
  if (cut != nowhere) return std::max(line.find_last_of(" \t\":", cut) + 1, cut - 100);
  cut = position_in(line, "{", line.size() - 4096);
  return cut != nowhere ? cut : line.size() - 100;
}

// The length of a terminal's control sequence, from its `[`.
size_t colour_length(std::string_view text) {
  const size_t end = text.substr(0, 24).find_first_not_of("0123456789;?", 1);
  return text.starts_with('[') && end != nowhere ? end + 1 : 0;
}

// The character that an escape at the start stands for, and how long the escape is.
std::pair<char, size_t> escape_at(std::string_view text) {
  static constexpr std::pair<std::string_view, char> behind_backslashes[] = {
      {"n", '\n'},     {"t", '\t'},     {"r", '\n'},     {"\"", '"'},    {"u000a", '\n'},   {"u000A", '\n'},
      {"u0009", '\t'}, {"u000d", '\n'}, {"u2028", '\n'}, {"u003d", '='}, {"u001b", '\x1b'}, {"u001B", '\x1b'}};
  static constexpr std::pair<std::string_view, char> others[] = {{"\r", '\n'},   {"\u00a0", ' '}, {"\u2028", '\n'},
                                                                 {"#012", '\n'}, {"#011", '\t'},  {"#033", '\x1b'}};
  const size_t backslashes = std::min(text.find_first_not_of('\\'), text.size());
  using Escapes = std::span<const std::pair<std::string_view, char>>;
  for (const auto& [escape, letter] : backslashes > 0 ? Escapes{behind_backslashes} : Escapes{others}) {
    if (text.substr(backslashes).starts_with(escape)) return {letter, backslashes + escape.size()};
  }
  return {text.front(), std::max<size_t>(backslashes, 1)};
}

std::string_view origin_in_json(std::string_view line) {
  for (const std::string_view key : {"\"container_id\"", "\"pod_name\"", "\"container_name\"", "\"CONTAINER_NAME\"",
                                     "\"_PID\"", "\"logStreamName\""}) {
    const size_t at = position_in(line, key);
    if (at == nowhere) continue;
    const std::string_view rest = line.substr(at + key.size(), 200);
    return rest.substr(0, rest.find_first_of(",}"));
  }
  return {};
}

bool is_of_a_name(char letter) {
  return (letter >= 'a' && letter <= 'z') || letter == '.' || (letter >= '0' && letter <= '9') || letter == '_' ||
         letter == '-' || (letter >= 'A' && letter <= 'Z');
}

// In one line of text, the value is empty if the next entry follows at once.
size_t value_length(std::string_view text) {
  if (text.starts_with('[')) {
    const size_t end = text.find_first_of("]\t\n\"");
    return end != nowhere && text[end] == ']' ? end + 1 : std::min(end, text.size());
  }
  const char* const first = text.data();
  size_t end = text.starts_with("class ") ? 6 : 0;
  while (end < text.size() && std::strchr(" \t\n\"'", first[end]) == nullptr) ++end;
  return text.substr(end).starts_with(" =") ? 0 : end;
}

}  // namespace

size_t position_in(std::string_view text, std::string_view part, size_t from) {
  if (from >= text.size()) return nowhere;
  const void* found = memmem(text.data() + from, text.size() - from, part.data(), part.size());
  return found == nullptr ? nowhere : static_cast<const char*>(found) - text.data();
}

int64_t count_breaks(std::string_view text) {
  int64_t count = 0;
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); at != end; ++at, ++count) {
    at = static_cast<const char*>(std::memchr(at, '\n', end - at));
    if (at == nullptr) break;
  }
  return count;
}

Place place_at(const Text& text, int64_t line) {
  return text.place(static_cast<int>(std::min<int64_t>(line, INT32_MAX / 2)));
}

void for_each_run(const Text& text, const std::function<void(const std::string& run, int64_t line)>& take) {
  std::string held;
  int64_t line = 1;
  const auto hand_over = [&](size_t size) {
    const std::string rest = held.substr(size);
    held.resize(size);
    // A log that was rotated under its writer has a hole of them.
    if (std::strlen(held.c_str()) != size) std::ranges::replace(held, '\0', ' ');
    take(held, line);
    line += count_breaks(held);
    held.assign(rest);
  };
  const auto add = [&](std::string_view piece) {
    held += piece;
    if (const void* last = memrchr(piece.data(), '\n', piece.size())) {
      hand_over(held.size() - piece.size() + (static_cast<const char*>(last) - piece.data()) + 1);
    } else if (held.size() > longest_line) {
      hand_over(cut_in(held));
    }
  };
  for (size_t at = 0; at < text.content().size(); at += slice_bytes) add(text.content().substr(at, slice_bytes));
  for (std::string piece = text.more(); !piece.empty(); piece = text.more()) add(piece);
  hand_over(held.size());
}

std::string unescaped(std::string_view line) {
  std::string text{line};
  size_t size = 0;
  for (size_t at = 0;;) {
    const size_t plain = std::strcspn(text.c_str() + at, "\\\x1b\r#\xc2\xe2");
    std::memmove(text.data() + size, text.data() + at, plain);
    size += plain;
    at += plain;
    if (at >= line.size()) break;
    const auto [letter, length] = escape_at(line.substr(at));
    at += length;
    if (letter == '\x1b' && colour_length(line.substr(at)) > 0) {
      at += colour_length(line.substr(at));
    } else {
      text[size++] = letter;
    }
  }
  text.resize(size);
  return text;
}

std::string_view origin_of(std::string_view line) {
  if (starts_with_any(line, {"{", "[{", ",{"})) return origin_in_json(line);
  const std::string_view start = line.substr(0, 200);
  const std::string_view word = start.substr(0, position_in(start, " "));
  if (word.starts_with("[pod/")) return word;
  // Compose's name may be in colour. A log's own pattern may also have a bar, behind the time or the level.
  const size_t bar = position_in(start, " |");
  const bool is_a_name = !word.empty() && (std::islower(static_cast<uint8_t>(word.front())) != 0 || word[0] == '\x1b');
  if (is_a_name && bar != nowhere && trim(start.substr(0, bar)) == word) return word;
  const size_t process = position_in(start, "]: ");
  if (process == nowhere) return {};
  const size_t open = start.find_last_not_of("0123456789", process - 1);
  const size_t name = start.rfind(' ', process) + 1;
  return open != nowhere && start[open] == '[' && open + 1 < process ? start.substr(name, process - name) : "";
}

RecordPiece piece_in(std::string_view line) {
  constexpr std::string_view opening = R"({"log":")";
  constexpr std::string_view closing = R"(","stream":")";
  constexpr size_t shortest_split = 16'000;
  if (line.starts_with(opening)) {
    const size_t end = position_in(line, closing, opening.size());
    if (end == nowhere) return {};
    const bool is_split = end >= shortest_split && !line.substr(0, end).ends_with("\\n");
    return {line.substr(end + closing.size(), 6), opening.size(), is_split ? end : nowhere};
  }
  // Behind the time comes "stdout P ", or "stdout F " for the last.
  const size_t stream = line.substr(0, 40).find(' ') + 1;
  const std::string_view tags = line.substr(stream, 8);
  if (!starts_with_any(tags, {"stdout ", "stderr "}) || !(tags.ends_with('P') || tags.ends_with('F'))) return {};
  return {tags.substr(0, 6), std::min(stream + 9, line.size()),
          tags.ends_with('P') ? line.size() - line.ends_with('\r') : nowhere};
}

std::optional<PrintedEntry> take_entry(std::string_view& text) {
  for (size_t sign = position_in(text, " ="); sign != nowhere; sign = position_in(text, " =", sign + 2)) {
    const char* const first = text.data();
    size_t end = sign;
    while (end > 0 && first[end - 1] == ' ') --end;
    size_t start = end;
    while (start > 0 && is_of_a_name(first[start - 1])) --start;
    if (start == end) continue;
    const std::string_view rest = text.substr(std::min(text.find_first_not_of(' ', sign + 2), text.size()));
    const PrintedEntry entry{text.substr(start, end - start), rest.substr(0, value_length(rest))};
    text = rest.substr(entry.value.size());
    return entry;
  }
  return std::nullopt;
}

}  // namespace klamm::audit
