#include "broker/log/checkpoint_file.h"

#include <algorithm>
#include <charconv>

namespace klamm::broker {
namespace {

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

}  // namespace

std::optional<int64_t> parse_integer(std::string_view text) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string format_checkpoint(size_t count, std::string_view lines) {
  return ("0\n" + std::to_string(count) + '\n').append(lines);
}

std::string format_checkpoint(const std::vector<CheckpointEntry>& entries) {
  std::string lines;
  for (const CheckpointEntry& entry : entries) lines += entry.key + ' ' + std::to_string(entry.offset) + '\n';
  return format_checkpoint(entries.size(), lines);
}

bool visit_checkpoint(const sim::Disk& disk, std::string_view path,
                      const std::function<void(std::string_view key, protocol::Offset, std::string_view line)>& visit) {
  const sim::File file = disk.find(path);
  if (!file) return false;
  std::string_view text = sim::as_text(file.read());
  if (take_line(text) != "0") return false;
  const std::optional<int64_t> count = parse_integer(take_line(text));

  int64_t found = 0;
  for (; !text.empty(); ++found) {
    const std::string_view line = take_line(text);
    const size_t space = line.rfind(' ');
    const std::optional<int64_t> offset = parse_integer(line.substr(space + 1));
    if (space == std::string_view::npos || !offset) return false;
    visit(line.substr(0, space), protocol::Offset::of(*offset), line);
  }
  return count == found;
}

std::vector<CheckpointEntry> read_checkpoint(const sim::Disk& disk, std::string_view path) {
  std::vector<CheckpointEntry> entries;
  const auto add = [&](std::string_view key, protocol::Offset offset, std::string_view /*line*/) {
    entries.push_back({std::string{key}, offset});
  };
  if (!visit_checkpoint(disk, path, add)) entries.clear();
  return entries;
}

}  // namespace klamm::broker
