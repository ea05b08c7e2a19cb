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

std::string format_checkpoint(const std::vector<CheckpointEntry>& entries) {
  std::string text = "0\n" + std::to_string(entries.size()) + '\n';
  for (const CheckpointEntry& entry : entries) text += entry.key + ' ' + std::to_string(entry.offset) + '\n';
  return text;
}

std::vector<CheckpointEntry> read_checkpoint(const sim::Disk& disk, std::string_view path) {
  const sim::File file = disk.find(path);
  if (!file) return {};
  std::string_view text = sim::as_text(file.read());
  if (take_line(text) != "0") return {};
  const std::optional<int64_t> count = parse_integer(take_line(text));

  std::vector<CheckpointEntry> entries;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    const size_t space = line.rfind(' ');
    const std::optional<int64_t> offset = parse_integer(line.substr(space + 1));
    if (space == std::string_view::npos || !offset) return {};
    entries.push_back({std::string(line.substr(0, space)), protocol::Offset::of(*offset)});
  }
  if (count != static_cast<int64_t>(entries.size())) return {};
  return entries;
}

}  // namespace klamm::broker
