#include "klamm/explore.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <set>

#include "scenarios/model/place.h"
#include "sdk/cpp/explore/attempt.h"
#include "search/campaign.h"
#include "sim/text/units.h"
#include "sim/text/words.h"
#include "sim/world.h"

namespace klamm {
namespace sdk {
namespace {

constexpr size_t seeds_listed = 10;
// For a seed that waits for a real lock, socket or clock, and so uses no CPU time.
constexpr int real_seconds_per_cpu_second = 10;

template <class Parse>
auto from_environment(const char* name, const Parse& parse) -> std::optional<decltype(parse(""))> {
  const char* const value = std::getenv(name);
  if (value == nullptr || trim(value).empty()) return std::nullopt;
  try {
    return parse(trim(value));
  } catch (const BadValue& error) {
    throw scenarios::BadInput({name}, error.what());
  }
}

Search with_environment(Search search) {
  search.seeds = from_environment("KLAMM_SEEDS", parse_seed).value_or(search.seeds);
  const int64_t jobs = from_environment("KLAMM_JOBS", parse_integer).value_or(search.jobs);
  const scenarios::Place place{"klamm::Search"};
  if (search.seeds == 0) throw scenarios::BadInput(place, "a test needs at least one seed");
  if (search.seeds - 1 > UINT64_MAX - search.first_seed)
    throw scenarios::BadInput(place, "the last seed is past 2^64 - 1");
  if (jobs < 0 || jobs > search::most_jobs)
    throw scenarios::BadInput(place, fmt::format("jobs are 0 to the limit of {}", search::most_jobs));
  if (search.cpu_limit < 1s) throw scenarios::BadInput(place, "cpu_limit must be at least 1 s");
  search.jobs = jobs > 0 ? static_cast<int>(jobs) : search::usable_cores();
  return search;
}

class Explorer final : private search::SeedTest {
 public:
  Explorer(const Search& search, const Test& test)
      : search_(with_environment(search)),
        test_(test),
        log_(from_environment("KLAMM_LOG", parse_log_level).value_or(sim::LogLevel::off)) {}

  Exploration run() {
    const std::optional<Case> replay = from_environment("KLAMM_SEED", Case::parse);
    if (replay) {
      run_here(*replay);
    } else {
      // A process for each seed, so that none sees what another left in a global variable.
      search::run_campaign({.first_seed = search_.first_seed,
                            .seeds = search_.seeds,
                            .jobs = search_.jobs,
                            .cpu_limit = search_.cpu_limit,
                            .process_for_each_seed = true},
                           *this);
      if (groups_.empty() && drawn_faults_played_ == 0) fail_for_want_of_faults();
    }
    for (Group& group : groups_) {
      int shrinks = 0;
      for (const std::vector<size_t>& path : group.shown.shrink_paths) shrinks += static_cast<int>(path.size());
      result_.failures.push_back({{group.seeds.begin(), group.seeds.end()},
                                  group.count,
                                  std::move(group.attempt.complaints),
                                  std::move(group.attempt.draws),
                                  std::move(group.attempt.story),
                                  shrinks,
                                  group.shown.text()});
    }
    std::ranges::sort(result_.failures, {}, [](const SeedFailure& failure) { return failure.seeds.front(); });
    result_.warnings = {warnings_.begin(), warnings_.end()};
    return std::move(result_);
  }

 private:
  struct Group {
    std::set<uint64_t> seeds;
    uint64_t count = 0;
    Case shown;
    Attempt attempt;

    uint64_t lowest_seed() const { return shown.seed; }
    // If it fails in the same way. A later draw may have gone, or lost the shrinks that it had.
    bool adopt(const Case& which, Attempt other) {
      if (!other.followed(which) || !other.failed() || other.signature() != attempt.signature()) return false;
      shown = which;
      attempt = std::move(other);
      return true;
    }
  };

  // So that a debugger sees it.
  void run_here(const Case& which) {
    std::vector<std::string> messages;
    run_attempt(test_, which, log_, [&](std::string_view message) { messages.emplace_back(message); });
    Attempt attempt = read_attempt(messages);
    if (!attempt.followed(which)) {
      attempt.complaints = {{"KLAMM_SEED names shrinks that this test does not have; give the seed alone"}};
    }
    count(which, std::move(attempt));
  }

  void try_seed(uint64_t seed, const search::Send& send) const override { run_in_worker({seed}, send); }

  void run_in_worker(const Case& which, const search::Send& send) const {
    alarm(search_.cpu_limit.count() * real_seconds_per_cpu_second);
    const rlimit no_core_file{};
    setrlimit(RLIMIT_CORE, &no_core_file);
    run_attempt(test_, which, log_, send);
    std::fflush(nullptr);
  }

  Outcome take_result(search::JobResult result) override { return count({result.job}, attempt_of(result)); }

  Attempt attempt_of(const search::JobResult& result) const {
    Attempt attempt = read_attempt(result.messages);
    if (result.end == search::JobResult::End::finished) return attempt;
    const bool spun = result.end == search::JobResult::End::spun;
    attempt.hung = spun || result.death == strsignal(SIGALRM);
    const int64_t seconds = search_.cpu_limit.count() * (spun ? 1 : real_seconds_per_cpu_second);
    attempt.complaints.push_back(
        {attempt.hung ? fmt::format("hang: it was still running after {} s of {} time", seconds, spun ? "CPU" : "real")
                      : "crash: its process died: " + result.death});
    return attempt;
  }

  Outcome count(const Case& which, Attempt attempt) {
    ++result_.seeds_run;
    warnings_.insert(attempt.warnings.begin(), attempt.warnings.end());
    if (attempt.drawn_faults_played)
      drawn_faults_played_ = drawn_faults_played_.value_or(0) + *attempt.drawn_faults_played;
    if (!attempt.failed()) return Outcome::passed;
    ++result_.seeds_failed;
    const auto known =
        std::ranges::find(groups_, attempt.signature(), [](const Group& each) { return each.attempt.signature(); });
    Group& group = known != groups_.end() ? *known : groups_.emplace_back();
    ++group.count;
    group.seeds.insert(which.seed);
    if (group.seeds.size() > seeds_listed) group.seeds.erase(std::prev(group.seeds.end()));
    if (*group.seeds.begin() == which.seed) {
      group.shown = which;
      group.attempt = std::move(attempt);
    }
    return Outcome::failed;
  }

  void fail_for_want_of_faults() {
    result_.seeds_failed = result_.seeds_run;
    Group& group = groups_.emplace_back();
    group.count = result_.seeds_run;
    group.seeds = {search_.first_seed};
    group.shown = {search_.first_seed};
    group.attempt.complaints = {
        {"no random fault could fire in any seed; let the world run after they are drawn, and check their targets and "
         "max_down"}};
  }

  // Whatever the test prints is dropped.
  Attempt run_apart(const Case& which) const {
    const auto work = [&](uint64_t /*job*/, const search::Send& send) {
      const int nowhere = open("/dev/null", O_WRONLY);
      for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
      run_in_worker(which, send);
    };
    Attempt attempt;
    std::optional<uint64_t> job = 0;
    search::run_workers({.cpu_limit = search_.cpu_limit,
                         .work = work,
                         .next_job = [&](std::optional<uint64_t> /*last*/) { return std::exchange(job, std::nullopt); },
                         .on_result = [&](const search::JobResult& result) { attempt = attempt_of(result); }});
    return attempt;
  }

  // As RapidCheck does: take the first shrink that still fails, and go on from there.
  bool shrink_draw(Group& group, size_t draw, int& runs_left) const {
    bool improved = false;
    for (size_t index = 0; runs_left > 0; --runs_left) {
      Case candidate = group.shown;
      candidate.shrink_paths.resize(std::max(candidate.shrink_paths.size(), draw + 1));
      candidate.shrink_paths[draw].push_back(index++);
      Attempt attempt = run_apart(candidate);
      if (attempt.hung || attempt.draws.size() <= draw || std::ranges::count(attempt.draws_without_path, draw) > 0)
        break;
      if (!group.adopt(candidate, std::move(attempt))) continue;
      improved = true;
      index = 0;
    }
    return improved;
  }

  std::vector<uint64_t> seeds_to_shrink() override {
    std::vector<uint64_t> seeds;
    for (const Group& group : groups_) {
      // Each try at a hang would cost the whole limit.
      if (!group.attempt.hung) seeds.push_back(group.shown.seed);
    }
    return seeds;
  }

  void shrink(uint64_t seed, const std::function<bool()>& /*go_on*/, const search::Send& send) const override {
    Group group = *std::ranges::find(groups_, seed, &Group::lowest_seed);
    int runs_left = search_.shrink_runs;
    const size_t draws = group.attempt.draws.size();
    // Shrinking one draw can let another shrink further.
    for (size_t draw = 0, unchanged = 0; unchanged < draws && runs_left > 0; draw = (draw + 1) % draws) {
      unchanged = shrink_draw(group, draw, runs_left) ? 1 : unchanged + 1;
    }
    send(group.shown.text());
  }

  void take_shrunk(uint64_t seed, const std::vector<std::string>& messages) override {
    Group& group = *std::ranges::find(groups_, seed, &Group::lowest_seed);
    const Case shrunk = Case::parse(messages.at(0));
    if (!shrunk.shrink_paths.empty()) group.adopt(shrunk, run_apart(shrunk));
  }

  const Search search_;
  const Test& test_;
  const sim::LogLevel log_;
  Exploration result_;
  std::vector<Group> groups_;
  std::set<std::string> warnings_;
  std::optional<int64_t> drawn_faults_played_;
};

}  // namespace
}  // namespace sdk

Exploration explore(const Search& search, const Test& test) { return sdk::Explorer{search, test}.run(); }

}  // namespace klamm
