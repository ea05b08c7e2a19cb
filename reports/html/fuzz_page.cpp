#include "reports/html/fuzz_page.h"

#include <algorithm>

#include "reports/fuzz_report.h"
#include "reports/html/document.h"
#include "reports/phrases.h"
#include "sim/text/figures.h"

namespace klamm::reports {
namespace {

std::string seeds_text(uint64_t seeds) { return counted(static_cast<int64_t>(seeds), "seed"); }

Html share_row(const Html& label, uint64_t seeds, uint64_t of, std::string_view kind) {
  const double percent = 100.0 * static_cast<double>(seeds) / static_cast<double>(std::max<uint64_t>(of, 1));
  const std::string figure =
      seeds == 0 ? "never" : fmt::format("{} ({:.1f}%)", number_text(static_cast<int64_t>(seeds)), percent);
  return markup(R"(<tr class="{}"><th scope="row">{}</th><td class="share"><span style="width:{}%"></span></td>)"
                R"(<td>{}</td></tr>)",
                seeds == 0 ? "never" : kind, label, fmt::format("{:.1f}", std::min(percent, 100.0)), figure);
}

Html share_table(std::string_view what, const Html& rows) {
  return markup(
      R"(<div class="card"><table class="shares"><thead><tr><th>{}</th><th colspan="2">Seeds</th></tr></thead>)"
      R"(<tbody>{}</tbody></table></div>)",
      what, rows);
}

Html failure_card(const search::Failure& failure, size_t number) {
  Html counts;
  for (const auto& [name, count] : failure.counts) {
    if (count <= 0) continue;
    counts += markup(R"(<li class="{}"><b>{}</b> {}</li>)", name == failure.diagnosis.signature.kind ? "harm" : "",
                     number_text(count), name);
  }
  const std::string& promise = failure.diagnosis.promise;
  const std::string& advice = failure.diagnosis.advice;
  return markup(R"(<section class="card finding bad" id="failure-{}"><header><h3>{}</h3>)"
                R"(<span class="which">{}, first seed {}</span></header><dl>{}<dt>Cause</dt><dd>{}.</dd>{})"
                R"(<dt>Plan</dt><dd><details open><summary>{} {}</summary>{}</details><ul class="counts">{}</ul></dd>)"
                R"(<dt>See it</dt><dd>{}</dd><dt>Whole</dt><dd>{}</dd></dl></section>)",
                number, title_of(failure), seeds_text(failure.seeds), failure.seed,
                promise.empty() ? Html{} : markup("<dt>Breaks</dt><dd>{}</dd>", promise),
                prose(failure.diagnosis.cause),
                advice.empty() ? Html{} : markup("<dt>Advice</dt><dd>{}</dd>", prose(advice)),
                failure.shrunk ? "Shrunk to" : "Not shrunk:", counted(failure.steps, "step"), listing(failure.plan),
                counts, listing(failure.replay + " --html run.html"), listing(failure.replay_seed));
}

Html failure_section(const search::Summary& summary) {
  if (summary.failures.empty()) return {};
  Html rows;
  Html cards;
  size_t number = 0;
  for (const search::Failure& failure : summary.failures) {
    const Html link = markup(R"(<a href="#failure-{}">{}</a>)", ++number, title_of(failure));
    rows += share_row(link, failure.seeds, summary.seeds_run, "harm");
    cards += failure_card(failure, number);
  }
  return markup("<h2>Failures by cause</h2>{}{}", share_table("Cause", rows), cards);
}

Html probe_section(const search::Summary& summary) {
  std::vector<std::pair<std::string, uint64_t>> probes{summary.probes.begin(), summary.probes.end()};
  std::ranges::stable_sort(probes, std::greater{}, [](const auto& probe) { return probe.second; });
  Html rows;
  for (const auto& [probe, seeds] : probes) rows += share_row(markup("{}", probe), seeds, summary.seeds_run, "");
  const auto reached = std::ranges::count_if(probes, [](auto& probe) { return probe.second > 0; });
  return markup(R"(<h2>Probe coverage</h2><p class="note">The seeds reached {} of {} rare states. )"
                R"(They say nothing about those that they never reached.</p>{})",
                reached, probes.size(), share_table("State", rows));
}

Html tally_section(const search::Summary& summary) {
  return markup(R"(<h2>Faults played</h2><p class="card">{}</p><h2>Waivers used</h2><p class="card">{}</p>)",
                summary.tally ? tally_text(summary.tally->faults_played) : "not known",
                summary.tally ? tally_text(summary.tally->waivers) : "not known");
}

}  // namespace

std::string fuzz_page(const search::Summary& summary) {
  const Headline headline = headline_of(summary);
  std::string outcome = headline.outcome;
  if (summary.passed()) outcome += " on " + seeds_text(summary.seeds_run);
  if (summary.seeds_failed > 0)
    outcome += fmt::format(" on {} of {}", summary.seeds_failed, seeds_text(summary.seeds_run));
  std::string facts = fmt::format("{} simulated in {:.1f} s", span_text(summary.simulated), summary.wall_seconds);
  if (!summary.real_kafka.empty()) facts = fmt::format("real Kafka {} · {}", summary.real_kafka, facts);
  return html_document(headline.line(),
                       markup("{}{}{}{}", title_block(summary.scenario, headline, outcome, facts),
                              failure_section(summary), tally_section(summary), probe_section(summary)));
}

}  // namespace klamm::reports
