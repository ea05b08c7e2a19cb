// Runs a test on many seeds, each in a process of its own, and shrinks what fails. KLAMM_TEST is built on this; other
// test frameworks can be too.
#pragma once

#include "klamm/world.h"

namespace klamm {

// KLAMM_SEEDS and KLAMM_JOBS in the environment override these. KLAMM_SEED runs one seed, in this process.
struct Search {
  uint64_t seeds = 100;
  uint64_t first_seed = 1;
  int jobs = 0;  // 0: one for each core
  // A seed hangs if it uses this much CPU time, or ten times as much real time.
  std::chrono::seconds cpu_limit{20};
  int shrink_runs = 300;  // for each distinct failure
};

struct Complaint {
  std::string message;
  std::string file{};
  int line = 0;
};

// The seeds whose first complaint was the same.
struct SeedFailure {
  std::vector<uint64_t> seeds;  // the lowest ten
  uint64_t seed_count = 0;
  // The rest is of the lowest seed, after shrinking.
  std::vector<Complaint> complaints;
  std::vector<std::string> draws;
  std::vector<std::string> story;
  int shrinks = 0;
  std::string replay;  // the value for KLAMM_SEED
};

struct Exploration {
  uint64_t seeds_run = 0;
  uint64_t seeds_failed = 0;
  std::vector<SeedFailure> failures;  // in the order of their seeds
  std::vector<std::string> warnings;

  // `command` runs this test alone.
  std::string describe(const SeedFailure& failure, const std::string& command) const;
};

// A test fails by complaining, throwing, crashing or hanging. Its world is never destroyed, since the functions in it
// may refer to the test's variables.
using Complain = std::function<void(const Complaint&)>;
using Test = std::function<void(World&, const Complain&)>;

[[nodiscard]] Exploration explore(const Search& search, const Test& test);

}  // namespace klamm
