// klamm serve [SCENARIO] [-- COMMAND...]
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "cli/crash_guard.h"
#include "cli/inputs.h"
#include "cli/process.h"
#include "cli/serve/arguments.h"
#include "cli/serve/outcome.h"
#include "cli/terminal.h"
#include "reports/json.h"
#include "search/plan.h"
#include "serve/command.h"
#include "serve/server.h"
#include "sim/text/units.h"
#include "sim/text/words.h"

namespace klamm::cli {
namespace {

bool is_wildcard(std::string_view address) { return address == "0.0.0.0" || address == "::"; }

scenarios::Scenario served_scenario(const ServeArguments& arguments) {
  scenarios::Overrides overrides = arguments.overrides;
  overrides.served = true;
  // So that `programs` get the refusal below, and no advice to add a flag.
  overrides.allow_exec = true;
  if (!arguments.scenario.empty()) return read_input(arguments.scenario, overrides).reading.scenario;
  scenarios::ParsedScenario reading = scenarios::read_scenario("{}", "serve", overrides);
  for (const std::string& warning : reading.warnings) print_message(warning);
  return std::move(reading.scenario);
}

std::string ready_line(const serve::Server& server, const scenarios::Scenario& scenario) {
  std::string line =
      fmt::format("ready bootstrap={} http={}", server.bootstrap(scenario.clusters.front().name), server.url());
  for (const scenarios::ClusterSpec& cluster : scenario.clusters) {
    if (!cluster.name.empty()) line += fmt::format(" bootstrap.{}={}", cluster.name, server.bootstrap(cluster.name));
  }
  for (const auto& [variable, path] : server.files())
    line += fmt::format(" {}={}", serve::key_of_variable(variable), path);
  return line + "\n";
}

// Returns what went wrong with the command, if anything.
std::string serve_to_the_end(serve::Server& server, std::optional<serve::Command>& command) {
  while (true) {
    const int signal = server.serve();
    if (command && command->outcome()) return *command->outcome();
    if (signal == SIGCHLD) continue;
    if (!command) return {};
    if (signal == 0) return "the command was still running when 'until' came";
    // It is served meanwhile, so that its clients can close cleanly.
    command->interrupt(signal);
  }
}

}  // namespace

void parse_listen(const std::string& text, serve::Ports& ports) {
  const auto [host, port] = sim::live::split_port(text);
  ports.listen = sim::live::literal_address(lower_case(host) == "localhost" ? "127.0.0.1" : host);
  if (ports.listen.empty() || !port.empty())
    throw BadValue("expected an IP address with no port, such as 0.0.0.0; --port gives the port");
}

void parse_advertise(const std::string& text, serve::Ports& ports) {
  const auto [host, port] = sim::live::split_port(text);
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || std::strchr(".-_", letter); };
  const std::string literal = sim::live::literal_address(host);
  constexpr size_t longest_host_name = 253;
  if (host.empty() || host.size() > longest_host_name || is_wildcard(literal) ||
      (literal.empty() && !std::ranges::all_of(host, is_plain)))
    throw BadValue("expected the HOST or HOST:PORT by which clients reach the first broker");
  ports.advertised_host = host;
  if (port.empty()) return;
  const int64_t number = parse_integer(port);
  if (number < 1 || number > UINT16_MAX) throw BadValue("a port is from 1 to the limit of 65535");
  ports.advertised_port = static_cast<uint16_t>(number);
}

Status serve_command(const ServeArguments& arguments) {
  if (is_wildcard(arguments.ports.listen) && arguments.ports.advertised_host.empty())
    throw BadInput({"--listen"}, "say with --advertise by which name clients reach this machine");
  const scenarios::Scenario stated = served_scenario(arguments);
  if (!stated.programs.empty())
    throw BadInput(stated.programs.front().place, "'programs' are not supported here; give a command after --");
  if (stated.executes())
    throw BadInput(place_of_execution(stated), "'databases' and 'checks' are not supported here; use 'klamm run'");
  const uint64_t seed = arguments.seed.value_or(stated.seed.value_or(1));
  const scenarios::Scenario scenario = search::plan_faults(stated, seed);
  Outcome outcome{arguments, arguments.export_to, arguments.record, arguments.scenario};
  std::optional<OutputFile> recording = open_if_asked(arguments.record);
  const std::string replay = recording ? shell_command({"klamm", "replay", *arguments.record}) : "";

  const CrashGuard guard{"klamm serve"};
  serve::ServerOptions options{seed, arguments.ports, arguments.log,
                               [](const scenarios::RunResult& result) { return reports::json_report({&result, 1}); },
                               ending_signals()};
  options.signals.push_back(SIGCHLD);
  if (recording) options.record = [&](std::string_view piece) { recording->write(piece); };
  serve::Server server{scenario, std::move(options)};
  std::FILE* const announcements = outcome.is_quiet() ? stderr : stdout;
  print(announcements, ready_line(server, scenario));
  std::fflush(announcements);
  std::optional<serve::Command> command;
  if (!arguments.command.empty()) {
    std::vector variables{"KAFKA_BOOTSTRAP_SERVERS=" + server.bootstrap(scenario.clusters.front().name),
                          "KLAMM_URL=" + server.url()};
    for (const auto& [variable, path] : server.files()) variables.push_back(fmt::format("{}={}", variable, path));
    command.emplace(arguments.command, std::move(variables), outcome.is_quiet());
  }
  try {
    std::string failure = serve_to_the_end(server, command);
    server.finish([&]() -> std::string {
      if (!failure.empty() || !command || server.session().was_reached()) return failure;
      return "the command reached neither a broker nor the registry; its clients must connect to "
             "$KAFKA_BOOTSTRAP_SERVERS or $KLAMM_URL";
    });
  } catch (const BadInput&) {
    throw;
  } catch (const std::exception& error) {
    server.record_defect();
    if (recording) recording->commit();
    print(stderr, defect_text(error.what(), recording ? replay : "klamm serve --record FILE, then klamm replay FILE"));
    return Status::defect;
  }
  if (recording) recording->commit();
  return outcome.report(server.session(), server.wall_seconds(), replay);
}

}  // namespace klamm::cli
