#include "scenarios/programs/guests.h"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/model/secrets.h"
#include "scenarios/programs/command.h"
#include "scenarios/programs/installed.h"
#include "scenarios/real/properties.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

constexpr std::string_view misdeed_words[] = {"crash", "spin", "block", "uncontrolled", "flood"};
// Of each kind, for one program.
constexpr size_t most_misses = 3;

sim::guest::Variables database_variables(const Scenario& scenario) {
  const auto is_postgres = [](const DatabaseSpec& database) { return database.kind == DatabaseSpec::Kind::postgres; };
  if (std::ranges::count_if(scenario.databases, is_postgres) != 1) return {};
  const std::string& host = std::ranges::find_if(scenario.databases, is_postgres)->name;
  return {{"PGHOST", host}, {"PGUSER", "app"}, {"PGDATABASE", "app"}};
}

}  // namespace

sim::guest::FileSystem& Guests::files_of(sim::Host& host) {
  const auto [entry, is_new] = files_.try_emplace(host.id(), world_, host);
  if (is_new) entry->second.mount("", host.disk());
  return entry->second;
}

sim::guest::Launch Guests::launch_of(const ProgramSpec& program, const sim::guest::Variables& more) {
  const world::Cluster& cluster = simulation_.cluster(program.cluster);
  const protocol::Settings settings = cluster.client_config(program.settings, program.rules, program.name).settings;
  const std::string servers{settings.text("bootstrap.servers")};
  sim::guest::Launch launch{.variables = {{"KAFKA_BOOTSTRAP_SERVERS", servers}},
                            .folder = program.folder,
                            .user = program.user,
                            .stop_signal = program.stop_signal,
                            .watchdog = program.watchdog,
                            .secrets = unmistakable_passwords(scenario_)};
  entrances_.equip(program, launch);
  const sim::guest::Variables known = launch.variables;
  launch.arguments = arguments_of(program, known);
  std::ranges::copy(database_variables(scenario_), std::back_inserter(launch.variables));
  std::ranges::copy(more, std::back_inserter(launch.variables));
  for (const auto& [name, value] : program.env) launch.variables.emplace_back(name, with_variables(value, known));
  return launch;
}

sim::guest::NameTable Guests::further_names() const {
  sim::guest::NameTable table;
  const auto add = [&](const std::string& name) {
    for (const std::string& host : scenario_.hosts_called(name)) table.emplace_back(name, world_.find_host(host)->id());
  };
  for (const world::Cluster& cluster : simulation_.clusters()) {
    if (!cluster.is_real()) continue;
    for (const sim::Host* broker : cluster.brokers())
      table.emplace_back(real::address_of(broker->name()), broker->id());
  }
  for (const DatabaseSpec& database : scenario_.databases) std::ranges::for_each(database.names, add);
  for (const ProgramSpec& program : scenario_.programs) {
    if (program.instances) add(program.name);
    std::ranges::for_each(program.names, add);
  }
  return table;
}

sim::guest::Process::Hooks Guests::hooks_of(const std::string& owner) {
  Misses& misses = misses_[owner];
  return {.names = [this] { return further_names(); },
          .on_unknown_host =
              [&misses](std::string_view name) {
                if (misses.unknown_hosts.size() < most_misses) misses.unknown_hosts.emplace(name);
              },
          .on_refused_locally =
              [&misses](int32_t port) {
                if (misses.local_ports.size() < most_misses) misses.local_ports.insert(port);
              }};
}

std::shared_ptr<sim::guest::Process> Guests::make_process(sim::Host& host, sim::guest::Launch launch,
                                                          sim::guest::Process::Hooks hooks) {
  auto process =
      std::make_shared<sim::guest::Process>(world_, host, files_of(host), std::move(launch), std::move(hooks));
  processes_[host.id()] = process;
  return process;
}

std::shared_ptr<const sim::guest::Process> Guests::process_of(const sim::Host& host) const {
  const auto found = processes_.find(host.id());
  return found == processes_.end() ? nullptr : found->second.lock();
}

void Guests::blame(const std::string& owner, const sim::Host& host, const Place& place, sim::guest::Misdeed misdeed,
                   const std::string& deed) {
  if (has_blamed(owner)) return;
  if (offences_.empty()) first_misdeed_ = misdeed_words[static_cast<size_t>(misdeed)];
  // A start-up belongs to many seeds.
  const std::string of_seed = scenario_.start_up ? "" : fmt::format(" of seed {}", world_.seed());
  const double seconds = sim::to_seconds(world_.now() - world_.origin());
  offences_.emplace_back(owner,
                         place.describe(fmt::format("at {:.3f} s{}, {} {}", seconds, of_seed, host.name(), deed)));
}

bool Guests::has_blamed(const std::string& owner) const {
  return std::ranges::any_of(offences_, [&](const auto& offence) { return offence.first == owner; });
}

// Empty if the owner listens there by now, and so was only early.
std::string Guests::advice_on_port(const std::string& owner, int32_t port) const {
  if (port == real::broker_port) return "the brokers are at $KAFKA_BOOTSTRAP_SERVERS";
  const auto listens = [&](const std::string& host) {
    const auto process = process_of(*world_.find_host(host));
    return process && process->listens(port);
  };
  if (std::ranges::any_of(scenario_.hosts_called(owner), listens)) return "";
  for (const DatabaseSpec& database : scenario_.databases) {
    if (port_of(database) == port) return fmt::format("the database is at {}:{}", database.name, port);
  }
  for (const ProgramSpec& program : scenario_.programs) {
    if (std::ranges::any_of(program.host_names(), listens)) return fmt::format("{0} is at {0}:{1}", program.name, port);
  }
  return "each program and database is a host of its own, under its name";
}

std::vector<std::string> Guests::misses_of(const std::string& owner) const {
  std::vector<std::string> all;
  if (!misses_.contains(owner)) return all;
  const Misses& misses = misses_.at(owner);
  if (!misses.unknown_hosts.empty()) {
    all.push_back(
        fmt::format("{} asked for the unknown host {} (list it under the 'names' of a database, or of a "
                    "program that stands in for it)",
                    owner, fmt::join(mapped(misses.unknown_hosts, in_quotes), ", ")));
  }
  for (const int32_t port : misses.local_ports) {
    if (const std::string advice = advice_on_port(owner, port); !advice.empty())
      all.push_back(fmt::format("{} connected to localhost:{}, where nothing listens ({})", owner, port, advice));
  }
  return all;
}

void Guests::report(RunResult& result) const {
  auto next = result.problems.begin();
  for (auto [owner, words] : offences_) {
    for (const std::string& miss : misses_of(owner)) words += "; " + miss;
    next = result.problems.insert(next, std::move(words)) + 1;
  }
  result.program_failure = first_misdeed_;
  // Libraries probe, so by itself a miss fails nothing.
  for (const auto& [owner, misses] : misses_) {
    if (has_blamed(owner)) continue;
    for (std::string& miss : misses_of(owner)) result.caveats.push_back(std::move(miss));
  }
}

}  // namespace klamm::scenarios
