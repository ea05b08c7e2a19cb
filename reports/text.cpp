#include "reports/text.h"

#include <fmt/format.h>

#include <algorithm>

#include "reports/page.h"
#include "reports/phrases.h"
#include "reports/relevance.h"
#include "sim/text/figures.h"
#include "sim/text/words.h"

namespace klamm::reports {
namespace {

using check::Finding;
using check::Metric;
using check::StoryLine;
using scenarios::ExpectationResult;
using scenarios::RunResult;

constexpr int screen_lines = 32;
constexpr int least_story_lines = 10;
constexpr int most_story_lines = 14;
constexpr int most_repeats = 3;
constexpr size_t most_quoted_lines = 8;

Page finding_page(const RunResult& result, const Finding& finding, const TextStyle& style) {
  const bool is_loss = finding.kind == Metric::lost || finding.kind == Metric::dropped;
  const bool unnoticed =
      is_loss && result.verdict.knows(Metric::unnoticed) &&
      result.verdict[Metric::unnoticed] == result.verdict[Metric::lost] + result.verdict[Metric::dropped];
  Page page{style};
  page.entry(fmt::format("{}{}{}: ", finding.violation ? "Violation! " : "", headline_of(finding),
                         unnoticed ? ", unnoticed" : ""),
             finding.violation || relevance(result, finding) == 0 ? Tone::bad : Tone::notable, finding.summary);
  if (finding.violation && !finding.promise.empty()) page.entry("  Breaks  ", Tone::strong, finding.promise);
  page.entry("  Cause   ", Tone::strong, finding.cause + ".");
  page.entry("  Advice  ", Tone::strong, finding.advice);
  page.blank_line();
  return page;
}

Page findings_page(const RunResult& result, const TextStyle& style, int room) {
  Page page{style};
  std::vector<std::string> others;
  std::vector<const Finding*> shown;
  for (const Finding* finding : findings_to_show(result)) {
    const Page next = finding_page(result, *finding, style);
    // An invariant only foretells a violation that is already shown, and one cure needs telling once.
    const auto covers = [finding](const Finding* earlier) {
      const bool is_invariant = check::info_of(finding->kind).kind == check::MetricKind::invariant;
      return (is_invariant && earlier->violation) || earlier->advice == finding->advice ||
             (earlier->kind == finding->kind && earlier->mechanism == finding->mechanism);
    };
    const bool deserves_room = relevance(result, *finding) < 2 && std::ranges::none_of(shown, covers);
    if (shown.empty() || (deserves_room && page.lines() + next.lines() <= room)) {
      page.append(next);
      shown.push_back(finding);
    } else {
      const bool is_count = check::info_of(finding->kind).kind == check::MetricKind::count;
      const bool breaks = is_count && finding->violation && !finding->promise.empty();
      others.push_back(fmt::format("{} ({}{})", headline_of(*finding), is_count ? finding->mechanism : finding->summary,
                                   breaks ? ", which breaks " + finding->promise : ""));
    }
  }
  if (!others.empty()) page.entry("Also      ", Tone::strong, list_text(others) + "; --json has each cause");
  return page;
}

// The weightiest lines that fit. Among equals the first of each wording comes before any repeat, and earlier before
// later.
std::vector<const StoryLine*> lines_to_show(const std::vector<StoryLine>& story, size_t room) {
  std::vector<std::tuple<bool, int, size_t>> ranked;
  ranked.reserve(story.size());
  std::map<std::string, int> seen;
  for (size_t index = 0; index < story.size(); ++index) {
    if (story[index].voice != StoryLine::Voice::checker) continue;
    ranked.emplace_back(++seen[without_numbers(story[index].text)] > most_repeats,
                        -static_cast<int>(story[index].weight), index);
  }
  std::sort(ranked.begin(), ranked.end());
  while (!ranked.empty() && (ranked.size() > room || std::get<bool>(ranked.back()))) ranked.pop_back();
  auto lines = mapped(ranked, [&](const auto& entry) { return &story[std::get<size_t>(entry)]; });
  std::ranges::sort(lines);
  return lines;
}

// They come on top of the story's own room.
std::vector<const StoryLine*> with_quotes(std::vector<const StoryLine*> lines, const std::vector<StoryLine>& story) {
  for (const StoryLine& line : story) {
    if (line.voice != StoryLine::Voice::checker && line.weight != StoryLine::Weight::detail) lines.push_back(&line);
  }
  std::ranges::sort(lines);
  return lines;
}

Page story_page(const std::vector<StoryLine>& story, const TextStyle& style, int room) {
  for (auto count = static_cast<size_t>(room);; --count) {
    const std::vector<const StoryLine*> lines = with_quotes(lines_to_show(story, count), story);
    size_t width = 0;
    for (const StoryLine* line : lines) width = std::max(width, moment_text(line->at).size());
    Page page{style};
    int quoted = 0;
    for (const StoryLine* line : lines) {
      const bool is_quote = line->voice != StoryLine::Voice::checker;
      const int before = page.lines();
      page.entry(fmt::format("  {:>{}}  {}", moment_text(line->at), width, is_quote ? "| " : ""), Tone::faint,
                 line->text);
      if (is_quote) quoted += page.lines() - before;
    }
    if (lines.size() < story.size()) {
      const auto rest = static_cast<int64_t>(story.size() - lines.size());
      page.entry(std::string(width + 4, ' '), Tone::faint,
                 fmt::format("({} not shown; see --json)", counted(rest, "more moment")), Tone::faint);
    }
    if (page.lines() - quoted > room && count > 1) continue;
    if (page.lines() > 0) page.blank_line();
    return page;
  }
}

// What the file expected and got; with the bound, where that is not the figure itself.
std::string met_expectations(const RunResult& result) {
  std::string text;
  for (const ExpectationResult& expectation : result.expectations) {
    const scenarios::Bound& bound = expectation.expectation.bound;
    if (expectation.implied || !expectation.holds()) continue;
    text += (text.empty() ? "" : ", ") + figure_of(expectation);
    if (bound.min != bound.max || bound.outside) text += fmt::format(" ({})", bound.text());
  }
  return text;
}

// Its complaint has the last line already.
void quote_output(const scenarios::CheckResult& check, Page& page) {
  const std::vector<std::string_view> lines = split_lines(check.output);
  if (check.passed || lines.size() < 2) return;
  page.entry("Check     ", Tone::bad, check.name + " printed:");
  for (const std::string_view line : std::span{lines}.last(std::min(lines.size(), most_quoted_lines)))
    page.command("          | ", line);
}

Page closing_page(const RunResult& result, const TextStyle& style) {
  std::vector<std::string> counts;
  std::vector<std::string_view> unknown;  // those that would else have had to be 0
  for (const check::MetricInfo& info : check::all_metrics()) {
    const int64_t count = result.verdict[info.metric];
    if (!result.verdict.knows(info.metric)) {
      if (info.zero_by_default) unknown.push_back(info.name);
    } else if (info.kind == check::MetricKind::count &&
               (count != 0 || info.metric == Metric::sent || info.metric == Metric::acked)) {
      counts.push_back(fmt::format("{} {}", info.name, count));
    }
  }
  Page page{style};
  page.list("Counts    ", fmt::to_string(fmt::join(counts, ", ")));
  page.list("Not known ", fmt::to_string(fmt::join(unknown, ", ")));
  if (!result.faults_played.empty()) page.list("Faults    ", tally_text(result.faults_played));
  if (!result.verdict.waivers.empty()) page.list("Waivers   ", tally_text(result.verdict.waivers));
  page.list("Expected  ", met_expectations(result));
  std::vector<std::string> passed_checks;
  for (const scenarios::CheckResult& check : result.checks) {
    if (check.passed) passed_checks.push_back(check.name);
  }
  if (!passed_checks.empty()) page.entry("Checked   ", Tone::strong, list_text(passed_checks));
  for (const std::string& problem : result.problems) page.entry("Problem   ", Tone::bad, problem);
  for (const std::string& complaint : complaints_of(result, Places::shown))
    page.entry("Not met   ", Tone::bad, complaint);
  for (const scenarios::CheckResult& check : result.checks) quote_output(check, page);
  if (!result.replay.empty()) page.command("Replay    ", result.replay);
  if (!result.replay_fixed.empty()) page.command("With fix  ", result.replay_fixed);
  return page;
}

}  // namespace

std::string text_report(const RunResult& result, const TextStyle& style) {
  Page page{style};
  page.headline(headline_of(result));
  page.blank_line();
  const Page closing = closing_page(result, style);
  const int room = screen_lines - page.lines() - closing.lines() - 1;
  const int story_needs = std::min(static_cast<int>(result.story.size()), least_story_lines);
  const Page findings = findings_page(result, style, room - story_needs - 1);
  page.append(
      story_page(result.story, style, std::clamp(room - findings.lines(), least_story_lines - 4, most_story_lines)));
  page.append(findings);
  page.append(closing);
  return page.text();
}

std::string text_line(const RunResult& result, const TextStyle& style) {
  const Headline headline = headline_of(result);
  const std::string_view outcome = !result.passed() ? "FAILED" : result.shows_harm() ? "harm shown" : "passed";
  Page page{style};
  page.headline(headline.mood, fmt::format("{:<12}{:<30} ", outcome, result.scenario),
                headline.remarks.empty() ? met_expectations(result) : headline.remarks_text());
  return page.text();
}

std::string text_total(std::span<const RunResult> results, const TextStyle& style) {
  Page page{style};
  page.headline(headline_of(results));
  return page.text();
}

}  // namespace klamm::reports
