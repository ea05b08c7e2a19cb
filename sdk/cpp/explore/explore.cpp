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
#include "search/workers.h"
#include "sim/text/units.h"
#include "sim/text/words.h"
#include "sim/world.h"

namespace klamm {
namespace sdk {
namespace {

constexpr size_t seeds_listed = 10;
constexpr int64_t most_jobs = 1024;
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

std::string checked_log_level(std::string_view name) {
  if (!sim::find_log_level(name)) throw BadValue{"expected trace, debug, info, warn, error or off"};
  return std::string{name};
}

Search with_environment(Search search) {
  search.seeds = from_environment("KLAMM_SEEDS", parse_seed).value_or(search.seeds);
  const int64_t jobs = from_environment("KLAMM_JOBS", parse_integer).value_or(search.jobs);
  const scenarios::Place place{"klamm::Search"};
  if (search.seeds == 0) throw scenarios::BadInput(place, "a test needs at least one seed");
  if (search.seeds - 1 > UINT64_MAX - search.first_seed)
    throw scenarios::BadInput(place, "the last seed is past 2^64 - 1");
  if (jobs < 0 || jobs > most_jobs)
    throw scenarios::BadInput(place, fmt::format("jobs are 0 to the limit of {}", most_jobs));
  if (search.cpu_limit < 1s) throw scenarios::BadInput(place, "cpu_limit must be at least 1 s");
  search.jobs = jobs > 0 ? static_cast<int>(jobs) : search::usable_cores();
  return search;
}

class Explorer {
 public:
  Explorer(const Search& search, const Test& test)
      : search_(with_environment(search)),
        test_(test),
        log_level_(from_environment("KLAMM_LOG", checked_log_level).value_or("off")) {}

  Exploration run() {
    const std::optional<Case> replay = from_environment("KLAMM_SEED", Case::parse);
    if (replay) {
      run_here(*replay);
    } else {
      try_seeds();
      for (auto& [signature, group] : groups_) shrink(group);
      if (groups_.empty() && drawn_faults_played_ == 0) fail_for_want_of_faults();
    }
    for (auto& [signature, group] : groups_) {
      int shrinks = 0;
      for (const std::vector<size_t>& path : group.shown.shrink_paths) shrinks += static_cast<int>(path.size());
      result_.failures.push_back({{group.seeds.begin(), group.seeds.end()},
                                  group.count,
                                  std::move(group.account.complaints),
                                  std::move(group.account.draws),
                                  std::move(group.account.story),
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
    Account account;
  };

  enum class Output : bool { shown, hidden };

  // So that a debugger sees it.
  void run_here(const Case& which) {
    Journal journal;
    journal.run(test_, which, log_level_);
    Account account = journal.read();
    if (!account.followed(which)) {
      account.complaints = {{"KLAMM_SEED names shrinks that this test does not have; give the seed alone"}};
    }
    count(which, std::move(account));
  }

  // A process for each case, so that none sees what another left in a global variable.
  void run_apart(const std::function<std::optional<Case>()>& next_case, Output output,
                 const std::function<void(const Case&, Account)>& on_account) const {
    struct Running {
      Case which;
      Journal journal;
    };
    std::map<uint64_t, Running> running;
    uint64_t begun = 0;
    search::supervise({.workers = search_.jobs,
                       .cpu_limit = search_.cpu_limit,
                       .reuse_workers = false,
                       .work =
                           [&](uint64_t job) {
                             prepare_worker(output);
                             running.at(job).journal.run(test_, running.at(job).which, log_level_);
                             std::fflush(nullptr);
                             return std::string{};
                           },
                       .next_job = [&]() -> std::optional<uint64_t> {
                         std::optional<Case> which = next_case();
                         if (!which) return std::nullopt;
                         running[begun].which = std::move(*which);
                         return begun++;
                       },
                       .on_result =
                           [&](const search::JobResult& result) {
                             const auto ended = running.extract(result.job);
                             on_account(ended.mapped().which, account_of(ended.mapped().journal, result));
                           },
                       .should_abort = [] { return false; }});
  }

  void prepare_worker(Output output) const {
    alarm(search_.cpu_limit.count() * real_seconds_per_cpu_second);
    const rlimit no_core_file{};
    setrlimit(RLIMIT_CORE, &no_core_file);
    if (output == Output::shown) return;
    const int nowhere = open("/dev/null", O_WRONLY);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
  }

  Account account_of(const Journal& journal, const search::JobResult& result) const {
    Account account = journal.read();
    if (result.end == search::JobResult::End::answered) return account;
    const bool spun = result.end == search::JobResult::End::spun;
    account.hung = spun || result.text == strsignal(SIGALRM);
    const int64_t seconds = search_.cpu_limit.count() * (spun ? 1 : real_seconds_per_cpu_second);
    account.complaints.push_back(
        {account.hung ? fmt::format("hang: it was still running after {} s of {} time", seconds, spun ? "CPU" : "real")
                      : "crash: its process died: " + result.text});
    return account;
  }

  void try_seeds() {
    uint64_t begun = 0;
    run_apart([&] { return begun < search_.seeds ? std::optional{Case{search_.first_seed + begun++}} : std::nullopt; },
              Output::shown, [this](const Case& which, Account account) { count(which, std::move(account)); });
  }

  void count(const Case& which, Account account) {
    ++result_.seeds_run;
    warnings_.insert(account.warnings.begin(), account.warnings.end());
    if (account.drawn_faults_played)
      drawn_faults_played_ = drawn_faults_played_.value_or(0) + *account.drawn_faults_played;
    if (!account.failed()) return;
    ++result_.seeds_failed;
    Group& group = groups_[account.signature()];
    ++group.count;
    group.seeds.insert(which.seed);
    if (group.seeds.size() > seeds_listed) group.seeds.erase(std::prev(group.seeds.end()));
    if (*group.seeds.begin() != which.seed) return;
    group.shown = which;
    group.account = std::move(account);
  }

  void fail_for_want_of_faults() {
    result_.seeds_failed = result_.seeds_run;
    Group& group = groups_[""];
    group.count = result_.seeds_run;
    group.seeds = {search_.first_seed};
    group.shown = {search_.first_seed};
    group.account.complaints = {
        {"no random fault could fire in any seed; let the world run after they are drawn, and check their targets and "
         "max_down"}};
  }

  Account run_one(const Case& which) const {
    Account outcome;
    std::optional<Case> pending = which;
    run_apart([&] { return std::exchange(pending, std::nullopt); }, Output::hidden,
              [&](const Case& /*which*/, Account account) { outcome = std::move(account); });
    return outcome;
  }

  // As RapidCheck does: take the first shrink that still fails, and go on from there.
  bool shrink_draw(Group& group, size_t draw, int& runs_left) const {
    bool improved = false;
    for (size_t index = 0; runs_left > 0; --runs_left) {
      Case candidate = group.shown;
      candidate.shrink_paths.resize(std::max(candidate.shrink_paths.size(), draw + 1));
      candidate.shrink_paths[draw].push_back(index++);
      Account account = run_one(candidate);
      if (account.hung || account.draws.size() <= draw || std::ranges::count(account.draws_without_path, draw) > 0)
        break;
      // A later draw may have gone, or lost the shrinks that it had.
      if (!account.followed(candidate) || !account.failed() || account.signature() != group.account.signature())
        continue;
      group.shown = std::move(candidate);
      group.account = std::move(account);
      improved = true;
      index = 0;
    }
    return improved;
  }

  void shrink(Group& group) const {
    // Each try would cost the whole limit.
    if (group.account.hung) return;
    int runs_left = search_.shrink_runs;
    const size_t draws = group.account.draws.size();
    // Shrinking one draw can let another shrink further.
    for (size_t draw = 0, unchanged = 0; unchanged < draws && runs_left > 0; draw = (draw + 1) % draws) {
      unchanged = shrink_draw(group, draw, runs_left) ? 1 : unchanged + 1;
    }
  }

  const Search search_;
  const Test& test_;
  const std::string log_level_;
  Exploration result_;
  std::map<std::string, Group> groups_;
  std::set<std::string> warnings_;
  std::optional<int64_t> drawn_faults_played_;
};

}  // namespace
}  // namespace sdk

Exploration explore(const Search& search, const Test& test) { return sdk::Explorer{search, test}.run(); }

}  // namespace klamm
