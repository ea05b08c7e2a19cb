#include "reports/book/lesson_page.h"

#include <algorithm>

#include "reports/book/settings_table.h"
#include "reports/phrases.h"
#include "reports/relevance.h"
#include "sim/text/figures.h"

namespace klamm::reports {
namespace {

using check::Metric;
using scenarios::Quantity;

// What a cure may cost. The first two are always shown, and the others where the runs differ.
constexpr Metric prices[] = {Metric::max_ack_time, Metric::unavailable,      Metric::max_send_block,
                             Metric::max_delay,    Metric::produce_requests, Metric::bytes};

int64_t amount_of(const scenarios::RunResult& result, const Quantity& quantity) {
  return result.verdict.value(quantity.name, quantity.scope);
}

std::string amount_text(const Quantity& quantity, int64_t amount) {
  const check::Unit unit = metric_of(quantity).unit;
  if (unit == check::Unit::time && amount == 0) return "none";
  return unit == check::Unit::number ? number_text(amount) : check::figure_text(unit, amount);
}

// What either run expects, then any other harm that either does.
std::vector<Quantity> outcomes_of(const PlayedLesson& played) {
  std::vector<Quantity> all;
  const auto add = [&all](const Quantity& quantity) {
    if (std::ranges::count(all, quantity) == 0) all.push_back(quantity);
  };
  for (const scenarios::Scenario* scenario : {&played.lesson.plain, &played.lesson.fixed}) {
    for (const scenarios::Expectation& expectation : scenario->expect) add(expectation.quantity);
  }
  for (const check::MetricInfo& info : check::all_metrics()) {
    const bool happens =
        counts_as_harm(played.harm.result, info.metric) || counts_as_harm(played.cure.result, info.metric);
    if (info.kind == check::MetricKind::count && happens) add({"", std::string{info.name}});
  }
  return all;
}

Html comparison_row(const PlayedLesson& played, const Html& label, const Quantity& quantity) {
  const int64_t before = amount_of(played.harm.result, quantity);
  const int64_t after = amount_of(played.cure.result, quantity);
  const auto cell = [&](int64_t amount, std::string_view side) {
    return markup(R"(<td class="{}">{}<span style="width:{}%"></span></td>)", side, amount_text(quantity, amount),
                  100 * amount / std::max<int64_t>({before, after, 1}));
  };
  return markup(R"(<tr><th scope="row">{}</th>{}{}</tr>)", label, cell(before, "before"), cell(after, "after"));
}

Html comparison(std::string_view heading, const Html& rows) {
  return markup(R"(<div class="card"><table class="comparison"><thead><tr><th>{}</th><th>With the harm</th>)"
                R"(<th>With the cure</th></tr></thead><tbody>{}</tbody></table></div>)",
                heading, rows);
}

Html comparisons(const PlayedLesson& played) {
  Html outcomes;
  for (const Quantity& quantity : outcomes_of(played)) {
    outcomes += comparison_row(played, markup("<code>{}</code>", quantity.text()), quantity);
  }
  Html costs;
  for (const Metric metric : prices) {
    const auto [least, most] = std::minmax({played.harm.result.verdict[metric], played.cure.result.verdict[metric]});
    const bool hardly_differs = most - least <= most / 10;
    if (hardly_differs && metric != Metric::max_ack_time && metric != Metric::unavailable) continue;
    const std::string label =
        metric == Metric::unavailable ? "Longest outage of a partition" : headline_of(check::Finding{.kind = metric});
    costs += comparison_row(played, markup("{}", label), {"", std::string{check::info_of(metric).name}});
  }
  return markup(R"(<div class="pair">{}{}</div>)", comparison("The outcome", outcomes), comparison("The price", costs));
}

std::string today_text(const PlayedLesson& played) {
  std::vector<std::string> figures;
  figures.reserve(played.lesson.plain.expect.size());
  for (const scenarios::Expectation& expectation : played.lesson.plain.expect) {
    const Quantity& quantity = expectation.quantity;
    figures.push_back(fmt::format("{} {}", quantity.text(), amount_text(quantity, amount_of(*played.today, quantity))));
  }
  return fmt::format(" With the defaults and rules of Kafka {}, the same file without its fix gives {}.",
                     played.today->kafka, list_text(figures, figures.size()));
}

Html releases_paragraph(const PlayedLesson& played) {
  const std::string& before = played.harm.result.kafka;
  const std::string& after = played.cure.result.kafka;
  std::string text = before == after ? fmt::format("Both runs are of Kafka {}.", before)
                                     : fmt::format("The harm runs on Kafka {}, and the cure on {}.", before, after);
  for (const scenarios::BugSwitch& bug : played.lesson.plain.bugs) {
    if (!bug.present) continue;
    text += fmt::format(" The file restores the rule before {}: {}.", bug.id, protocol::find_bug(bug.id)->summary);
  }
  return markup("<p>{}</p>", prose(played.today ? text + today_text(played) : text));
}

Html neighbour_link(const Lesson* lesson, std::string_view relation, std::string_view word) {
  if (lesson == nullptr) return markup("<span></span>");
  return markup(R"(<a rel="{1}" href="{0}.html"><small>{2}</small>{0}</a>)", lesson->file.name, relation, word);
}

Html lesson_runs(const PlayedLesson& played) {
  const auto tab = [](Mood mood, std::string_view label, const RecordedRun& run) {
    return Tab{badge(run.result.passed() ? mood : Mood::bad, label),
               markup(R"(<article class="run">{}{}</article>)", finding_cards(run.result), run_pictures(run))};
  };
  const Tab both[] = {tab(Mood::notable, "With the harm", played.harm), tab(Mood::good, "With the cure", played.cure)};
  return tabs(both, 0);
}

}  // namespace

std::string lesson_page(const PlayedLesson& played, const Lesson* previous, const Lesson* next) {
  const Lesson& lesson = played.lesson;
  const std::string_view name = lesson.file.name;
  Html body = markup(R"(<nav class="crumbs"><a href="index.html">Kafka's pitfalls</a> › {}</nav>)"
                     R"(<header class="title"><h1>{}</h1></header>)",
                     lesson.chapter, name);
  if (!lesson.belief.empty())
    body += markup(R"(<p class="belief"><small>The belief</small><q>{}</q></p>)", lesson.belief);
  body += markup(R"(<div class="pair"><section class="card lead notable"><h2>The harm</h2><p>{}</p></section>)"
                 R"(<section class="card lead good"><h2>The cure</h2><p>{}</p>{}</section></div>{})",
                 prose(lesson.truth), prose(lesson.cure), listing(lesson.fix), comparisons(played));
  body += markup("<h2>Watch it happen</h2>{}<h2>Settings and releases</h2>{}{}", lesson_runs(played),
                 releases_paragraph(played), settings_table(lesson));
  body += markup("<h2>The file</h2>{}<h2>Try it</h2>{}", listing(lesson.file.text),
                 listing(fmt::format("klamm run {0}\nklamm run {0} --fixed\n"
                                     "klamm show {0} --exercise > exercise.yaml\nklamm run exercise.yaml\n",
                                     name)));
  body += markup(R"(<nav class="neighbours" aria-label="Lessons">{}{}</nav>)",
                 neighbour_link(previous, "prev", "Previous"), neighbour_link(next, "next", "Next"));
  return html_document(fmt::format("{}: Kafka's pitfalls", name), body);
}

}  // namespace klamm::reports
