// klamm fuzz SCENARIO
#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "cli/fuzz_output.h"
#include "cli/inputs.h"
#include "cli/process.h"
#include "cli/terminal.h"
#include "search/fuzz.h"
#include "search/plan.h"

namespace klamm::cli {
namespace {

constexpr uint64_t usual_seeds = 1000;

// As a shell reports a process that a signal ended.
constexpr int status_before_signals = 128;

volatile std::sig_atomic_t interrupting_signal = 0;

// `timeout` sends its signal twice, to the process and to its group, and that is one request.
constexpr std::chrono::milliseconds longest_echo{100};

// A second request ends the program as usual.
void on_interrupt(int signal) {
  static std::atomic<std::chrono::steady_clock::time_point> first;
  const auto now = std::chrono::steady_clock::now();
  if (interrupting_signal == 0) {
    first = now;
    interrupting_signal = signal;
  } else if (now - first.load() > longest_echo) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
}

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = on_interrupt;
  for (const int signal : ending_signals()) sigaction(signal, &action, nullptr);
}

// On a terminal only.
class ProgressBar {
 public:
  explicit ProgressBar(const search::Campaign& campaign) : campaign_(campaign) {}
  ~ProgressBar() {
    if (is_shown_) std::fputs("\r\x1b[K", stderr);
  }

  void update(const search::Summary& summary) {
    const auto now = std::chrono::steady_clock::now();
    if (!is_shown_ || now < next_update_) return;
    next_update_ = now + 100ms;
    double done = campaign_.time ? std::chrono::duration<double>(now - began_) / *campaign_.time : 0;
    if (campaign_.seeds) {
      done = std::max(
          done, static_cast<double>(summary.seeds_run * campaign_.shard.of) / static_cast<double>(*campaign_.seeds));
    }
    const auto filled = static_cast<size_t>(std::min(done, 1.0) * width);
    const std::string line = fmt::format("\r[{:<{}}] {} seeds, {} failed{}\x1b[K", std::string(filled, '#'), width,
                                         summary.seeds_run, summary.seeds_failed, done >= 1 ? "; shrinking" : "");
    std::fputs(line.c_str(), stderr);
  }

 private:
  static constexpr size_t width = 30;

  const search::Campaign& campaign_;
  bool is_shown_ = isatty(STDERR_FILENO) != 0;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point next_update_;
};

search::Summary run_with_progress(const scenarios::Scenario& scenario, const search::Campaign& campaign,
                                  sim::LogLevel log) {
  ProgressBar bar{campaign};
  return search::fuzz(scenario, campaign, {log, [&](const search::Summary& so_far) { bar.update(so_far); }});
}

}  // namespace

Status fuzz_command(const FuzzArguments& arguments) {
  require_scenario("fuzz", !arguments.scenario.empty());
  const Input input = read_input(arguments.scenario, arguments.overrides);
  search::Campaign campaign = arguments.campaign;
  campaign.jobs = arguments.jobs.value_or(search::usual_jobs(input.reading.scenario));
  campaign.shrinks = !arguments.no_shrink;
  campaign.interrupted = [] { return interrupting_signal != 0; };
  if (!campaign.time && !campaign.seeds)
    campaign.seeds = arguments.overrides.real_kafka ? search::seeds_of_a_family : usual_seeds;
  if (campaign.seeds && *campaign.seeds - 1 > UINT64_MAX - campaign.first_seed) {
    throw BadInput({"--seeds"}, fmt::format("the last seed would be above the limit of {}", UINT64_MAX));
  }
  FuzzOutput output{arguments, arguments.out, {input.argument}};
  catch_interrupts();
  search::Summary summary = run_with_progress(input.reading.scenario, campaign, arguments.log);
  summary.is_share = arguments.is_share;
  summary.real_kafka_folder = arguments.overrides.real_kafka.value_or("");
  for (search::Failure& failure : summary.failures) failure.replay_seed = input.replay(failure.seed);
  if (!summary.interrupted) return output.deliver(std::move(summary));
  try {
    output.deliver(std::move(summary));
  } catch (const BadInput& error) {
    // The terminal, or the reader of a pipe, may have gone with the signal.
    print_message(error.what());
  }
  return static_cast<Status>(status_before_signals + interrupting_signal);
}

}  // namespace klamm::cli
