#include "cli/serve/child.h"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <utility>

#include "scenarios/script/place.h"

namespace klamm::cli {
namespace {

std::vector<char*> as_pointers(const std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(),
                         [](const std::string& text) { return const_cast<char*>(text.c_str()); });
  return pointers;
}

// A terminal sends Ctrl-C to the command itself.
bool is_in_foreground() { return tcgetpgrp(STDIN_FILENO) == getpgrp() || tcgetpgrp(STDERR_FILENO) == getpgrp(); }

}  // namespace

Child::Child(const std::vector<std::string>& words, std::vector<std::string> variables, bool output_to_stderr) {
  const std::vector<std::string> own = variables;
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const auto replaces = [text = std::string_view{*inherited}](const std::string& variable) {
      return text.starts_with(variable.substr(0, variable.find('=') + 1));
    };
    if (std::ranges::none_of(own, replaces)) variables.emplace_back(*inherited);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (output_to_stderr) posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  const int error = posix_spawnp(&pid_, words.front().c_str(), &actions, nullptr, as_pointers(words).data(),
                                 as_pointers(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw script::BadInput({words.front()}, fmt::format("cannot run the command: {}", std::strerror(error)));
}

Child::~Child() {
  if (outcome()) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Child::interrupt(int signal) {
  if (outcome()) return;
  if (std::exchange(was_interrupted_, true)) {
    kill(pid_, SIGKILL);
  } else if (signal != SIGINT || !is_in_foreground()) {
    kill(pid_, signal);
  }
}

const std::optional<std::string>& Child::outcome() {
  int status = 0;
  if (outcome_ || waitpid(pid_, &status, WNOHANG) != pid_) return outcome_;
  if (WIFSIGNALED(status)) {
    outcome_ = fmt::format("the command was ended by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
  } else {
    outcome_ = WEXITSTATUS(status) == 0 ? "" : fmt::format("the command exited with status {}", WEXITSTATUS(status));
  }
  return outcome_;
}

}  // namespace klamm::cli
