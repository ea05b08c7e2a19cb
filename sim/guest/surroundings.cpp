#include "sim/guest/surroundings.h"

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <system_error>

namespace klamm::sim::guest {

WorkFolder::WorkFolder()
    : path_(std::filesystem::canonical(std::filesystem::temp_directory_path()) / "klamm-program-XXXXXX") {
  if (!mkdtemp(path_.data())) throw std::system_error{errno, std::generic_category(), path_};
}

WorkFolder::~WorkFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void WorkFolder::clear() const {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator{path_, ignored})
    std::filesystem::remove_all(entry, ignored);
}

CorePin::CorePin() {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  if (sched_getaffinity(0, sizeof before_, &before_) == 0) sched_setaffinity(0, sizeof one, &one);
}

CorePin::~CorePin() { sched_setaffinity(0, sizeof before_, &before_); }

std::vector<std::string> environment_for(const std::string& folder, const Variables& stated) {
  std::map<std::string, std::string> variables{
      {"HOME", folder}, {"TMPDIR", folder}, {"LANG", "C.UTF-8"},       {"TZ", "UTC"},
      {"TERM", "dumb"}, {"NO_COLOR", "1"},  {"MALLOC_ARENA_MAX", "1"}, {"PYTHONDONTWRITEBYTECODE", "1"}};
  // Packages from `pip install --user` are found by the real home.
  if (const char* home = std::getenv("HOME")) variables["PYTHONUSERBASE"] = std::string{home} + "/.local";
  for (const char* name : {"PATH", "LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONUSERBASE"}) {
    if (const char* value = std::getenv(name)) variables[name] = value;
  }
  for (const auto& [name, value] : stated) variables[name] = value;
  std::vector<std::string> environment;
  environment.reserve(variables.size());
  for (const auto& [name, value] : variables) environment.emplace_back(name).append("=").append(value);
  return environment;
}

}  // namespace klamm::sim::guest
