#include "reports/book/book.h"

#include <fmt/format.h>

#include <algorithm>

#include "reports/book/lesson_page.h"
#include "reports/html/assets.h"
#include "reports/phrases.h"
#include "reports/recording/recorder.h"
#include "reports/relevance.h"
#include "scenarios/file/reader.h"
#include "search/plan.h"

namespace klamm::reports {
namespace {

// The last takes the lessons that name no other.
constexpr std::string_view chapters[] = {"Start here",   "Producing",        "Consuming",   "Storing and operating",
                                         "Transactions", "Kafka's own bugs", "More lessons"};

size_t chapter_number(const Lesson& lesson) {
  return std::find(std::begin(chapters), std::end(chapters) - 1, lesson.chapter) - std::begin(chapters);
}

std::vector<Lesson> read_lessons() {
  std::vector<Lesson> lessons;
  for (const scenarios::BuiltIn& file : scenarios::library()) {
    Lesson& lesson = lessons.emplace_back(read_lesson(file));
    lesson.chapter = chapters[chapter_number(lesson)];
  }
  std::ranges::stable_sort(lessons, {}, chapter_number);
  return lessons;
}

scenarios::RunResult play(const scenarios::Scenario& scenario, scenarios::RunOptions options = {}) {
  options.seed = scenario.seed.value_or(1);
  return scenarios::run_scenario(search::plan_faults(scenario, options.seed), options);
}

RecordedRun play_recorded(const scenarios::Scenario& scenario, std::string replay_fixed) {
  Recorder recorder{scenario, Recorder::room_of_a_page / 2};
  scenarios::RunOptions options;
  recorder.watch(options);
  RecordedRun run{play(scenario, options), recorder.json()};
  run.result.replay_fixed = std::move(replay_fixed);
  return run;
}

PlayedLesson play_lesson(const Lesson& lesson) {
  PlayedLesson played{lesson, play_recorded(lesson.plain, fmt::format("klamm run {} --fixed", lesson.file.name)),
                      play_recorded(lesson.fixed, "")};
  if (lesson.plain.kafka != protocol::default_release && lesson.plain.bugs.empty()) {
    const scenarios::Overrides today{.kafka = protocol::default_release.name()};
    played.today = play(scenarios::read_scenario(lesson.file.text, lesson.plain.place.file, today).scenario);
  }
  return played;
}

Html index_card(const PlayedLesson& played) {
  const Lesson& lesson = played.lesson;
  const std::vector<const check::Finding*> findings = findings_to_show(played.harm.result);
  std::string harm;
  if (!findings.empty()) {
    const check::Finding& first = *findings.front();
    harm = headline_of(first) + (check::is_harm(first.kind) ? "" : ": " + first.summary);
  }
  return markup(R"(<li><a class="card" href="{0}.html"><code>{0}</code><span>{1}</span><small>{2}</small></a></li>)",
                lesson.file.name,
                lesson.belief.empty() ? markup("{}", lesson.truth) : markup("<q>{}</q>", lesson.belief), harm);
}

std::string index_page(std::span<const Html> cards_by_chapter, size_t lessons) {
  Html contents;
  Html sections;
  for (size_t number = 0; number < cards_by_chapter.size(); ++number) {
    if (cards_by_chapter[number].text.empty()) continue;
    contents += markup(R"(<a href="#chapter-{}">{}</a>)", number, chapters[number]);
    sections += markup(R"(<h2 id="chapter-{}">{}</h2><ul class="lessons">{}</ul>)", number, chapters[number],
                       cards_by_chapter[number]);
  }
  return html_document(
      "Kafka's pitfalls",
      markup(R"(<header class="cover"><h1>Kafka's pitfalls</h1><p>{} things that people believe about Kafka, and what )"
             R"(it does instead. Each lesson runs a simulated cluster twice, with the harm and with its cure.</p>)"
             R"(<nav aria-label="Chapters"><a href="#tour">A short tour</a>{}</nav></header>{}{})",
             lessons, contents, Html{std::string{assets::tour}}, sections));
}

}  // namespace

Book make_book() {
  const std::vector<Lesson> lessons = read_lessons();
  std::vector<Html> cards(std::size(chapters));
  Book book;
  for (size_t index = 0; index < lessons.size(); ++index) {
    const Lesson& lesson = lessons[index];
    const PlayedLesson played = play_lesson(lesson);
    for (const RecordedRun* run : {&played.harm, &played.cure}) {
      if (run->result.passed()) continue;
      std::vector<std::string> reasons = run->result.problems;
      for (const std::string& complaint : complaints_of(run->result, Places::left_out)) reasons.push_back(complaint);
      book.failures.push_back(
          fmt::format("{}{}: {}", lesson.file.name, run == &played.cure ? " --fixed" : "", fmt::join(reasons, "; ")));
    }
    cards[chapter_number(lesson)] += index_card(played);
    book.files.push_back({std::string{lesson.file.name} + ".html",
                          lesson_page(played, index > 0 ? &lessons[index - 1] : nullptr,
                                      index + 1 < lessons.size() ? &lessons[index + 1] : nullptr)});
  }
  book.files.push_back({"index.html", index_page(cards, lessons.size())});
  return book;
}

}  // namespace klamm::reports
