#include "sim/guest/output.h"

#include <xxhash.h>

#include <utility>

#include "sim/guest/surroundings.h"

namespace klamm::sim::guest {
namespace {

constexpr size_t most_printed_bytes = 256 << 20;
// What a line takes in memory besides its text.
constexpr size_t line_overhead = 64;

void abridge(std::string& line, std::string_view path, std::string_view short_form) {
  if (line.find(path) == std::string::npos) return;
  std::string shorter;
  std::string_view rest = line;
  for (size_t at = 0; (at = rest.find(path)) != std::string_view::npos; rest.remove_prefix(at + path.size()))
    shorter.append(rest.substr(0, at)).append(short_form);
  line = shorter.append(rest);
}

}  // namespace

void Output::print(Stream stream, std::string_view text) {
  std::string& line = unfinished_lines_[static_cast<size_t>(stream)];
  printed_bytes_ += text.size();
  for (size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1)) {
    printed_bytes_ += line_overhead;
    publish(stream, std::exchange(line, {}).append(text.substr(0, end)));
  }
  line += text;
  if (printed_bytes_ > most_printed_bytes) {
    throw Misbehaviour{Misdeed::flood, fmt::format("prints past the limit of {} MiB", most_printed_bytes >> 20)};
  }
}

void Output::flush() {
  for (const Stream stream : {Stream::out, Stream::error}) {
    if (!unfinished_lines_[static_cast<size_t>(stream)].empty()) print(stream, "\n");
  }
}

void Output::publish(Stream stream, std::string line) {
  if (is_echo_of_environment(line)) return;
  abridge(line, home_path, "~");
  abridge(line, scenario_path, ".");
  // Of the line as it was, since a replay may not know the secrets.
  const auto hash = static_cast<int64_t>(XXH3_64bits(line.data(), line.size()) >> 12);
  for (const std::string& secret : secrets_) abridge(line, secret, "***");
  if (makes_events_) host_.emit(LinePrinted{stream, host_.intern(line), hash});
  host_.log(LogLevel::info, "{}", line);
  if (on_line_) on_line_(stream, line);
}

}  // namespace klamm::sim::guest
