#include "sdk/cpp/explore/attempt.h"

#include <fmt/format.h>
#include <rapidcheck/detail/Results.h>

#include "sdk/cpp/session.h"
#include "sim/text/figures.h"
#include "sim/text/units.h"
#include "sim/text/words.h"

// Defined only under LeakSanitizer.
extern "C" [[gnu::weak]] void __lsan_disable();  // NOLINT(readability-identifier-naming)
extern "C" [[gnu::weak]] void __lsan_enable();   // NOLINT(readability-identifier-naming)

namespace klamm::sdk {
namespace {

enum Entry : char {
  complaint_entry = 'c',
  file_entry = 'f',
  line_entry = 'l',
  draw_entry = 'd',
  no_path_entry = 'x',
  played_entry = 'p',
  story_entry = 's',
  warning_entry = 'w',
};

// An assertion in a loop would repeat itself without end.
constexpr int most_complaints = 5;

}  // namespace

std::string Case::text() const {
  std::string text = std::to_string(seed);
  for (const std::vector<size_t>& path : shrink_paths) text += fmt::format(":{}", fmt::join(path, "."));
  return text.substr(0, text.find_last_not_of(':') + 1);
}

Case Case::parse(std::string_view text) {
  Case parsed{parse_seed(trim(text.substr(0, text.find(':'))))};
  while (text.find(':') != std::string_view::npos) {
    text.remove_prefix(text.find(':') + 1);
    std::vector<size_t>& path = parsed.shrink_paths.emplace_back();
    for (const std::string_view index : split(text.substr(0, text.find(':')), '.')) {
      path.push_back(parse_seed(index));
    }
  }
  return parsed;
}

std::string Attempt::signature() const {
  const Complaint& first = complaints.front();
  return first.line > 0 ? fmt::format("{}:{}", first.file, first.line) : without_numbers(first.message);
}

void run_attempt(const Test& test, const Case& which, sim::LogLevel log, const search::Send& send) {
  const auto write = [&](char kind, const std::string& text) { send(kind + text); };
  int complaints = 0;
  const Complain complain = [&](const Complaint& complaint) {
    if (complaints == most_complaints) return;
    ++complaints;
    write(complaint_entry, complaint.message);
    write(file_entry, complaint.file);
    write(line_entry, std::to_string(complaint.line));
  };
  if (__lsan_disable != nullptr) __lsan_disable();
  World& world = *new World{which.seed};
  sdk::Session& session = world.session();
  session.log = log;
  session.shrink_paths = which.shrink_paths;
  session.on_draw = [&](const std::string& value, bool path_exists) {
    write(draw_entry, value);
    if (!path_exists) write(no_path_entry, "");
  };
  try {
    test(world, complain);
  } catch (const std::exception& error) {
    complain({error.what()});
  } catch (const rc::detail::CaseResult& result) {
    if (result.type == rc::detail::CaseResult::Type::Failure) complain({result.description});
  } catch (...) {
    complain({"the test threw an exception of unknown type"});
  }
  for (const std::string& warning : world.warnings()) write(warning_entry, warning);
  if (const auto played = session.drawn_faults_played()) write(played_entry, std::to_string(*played));
  if (complaints > 0) {
    for (const std::string& line : world.story()) write(story_entry, line);
  }
  if (__lsan_enable != nullptr) __lsan_enable();
}

Attempt read_attempt(const std::vector<std::string>& messages) {
  Attempt told;
  for (const std::string& entry : messages) {
    const std::string text = entry.substr(1);
    switch (entry.front()) {
      case complaint_entry: told.complaints.push_back({text}); break;
      case file_entry: told.complaints.back().file = text; break;
      case line_entry: told.complaints.back().line = std::stoi(text); break;
      case draw_entry: told.draws.push_back(text); break;
      case no_path_entry: told.draws_without_path.push_back(told.draws.size() - 1); break;
      case played_entry: told.drawn_faults_played = std::stoll(text); break;
      case story_entry: told.story.push_back(text); break;
      default: told.warnings.push_back(text);
    }
  }
  return told;
}

}  // namespace klamm::sdk
