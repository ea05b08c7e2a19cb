#include "search/player.h"

#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

#include "scenarios/file/writer.h"
#include "sim/guest/snapshot.h"

namespace klamm::search {
namespace {

using scenarios::Scenario;

// The first byte of what a copy leaves.
enum class Ending : char { read = 'r', refused = 'b', defect = 'd' };

// All that bears on the run until its start-up is over.
std::string start_up_text(Scenario plan) {
  const bool may_exit = scenarios::expects_exits(plan);
  plan.about.clear();
  plan.seed.reset();
  plan.meanwhile.clear();
  plan.expect.clear();
  if (may_exit) plan.expect.push_back({.quantity = {.name = "exits"}});
  return scenarios::write_scenario(plan);
}

// A file in memory, which takes a text of any length without a reader.
class Mailbox {
 public:
  Mailbox() : file_(memfd_create("klamm-result", MFD_CLOEXEC)) {
    if (file_ < 0) throw std::system_error{errno, std::generic_category(), "memfd_create"};
  }
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;
  ~Mailbox() { close(file_); }

  [[nodiscard]] bool put(const std::string& text) const {
    return pwrite(file_, text.data(), text.size(), 0) == std::ssize(text);
  }

  std::string take() const {
    std::string text(lseek(file_, 0, SEEK_END), '\0');
    if (pread(file_, text.data(), text.size(), 0) != std::ssize(text))
      throw std::system_error{errno, std::generic_category(), "pread"};
    return text;
  }

 private:
  int file_;
};

[[noreturn]] void die_as(int status) {
  if (WIFSIGNALED(status)) {
    std::signal(WTERMSIG(status), SIG_DFL);
    std::raise(WTERMSIG(status));
  }
  _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 1);
}

scenarios::RunOptions options_for(const Scenario& plan, sim::LogLevel log, Probes& probes) {
  return {.seed = *plan.seed, .log = log, .on_event = [&probes](const sim::Event& event, const sim::World& /*world*/) {
            probes.observe(event);
          }};
}

}  // namespace

class Player::Snapshot {
 public:
  Snapshot(Scenario plan, sim::LogLevel log)
      : scenario_(std::move(plan)), run_(scenario_, options_for(scenario_, log, probes_)) {
    run_.start();
  }

  // False if the run cannot get that far.
  bool reach() try {
    run_.await_start_up();
    return true;
  } catch (const sim::BudgetExhausted&) {
    return false;
  }

  bool serves(const Scenario& plan) const { return start_up_text(scenario_) == start_up_text(plan); }

  // In a copy. Its run has yet to look at what the plan changes.
  std::string finish_as(const Scenario& plan, const Reading& read) try {
    scenario_.meanwhile = plan.meanwhile;
    scenario_.expect = plan.expect;
    scenario_.faults_are_drawn = plan.faults_are_drawn;
    run_.set_seed(*plan.seed);
    return static_cast<char>(Ending::read) + read(scenarios::finish_or_abandon(run_), probes_);
  } catch (const scenarios::BadInput& refusal) {
    return static_cast<char>(Ending::refused) + std::string{refusal.what()};
  } catch (const sim::Defect& defect) {
    return static_cast<char>(Ending::defect) + without_host(defect);
  }

 private:
  Scenario scenario_;
  Probes probes_;
  scenarios::Run run_;
};

Player::Player(sim::LogLevel log) : log_(log) {}
Player::~Player() = default;

void Player::forget() { snapshot_.reset(); }

std::string Player::play(const Scenario& plan, const Reading& read) {
  if (snapshot_ && !snapshot_->serves(plan)) forget();
  if (!snapshot_ && is_played_from_a_snapshot(plan)) {
    auto fresh = std::make_unique<Snapshot>(plan, log_);
    if (fresh->reach()) snapshot_ = std::move(fresh);
  }
  if (!snapshot_) {
    Probes probes;
    const scenarios::RunResult result = scenarios::run_scenario(plan, options_for(plan, log_, probes));
    return read(result, probes);
  }

  const Mailbox mailbox;
  itimerval cpu_left{};
  getitimer(ITIMER_PROF, &cpu_left);
  const int status = sim::guest::run_in_copy([&] {
    setitimer(ITIMER_PROF, &cpu_left, nullptr);
    return mailbox.put(snapshot_->finish_as(plan, read)) ? 0 : 1;
  });
  if (status != 0) {
    forget();
    die_as(status);
  }
  std::string text = mailbox.take();
  const auto ending = static_cast<Ending>(text.at(0));
  text.erase(0, 1);
  if (ending == Ending::refused) throw scenarios::BadInput{{}, text};
  if (ending == Ending::defect) throw sim::Defect{text};
  return text;
}

bool is_played_from_a_snapshot(const Scenario& plan) { return plan.start_up && plan.has_real_processes(); }

}  // namespace klamm::search
