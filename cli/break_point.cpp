#include "cli/break_point.h"

#include <iostream>

#include "cli/terminal.h"
#include "sim/guest/debugger.h"
#include "sim/text/figures.h"
#include "sim/text/units.h"
#include "sim/text/words.h"

namespace klamm::cli {
namespace {

void hold(const BreakPoint& point, const std::vector<sim::guest::Debuggee>& processes) {
  const std::string moment = fmt::format("{} at {}", in_quotes(point.host), duration_text(point.time));
  if (processes.empty()) throw BadInput({"--break"}, "no program runs on " + moment);
  print_message(fmt::format("The run stands still. To debug {}, attach from another terminal:", moment));
  for (const sim::guest::Debuggee& process : processes)
    print_message(fmt::format("  {}  # {}", shell_command(process.gdb), process.executable));
  print_message("Set breakpoints and 'continue' there. Then press Enter here.");
  std::string line;
  std::getline(std::cin, line);
}

}  // namespace

BreakPoint parse_break_point(const std::string& text) {
  const size_t at = text.rfind('@');
  if (at == std::string::npos || at == 0) throw BadValue("expected HOST@TIME, as in billing@4.5s");
  return {text.substr(0, at), parse_duration(text.substr(at + 1))};
}

scenarios::RunResult run_with(const BreakPoint& point, const scenarios::Scenario& scenario,
                              const scenarios::RunOptions& options) {
  scenarios::Run run{scenario, options};
  run.start();
  bool was_reached = false;
  if (run.simulation().world().find_host(point.host) == nullptr) {
    const std::vector<std::string> hosts = scenario.hosts_called(point.host);
    const std::string advice = hosts.empty() ? "" : "; name " + list_text(hosts, hosts.size(), " or ");
    throw BadInput({"--break"}, fmt::format("there is no host {}{}", in_quotes(point.host), advice));
  }
  run.pause_at(point.time, [&] {
    was_reached = true;
    sim::guest::hold_for_debugger(point.host, [&](const auto& processes) { hold(point, processes); });
  });
  scenarios::RunResult result = scenarios::finish_or_abandon(run);
  if (!was_reached) print_message("--break: the run ended before " + duration_text(point.time));
  return result;
}

}  // namespace klamm::cli
