#include "scenarios/programs/checks.h"

#include <fmt/format.h>

#include <deque>
#include <system_error>

#include "check/history/record_lists.h"
#include "scenarios/programs/quoting.h"
#include "sim/text/figures.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

constexpr size_t most_output_lines = 40;
constexpr size_t longest_output_line = 500;

struct IdList {
  const char* variable;
  const char* file;
  check::Metric metric;
};

constexpr IdList id_lists[] = {{"KLAMM_SENT", "klamm-sent.txt", check::Metric::sent},
                               {"KLAMM_ACKED", "klamm-acked.txt", check::Metric::acked}};

class Check {
 public:
  Check(const CheckSpec& spec, std::shared_ptr<Guests> guests) : spec_(spec), guests_(std::move(guests)) {}

  void main(sim::Host& host) {
    sim::guest::FileSystem& files = guests_->files_of(spec_.in.empty() ? host : *world_.find_host(spec_.in));
    sim::guest::Process::Hooks hooks = guests_->hooks_of(spec_.host_name());
    hooks.follow = [&, names = hooks.names](const sim::Socket& socket, int32_t port) {
      return guests_->entrances().follow(host, socket, port, names, nullptr);
    };
    hooks.on_line = [this](sim::guest::Stream, std::string_view line) { hear(line); };
    try {
      sim::guest::Process process{world_, host, files, guests_->launch_of(spec_, write_ids(files)), std::move(hooks)};
      process.end_input();
      if (const int status = process.run(); status != 0) failure_ = fmt::format("exits with status {}", status);
    } catch (const sim::guest::Misbehaviour& misbehaviour) {
      failure_ = misbehaviour.what();
    } catch (const std::system_error& error) {
      failure_ = fmt::format("cannot start: {}", error.what());
    }
  }

  void give_up() {
    failure_ = fmt::format("has not ended in {} of simulated time, its 'timeout'", span_text(spec_.timeout));
  }

  CheckResult result() const {
    const Secrets secrets{guests_->scenario()};
    const std::vector<std::string> shown =
        mapped(lines_, [&](const std::string& line) { return secrets.masked(line).substr(0, longest_output_line); });
    return {spec_.name, failure_.empty(), fmt::to_string(fmt::join(shown, "\n")), failure_};
  }

 private:
  sim::guest::Variables write_ids(sim::guest::FileSystem& files) const {
    const RecordIds ids{guests_->scenario()};
    sim::guest::Variables variables;
    for (const auto& [variable, file, metric] : id_lists) {
      std::string text;
      for (const std::string& id : record_names(guests_->simulation().history(), metric)) {
        if (ids.first_in(id) == id) text.append(id) += '\n';
      }
      files.write(file, text);
      variables.emplace_back(variable, fmt::format("{}/{}", sim::guest::home_path, file));
    }
    return variables;
  }

  void hear(std::string_view line) {
    if (trim(line).empty()) return;
    lines_.emplace_back(line.substr(0, longest_line_read));
    if (lines_.size() > most_output_lines) lines_.pop_front();
  }

  const CheckSpec& spec_;
  std::shared_ptr<Guests> guests_;
  sim::World& world_ = guests_->simulation().world();
  std::deque<std::string> lines_;
  std::string failure_;
};

}  // namespace

std::vector<CheckResult> run_checks(const std::shared_ptr<Guests>& guests) {
  world::Simulation& simulation = guests->simulation();
  std::vector<CheckResult> results;
  for (const CheckSpec& spec : guests->scenario().checks) {
    const auto check = std::make_shared<Check>(spec, guests);
    sim::Host& host = simulation.world().add_host(spec.host_name(), [check](sim::Host& self) { check->main(self); });
    host.start();
    if (!simulation.run_until([&] { return !host.running(); }, spec.timeout)) {
      host.kill();
      check->give_up();
    }
    results.push_back(check->result());
  }
  return results;
}

}  // namespace klamm::scenarios
