#include "serve/command.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <system_error>
#include <utility>

#include "scenarios/model/place.h"

namespace klamm::serve {
namespace {

// A terminal sends Ctrl-C to the command itself.
bool is_in_foreground() { return tcgetpgrp(STDIN_FILENO) == getpgrp() || tcgetpgrp(STDERR_FILENO) == getpgrp(); }

}  // namespace

Command::Command(const std::vector<std::string>& words, std::vector<std::string> variables, bool output_to_stderr) try {
  const std::vector<std::string> own = variables;
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const auto replaces = [text = std::string_view{*inherited}](const std::string& variable) {
      return text.starts_with(variable.substr(0, variable.find('=') + 1));
    };
    if (std::ranges::none_of(own, replaces)) variables.emplace_back(*inherited);
  }
  // Unlike posix_spawn, a fork can have the command end with a Klamm that is killed.
  int news[2];
  if (pipe2(news, O_CLOEXEC) != 0) throw std::system_error{errno, std::generic_category()};
  process_.emplace(SIGTERM, [&] {
    if (output_to_stderr) dup2(STDERR_FILENO, STDOUT_FILENO);
    execvpe(words.front().c_str(), sim::exec_pointers(words).data(), sim::exec_pointers(variables).data());
    return write(news[1], &errno, sizeof(int)) > 0 ? 127 : 126;
  });
  close(news[1]);
  int error = 0;
  const bool has_failed = read(news[0], &error, sizeof error) > 0;
  close(news[0]);
  if (has_failed) throw std::system_error{error, std::generic_category()};
} catch (const std::system_error& error) {
  throw scenarios::BadInput({words.front()}, "cannot run the command: " + error.code().message());
}

void Command::interrupt(int signal) {
  if (std::exchange(was_interrupted_, true)) {
    process_->send(SIGKILL);
  } else if (signal != SIGINT || !is_in_foreground()) {
    process_->send(signal);
  }
}

std::optional<std::string> Command::outcome() {
  const std::optional<int> status = process_->status();
  if (!status) return std::nullopt;
  if (WIFSIGNALED(*status))
    return fmt::format("the command was ended by signal {} ({})", WTERMSIG(*status), strsignal(WTERMSIG(*status)));
  return WEXITSTATUS(*status) == 0 ? "" : fmt::format("the command exited with status {}", WEXITSTATUS(*status));
}

}  // namespace klamm::serve
