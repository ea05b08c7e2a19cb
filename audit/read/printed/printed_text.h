// The lines of a log or of a terminal, freed of what was put around them on their way.
#pragma once

#include "audit/read/text.h"

namespace klamm::audit {

// Hands over all of a text in runs of whole lines, without NULs, each with the number of its first line. A line that is
// longer than a mebibyte comes in parts.
void for_each_run(const Text& text, const std::function<void(const std::string& run, int64_t line)>& take);

// As std::string_view's own, but by the C library, which is several times as fast.
[[nodiscard]] size_t position_in(std::string_view text, std::string_view part, size_t from = 0);
[[nodiscard]] inline bool has_part(std::string_view text, std::string_view part) {
  return position_in(text, part) != std::string_view::npos;
}
[[nodiscard]] int64_t count_breaks(std::string_view text);
[[nodiscard]] Place place_at(const Text& text, int64_t line);

// Without colours, and with the escapes of JSON, at any depth, and those of syslog undone. It may then have breaks.
[[nodiscard]] std::string unescaped(std::string_view line);
// The container or process whose line it is, if Compose, kubectl, journald or a collector's JSON tells.
[[nodiscard]] std::string_view origin_of(std::string_view line);

// Docker and CRI split a record at 16 KiB, and wrap each piece as a line.
struct RecordPiece {
  std::string_view stream;              // empty if the line is of neither
  size_t start = 0;                     // of the record's own text
  size_t end = std::string_view::npos;  // likewise, if a further piece follows
};

[[nodiscard]] RecordPiece piece_in(std::string_view line);

// A NAME = VALUE of a log. The value is a word, a class or a list in brackets.
struct PrintedEntry {
  std::string_view name;
  std::string_view value;
};

// Takes the first entry off the text. Nothing at its end.
[[nodiscard]] std::optional<PrintedEntry> take_entry(std::string_view& text);

}  // namespace klamm::audit
