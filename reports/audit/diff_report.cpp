#include "reports/audit/diff_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "reports/json.h"
#include "reports/page.h"
#include "sim/text/figures.h"

namespace klamm::reports {
namespace {

using Row = std::array<std::string, 3>;

void write_rows(Page& page, const diff::Diff& diff, const std::string& title, const std::vector<Row>& rows) {
  page.blank_line();
  if (rows.empty()) return page.command(title, ": none");
  size_t names = title.size();
  size_t values = diff.kafka[0].size();
  for (const Row& row : rows) {
    names = std::max(names, row[0].size() + 2);
    values = std::max(values, row[1].size());
  }
  page.command(fmt::format("{:<{}}  {:<{}}  {}", title, names, diff.kafka[0], values, diff.kafka[1]), "");
  for (const Row& row : rows)
    page.command("", fmt::format("  {:<{}}  {:<{}}  {}", row[0], names - 2, row[1], values, row[2]));
}

std::string range_text(check::Metric metric, const diff::Range& range) {
  const check::Unit unit = check::info_of(metric).unit;
  return check::figure_text(unit, range.min) +
         (range.min == range.max ? "" : " to " + check::figure_text(unit, range.max));
}

// Without the packages of Java's classes.
std::string default_text(const std::optional<std::string>& value) {
  if (!value) return "-";
  std::string text = value->empty() ? "unset" : *value;
  for (size_t at = text.find("org."); at != std::string::npos; at = text.find("org.", at))
    text.erase(at, text.rfind('.', text.find(',', at)) + 1 - at);
  return text;
}

}  // namespace

std::string diff_text(const diff::Diff& diff, const TextStyle& style) {
  Page page{style};
  page.entry("", Tone::plain,
             fmt::format("{} on Kafka {} and {} ({} each)", diff.scenario, diff.kafka[0], diff.kafka[1],
                         counted(static_cast<int64_t>(diff.seeds), "seed")),
             Tone::strong);
  std::vector<Row> rows;
  if (diff.seeds_passed[0] != diff.seeds_passed[1]) {
    rows.push_back({"seeds that meet the expectations", std::to_string(diff.seeds_passed[0]),
                    std::to_string(diff.seeds_passed[1])});
  }
  for (const auto& [metric, values] : diff.counts)
    rows.push_back(
        {std::string{check::info_of(metric).name}, range_text(metric, values[0]), range_text(metric, values[1])});
  write_rows(page, diff, "Counts that change", rows);

  rows.clear();
  for (const auto& [of, name, values] : diff.defaults)
    rows.push_back({fmt::format("{:<8}  {}", of, name), default_text(values[0]), default_text(values[1])});
  write_rows(page, diff, "Defaults that differ", rows);

  for (size_t side = 2; side-- > 0;) {
    if (std::ranges::none_of(diff.rules, [&](const diff::RuleChange& rule) { return rule.on[side]; })) continue;
    page.blank_line();
    page.command(fmt::format("Rules that only {} has", diff.kafka[side]), "");
    for (const diff::RuleChange& rule : diff.rules) {
      if (rule.on[side]) page.entry("  - ", Tone::faint, fmt::format("{}: {}", rule.name, rule.about));
    }
  }
  if (diff.rules.empty()) write_rows(page, diff, "Rules that differ", {});
  return page.text();
}

std::string diff_json(const diff::Diff& diff) {
  using Object = nlohmann::ordered_json;
  Object json = {{"format", 1},
                 {"klamm", KLAMM_VERSION},
                 {"scenario", diff.scenario},
                 {"kafka", diff.kafka},
                 {"seeds", diff.seeds},
                 {"seeds_passed", diff.seeds_passed},
                 {"counts", Object::array()},
                 {"defaults", Object::array()},
                 {"rules", Object::array()}};
  for (const auto& [metric, ranges] : diff.counts) {
    const check::MetricInfo& info = check::info_of(metric);
    const auto figure = [&](int64_t value) { return json_figure<Object>(info.unit, value); };
    Object values;
    for (const diff::Range& range : ranges) values.push_back({{"min", figure(range.min)}, {"max", figure(range.max)}});
    json["counts"].push_back({{"name", info.name}, {"values", values}});
  }
  for (const auto& [of, name, defaults] : diff.defaults) {
    Object values;
    for (const std::optional<std::string>& value : defaults) values.push_back(value ? Object(*value) : Object());
    json["defaults"].push_back({{"of", of}, {"name", name}, {"values", values}});
  }
  for (const auto& [name, about, on] : diff.rules)
    json["rules"].push_back({{"name", name}, {"about", about}, {"values", on}});
  return json_text(json);
}

}  // namespace klamm::reports
