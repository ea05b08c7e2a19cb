#include "check/judges/casebook.h"

#include <fmt/core.h>

#include "check/explain/narrator.h"
#include "check/explain/words.h"
#include "sim/world.h"

namespace klamm::check {
namespace {

constexpr size_t most_names_kept = 1000;
constexpr size_t most_runs_shown = 3;

int gravity(Metric kind) {
  constexpr std::array order{Metric::lost,       Metric::dropped,   Metric::skipped,       Metric::unprocessed,
                             Metric::stuck,      Metric::diverged,  Metric::aborted_reads, Metric::stale_keys,
                             Metric::duplicated, Metric::reordered, Metric::reprocessed,   Metric::repeated,
                             Metric::expired,    Metric::ghosts,    Metric::out_of_order};
  return static_cast<int>(std::find(order.begin(), order.end(), kind) - order.begin());
}

auto rank(const Finding& finding) {
  return std::tuple{!finding.violation, gravity(finding.kind), finding.kind, -finding.count,
                    std::string_view{finding.cause}};
}

// "shop-3 and shop-7 to shop-9", or where they are scattered "shop-3 and 12 more, up to shop-80".
std::string summarise(const Facts& facts, const std::vector<RecordId>& records) {
  const Narrator say{facts};
  const auto follows = [&](size_t index) {
    const RecordName& before = facts.records[records[index - 1]].name;
    const RecordName& name = facts.records[records[index]].name;
    return name.producer == before.producer && name.number - before.number <= 1;
  };
  std::vector<std::string> runs;
  size_t next = 0;
  while (next < records.size() && runs.size() < most_runs_shown) {
    const size_t first = next++;
    while (next < records.size() && follows(next)) ++next;
    runs.push_back(say.record(records[first]) + (next - first > 1 ? " to " + say.record(records[next - 1]) : ""));
  }
  if (next == records.size()) return list_text(runs);
  return fmt::format("{} and {} more, up to {}", say.record(records.front()), records.size() - 1,
                     say.record(records.back()));
}

}  // namespace

Casebook::Casebook(const Facts& facts) : facts_(facts), tally_(facts.tally) {
  const auto corrupts = [](const Fault& fault) { return fault.trouble == Trouble::corrupted; };
  if (std::any_of(facts.faults.begin(), facts.faults.end(), corrupts)) instead_of_promises_ = corruption_advice;
  if (facts.metadata_is_suspect()) instead_of_promises_ = metadata_advice;
}

Casebook::Case& Casebook::add(Metric kind, Mechanism mechanism, const Scopes& scopes, Victim victim) {
  const MetricInfo& info = info_of(kind);
  if (!info.live) tally_.add(kind, scopes, victim.count);
  if (info.zero_by_default) shares_[{kind, scopes.client, scopes.host, scopes.topic, scopes.partition}] += victim.count;
  Case& found = cases_[{kind, mechanism.name, mechanism.violation && instead_of_promises_.empty(), scopes.client}];
  if (found.count == 0) found.scopes = scopes;
  found.count += victim.count;
  if (victim.record != none) {
    found.records.push_back(victim.record);
  } else {
    found.names.push_back(std::move(victim.name));
  }
  return found;
}

Finding Casebook::finding_of(const CaseKey& key, Case& found) const {
  const auto& [kind, mechanism, violation, client] = key;
  Finding finding{.kind = kind, .count = found.count, .violation = violation, .mechanism = std::string{mechanism}};
  finding.cause = std::move(found.explanation.cause);
  finding.advice = std::move(found.explanation.advice);
  if (found.records.empty()) {
    finding.summary = list_text(found.names, most_runs_shown);
    found.names.resize(std::min(found.names.size(), most_names_kept));
    finding.records = std::move(found.names);
    return finding;
  }
  std::sort(found.records.begin(), found.records.end(), [this](RecordId left, RecordId right) {
    const RecordName& first = facts_.records[left].name;
    const RecordName& second = facts_.records[right].name;
    return std::tie(first.producer, first.number, left) < std::tie(second.producer, second.number, right);
  });
  found.records.erase(std::unique(found.records.begin(), found.records.end()), found.records.end());
  finding.summary = summarise(facts_, found.records);
  finding.record_ids = found.records;
  found.records.resize(std::min(found.records.size(), most_names_kept));
  for (const RecordId id : found.records) finding.records.push_back(Narrator{facts_}.record(id));
  return finding;
}

std::vector<std::string> Casebook::names_of(std::initializer_list<sim::Name> scopes) const {
  std::vector<std::string> names;
  for (const sim::Name scope : scopes) {
    if (scope != sim::Name::none) names.push_back(facts_.text_of(scope));
  }
  return names;
}

Verdict Casebook::close() {
  Verdict verdict;
  for (auto& [key, found] : cases_) {
    const Finding& finding = verdict.findings.emplace_back(finding_of(key, found));
    if (!finding.violation) continue;
    tally_.add(Metric::violations, {.client = found.scopes.client, .topic = found.scopes.topic});
    std::vector<std::string> scopes = names_of({found.scopes.client, found.scopes.topic});
    if (info_of(finding.kind).kind == MetricKind::invariant) scopes.emplace_back(info_of(finding.kind).name);
    verdict.shares.push_back({Metric::violations, std::move(scopes), 1});
  }
  std::sort(verdict.findings.begin(), verdict.findings.end(),
            [](const Finding& left, const Finding& right) { return rank(left) < rank(right); });
  for (const auto& [key, count] : shares_) {
    const auto& [kind, client, host, topic, partition] = key;
    verdict.shares.push_back({kind, names_of({client, host, topic, partition}), count});
  }

  verdict.total = *tally_.find(sim::Name::none);
  for (size_t index = 1; index < facts_.world.names().size(); ++index) {
    const auto scope = static_cast<sim::Name>(index);
    if (const Tally::Row* row = tally_.find(scope)) verdict.scoped.emplace(facts_.text_of(scope), *row);
  }
  for (const auto& [key, count] : facts_.errors) {
    verdict.errors[{facts_.text_of(key.first), facts_.text_of(key.second)}] = count;
  }
  return verdict;
}

}  // namespace klamm::check
