#include "sim/guest/surroundings.h"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <map>

namespace klamm::sim::guest {
namespace {

constexpr uint32_t ordinary_user_id = 1000;
constexpr const char* java_variable = "JAVA_TOOL_OPTIONS";

// Identity hashes and threads' ids would follow the compiler's work. The second compiler costs more than a short run
// gains from it.
std::string java_options() {
  return fmt::format(
      "-XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockExperimentalVMOptions -XX:+UnlockDiagnosticVMOptions "
      "-XX:hashCode=3 -XX:-UseDynamicNumberOfCompilerThreads -XX:-UsePerfData -XX:TieredStopAtLevel=1 "
      "-XX:ArchiveRelocationMode=0 -Djava.io.tmpdir={}",
      home_path);
}

}  // namespace

std::string seen_path(const std::string& relative) {
  return (std::filesystem::path{scenario_path} / relative).lexically_normal();
}

CorePin::CorePin() {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  if (sched_getaffinity(0, sizeof before_, &before_) == 0) sched_setaffinity(0, sizeof one, &one);
}

CorePin::~CorePin() { sched_setaffinity(0, sizeof before_, &before_); }

std::vector<std::string> environment_for(const Launch& launch) {
  const std::string home{home_path};
  std::map<std::string, std::string> variables{{"HOME", home},
                                               {"TMPDIR", home},
                                               {"USER", launch.user},
                                               {"LANG", "C.UTF-8"},
                                               {"TZ", "UTC"},
                                               {"TERM", "dumb"},
                                               {"NO_COLOR", "1"},
                                               {"MALLOC_ARENA_MAX", "1"},
                                               {"PYTHONDONTWRITEBYTECODE", "1"},
                                               {"KLAMM_FOLDER", std::string{scenario_path}},
                                               {"PYENV_DIR", std::string{scenario_path}}};
  // Packages from `pip install --user` are found by the real home.
  if (const char* real = std::getenv("HOME")) variables["PYTHONUSERBASE"] = std::string{real} + "/.local";
  for (const char* name : {"PATH", "LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONUSERBASE", "PYENV_VERSION", "JAVA_HOME"}) {
    if (const char* value = std::getenv(name)) variables[name] = value;
  }
  for (const auto& [name, value] : launch.variables) variables[name] = value;
  variables[java_variable] = fmt::format("{} {}", java_options(), variables[java_variable]);
  // With more, Go's collector spins while it waits for threads that cannot run.
  variables["GOMAXPROCS"] = "1";
  std::vector<std::string> environment;
  environment.reserve(variables.size());
  for (const auto& [name, value] : variables) environment.emplace_back(name).append("=").append(value);
  return environment;
}

uint32_t user_id_of(const Launch& launch) { return launch.user == "root" ? 0 : ordinary_user_id; }

bool is_echo_of_environment(std::string_view line) { return line.starts_with("Picked up JAVA_TOOL_OPTIONS: "); }

}  // namespace klamm::sim::guest
