// Whole scenarios on one core, with the checker and the trace hash on. Run from the repository's root.
#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include <fstream>
#include <iterator>

#include "scenarios/file/reader.h"
#include "scenarios/run/run.h"
#include "search/plan.h"

namespace klamm {
namespace {

// Each iteration is the next seed, from planning its faults to its verdict.
void seeds_of(benchmark::State& state, const std::string& path) {
  std::ifstream file{path};
  const scenarios::Scenario scenario =
      scenarios::read_scenario(std::string{std::istreambuf_iterator{file}, {}}, path, {.allow_exec = true}).scenario;
  uint64_t seed = 0;
  double simulated = 0;
  double messages = 0;
  for ([[maybe_unused]] auto iteration : state) {
    ++seed;
    const scenarios::RunResult result = scenarios::run_scenario(search::plan_faults(scenario, seed), {.seed = seed});
    if (!result.passed()) state.SkipWithError("a seed failed");
    simulated += sim::to_seconds(result.simulated);
    messages += static_cast<double>(result.messages);
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  state.counters["seeds"] = {static_cast<double>(seed), benchmark::Counter::kIsRate};
  state.counters["sim_seconds"] = {simulated, benchmark::Counter::kIsRate};
  state.counters["messages"] = {messages, benchmark::Counter::kIsRate};
  state.counters["peak_MB"] = static_cast<double>(usage.ru_maxrss) / 1024;
}

BENCHMARK_CAPTURE(seeds_of, empty_world, "tests/bench/empty-world.yaml")
    ->Unit(benchmark::kMillisecond)
    ->Iterations(500);
BENCHMARK_CAPTURE(seeds_of, safe_settings, "scenarios/soak/safe-settings.yaml")
    ->Unit(benchmark::kMillisecond)
    ->Iterations(200);
BENCHMARK_CAPTURE(seeds_of, skip_8_days, "tests/bench/skip-8-days.yaml")->Unit(benchmark::kMillisecond)->Iterations(20);
// By the wall clock, since the work is another process's. `sim_seconds` a second is how much faster than real time it
// is.
BENCHMARK_CAPTURE(seeds_of, real_librdkafka_timeout, "tests/bench/five-minute-timeout.yaml")
    ->Unit(benchmark::kMillisecond)
    ->Iterations(10)
    ->UseRealTime();

}  // namespace
}  // namespace klamm
