#include "check/brokers/log_files.h"

#include <algorithm>
#include <charconv>

#include "sim/text/words.h"

namespace klamm::brokers {
namespace {

// A version and a count.
constexpr size_t heading_lines = 2;

std::optional<int64_t> number_in(std::string_view text) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional{number} : std::nullopt;
}

}  // namespace

std::optional<protocol::TopicPartition> partition_in(std::string_view folder) {
  const size_t dash = folder.rfind('-');
  const std::optional<int64_t> index =
      dash == std::string_view::npos ? std::nullopt : number_in(folder.substr(dash + 1));
  if (!index) return std::nullopt;
  return protocol::TopicPartition{std::string{folder.substr(0, dash)}, protocol::PartitionIndex::of(*index)};
}

bool has_future_log(const sim::Disk& disk, const protocol::TopicPartition& partition) {
  return std::ranges::any_of(disk.inspect_paths(to_string(partition) + "."),
                             [](const std::string& path) { return path.find("-future/") != std::string::npos; });
}

std::map<protocol::TopicPartition, protocol::Offset> read_checkpoint(const sim::Disk& disk, std::string_view file) {
  std::map<protocol::TopicPartition, protocol::Offset> offsets;
  for (const std::string_view line : split_lines(sim::as_text(disk.inspect(file)))) {
    const std::vector<std::string_view> words = split(line, ' ');
    if (words.size() != 3) continue;
    offsets[{std::string{words[0]}, protocol::PartitionIndex::of(number_in(words[1]).value_or(-1))}] =
        protocol::Offset::of(number_in(words[2]).value_or(0));
  }
  return offsets;
}

protocol::LeaderEpoch last_epoch_in(std::string_view text) {
  const std::vector<std::string_view> lines = split_lines(trim(text));
  if (lines.size() <= heading_lines) return -1;
  return protocol::LeaderEpoch::of(number_in(lines.back().substr(0, lines.back().find(' '))).value_or(-1));
}

}  // namespace klamm::brokers
