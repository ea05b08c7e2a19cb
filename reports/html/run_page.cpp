#include "reports/html/run_page.h"

#include <algorithm>

#include "reports/phrases.h"
#include "reports/relevance.h"
#include "sim/text/figures.h"

namespace klamm::reports {
namespace {

using scenarios::RunResult;

constexpr size_t most_cards = 20;
constexpr size_t most_complaints = 50;
constexpr size_t most_faults_among_quotes = 6;
constexpr sim::Duration fault_after_quotes = 5s;

Html finding_card(const RunResult& result, const check::Finding& finding) {
  const Html follow =
      finding.record_ids.empty()
          ? Html{}
          : markup(R"(<button class="follow" data-record="{0}">Follow {0}</button>)", finding.records[0]);
  Html ruling;
  if (finding.violation && !finding.promise.empty()) ruling = markup("<dt>Breaks</dt><dd>{}</dd>", finding.promise);
  if (!finding.waiver.empty()) ruling += markup("<dt>Waiver</dt><dd>{}</dd>", finding.waiver);
  return markup(R"(<section class="card finding {}"><header><h3>{}{}</h3><span class="which">{}</span>{}</header>)"
                R"(<dl>{}<dt>Cause</dt><dd>{}.</dd><dt>Advice</dt><dd>{}</dd></dl></section>)",
                class_of(finding.violation || !result.passed() ? Mood::bad : Mood::notable),
                finding.violation ? "Violation! " : "", headline_of(finding), finding.summary, follow, ruling,
                prose(finding.cause), prose(finding.advice));
}

Html complaints(const RunResult& result) {
  std::vector<std::string> all = result.problems;
  for (const std::string& complaint : complaints_of(result, Places::shown)) all.push_back(complaint);
  Html items;
  for (size_t index = 0; index < std::min(all.size(), most_complaints); ++index) {
    items += markup("<li>{}</li>", all[index]);
  }
  if (all.size() > most_complaints) items += markup("<li>and {} more</li>", all.size() - most_complaints);
  return all.empty() ? Html{} : markup(R"(<ul class="card bad complaints">{}</ul>)", items);
}

Html quote_table(const RunResult& result) {
  using check::StoryLine;
  const auto is_quote = [](const StoryLine& line) { return line.voice != StoryLine::Voice::checker; };
  const auto first = std::ranges::find_if(result.story, is_quote);
  if (first == result.story.end()) return {};
  const sim::Duration last = std::find_if(result.story.rbegin(), result.story.rend(), is_quote)->at;
  Html rows;
  size_t faults = 0;
  for (const StoryLine& line : result.story) {
    const bool is_near = line.at >= first->at && line.at <= last + fault_after_quotes;
    if (is_quote(line)) {
      rows += markup("<tr><td>{}</td><td><samp>{}</samp></td></tr>", moment_text(line.at), line.text);
    } else if (is_near && line.weight == StoryLine::Weight::fault && ++faults <= most_faults_among_quotes) {
      rows += markup("<tr><td>{}</td><td><b>{}</b></td></tr>", moment_text(line.at), line.text);
    }
  }
  return markup(R"(<section class="card"><h3>What the programs said</h3><table class="quotes">{}</table></section>)",
                rows);
}

Html count_chips(const RunResult& result) {
  Html chips;
  for (const check::MetricInfo& info : check::all_metrics()) {
    const int64_t count = result.verdict[info.metric];
    if (info.kind != check::MetricKind::count || count == 0 || !result.verdict.knows(info.metric)) continue;
    chips += markup(R"(<li class="{}"><b>{}</b> {}</li>)", counts_as_harm(result, info.metric) ? "harm" : "",
                    number_text(count), info.name);
  }
  return markup(R"(<ul class="counts" aria-label="Counts">{}</ul>)", chips);
}

Html expectation_table(const RunResult& result) {
  Html rows;
  for (const scenarios::ExpectationResult& judged : result.expectations) {
    if (judged.implied && judged.holds()) continue;
    rows += markup("<tr><th scope=\"row\"><code>{}</code></th><td>{}</td><td>{}</td><td>{}</td></tr>",
                   judged.expectation.quantity.text(), judged.expectation.bound.text(), value_of(judged),
                   judged.holds() ? badge(Mood::good, "holds") : badge(Mood::bad, "not met"));
  }
  if (rows.text.empty()) return {};
  return markup(R"(<h2>Expectations</h2><div class="card scroll"><table class="figures"><thead><tr><th>Figure</th>)"
                R"(<th>Expected</th><th>Was</th><th>Outcome</th></tr></thead><tbody>{}</tbody></table></div>)",
                rows);
}

Html run_article(const RecordedRun& run) {
  const RunResult& result = run.result;
  const Html fixed = result.replay_fixed.empty() ? Html{} : listing(result.replay_fixed);
  const Headline headline = headline_of(result);
  const std::string facts =
      fmt::format("{} · seed {} · {} simulated", kafka_text(result), result.seed, span_text(result.simulated));
  return markup(R"(<article class="run">{}{}{}<p class="note">Faults played: {}. Waivers used: {}.</p>{}{})"
                R"(<h2>Replay</h2>{}{}</article>)",
                title_block(result.scenario, headline, headline.outcome, facts), complaints(result),
                finding_cards(result), tally_text(result.faults_played), tally_text(result.verdict.waivers),
                run_pictures(run), expectation_table(result), listing(result.replay), fixed);
}

}  // namespace

Html finding_cards(const RunResult& result) {
  const std::vector<const check::Finding*> findings = findings_to_show(result);
  if (findings.empty()) return {};
  Html others;
  std::vector<std::string> headlines;
  for (size_t index = 1; index < findings.size(); ++index) {
    headlines.push_back(headline_of(*findings[index]));
    if (index < most_cards) others += finding_card(result, *findings[index]);
  }
  if (findings.size() > most_cards) others += markup("<p>{}</p>", prose("--json has the rest."));
  Html cards = finding_card(result, *findings.front());
  if (!headlines.empty()) {
    cards +=
        markup(R"(<details class="also"><summary>Also: {}</summary>{}</details>)", list_text(headlines, 4), others);
  }
  return cards;
}

Html run_pictures(const RecordedRun& run) {
  std::string featured;
  for (const check::Finding* finding : findings_to_show(run.result)) {
    featured += fmt::format("{} ", finding - run.result.verdict.findings.data());
  }
  return markup(
      R"({}{}<div class="viewer" data-findings="{}"><noscript>The pictures of this run need JavaScript.</noscript>)"
      R"(<script type="application/json">{}</script></div>)",
      quote_table(run.result), count_chips(run.result), featured, Html{run.recording});
}

Html tabs(std::span<const Tab> all, size_t chosen) {
  Html buttons;
  Html panels;
  for (size_t index = 0; index < all.size(); ++index) {
    buttons += markup(R"(<button aria-pressed="{}">{}</button>)", index == chosen ? "true" : "false", all[index].label);
    panels += markup(R"(<div class="panel"{}>{}</div>)", index == chosen ? "" : " hidden", all[index].content);
  }
  return markup(R"(<div class="tabs"><nav aria-label="Runs">{}</nav>{}</div>)", buttons, panels);
}

std::string run_page(std::span<const RecordedRun> runs) {
  if (runs.size() == 1) return html_document(headline_of(runs[0].result).line(), run_article(runs[0]));
  std::vector<Tab> all;
  std::vector<RunResult> results;
  for (const RecordedRun& run : runs) {
    all.push_back({badge(headline_of(run.result).mood, run.result.scenario), run_article(run)});
    results.push_back(run.result);
  }
  const std::string title = headline_of(results).line();
  const auto first_failed = std::ranges::find(results, false, &RunResult::passed);
  const size_t chosen = first_failed == results.end() ? 0 : first_failed - results.begin();
  return html_document(title, markup(R"(<p class="total">{}</p>{})", title, tabs(all, chosen)));
}

}  // namespace klamm::reports
