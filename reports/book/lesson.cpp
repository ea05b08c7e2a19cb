#include "reports/book/lesson.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "reports/page.h"
#include "scenarios/file/read/node.h"
#include "scenarios/file/reader.h"
#include "sim/text/words.h"

namespace klamm::reports {
namespace {

using scenarios::Node;

// The lines from `first` to `last` of a map in block style, less the entries with these keys.
std::string without_entries(std::string_view file, const Node& map, int first, int last,
                            std::initializer_list<std::string_view> keys) {
  std::istringstream lines{std::string{file}};
  std::string text;
  std::string line;
  bool is_kept = true;
  for (int number = 1; number <= last && std::getline(lines, line); ++number) {
    for (const Node& key : map.keys) {
      if (key.line == number) is_kept = std::ranges::none_of(keys, [&](auto word) { return key.is(word); });
    }
    if (number >= first && is_kept) text += line + '\n';
  }
  return text;
}

void split_about(Lesson& lesson) {
  std::vector<std::string_view> paragraphs = split(lesson.plain.about, '\n');
  if (paragraphs.size() > 1 && paragraphs.front().starts_with('"') && paragraphs.front().ends_with('"')) {
    lesson.belief = paragraphs.front().substr(1, paragraphs.front().size() - 2);
    paragraphs.erase(paragraphs.begin());
  }
  if (paragraphs.size() > 1) {
    lesson.cure = paragraphs.back();
    paragraphs.pop_back();
  }
  lesson.truth = fmt::to_string(fmt::join(paragraphs, " "));
}

std::string expectations_text(const std::vector<scenarios::Expectation>& expectations) {
  std::string text;
  for (const auto& [place, quantity, bound] : expectations) {
    const bool is_plain = bound.min == bound.max && !bound.outside;
    text += fmt::format("  {}: {}\n", quantity.text(), is_plain ? bound.text() : '"' + bound.text() + '"');
  }
  return text.empty() ? "" : "expect:\n" + text;
}

}  // namespace

Lesson read_lesson(const scenarios::BuiltIn& file) {
  const scenarios::SourceText source{std::string{file.name} + ".yaml", file.text};
  Lesson lesson{.file = file,
                .plain = scenarios::read_scenario(file.text, source.name).scenario,
                .fixed = scenarios::read_scenario(file.text, source.name, {.fixed = true}).scenario};
  split_about(lesson);
  const Node root = scenarios::parse_document(source);
  for (size_t index = 0; index < root.keys.size(); ++index) {
    const Node& key = root.keys[index];
    if (key.is("x-chapter")) lesson.chapter = root.items[index].word();
    if (!key.is("fix")) continue;
    const int last = index + 1 < root.keys.size() ? root.keys[index + 1].line - 1 : INT32_MAX;
    lesson.fix = without_entries(file.text, root.items[index], key.line, last, {"expect"});
  }
  return lesson;
}

std::string exercise_of(const Lesson& lesson) {
  const scenarios::SourceText source{std::string{lesson.file.name}, lesson.file.text};
  Page about{{.width = 116}};
  if (!lesson.belief.empty()) {
    about.entry("  ", Tone::plain, '"' + lesson.belief + '"');
    about.blank_line();
  }
  about.entry("  ", Tone::plain, lesson.truth);
  return fmt::format(
      "# An exercise: `klamm run` fails on this file. Mend it, leaving the faults and `expect` as they are.\n"
      "# `klamm show {0}` has one answer.\nname: {0}\nabout: >\n{1}{2}{3}",
      lesson.file.name, about.text(),
      without_entries(lesson.file.text, scenarios::parse_document(source), 1, INT32_MAX,
                      {"name", "about", "x-chapter", "expect", "fix"}),
      expectations_text(lesson.fixed.expect));
}

}  // namespace klamm::reports
