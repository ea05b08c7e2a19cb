#include "klamm/verdict.h"

#include <ostream>

#include "scenarios/file/read/sections.h"
#include "sdk/cpp/session.h"
#include "search/failure.h"
#include "sim/text/words.h"

namespace klamm {

struct Verdict::Parts {
  check::Verdict verdict;
  scenarios::ScenarioBuilder builder;  // for the names of scopes
};

Verdict::Verdict(sdk::Session& session, Duration settle_limit)
    : parts_(std::make_shared<Parts>(Parts{session.settle(settle_limit), session.builder})) {}

int64_t Verdict::count(std::string_view name) const {
  const scenarios::SourceText words{"Verdict::count", name};
  const scenarios::Node value = scenarios::as_value(words);
  const scenarios::Quantity quantity = scenarios::read_quantity(parts_->builder, value, value.word()).first;
  return parts_->verdict.value(quantity.name, quantity.scope);
}

std::vector<Finding> Verdict::findings() const {
  return mapped(parts_->verdict.findings, [](const check::Finding& each) {
    return Finding{
        std::string{check::info_of(each.kind).name}, each.count, each.violation, each.summary, each.cause, each.advice};
  });
}

std::vector<std::string> Verdict::unmet(std::string_view expectations, Implied implied) const {
  const scenarios::SourceText source{"expectations", expectations};
  scenarios::RunResult result{.verdict = parts_->verdict};
  result.expectations = scenarios::judge_expectations(
      scenarios::read_expectations(parts_->builder, scenarios::parse_document(source)), result.verdict);
  if (implied == Implied::no) std::erase_if(result.expectations, [](const auto& each) { return each.implied; });

  std::vector<std::string> figures;
  std::vector<std::string> causes;
  for (const search::Diagnosis& each : search::diagnose(result)) {
    if (each.signature.mechanism.empty()) {
      figures.push_back(each.cause);
    } else {
      causes.push_back(fmt::format("{}: {}. {}", each.signature.kind, each.cause, each.advice));
    }
  }
  figures.insert(figures.end(), causes.begin(), causes.end());
  return figures;
}

std::ostream& operator<<(std::ostream& out, const Verdict& verdict) {
  std::string counts;
  for (const check::MetricInfo& info : check::all_metrics()) {
    const int64_t count = verdict.parts_->verdict[info.metric];
    if (info.kind != check::MetricKind::count || count == 0) continue;
    counts += fmt::format("{}{}: {}", counts.empty() ? "" : ", ", info.name, count);
  }
  return out << '{' << counts << '}';
}

}  // namespace klamm
