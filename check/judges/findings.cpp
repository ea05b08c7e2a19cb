#include "check/judges/findings.h"

#include <fmt/core.h>

#include "check/enum_names.h"
#include "check/explain/causes/causes.h"
#include "check/explain/narrator.h"
#include "sim/text/figures.h"
#include "sim/text/words.h"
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
std::string summarise(const Facts& facts, const std::vector<RecordName>& records) {
  const auto text = [&](const RecordName& name) { return name.text(facts.world.names()); };
  const auto follows = [&](size_t index) {
    const RecordName& before = records[index - 1];
    const RecordName& name = records[index];
    return name.producer == before.producer && name.number >= 0 && name.number - before.number <= 1;
  };
  std::vector<std::string> runs;
  size_t next = 0;
  while (next < records.size() && runs.size() < most_runs_shown) {
    const size_t first = next++;
    while (next < records.size() && follows(next)) ++next;
    runs.push_back(text(records[first]) + (next - first > 1 ? " to " + text(records[next - 1]) : ""));
  }
  if (next == records.size()) return list_text(runs);
  return fmt::format("{} and {} more, up to {}", text(records.front()), records.size() - 1, text(records.back()));
}

// The invariant itself allows for these, so it has not failed.
bool is_provided_for(Waiver waiver) {
  return waiver == Waiver::unclean_election || waiver == Waiver::replicas_lost_data ||
         waiver == Waiver::producer_snapshot || waiver == Waiver::producer_forgotten;
}

}  // namespace

void Findings::add(const Harm& harm, const Scopes& scopes, Harmed victim) {
  const Ruling ruling = rule_on(facts_, harm);
  const MetricInfo& info = info_of(harm.kind);
  const bool is_record = victim.name.empty();
  if (ruling.waiver != Waiver::none) {
    Excused& excused = excused_[ruling.waiver];
    if (is_record) excused.records.push_back(harm.evidence.record);
    if (!is_record) excused.others += victim.count;
  }
  if (info.kind == MetricKind::invariant && is_provided_for(ruling.waiver)) return;

  const std::string_view mechanism = harm.mechanism == Mechanism::refused
                                         ? facts_.text_of(facts_.sends[harm.evidence.send].error)
                                         : dashed_name(harm.mechanism);
  const Key key{harm.kind, mechanism, ruling.is_violation(), scopes.client,
                ruling.is_violation() ? scopes.topic : sim::Name::none};
  auto entry = alike_.find(key);
  if (entry == alike_.end()) entry = alike_.emplace(key, SimilarHarms{harm, ruling, scopes}).first;
  SimilarHarms& alike = entry->second;
  if (harm.evidence.breach != nullptr && !alike.broken_in.insert(victim.name).second) return;

  if (!info.live) tally_.add(harm.kind, scopes, victim.count);
  if (info.zero_by_default)
    shares_[{harm.kind, scopes.client, scopes.host, scopes.topic, scopes.partition}] += victim.count;
  alike.count += victim.count;
  alike.all_scopes.insert({scopes.client, scopes.topic, scopes.partition});
  if (harm.evidence.call != none) {
    alike.calls.push_back(facts_.calls.all[harm.evidence.call].name);
  } else if (is_record) {
    alike.records.push_back(harm.evidence.record);
  } else {
    alike.names.push_back(std::move(victim.name));
  }
}

Finding Findings::finding_of(const Key& key, SimilarHarms& found) const {
  const auto& [kind, mechanism, violation, client, topic] = key;
  Finding finding{.kind = kind,
                  .count = found.count,
                  .violation = violation,
                  .mechanism = std::string{mechanism},
                  .cause = cause_of(facts_, found.first, found.ruling),
                  .promise = std::string{found.ruling.promise},
                  .waiver = found.ruling.waiver != Waiver::none ? std::string{dashed_name(found.ruling.waiver)} : "",
                  .bug = found.ruling.bug != nullptr ? std::string{found.ruling.bug->id} : "",
                  .harm = found.first};
  for (const auto& [who, where, part] : found.all_scopes) finding.scopes.push_back(names_of({who, where, part}));
  if (!found.calls.empty()) {
    finding.summary = summarise(facts_, found.calls);
    found.calls.resize(std::min(found.calls.size(), most_names_kept));
    finding.records = mapped(found.calls, [this](const RecordName& name) { return name.text(facts_.world.names()); });
    return finding;
  }
  if (found.records.empty()) {
    finding.summary = list_text(found.names, most_runs_shown);
    found.names.resize(std::min(found.names.size(), most_names_kept));
    finding.records = std::move(found.names);
    return finding;
  }
  std::ranges::sort(found.records, {}, [this](RecordId id) {
    const RecordName name = facts_.records[id].name;
    return std::tuple{name.producer, name.number, id};
  });
  found.records.erase(std::unique(found.records.begin(), found.records.end()), found.records.end());
  finding.summary = summarise(facts_, mapped(found.records, [this](RecordId id) { return facts_.records[id].name; }));
  finding.record_ids = found.records;
  found.records.resize(std::min(found.records.size(), most_names_kept));
  for (const RecordId id : found.records) finding.records.push_back(Narrator{facts_}.record(id));
  return finding;
}

std::vector<std::string> Findings::names_of(std::initializer_list<sim::Name> scopes) const {
  std::vector<std::string> names;
  for (const sim::Name scope : scopes) {
    if (scope != sim::Name::none) names.push_back(facts_.text_of(scope));
  }
  return names;
}

Verdict Findings::close() {
  Verdict verdict;
  for (auto& [key, found] : alike_) {
    const Finding& finding = verdict.findings.emplace_back(finding_of(key, found));
    if (!finding.violation) continue;
    tally_.add(Metric::violations, {.client = found.scopes.client, .topic = found.scopes.topic});
    std::vector<std::string> scopes = names_of({found.scopes.client, found.scopes.topic});
    if (const MetricInfo& info = info_of(finding.kind); info.kind == MetricKind::invariant) {
      const std::vector<std::string> own = finding.scopes.size() == 1 ? finding.scopes.front() : scopes;
      for (const std::string& scope : own) scopes.push_back(fmt::format("{}.{}", scope, info.name));
      scopes.emplace_back(info.name);
    }
    verdict.shares.push_back({Metric::violations, std::move(scopes), 1});
  }
  std::ranges::sort(verdict.findings, {}, rank);
  for (const auto& [key, count] : shares_) {
    const auto& [kind, client, host, topic, partition] = key;
    verdict.shares.push_back({kind, names_of({client, host, topic, partition}), count});
  }
  for (auto& [waiver, excused] : excused_) {
    std::ranges::sort(excused.records);
    const int64_t records = std::ranges::unique(excused.records).begin() - excused.records.begin();
    verdict.waivers[std::string{dashed_name(waiver)}] = records > 0 ? records : excused.others;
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
