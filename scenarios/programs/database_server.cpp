#include "scenarios/programs/database_server.h"

#include <filesystem>

#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

// For a server whose settings keep it from saying that it is ready.
constexpr sim::Duration longest_silence = 10s;
constexpr size_t longest_complaint = 300;

}  // namespace

DatabaseProcess::DatabaseProcess(sim::World& world, sim::Host& host, sim::guest::FileSystem& files,
                                 sim::guest::Launch launch, std::string_view input)
    : host_(host),
      program_(std::filesystem::path{launch.arguments.front()}.filename()),
      stop_signal_(launch.stop_signal),
      process_(world, host, files, std::move(launch),
               {.on_line = [this](sim::guest::Stream, std::string_view line) { hear(line); }}),
      task_(host.spawn([this] { run(); })) {
  process_.give_input(input);
  process_.end_input();
}

void DatabaseProcess::run() {
  try {
    status_ = process_.run();
  } catch (const std::runtime_error&) {
    error_ = std::current_exception();
    status_ = -1;
  }
  changed_.notify();
}

void DatabaseProcess::hear(std::string_view line) {
  line = trim(line).substr(0, longest_complaint);
  if (line.empty()) return;
  // Redis quotes a bad setting so, and then says what is wrong with it.
  if (constexpr std::string_view quote = ">>> "; last_line_.starts_with(quote))
    complaint_ = fmt::format("{}: {}", last_line_.substr(quote.size()), line);
  last_line_ = line;
  // The first error is the cause; what follows it only tells of shutting down.
  if (complaint_.empty() && contains_any(line, {"ERROR:", "FATAL:", "PANIC:", "error:"})) complaint_ = line;
  if (contains_any(line, {"system is ready to accept connections", "Ready to accept connections"})) {
    is_ready_ = true;
    complaint_.clear();
    changed_.notify();
  }
}

void DatabaseProcess::fail() const {
  if (error_) std::rethrow_exception(error_);
  const std::string& words = complaint_.empty() ? last_line_ : complaint_;
  throw DatabaseFailure{words.empty() ? fmt::format("{} exits with status {}", program_, *status_) : words};
}

void DatabaseProcess::await_ready() {
  while (!is_ready_ && !status_) {
    if (!changed_.wait_for(longest_silence, sim::TimerKind::deadline) && process_.listens()) return;
  }
  if (!is_ready_) fail();
}

void DatabaseProcess::await_exit() {
  task_.join();
  if (status_ != 0) fail();
}

void DatabaseProcess::shut_down() {
  if (!status_) process_.signal(stop_signal_);
  await_exit();
}

}  // namespace klamm::scenarios
