// Scenarios: what a world holds, what happens to it, and what should come of that.
//
// model/ has a scenario as plain data, and the checks that make it valid. file/ reads one from YAML and writes it back;
// the C++ API builds one call by call. run/ plays it, with the applications of workloads/ and programs/, and advice/
// turns each finding into a change to it. docs/scenarios.md describes each key.
//
//   Scenario scenario = read_scenario(text, "orders.yaml").scenario;
//   scenario.steps.push_back({.at = 2s, .verb = Verb{"kill"}, .targets = {{Target::Kind::host, "broker-1"}}});
//   const RunResult result = run_scenario(scenario, {.seed = 7});
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/model/client_spec.h"
#include "scenarios/model/cluster_spec.h"
#include "scenarios/model/condition.h"
#include "scenarios/model/service_spec.h"
#include "scenarios/model/step.h"

namespace klamm::scenarios {

// What the fuzzer may add.
struct FaultsSpec {
  Place place;
  std::vector<Verb> kinds = usual_faults();      // never empty
  Targets targets{{.kind = Target::Kind::all}};  // never empty
  sim::Duration from{};
  int32_t max = 5;
  int32_t max_down = 1;
  bool reach_real_clients = false;  // the scenario is served

  bool operator==(const FaultsSpec&) const = default;
};

// A beginning that many seeds share. The world runs on this seed until its programs are at work, and only then do the
// run's own seed and `meanwhile` begin.
struct StartUpSpec {
  uint64_t seed = 1;
  sim::Duration at_least{};
  sim::Duration at_most = std::chrono::seconds{10};  // from the callers' first request, if there are any

  bool operator==(const StartUpSpec&) const = default;
};

struct BugSwitch {
  std::string id;
  bool present = true;

  bool operator==(const BugSwitch&) const = default;
};

// What the schema registry checks each new schema for.
enum class Compatibility : uint8_t { none, backward, forward, full };

struct Scenario {
  Place place;
  std::string name;
  std::string about;
  protocol::Release kafka;
  std::vector<BugSwitch> bugs;  // already applied to the Rules of clusters and clients; in order of known_bugs()
  std::optional<uint64_t> seed;
  std::optional<StartUpSpec> start_up;
  NetworkSpec network;
  std::vector<ClusterSpec> clusters;                 // at least one
  Compatibility registry = Compatibility::backward;  // the schema registry runs if any client has a `schema`
  std::vector<TopicSpec> topics;
  std::vector<GroupSpec> groups;
  std::vector<ProducerSpec> producers;
  std::vector<ConsumerSpec> consumers;
  std::vector<MirrorSpec> mirrors;
  std::vector<DatabaseSpec> databases;
  std::vector<ProgramSpec> programs;
  std::vector<CallerSpec> callers;
  std::vector<CheckSpec> checks;
  std::vector<TestHostSpec> test_hosts;
  std::vector<Step> steps;
  std::vector<Step> meanwhile;  // a second list, taken in its own order beside the first; the fuzzer's faults go here
  std::optional<FaultsSpec> faults;
  bool faults_are_drawn = false;  // it had `faults`, which became the steps that are `drawn`, if any
  std::optional<sim::Duration> until;
  sim::Duration settle = std::chrono::minutes{10};
  std::vector<Expectation> expect;

  // Each is null if there is none of that name. The only cluster's name is empty.
  [[nodiscard]] const ClusterSpec* find_cluster(std::string_view wanted) const;
  [[nodiscard]] const TopicSpec* find_topic(std::string_view wanted) const;
  [[nodiscard]] const GroupSpec* find_group(std::string_view wanted) const;
  [[nodiscard]] const ProducerSpec* find_producer(std::string_view wanted) const;
  [[nodiscard]] const ConsumerSpec* find_consumer(std::string_view wanted) const;
  [[nodiscard]] const MirrorSpec* find_mirror(std::string_view wanted) const;
  [[nodiscard]] const ProgramSpec* find_program(std::string_view wanted) const;
  [[nodiscard]] const DatabaseSpec* find_database(std::string_view wanted) const;
  [[nodiscard]] const CallerSpec* find_caller(std::string_view wanted) const;
  [[nodiscard]] const TestHostSpec* find_test_host(std::string_view wanted) const;

  // Of its consumers and mirrors.
  [[nodiscard]] std::vector<std::string> group_ids() const;
  // Of a group named as in GroupSpec. A program may be in any.
  [[nodiscard]] bool may_use_group(std::string_view group) const;

  // Whether it runs anything real, and so needs --allow-exec.
  [[nodiscard]] bool executes() const { return !programs.empty() || !databases.empty() || !checks.empty(); }
  // What runs as its brokers; null for Klamm's model.
  [[nodiscard]] const RealKafka* real_kafka() const {
    return !clusters.empty() && clusters.front().real ? &*clusters.front().real : nullptr;
  }
  // Whether a run starts processes, and so takes seconds.
  [[nodiscard]] bool has_real_processes() const { return executes() || real_kafka() != nullptr; }
  // The hosts of programs and databases that answer to a name: their own, their program's, or one of `names`.
  [[nodiscard]] std::vector<std::string> hosts_called(std::string_view host_name) const;

  // Of `steps` or `meanwhile`.
  [[nodiscard]] bool any_step(const auto& holds) const {
    return std::ranges::any_of(steps, holds) || std::ranges::any_of(meanwhile, holds);
  }
  // Of a topic in one of its clusters, whether stated or not.
  [[nodiscard]] int32_t partition_count(const TopicSpec& topic) const;

  bool operator==(const Scenario&) const = default;
};

// Of its first program, database or check, if it executes any.
[[nodiscard]] const Place& place_of_execution(const Scenario& scenario);

}  // namespace klamm::scenarios
