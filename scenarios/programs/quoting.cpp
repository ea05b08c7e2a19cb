#include "scenarios/programs/quoting.h"

#include <algorithm>
#include <cctype>

#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

constexpr size_t nowhere = std::string_view::npos;

size_t end_at(std::string_view text, std::string_view stops, size_t from) {
  return std::min(text.find_first_of(stops, from), text.size());
}

// The first byte beyond the sequence that begins with an escape there.
size_t end_of_sequence(std::string_view line, size_t at) {
  if (at + 1 >= line.size()) return line.size();
  size_t end = at + 2;
  if (line[at + 1] == '[') {
    while (end < line.size() && (line[end] < '@' || line[end] > '~')) ++end;
    ++end;
  } else if (line[at + 1] == ']') {
    end = end_at(line, "\a\x1b", end);
    end += line.substr(end).starts_with("\x1b\\") ? 2 : 1;
  } else if (line[at + 1] == '(') {
    ++end;
  }
  return std::min(end, line.size());
}

// At the start of a word or of a part of one in camel case, unless that is a key such as "error": null.
bool has_word(std::string_view line, std::initializer_list<std::string_view> stems) {
  const std::string lower = lower_case(line);
  return std::ranges::any_of(stems, [&](std::string_view stem) {
    for (size_t at = 0; (at = lower.find(stem, at)) != nowhere; ++at) {
      const bool begins =
          at == 0 || std::isalpha(static_cast<unsigned char>(lower[at - 1])) == 0 || lower[at] != line[at];
      const std::string_view rest = std::string_view{lower}.substr(
          std::min(lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", at), lower.size()));
      const bool is_key = starts_with_any(rest, {"\":", "':", "=<nil>", "=nil", "=null", "=none", "=false", "=0"});
      if (begins && !is_key) return true;
    }
    return false;
  });
}

}  // namespace

std::string without_controls(std::string_view line, std::string_view gap) {
  std::string plain;
  for (size_t at = 0; (at = line.find('\x1b')) != nowhere;) {
    plain.append(line.substr(0, at)).append(gap);
    line.remove_prefix(end_of_sequence(line, at));
  }
  return plain.append(line);
}

std::string quotable(std::string_view text, const Secrets& secrets, size_t longest) {
  std::string plain;
  for (const char letter : without_controls(text.substr(0, longest_line_read))) {
    const bool is_blank = static_cast<unsigned char>(letter) <= ' ' || letter == '\x7f';
    if (!is_blank || (!plain.empty() && plain.back() != ' ')) plain += is_blank ? ' ' : letter;
  }
  if (plain.ends_with(' ')) plain.pop_back();
  plain = secrets.masked(plain);
  if (plain.size() <= longest) return plain;
  // A logger puts its own preamble first, so the end of a line says most.
  size_t head = longest / 3;
  size_t tail = plain.size() - (longest - head);
  while (head > 0 && (plain[head] & 0xC0) == 0x80) --head;
  while (tail < plain.size() && (plain[tail] & 0xC0) == 0x80) ++tail;
  return plain.replace(head, tail - head, " ... ");
}

bool names_an_error(std::string_view line) { return has_word(line, {"error", "exception", "panic", "fatal"}); }

bool tells_of_error(std::string_view line) {
  return has_word(line, {"error", "warn", "fatal", "severe", "panic", "exception", "traceback", "fail", "cannot",
                         "can't", "could not", "couldn't", "unable", "refused", "timed out"});
}

bool tells_of_trouble(std::string_view line) {
  return tells_of_error(line) || has_word(line, {"retry", "retri", "again", "duplicate", "dedup", "already", "skip",
                                                 "ignor", "invalid", "reject", "timeout", "poison"});
}

}  // namespace klamm::scenarios
