#include "reports/confirmation_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "reports/json.h"
#include "reports/page.h"
#include "reports/phrases.h"
#include "sim/text/figures.h"

namespace klamm::reports {
namespace {

using search::Confirmation;

Headline headline_of_both(const Confirmation& both) {
  Headline headline{
      both.agrees() ? Mood::good : Mood::bad, both.agrees() ? "Agree" : "Differ",
      fmt::format("{} (the model and {}, seed {})", both.real.scenario, kafka_text(both.real), both.real.seed),
      both.differences()};
  if (both.agrees() && !both.absent_harms.empty()) {
    headline.mood = Mood::notable;
    headline.remarks.push_back(
        fmt::format("neither has the harm that the file expects ({}), so this release has mended it, or these steps do "
                    "not bring it about",
                    fmt::join(both.absent_harms, ", ")));
  } else if (both.agrees() && search::meets_expect(both.model) == false && search::meets_expect(both.real) == false) {
    headline.mood = Mood::notable;
    headline.remarks.emplace_back("neither meets the file's 'expect'");
  }
  if (both.agreeing_seed) {
    headline.remarks.push_back(fmt::format(
        "that can be chance, as the model agrees when it plays these steps with seed {}", *both.agreeing_seed));
  }
  if (both.real.asks_for_unknown) headline.remarks.emplace_back("the real run cannot know all that the file expects");
  if (both.model.faults_played.empty() && both.real.faults_played.empty())
    headline.remarks.emplace_back("no fault played");
  return headline;
}

std::string expect_outcome(const scenarios::RunResult& result) {
  const std::optional<bool> met = search::meets_expect(result);
  if (!met) return "met, as far as is known";
  return *met ? "met" : "not met";
}

void write_side_by_side(Page& page, const Confirmation& both) {
  std::vector<search::SideBySide> rows{{"", "Model", "Real"}};
  rows.insert(rows.end(), both.rows.begin(), both.rows.end());
  rows.push_back({"faults", tally_text(both.model.faults_played), tally_text(both.real.faults_played)});
  rows.push_back({"expect", expect_outcome(both.model), expect_outcome(both.real)});
  size_t names = 0;
  size_t values = 0;
  for (const search::SideBySide& row : rows) {
    names = std::max(names, row.name.size());
    values = std::max(values, row.model.size());
  }
  for (const search::SideBySide& row : rows) {
    page.command(fmt::format("{} {:<{}}  ", row.difference.empty() ? ' ' : '!', row.name, names),
                 fmt::format("{:<{}}  {}", row.model, values, row.real));
  }
}

nlohmann::ordered_json json_of_both(const Confirmation& both) {
  using Object = nlohmann::ordered_json;
  const auto met = [](const scenarios::RunResult& result) {
    const std::optional<bool> outcome = search::meets_expect(result);
    return outcome ? Object(*outcome) : Object();
  };
  return {{"format", 1},
          {"klamm", KLAMM_VERSION},
          {"scenario", both.real.scenario},
          {"agrees", both.agrees()},
          {"headline", headline_of_both(both).line()},
          {"differences", both.differences()},
          {"agreeing_seed", both.agreeing_seed ? Object(*both.agreeing_seed) : Object()},
          {"not_compared", both.not_compared},
          {"absent_harms", both.absent_harms},
          {"meets_expect", {{"model", met(both.model)}, {"real", met(both.real)}}},
          {"model", Object::parse(json_report({&both.model, 1}))},
          {"real", Object::parse(json_report({&both.real, 1}))}};
}

}  // namespace

std::string confirmation_text(const Confirmation& both, const TextStyle& style) {
  Page page{style};
  page.headline(headline_of_both(both));
  page.blank_line();
  write_side_by_side(page, both);
  page.blank_line();
  page.list("Not compared  ", fmt::to_string(fmt::join(both.not_compared, ", ")));
  if (both.model.replay == both.real.replay) {
    page.command("Replay both   ", both.real.replay);
  } else {
    page.command("Replay model  ", both.model.replay);
    page.command("Replay real   ", both.real.replay);
  }
  return page.text();
}

std::string confirmation_total(std::span<const Confirmation> all, const TextStyle& style) {
  const auto agreeing = std::ranges::count_if(all, &Confirmation::agrees);
  Page page{style};
  page.headline({agreeing == std::ssize(all) ? Mood::good : Mood::bad, counted(std::ssize(all), "scenario"),
                 fmt::format("the runs agree in {}, and differ in {}", agreeing, std::ssize(all) - agreeing)});
  return page.text();
}

std::string confirmation_json(std::span<const Confirmation> all) {
  if (all.size() == 1) return json_text(json_of_both(all.front()));
  nlohmann::ordered_json list = nlohmann::ordered_json::array();
  for (const Confirmation& both : all) list.push_back(json_of_both(both));
  return json_text(list);
}

}  // namespace klamm::reports
