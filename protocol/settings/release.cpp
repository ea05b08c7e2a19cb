#include "protocol/settings/release.h"

#include <array>
#include <charconv>

#include "sim/text/words.h"

namespace klamm::protocol {
namespace {

struct Line {
  int major_number;
  int minor_number;
  int final_patch;
};

// The 4.x lines still get patches, so any is taken. Before 1.0 a release has a fourth number, which changes no rule.
constexpr int open = Release::last_patch - 1;
constexpr Line lines[] = {
    {0, 10, 2}, {0, 11, 0},   {1, 0, 2},    {1, 1, 1},    {2, 0, 1},    {2, 1, 1},    {2, 2, 2},
    {2, 3, 1},  {2, 4, 1},    {2, 5, 1},    {2, 6, 3},    {2, 7, 2},    {2, 8, 2},    {3, 0, 2},
    {3, 1, 2},  {3, 2, 3},    {3, 3, 2},    {3, 4, 1},    {3, 5, 2},    {3, 6, 2},    {3, 7, 2},
    {3, 8, 1},  {3, 9, open}, {4, 0, open}, {4, 1, open}, {4, 2, open}, {4, 3, open}, {4, 4, open},
};

constexpr Release last_of(const Line& line) {
  const bool is_oldest = &line == lines;  // 0.10.0 and 0.10.1 are not modelled
  return {line.major_number, line.minor_number, is_oldest ? line.final_patch : Release::last_patch};
}

constexpr auto last_releases = [] {
  std::array<Release, std::size(lines)> releases;
  for (size_t i = 0; i < releases.size(); ++i) releases[i] = last_of(lines[i]);
  return releases;
}();

}  // namespace

std::string Release::name() const {
  std::string text = std::to_string(major_number) + "." + std::to_string(minor_number);
  return patch == last_patch ? text : text + "." + std::to_string(patch);
}

std::optional<Release> find_release(std::string_view name) {
  name = trim(name);
  std::vector<int> numbers;
  std::string rebuilt;
  for (const std::string_view piece : split(name, '.')) {
    int number = -1;
    std::from_chars(piece.begin(), piece.end(), number);
    if (number < 0) return std::nullopt;
    rebuilt += (numbers.empty() ? "" : ".") + std::to_string(number);
    numbers.push_back(number);
  }
  if (rebuilt != name || numbers.size() < 2 || numbers.size() > (numbers[0] == 0 ? 4U : 3U)) return std::nullopt;
  for (const Line& line : lines) {
    if (line.major_number != numbers[0] || line.minor_number != numbers[1]) continue;
    if (numbers.size() == 2) return last_of(line);
    if (line.major_number == 0) return numbers[2] == line.final_patch ? std::optional{last_of(line)} : std::nullopt;
    if (numbers[2] <= line.final_patch) return Release{numbers[0], numbers[1], numbers[2]};
  }
  return std::nullopt;
}

std::span<const Release> release_lines() { return last_releases; }

}  // namespace klamm::protocol
