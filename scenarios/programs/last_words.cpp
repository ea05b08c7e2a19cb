#include "scenarios/programs/last_words.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "scenarios/programs/quoting.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

constexpr size_t most_last_lines = 40;
// An error from before that is one that the program has survived.
constexpr sim::Duration time_of_dying = std::chrono::seconds{1};
constexpr size_t longest_extension = 5;

// Go does not indent the functions of a stack: main.onError(0x1).
bool is_stack_frame(std::string_view line) {
  return line.starts_with("created by ") || (line.ends_with(')') && line.find('(') < line.find(' '));
}

bool looks_like_a_file(const std::string& word) {
  if (word.find('/') != std::string::npos) return true;
  const std::string extension = std::filesystem::path{word}.extension();
  return extension.size() > 1 && extension.size() <= longest_extension &&
         std::ranges::all_of(extension.substr(1), [](char letter) { return letter >= 'a' && letter <= 'z'; });
}

// As in "shop", "shop.main" or "shop:app".
bool names_a_module(const std::filesystem::path& folder, const std::string& word) {
  if (word.find('/') != std::string::npos) return false;
  const std::string stem = word.substr(0, word.find_first_of(".:"));
  std::error_code ignored;
  const auto is_there = [&](const char* ending) { return std::filesystem::exists(folder / (stem + ending), ignored); };
  return !stem.empty() && std::ranges::any_of(std::initializer_list{"/", ".py", ".js", ".rb", ".class"}, is_there);
}

}  // namespace

void LastWords::hear(std::string_view line, sim::Instant at) {
  // An indented line only goes on from another, as a stack trace does.
  if (trim(line).empty() || (!lines_.empty() && starts_with_any(line, {" ", "\t"}))) return;
  lines_.push_back({at, std::string{trim(line).substr(0, longest_line_read)}});
  if (lines_.size() > most_last_lines) lines_.pop_front();
}

std::string_view LastWords::best() const {
  if (lines_.empty()) return {};
  for (const Line& line : lines_ | std::views::reverse) {
    // Python names its exception after the traceback, whatever that is called.
    if (lines_.back().at - line.at > time_of_dying || line.text.starts_with("Traceback ")) break;
    if (names_an_error(without_controls(line.text)) && !is_stack_frame(line.text)) return line.text;
  }
  return lines_.back().text;
}

std::string hint_on_start(const ProgramSpec& program) {
  const std::filesystem::path folder{program.folder};
  const bool knows_folder = std::ranges::any_of(
      program.env, [](const auto& variable) { return variable.second.find("KLAMM_FOLDER") != std::string::npos; });
  for (const std::string& word : program.run | std::views::drop(1)) {
    if (starts_with_any(word, {"-", "/"}) || word.find_first_of(" \n=$@*?") != std::string::npos) continue;
    std::error_code ignored;
    if (word.find_first_of("./") != std::string::npos && std::filesystem::exists(folder / word, ignored)) continue;
    const bool is_module = names_a_module(folder, word);
    if (is_module && !knows_folder) {
      return fmt::format(
          "; {} is in {}, but its working folder is empty: point it there, as with env: {{PYTHONPATH: $KLAMM_FOLDER}}",
          in_quotes(word), program.folder);
    }
    if (!is_module && word.find(':') == std::string::npos && looks_like_a_file(word))
      return fmt::format("; there is no {} in {}", in_quotes(word), program.folder);
  }
  return "";
}

}  // namespace klamm::scenarios
