#include "scenarios/programs/command.h"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "scenarios/model/secrets.h"
#include "sim/guest/executable.h"
#include "sim/guest/launch.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

std::string in_folder_of(const ProgramSpec& program, const std::string& path) {
  return (std::filesystem::path{program.folder} / path).lexically_normal();
}

// A bare word is left alone, so that a folder named as a topic does no harm.
bool is_local_path(const ProgramSpec& program, const std::string& word) {
  std::error_code ignored;
  return word.find_first_of("./") != std::string::npos && std::filesystem::exists(in_folder_of(program, word), ignored);
}

// A whole command may have been written as one word.
std::string shown_name_of(const ProgramSpec& program) {
  Scenario alone;
  alone.programs.push_back(program);
  return Secrets{alone}.masked(program.run.front());
}

}  // namespace

std::string executable_of(const ProgramSpec& program) {
  const std::string& name = program.run.front();
  const auto refusal = [&](const std::string& cause) {
    return BadInput(program.place, fmt::format("cannot run {}: {}", in_quotes(shown_name_of(program)), cause));
  };
  const bool is_bare = name.find('/') == std::string::npos;
  std::string path = is_bare ? sim::guest::find_in_path(name) : "";
  if (path.empty()) path = in_folder_of(program, name);
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) {
    const std::string shown = shown_name_of(program);
    if (const size_t gap = shown.find(' '); gap != std::string::npos) {
      throw refusal(fmt::format("there is no such file; if it is a command, split its words, as in run: [{}, ...]",
                                shown.substr(0, gap)));
    }
    throw refusal(is_bare ? "it is neither in $PATH nor in " + program.folder
                          : "there is no file " + in_folder_of(program, shown));
  }
  if (access(path.c_str(), X_OK) != 0) throw refusal(path + " is not executable");
  if (const std::optional<std::string> why = sim::guest::why_uncontrollable(path)) {
    if (why->starts_with("its #! line")) throw refusal(*why + "; save the script with LF line endings");
    throw refusal(*why + ", so Klamm cannot control it; 'klamm serve' takes any client, in real time");
  }
  if (sim::guest::find_preload_library().empty()) {
    throw refusal(
        "libklamm-preload.so, which exists for x86-64 only, is not where Klamm expects it; set KLAMM_PRELOAD");
  }
  return path;
}

std::string with_variables(std::string text, KnownVariables variables) {
  variables.emplace_back("KLAMM_FOLDER", sim::guest::scenario_path);
  for (const auto& [name, value] : variables) {
    for (const std::string& spelling : {fmt::format("${}", name), fmt::format("${{{}}}", name)}) {
      for (size_t at = 0; (at = text.find(spelling, at)) != std::string::npos;)
        text.replace(at, spelling.size(), value);
    }
  }
  return text;
}

std::vector<std::string> arguments_of(const ProgramSpec& program, const KnownVariables& variables) {
  // Python finds its virtual environment by the first.
  std::vector<std::string> arguments{executable_of(program)};
  if (arguments.front() == in_folder_of(program, program.run.front()))
    arguments.front() = sim::guest::seen_path(program.run.front());
  for (size_t index = 1; index < program.run.size(); ++index) {
    const std::string& word = program.run[index];
    arguments.push_back(is_local_path(program, word) ? sim::guest::seen_path(word) : with_variables(word, variables));
  }
  return arguments;
}

}  // namespace klamm::scenarios
