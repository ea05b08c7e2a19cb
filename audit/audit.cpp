#include "audit/audit.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "audit/edits.h"
#include "search/campaign.h"
#include "sim/defect.h"
#include "sim/text/figures.h"

namespace klamm::audit {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HarmFound, kind, count, cause, advice, scenario, treatment)

namespace {

using check::Metric;

constexpr Metric always_watched[] = {Metric::lost,      Metric::dropped,     Metric::skipped,     Metric::duplicated,
                                     Metric::reordered, Metric::reprocessed, Metric::unprocessed, Metric::stuck};
constexpr std::chrono::seconds cpu_limit{600};

struct Job {
  size_t setup;
  const BatteryFault* fault;
  FaultResult result;
};

bool varies_length(const BatteryFault& fault) { return &fault == &battery().back(); }

// What cannot work without a fault fails the audit whatever is asked for.
bool fails(const Job& job, Metric kind, const Options& options) {
  const bool is_broken = job.fault == &battery().front() && check::info_of(kind).zero_by_default;
  return is_broken || (job.fault->is_single && std::ranges::count(options.fail_on, kind) > 0);
}

Place place_of(const Audit& audit, const Risk& risk) {
  auto edit = std::ranges::find(risk.edits, Edit::Kind::replace, &Edit::kind);
  if (edit == risk.edits.end())
    edit = std::ranges::find_if(risk.edits, [](const Edit& each) { return each.place.line > 0; });
  if (edit != risk.edits.end()) return edit->place;
  const Setup& setup = audit.setups[risk.setup];
  const Client& client = audit.client_of(risk);
  if (client.is_stated()) return client.stated.front()->place;
  return setup.stated_topics.empty() ? setup.cluster->place : setup.stated_topics.front()->place;
}

void record(Audit& audit, const Job& job, const Options& options) {
  audit.runs += job.result.runs;
  if (std::ranges::count(audit.tried, job.fault) == 0) audit.tried.push_back(job.fault);
  const Setup& setup = audit.setups[job.setup];
  for (const HarmFound& harm : job.result.harms) {
    Risk& risk = audit.risks.emplace_back(Risk{harm, job.fault, job.setup, fails(job, harm.kind, options)});
    risk.edits = edits_between(setup, treated(setup, harm.treatment, job.result.outage).setup);
    risk.place = place_of(audit, risk);
  }
  for (const std::string& problem : job.result.problems)
    audit.statements.warn({"klamm audit"}, fmt::format("when {}, {}", job.fault->title, problem));
  if (varies_length(*job.fault)) {
    audit.outage_limits.push_back(
        {job.setup, job.result.survived, job.result.harms.empty() ? std::nullopt : std::optional{job.result.outage}});
  }
}

// For the way back from a worker. Unlike JSON, CBOR takes text in any encoding.
std::string packed(const FaultResult& result) {
  std::string bytes;
  nlohmann::json::to_cbor({result.harms, result.problems, result.outage.count(), result.survived.count(), result.runs},
                          bytes);
  return bytes;
}

FaultResult unpacked(const std::string& bytes) {
  const auto fields = nlohmann::json::from_cbor(bytes);
  return {fields[0], fields[1], sim::Duration{fields[2].get<int64_t>()}, sim::Duration{fields[3].get<int64_t>()},
          fields[4]};
}

// The campaign's seeds are the places of the jobs.
class Battery final : public search::SeedTest {
 public:
  Battery(std::vector<Job>& jobs, Audit& audit, const Options& options)
      : jobs_(jobs), audit_(audit), options_(options), results_(jobs.size()) {}

  void run() {
    search::run_campaign({.first_seed = 0, .seeds = jobs_.size(), .jobs = options_.jobs, .cpu_limit = cpu_limit},
                         *this);
    // In order, so that which error is told does not depend on the workers' pace.
    for (const search::JobResult& result : results_) {
      const bool finished = result.end == search::JobResult::End::finished;
      const std::string& text = finished ? result.messages.at(1) : result.death;
      if (finished && result.messages.front() == refused) throw BadInput({"klamm audit"}, text);
      if (!finished || result.messages.front() != tried)
        throw sim::Defect{fmt::format("when {}: {}", jobs_[result.job].fault->title, text)};
      jobs_[result.job].result = unpacked(text);
    }
    for (const Job& job : jobs_) record(audit_, job, options_);
  }

  void try_seed(uint64_t place, const search::Send& send) const override {
    const auto [outcome, text] = answer_to(jobs_[place]);
    send(outcome);
    send(text);
  }

  Outcome take_result(search::JobResult result) override {
    results_[result.job] = result;
    return Outcome::passed;
  }

 private:
  static constexpr std::string_view tried = "tried", refused = "refused", defect = "defect";

  std::pair<std::string_view, std::string> answer_to(const Job& job) const try {
    const Setup& setup = audit_.setups[job.setup];
    return {tried, packed(varies_length(*job.fault) ? find_longest_outage(setup, *job.fault)
                                                    : try_fault(setup, *job.fault, options_.outage, audit_.watched))};
  } catch (const BadInput& error) {
    return {refused, without_place(error.what())};
  } catch (const std::exception& error) {
    return {defect, error.what()};
  }

  std::vector<Job>& jobs_;
  Audit& audit_;
  const Options& options_;
  std::vector<search::JobResult> results_;
};

}  // namespace

const Client& Audit::client_of(const Risk& risk) const {
  const Setup& setup = setups[risk.setup];
  const bool is_of_consumer = risk.kind >= Metric::processed && risk.kind != Metric::stuck;
  return is_of_consumer ? static_cast<const Client&>(setup.consumer) : setup.producer;
}

bool Audit::passed() const { return std::ranges::none_of(risks, &Risk::fails); }

std::map<std::string, bool> Audit::verdicts_by_client() const {
  std::map<std::string, bool> verdicts;
  for (const Setup& setup : setups) {
    if (!setup.guessed_client.empty()) verdicts[setup.guessed_client] = true;
  }
  for (const Risk& risk : risks) {
    const std::string& guess = setups[risk.setup].guessed_client;
    for (auto& [client, passes] : verdicts) passes = passes && !(risk.fails && (guess.empty() || guess == client));
  }
  return verdicts;
}

Audit prepare(Statements statements, const Options& options) {
  Audit audit{.statements = std::move(statements),
              .watched = {std::begin(always_watched), std::end(always_watched)},
              .fail_on = options.fail_on};
  for (const Metric kind : options.fail_on) {
    if (std::ranges::count(audit.watched, kind) == 0) audit.watched.push_back(kind);
  }
  Statements& said = audit.statements;
  audit.clusters = clusters_of(said);
  audit.setups = setups_of(said, audit.clusters, options.kafka, options.java);
  said.assume(
      fmt::format("One partition stands for a topic, and takes 10 records a second. Its followers are three "
                  "requests behind when the leader fails. The controller has a host of its own. Faults last {}.",
                  span_text(options.outage)));
  if (constexpr size_t most_named = 12; !said.unmodelled.empty()) {
    said.assume(fmt::format("These make no difference, as Klamm does not model them: {}.",
                            list_text({said.unmodelled.begin(), said.unmodelled.end()}, most_named)));
  }
  return audit;
}

void run(Audit& audit, const Options& options) {
  std::vector<Job> jobs;
  jobs.reserve(audit.setups.size());
  for (size_t setup = 0; setup < audit.setups.size(); ++setup) jobs.push_back({setup, &battery().front()});
  Battery{jobs, audit, options}.run();

  // Faults add nothing to a setup that does not work without them.
  std::vector<size_t> working;
  for (const Job& job : jobs) {
    const auto is_grave = [](const HarmFound& harm) { return check::info_of(harm.kind).zero_by_default; };
    if (std::ranges::any_of(job.result.harms, is_grave)) continue;
    if (!job.result.problems.empty())
      throw BadInput({"klamm audit"}, "with no fault at all, " + job.result.problems.front());
    working.push_back(job.setup);
  }
  jobs.clear();
  for (const BatteryFault& fault : battery().subspan(1)) {
    const size_t first = jobs.size();
    for (const size_t index : working) {
      const auto has_it = [&](const Job& job) {
        return fault.is_alike_for(audit.setups[job.setup], audit.setups[index]);
      };
      if (fault.applies_to(audit.setups[index]) && std::ranges::none_of(std::span{jobs}.subspan(first), has_it))
        jobs.push_back({index, &fault});
    }
  }
  Battery{jobs, audit, options}.run();
}

}  // namespace klamm::audit
