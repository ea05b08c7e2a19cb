// A failure of a user's test, in words.
#include <fmt/format.h>

#include "klamm/explore.h"
#include "sim/text/figures.h"

namespace klamm {
namespace {

constexpr size_t most_story_lines = 20;

std::string indented(std::string_view text) {
  std::string lines = "  ";
  for (const char letter : text.substr(0, text.find_last_not_of('\n') + 1)) {
    lines += letter;
    if (letter == '\n') lines += "  ";
  }
  return lines + "\n";
}

}  // namespace

std::string Exploration::describe(const SeedFailure& failure, const std::string& command) const {
  std::string text = fmt::format("{} of {} failed in this way: {}{}\nSeed {}{}:\n", failure.seed_count,
                                 counted(static_cast<int64_t>(seeds_run), "seed"), fmt::join(failure.seeds, ", "),
                                 failure.seed_count > failure.seeds.size() ? ", ..." : "", failure.seeds.front(),
                                 failure.shrinks > 0 ? ", after " + counted(failure.shrinks, "shrink") : "");
  for (const Complaint& complaint : failure.complaints) {
    if (&complaint != &failure.complaints.front() && complaint.line > 0) {
      text += fmt::format("  {}:{}:\n", complaint.file, complaint.line);
    }
    text += indented(complaint.message);
  }
  if (!failure.draws.empty()) text += "Plan:\n";
  for (const std::string& draw : failure.draws) text += indented(draw);
  if (!failure.story.empty()) text += "Story:\n";
  for (size_t line = 0; line < std::min(failure.story.size(), most_story_lines); ++line) {
    text += indented(failure.story[line]);
  }
  if (failure.story.size() > most_story_lines) {
    text += indented(fmt::format("({} more; World::story has them all)", failure.story.size() - most_story_lines));
  }
  return text + fmt::format("Replay: KLAMM_SEED={} {}", failure.replay, command);
}

}  // namespace klamm
