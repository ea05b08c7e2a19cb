#include "audit/read/printed/printed.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "audit/read/printed/log_reader.h"
#include "audit/read/printed/log_scanner.h"
#include "audit/read/printed/printed_text.h"
#include "audit/read/printed/tool_reader.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

// Whether `is_sign` holds for the text from the start of a line that has the part and is no comment. Its first lines
// with that part stand for all.
bool has_line(std::string_view text, std::string_view part,
              const std::function<bool(std::string_view line, std::string_view rest)>& is_sign) {
  constexpr size_t reach = 2000;
  size_t at = position_in(text, part);
  for (int tries = 0; tries < 200 && at != std::string_view::npos; ++tries) {
    const std::string_view before = text.substr(at - std::min(at, reach), std::min(at, reach));
    const size_t start = at - before.size() + (before.find_last_of("\r\n") + 1);
    const std::string_view rest = text.substr(start, at - start + reach);
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    if (!starts_with_any(trim(line), {"#", "!", "//"}) && is_sign(line, rest)) return true;
    at = position_in(text, part, at + part.size());
  }
  return false;
}

bool matches(std::string_view text, const RE2& pattern) {
  return RE2::PartialMatch(re2::StringPiece{text.data(), text.size()}, pattern);
}

bool has_blocks(const Text& whole) {
  // No prose follows the heading, and an entry does.
  static const RE2 block{
      R"((?s)(Producer|Consumer|Streams|Distributed|Standalone|Kafka|Connector)Config values:(\s+[\w.]+|\s*[\r\n\\#\x1b\xc2\xe2"].*\w))"
      R"(\s+(=|\\+u003d)(\s|\\))",
      RE2::Latin1};
  const std::string_view text = whole.content();
  const bool is_properties = whole.path().extension() == ".properties";
  const auto starts_block = [&](std::string_view line, std::string_view rest) {
    return matches(rest, block) && !(is_properties && line.find('=') < line.find("Config values:"));
  };
  return has_line(text, "Config values:", starts_block) ||
         has_line(text, "Client configuration:", [](std::string_view line, auto) {
           return contains_any(line, {"[thrd:", "CONF|"});
         });
}

bool has_tools_output(std::string_view text) {
  const auto is_sign = [](std::string_view line, auto) { return is_of_a_tool(line); };
  return std::ranges::any_of(labels_of_tools, [&](std::string_view part) { return has_line(text, part, is_sign); });
}

// Of the lines at its start, many have a time and a level.
bool looks_like_a_log(std::string_view text) {
  static const RE2 record{
      R"(\d\d:\d\d:\d\d.*\b(INFO|WARN|WARNING|ERROR|DEBUG)\b|\b(INFO|WARN|ERROR|DEBUG)\b.*\d\d:\d\d:\d\d|^%\d\|\d+\.)",
      RE2::Latin1};
  const std::string_view start = text.substr(0, 4096);
  if (!matches(start, record)) return false;
  const std::vector<std::string_view> lines = split(start, '\n');
  const auto is_record = [](std::string_view line) { return !line.starts_with('#') && matches(line, record); };
  return 3 * std::ranges::count_if(lines, is_record) > std::ssize(lines);
}

// It may quote any output, in a string or in a script of its own.
bool is_written_by_hand(const Text& text) {
  const std::string extension = lower_case(text.path().extension().string());
  const std::string_view start = text.content().substr(0, 1 << 16);
  return is_listed(extension, ".yml .yaml .sh .bash .py .tf") || start.starts_with("#!") ||
         starts_with_any(start, {"apiVersion: ", "services:"}) ||
         contains_any(start, {"\napiVersion: ", "\nservices:"});
}

}  // namespace

bool is_printed(const Text& text) {
  const std::string_view content = text.content();
  return (has_blocks(text) || has_tools_output(content) || looks_like_a_log(content)) && !is_written_by_hand(text);
}

bool read_printed(Reading& reading, const Text& text) {
  LogReader log{reading, text};
  LogScanner scanner{text, [&](const Program& program) { log.read(program); }};
  std::optional<ToolReader> tools;
  if (has_tools_output(text.content())) tools.emplace(reading.statements, text);
  for_each_run(text, [&](const std::string& run, int64_t line) {
    scanner.scan(run, line);
    if (tools) tools->scan(run, line);
  });
  const bool has_output = tools && tools->finish();
  scanner.finish();
  if (log.finish(has_output) || has_output) return true;
  if (reading.is_found(text.place().file)) return false;
  const std::string which =
      text.is_whole()
          ? "this log"
          : fmt::format("the file is past the limit of {} MiB, which only a log may be, and it", most_file_bytes >> 20);
  throw BadInput(text.place(),
                 fmt::format("{} shows no Kafka settings. Java's clients print theirs as they start, if the logger "
                             "org.apache.kafka is at INFO; librdkafka does with debug=conf",
                             which));
}

}  // namespace klamm::audit
