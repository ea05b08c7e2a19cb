#include "audit/audit.h"

#include <fmt/core.h>

#include <algorithm>

#include "search/workers.h"
#include "sim/defect.h"
#include "sim/text/figures.h"

namespace klamm::audit {
namespace {

using check::Metric;

constexpr Metric always_watched[] = {Metric::lost,      Metric::dropped,     Metric::skipped,     Metric::duplicated,
                                     Metric::reordered, Metric::reprocessed, Metric::unprocessed, Metric::stuck};
constexpr std::chrono::seconds cpu_limit{600};

// The first letter of a worker's answer.
enum Answer : char { tried = 'T', bad_input = 'B', defect = 'D' };

struct Job {
  size_t subject;
  const Fault* fault;
  Trial trial;
};

bool varies_length(const Fault& fault) { return &fault == &battery().back(); }

std::string answer_to(const Job& job, const Audit& audit, const Options& options) {
  const Subject& subject = audit.subjects[job.subject];
  try {
    return static_cast<char>(tried) + packed(varies_length(*job.fault)
                                                 ? find_longest_outage(subject, *job.fault)
                                                 : try_fault(subject, *job.fault, options.outage, audit.watched));
  } catch (const BadInput& error) {
    const std::string message = error.what();
    return static_cast<char>(bad_input) + message.substr(message.find(": ") + 2);
  } catch (const std::exception& error) {
    return static_cast<char>(defect) + std::string{error.what()};
  }
}

void work_through(std::vector<Job>& jobs, const Audit& audit, const Options& options) {
  std::vector<search::JobResult> results(jobs.size());
  uint64_t next = 0;
  search::supervise({.workers = options.jobs,
                     .cpu_limit = cpu_limit,
                     .work = [&](uint64_t job) { return answer_to(jobs[job], audit, options); },
                     .next_job = [&] { return next < jobs.size() ? std::optional{next++} : std::nullopt; },
                     .on_result = [&](const search::JobResult& result) { results[result.job] = result; },
                     .should_abort = [] { return false; }});
  for (size_t i = 0; i < jobs.size(); ++i) {
    const bool has_answer = results[i].end == search::JobResult::End::answered;
    const std::string text = results[i].text.substr(has_answer ? 1 : 0);
    if (has_answer && results[i].text.front() == bad_input) throw BadInput({"klamm audit"}, text);
    if (!has_answer || results[i].text.front() == defect)
      throw sim::Defect{fmt::format("when {}: {}", jobs[i].fault->title, text)};
    jobs[i].trial = unpacked(text);
  }
}

// What cannot work without a fault fails the audit whatever is asked for.
bool fails(const Job& job, Metric kind, const Options& options) {
  const bool is_broken = job.fault == &battery().front() && check::info_of(kind).zero_by_default;
  return is_broken || (job.fault->is_single && std::ranges::count(options.fail_on, kind) > 0);
}

void record(Audit& audit, const Job& job, const Options& options) {
  audit.runs += job.trial.runs;
  if (std::ranges::count(audit.tried, job.fault) == 0) audit.tried.push_back(job.fault);
  for (const Harm& harm : job.trial.harms)
    audit.risks.push_back({harm, job.fault, job.subject, fails(job, harm.kind, options)});
  for (const std::string& problem : job.trial.problems)
    audit.statements.warn({"klamm audit"}, fmt::format("when {}, {}", job.fault->title, problem));
  if (varies_length(*job.fault)) {
    audit.endurances.push_back(
        {job.subject, job.trial.survived, job.trial.harms.empty() ? std::nullopt : std::optional{job.trial.outage}});
  }
}

}  // namespace

bool Audit::passed() const { return std::ranges::none_of(risks, &Risk::fails); }

std::map<std::string, bool> Audit::verdicts_by_client() const {
  std::map<std::string, bool> verdicts;
  for (const Subject& subject : subjects) {
    if (!subject.guessed_client.empty()) verdicts[subject.guessed_client] = true;
  }
  for (const Risk& risk : risks) {
    const std::string& guess = subjects[risk.subject].guessed_client;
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
  audit.subjects = subjects_of(said, {options.kafka, options.java, consumer_absence + 2 * longest_outage});
  said.assume(
      fmt::format("One partition stands for a topic, and takes 10 records a second. Its followers are three "
                  "requests behind when the leader fails. The controller has a host of its own. Faults last {}.",
                  span_text(options.outage)));
  if (!said.producers.empty())
    said.assume("A producer does not send a failed record again, and flushes when it stops.");
  if (constexpr size_t most_named = 12; !said.unmodelled.empty()) {
    said.assume(fmt::format("These make no difference, as Klamm does not model them: {}.",
                            list_text({said.unmodelled.begin(), said.unmodelled.end()}, most_named)));
  }
  return audit;
}

void run(Audit& audit, const Options& options) {
  if (const int64_t doubts = std::ssize(audit.statements.doubts); doubts > 0)
    throw BadInput({"klamm audit"}, fmt::format("no verdict, with {} not understood", counted(doubts, "thing")));
  std::vector<Job> jobs;
  jobs.reserve(audit.subjects.size());
  for (size_t subject = 0; subject < audit.subjects.size(); ++subject) jobs.push_back({subject, &battery().front()});
  work_through(jobs, audit, options);
  for (const Job& job : jobs) record(audit, job, options);

  // Faults add nothing to a subject that does not work without them.
  std::vector<size_t> working;
  for (const Job& job : jobs) {
    const auto is_grave = [](const Harm& harm) { return check::info_of(harm.kind).zero_by_default; };
    if (std::ranges::any_of(job.trial.harms, is_grave)) continue;
    if (!job.trial.problems.empty())
      throw BadInput({"klamm audit"}, "with no fault at all, " + job.trial.problems.front());
    working.push_back(job.subject);
  }
  jobs.clear();
  for (const Fault& fault : battery().subspan(1)) {
    const size_t first = jobs.size();
    for (const size_t index : working) {
      const auto has_it = [&](const Job& job) {
        return fault.is_alike_for(audit.subjects[job.subject], audit.subjects[index]);
      };
      if (fault.applies_to(audit.subjects[index]) && std::ranges::none_of(std::span{jobs}.subspan(first), has_it))
        jobs.push_back({index, &fault});
    }
  }
  work_through(jobs, audit, options);
  for (const Job& job : jobs) record(audit, job, options);
}

}  // namespace klamm::audit
