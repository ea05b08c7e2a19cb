#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "audit/edits.h"
#include "reports/audit/audit_report.h"
#include "reports/junit.h"
#include "reports/page.h"
#include "sim/text/figures.h"
#include "sim/text/words.h"

namespace klamm::reports {
namespace {

using audit::Audit;
using audit::BatteryFault;
using audit::Risk;
using check::Metric;
using Risks = std::vector<const Risk*>;

constexpr size_t columns_always_shown = 6;

void add_if_new(std::vector<std::string>& items, const std::string& item) {
  if (std::ranges::count(items, item) == 0) items.push_back(item);
}

void write_heading(Page& page, const Audit& audit) {
  const bool is_broken = std::ranges::any_of(
      audit.risks, [](const Risk& risk) { return risk.fails && risk.fault == &audit::battery().front(); });
  const auto counts = mapped(audit.fail_on, [](Metric kind) { return check::info_of(kind).name; });
  const audit::Setup& any = audit.setups.front();
  const std::string clusters = audit.clusters.size() > 1 ? counted(std::ssize(audit.clusters), "cluster")
                                                         : fmt::format("Kafka {}, {}", any.broker.release().name(),
                                                                       counted(any.brokers, "broker"));
  page.entry(audit.passed() ? "Passed: " : "Failed: ", audit.passed() ? Tone::good : Tone::bad,
             fmt::format("{} ({}, {})",
                         audit.passed() ? "no single fault leaves a record " + alternatives(counts)
                         : is_broken    ? "these settings do harm without any fault"
                                        : "a single fault does harm",
                         clusters, counted(audit.runs, "run")));
  std::vector<std::string> verdicts;
  bool any_passes = false;
  for (const auto& [client, passes] : audit.verdicts_by_client()) {
    verdicts.push_back(fmt::format("{} with {}", passes ? "passes" : "fails", client));
    any_passes = any_passes || passes;
  }
  if (any_passes && !audit.passed())
    page.entry("", Tone::plain, fmt::format("It {}. State your client with --client.", list_text(verdicts)));
}

void write_table(Page& page, const Audit& audit) {
  std::vector<Metric> columns;
  for (const Metric kind : audit.watched) {
    if (columns.size() < columns_always_shown || std::ranges::count(audit.risks, kind, &Risk::kind) > 0)
      columns.push_back(kind);
  }
  size_t width = 0;
  for (const BatteryFault& fault : audit::battery()) width = std::max(width, fault.title.size());
  for (const bool single : {true, false}) {
    std::string head =
        fmt::format("{:<{}}", single ? "One fault (! fails the audit)" : "Beyond that (never fails)", width + 2);
    for (const Metric kind : columns) head += fmt::format("  {:>5}", check::info_of(kind).name);
    bool has_head = false;
    for (const BatteryFault* fault : audit.tried) {
      if (fault->is_single != single) continue;
      if (!std::exchange(has_head, true)) {
        page.blank_line();
        page.command(head, "");
      }
      std::string row = fmt::format("{:<{}}", capitalised(std::string{fault->title}), width);
      bool fails = false;
      for (const Metric kind : columns) {
        int64_t worst = 0;
        for (const Risk& risk : audit.risks) {
          if (risk.fault != fault || risk.kind != kind) continue;
          worst = std::max(worst, risk.count);
          fails = fails || risk.fails;
        }
        row += fmt::format("  {:>{}}", worst == 0 ? "." : std::to_string(worst),
                           std::max<size_t>(check::info_of(kind).name.size(), 5));
      }
      page.entry((fails ? "! " : "  ") + row, fails ? Tone::bad : Tone::plain, "");
    }
  }
}

void write_outage_limits(Page& page, const Audit& audit) {
  std::string label = "Outage  ";
  for (const audit::OutageLimit& outage_limit : audit.outage_limits) {
    if (label.front() != ' ') page.blank_line();
    const audit::Client& producer = audit.setups[outage_limit.setup].producer;
    page.entry(std::exchange(label, "        "), Tone::strong,
               fmt::format("{} as {} survives {} without its cluster{}", title_of(*producer.stated.front()),
                           producer.library(), span_text(outage_limit.survived),
                           outage_limit.too_long ? ", but not " + span_text(*outage_limit.too_long) : ", or more"));
  }
}

void write_edits(Page& page, const Risks& risks) {
  constexpr size_t most_shown = 12;
  std::vector<audit::Edit> edits;
  for (const Risk* risk : risks) {
    for (const audit::Edit& edit : risk->edits) {
      if (edits.size() <= most_shown) add_edit(edits, edit);
    }
  }
  std::string label = "  Edit    ";
  for (const audit::Edit& edit : std::span{edits}.first(std::min(edits.size(), most_shown))) {
    std::string head = edit.place.describe(fmt::format("{}  ", verb_of(edit)));
    for (const std::string_view line : split_lines(edit.text)) {
      page.command(std::exchange(label, std::string(label.size(), ' ')), head + std::string{line});
      head.assign(head.size(), ' ');
    }
  }
  if (edits.size() > most_shown) page.command(label, "and more, which --json lists");
}

// Risks that have the same advice, of which the first is told in full.
void write_advice(Page& page, const Audit& audit, const Risks& risks) {
  std::map<Metric, std::vector<std::string>> faults;
  audit::Remarks topics;
  audit::Remarks clusters;
  std::map<std::string, std::vector<std::string>> libraries;  // by file
  for (const Risk* risk : risks) {
    add_if_new(faults[risk->kind], std::string{risk->fault->title});
    const audit::Setup& setup = audit.setups[risk->setup];
    for (const audit::TopicStatement* topic : setup.stated_topics) topics.add(topic->name);
    if (audit.clusters.size() > 1) clusters.add(setup.cluster->title);
    const audit::Client& client = audit.client_of(*risk);
    for (const audit::ClientStatement* stated : client.stated)
      add_if_new(libraries[title_of(*stated)], client.library());
  }
  std::vector<std::string> clients;
  clients.reserve(libraries.size());
  for (const auto& [file, used] : libraries) clients.push_back(fmt::format("{} as {}", file, list_text(used)));
  const Risk& first = *risks.front();
  page.blank_line();
  page.entry(first.fails ? "Change  " : "Consider  ", first.fails ? Tone::bad : Tone::notable, advice_of(first),
             Tone::strong);
  std::string harms;
  for (const auto& [kind, titles] : faults)
    harms += fmt::format("{}{} when {}", harms.empty() ? "" : "; ", check::info_of(kind).name, list_text(titles));
  page.entry("  Harm    ", Tone::strong, harms);
  std::vector<std::string> parts{list_text(topics.texts(), 5),
                                 clusters.empty() ? "" : "the cluster of " + list_text(clusters.texts()),
                                 list_text(clients)};
  std::erase(parts, "");
  if (!parts.empty()) page.entry("  For     ", Tone::strong, fmt::to_string(fmt::join(parts, "; ")));
  if (first.fails && !first.cause.empty()) page.entry("  Cause   ", Tone::strong, first.cause);
  write_edits(page, risks);
  page.command("  Replay  ", first.replay);
}

// Those that stand in the way of a pass come first. The JSON has all.
void write_files(Page& page, const audit::Statements& statements) {
  constexpr size_t most_shown = 40;
  if (!statements.is_search) return;
  page.blank_line();
  page.entry("Taken   ", Tone::strong, statements.files.empty() ? "no file" : list_text(statements.files, most_shown));
  std::vector<audit::LeftFile> left = statements.left;
  std::ranges::stable_partition(left, &audit::LeftFile::rules_out_a_pass);
  // Files that were left for one reason share a line.
  std::vector<audit::LeftFile> lines;
  std::vector<std::vector<std::string>> places;
  for (const audit::LeftFile& file : left) {
    for (const std::string_view text : split(file.reason, '\n')) {
      const size_t end = text.starts_with(file.name + ":") ? text.find(": ", file.name.size()) : std::string_view::npos;
      const std::string reason{end == std::string_view::npos ? text : text.substr(end + 2)};
      const size_t line = std::ranges::find(lines, reason, &audit::LeftFile::reason) - lines.begin();
      if (line == most_shown) continue;
      if (line == lines.size()) lines.push_back({"", reason, file.rules_out_a_pass});
      places.resize(lines.size());
      places[line].emplace_back(end == std::string_view::npos ? file.name : text.substr(0, end));
    }
  }
  for (size_t line = 0; line < lines.size(); ++line) {
    page.entry(line == 0 ? "Left    " : "        ", Tone::strong,
               fmt::format("{}: {}", list_text(places[line], most_shown / 2), lines[line].reason),
               lines[line].rules_out_a_pass ? Tone::notable : Tone::faint);
  }
  if (lines.size() == most_shown) page.entry("        ", Tone::strong, "--read-only lists all");
}

// Those that fail the audit come first.
std::vector<Risks> by_advice(Risks risks) {
  std::ranges::stable_sort(risks, {}, [](const Risk* risk) { return !risk->fails; });
  std::vector<Risks> groups;
  for (const Risk* risk : risks) {
    auto group = std::ranges::find(groups, risk->advice, [](const Risks& each) { return each.front()->advice; });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(risk);
  }
  return groups;
}

}  // namespace

std::string_view verb_of(const audit::Edit& edit) {
  constexpr std::string_view verbs[] = {"replace with", "add above", "insert", "run", "set at its source"};
  return verbs[static_cast<size_t>(edit.kind)];
}

std::string advice_of(const Risk& risk) {
  return risk.advice.empty() ? "None of the changes that Klamm tried ends this." : risk.advice;
}

std::string audit_text(const Audit& audit, const TextStyle& style) {
  Page page{style};
  write_heading(page, audit);
  write_files(page, audit.statements);
  write_table(page, audit);
  write_outage_limits(page, audit);
  Risks risks;
  for (const Risk& risk : audit.risks) risks.push_back(&risk);
  for (const Risks& group : by_advice(risks)) write_advice(page, audit, group);
  page.blank_line();
  if (!risks.empty()) {
    page.entry("", Tone::plain, "Add --fixed to a replay to see the same fault with the change made.", Tone::faint);
    page.blank_line();
  }
  page.command("Assumed", "");
  for (const std::string& text : audit.statements.assumed.texts()) page.entry("  - ", Tone::faint, text);
  return page.text();
}

std::string undecided_text(const audit::Statements& statements, const TextStyle& style) {
  const auto unread = std::ranges::count_if(statements.left, &audit::LeftFile::rules_out_a_pass);
  std::string cause = "no file here has Kafka settings that the audit reads";
  if (unread > 0) cause = counted(unread, "file") + " that Klamm had to leave may do harm";
  if (!statements.doubts.empty())
    cause = fmt::format("no verdict, with {} not understood", counted(std::ssize(statements.doubts.texts()), "thing"));
  Page page{style};
  page.command("Undecided: ", cause);
  std::string flags;
  for (const std::string& variable : statements.wanted) flags += fmt::format(" --env {}=VALUE", variable);
  if (!flags.empty()) page.command("Give    ", flags.substr(1));
  write_files(page, statements);
  return page.text();
}

std::string audit_junit(const Audit& audit) {
  std::vector<TestCase> tests;
  for (const BatteryFault* fault : audit.tried) {
    TestCase& test = tests.emplace_back(TestCase{"audit: " + std::string{fault->title}, 0});
    Risks risks;
    for (const Risk& risk : audit.risks) {
      if (risk.fault != fault) continue;
      risks.push_back(&risk);
      if (risk.fails && !test.failure)
        test.failure = fmt::format("{} {}. {}", check::info_of(risk.kind).name, risk.count, advice_of(risk));
    }
    Page page{{}};
    for (const Risks& group : by_advice(risks)) write_advice(page, audit, group);
    test.report = page.text();
  }
  return junit_suite(tests);
}

}  // namespace klamm::reports
