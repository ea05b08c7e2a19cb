#include "serve/command.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <utility>

#include "scenarios/model/place.h"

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

// Gives errno. Unlike posix_spawn, this can have the command end with a Klamm that is killed.
int start(pid_t& pid, const std::vector<std::string>& words, const std::vector<std::string>& variables,
          bool output_to_stderr) {
  int news[2];
  if (pipe2(news, O_CLOEXEC) != 0) return errno;
  pid = fork();
  int error = pid < 0 ? errno : 0;
  if (pid == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (output_to_stderr) dup2(STDERR_FILENO, STDOUT_FILENO);
    execvpe(words.front().c_str(), as_pointers(words).data(), as_pointers(variables).data());
    error = errno;
    _exit(write(news[1], &error, sizeof error) > 0 ? 127 : 126);
  }
  close(news[1]);
  if (pid > 0 && read(news[0], &error, sizeof error) > 0) waitpid(pid, nullptr, 0);
  close(news[0]);
  return error;
}

}  // namespace

Child::Child(const std::vector<std::string>& words, std::vector<std::string> variables, bool output_to_stderr) {
  const std::vector<std::string> own = variables;
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const auto replaces = [text = std::string_view{*inherited}](const std::string& variable) {
      return text.starts_with(variable.substr(0, variable.find('=') + 1));
    };
    if (std::ranges::none_of(own, replaces)) variables.emplace_back(*inherited);
  }
  const int error = start(pid_, words, variables, output_to_stderr);
  if (error != 0)
    throw scenarios::BadInput({words.front()}, fmt::format("cannot run the command: {}", std::strerror(error)));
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
