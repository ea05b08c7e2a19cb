#include "search/tally.h"

#include "scenarios/run/evidence.h"

namespace klamm::search {
namespace {

template <class Count>
void add_each(std::map<std::string, Count>& sums, const std::map<std::string, Count>& more) {
  for (const auto& [name, count] : more) sums[name] += count;
}

}  // namespace

void CampaignTally::add(const CampaignTally& other) {
  add_each(faults_played, other.faults_played);
  if (other.drawn_faults_played) drawn_faults_played = drawn_faults_played.value_or(0) + *other.drawn_faults_played;
  add_each(waivers, other.waivers);
  add_each(expected_harm, other.expected_harm);
  add_each(other_harm, other.other_harm);
  unknown.insert(other.unknown.begin(), other.unknown.end());
  add_each(caveats, other.caveats);
}

CampaignTally tally_of(const scenarios::RunResult& result, std::string_view failure_kind) {
  CampaignTally tally{.faults_played = result.faults_played,
                      .drawn_faults_played = result.drawn_faults_played,
                      .waivers = result.verdict.waivers};
  for (const scenarios::HarmSeen& harm : scenarios::harms_in(result)) {
    const std::string name{check::info_of(harm.metric).name};
    if (name == failure_kind) continue;
    const bool is_expected = harm.standing == scenarios::HarmSeen::Standing::expected;
    (is_expected ? tally.expected_harm : tally.other_harm)[name] = {harm.count, 1};
  }
  for (const std::string& name : scenarios::unknown_counts(result)) tally.unknown.insert(name);
  for (const std::string& caveat : scenarios::caveats_of(result)) tally.caveats[caveat] = 1;
  return tally;
}

}  // namespace klamm::search
