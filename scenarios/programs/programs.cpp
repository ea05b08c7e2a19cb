#include "scenarios/programs/programs.h"

#include <algorithm>
#include <system_error>

#include "scenarios/programs/guests.h"
#include "scenarios/programs/last_words.h"
#include "scenarios/programs/program_observer.h"
#include "scenarios/programs/quoting.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

using sim::guest::Misdeed;

// One that fails later has found its files.
constexpr sim::Duration time_to_start = 5s;

}  // namespace

struct Programs::Shared {
  Shared(Topology& topology, std::shared_ptr<Guests> all_guests)
      : guests(std::move(all_guests)),
        observer(topology, guests->entrances().logins()),
        until(topology.until()),
        may_exit(expects_exits(topology.scenario())) {}

  std::shared_ptr<Guests> guests;
  ProgramObserver observer;
  std::optional<sim::Instant> until;
  bool may_exit;
};

// What outlasts the restarts of one of a program's hosts.
class Programs::Program {
 public:
  Program(const ProgramSpec& spec, std::shared_ptr<Shared> shared, const std::string& rack)
      : spec_(spec),
        shared_(std::move(shared)),
        launch_(guests_.launch_of(
            spec, rack.empty() ? sim::guest::Variables{} : sim::guest::Variables{{"KLAMM_RACK", rack}})) {}

  void main(sim::Host& host) {
    // It would only do the same again, at the cost of real time.
    if (is_barred_) host.exit("Klamm cannot run it");
    guests_.supervisor().note_start(host);
    const sim::Instant began = host.now();
    std::string reason;
    std::string hint;
    try {
      if (const int status = run_process(host); status != 0) {
        reason = fmt::format("status {}{}", status, last_words());
        if (host.now() - began < time_to_start && !shared_->observer.has_connected(host))
          hint = secrets().masked(hint_on_start(spec_));
        judge_exit(host, reason + hint);
      }
    } catch (const sim::guest::Misbehaviour& misbehaviour) {
      is_barred_ = misbehaviour.misdeed != Misdeed::crash;
      const std::string deed = misbehaviour.what() + (is_barred_ ? advice_on(misbehaviour) : last_words());
      reason = "it " + (is_supervised() ? deed : misbehaviour.what());
      if (is_barred_) guests_.supervisor().abandon(host);
      if (is_barred_ || !is_supervised()) blame(host, misbehaviour.misdeed, deed);
    } catch (const std::system_error& error) {
      reason = error.what();
      guests_.supervisor().abandon(host);
      blame(host, Misdeed::crash, "cannot start: " + reason);
    }
    guests_.supervisor().note_exit(host, !reason.empty(), reason.empty() ? "status 0" + last_words() : reason + hint);
    if (!reason.empty()) host.exit(reason);
  }

 private:
  static std::string advice_on(const sim::guest::Misbehaviour& misbehaviour) {
    if (misbehaviour.misdeed == Misdeed::spin || misbehaviour.misdeed == Misdeed::flood) return "";
    return "; 'klamm serve' takes any client, in real time";
  }

  bool is_supervised() const { return spec_.restart != ProgramSpec::Restart::never; }

  const Secrets& secrets() const { return shared_->observer.transcript()->secrets(); }

  // Many a service logs its errors to standard output.
  std::string last_words() const {
    const std::string line = quotable((last_error_.empty() ? last_output_ : last_error_).best(), secrets());
    return line.empty() ? "" : fmt::format(", after \"{}\"", line);
  }

  void judge_exit(const sim::Host& host, const std::string& reason) {
    if (host.stop_requested() || is_supervised()) return;
    if (!shared_->observer.has_connected(host)) {
      blame(host, Misdeed::crash, "ends before it has reached for a broker, with " + reason);
    } else if (!shared_->may_exit) {
      blame(host, Misdeed::crash,
            fmt::format("exits with {}; name 'exits' in 'expect' if it may, or give it a 'restart'", reason));
    }
  }

  int run_process(sim::Host& host) {
    ProgramObserver& observer = shared_->observer;
    last_error_ = {};
    last_output_ = {};
    sim::guest::Hooks hooks = guests_.hooks_of(spec_.name);
    hooks.follow = [&, names = hooks.names](const sim::Socket& socket, int32_t port) {
      return guests_.entrances().follow(host, socket, port, names, observer.follow(host, socket));
    };
    hooks.on_line = [&](sim::guest::Stream stream, std::string_view line) {
      if (stream == sim::guest::Stream::out) observer.printed(host, line);
      (stream == sim::guest::Stream::out ? last_output_ : last_error_).hear(line, host.now());
    };
    const std::shared_ptr<sim::guest::Process> process = guests_.make_process(host, launch_, std::move(hooks));
    const sim::Task feeder = host.spawn([&] { feed(host, *process); });
    return process->run();
  }

  // A restarted program goes on with the next record. One that is told to stop gets no more.
  void feed(sim::Host& host, sim::guest::Process& process) {
    if (!input_began_) input_began_ = host.now();
    while (spec_.input && fed_ < spec_.input->count && !host.stop_requested()) {
      const sim::Duration wait = *input_began_ + fed_ * spec_.input->every - host.now();
      if (shared_->until && host.now() + std::max<sim::Duration>(wait, 0s) > *shared_->until) break;
      if (wait > 0s && host.stop_signal().wait_for(wait, sim::TimerKind::deadline)) break;
      if (!process.await_room_for_input()) break;
      const std::string id = fmt::format("{}-{}", spec_.name, ++fed_);
      process.give_input(fmt::format("{:<{}}\n", id, std::max<int64_t>(spec_.input->size, 1)));
      shared_->observer.given(host, id);
    }
    process.end_input();
  }

  void blame(const sim::Host& host, Misdeed misdeed, const std::string& deed) {
    guests_.blame(spec_.name, host, spec_.place, misdeed, deed);
  }

  const ProgramSpec& spec_;
  std::shared_ptr<Shared> shared_;
  Guests& guests_ = *shared_->guests;
  sim::guest::Launch launch_;
  std::optional<sim::Instant> input_began_;
  int64_t fed_ = 0;
  LastWords last_error_;
  LastWords last_output_;
  bool is_barred_ = false;
};

Programs::Programs(Topology& topology, const std::shared_ptr<Guests>& guests) {
  for (const ProgramSpec& spec : topology.scenario().programs) {
    if (!shared_) shared_ = std::make_shared<Shared>(topology, guests);
    try {
      add(topology, spec);
    } catch (const std::system_error& error) {
      throw BadInput{spec.place, fmt::format("cannot make a working folder: {}", error.what())};
    }
  }
}

void Programs::add(Topology& topology, const ProgramSpec& spec) {
  std::vector<std::pair<std::string, sim::Host::Main>> processes;
  for (const std::string& name : spec.host_names()) {
    // The world keeps each host's function after the topology is gone, so they share in what they use.
    const auto program = std::make_shared<Program>(spec, shared_, rack_of(spec.racks, processes.size() + 1));
    processes.emplace_back(name, [program](sim::Host& host) { program->main(host); });
  }
  check::ClientDeclaration declaration{.topics = spec.topics};
  if (!spec.group.empty()) declaration.group = protocol::events::scoped_name(id_of_cluster(spec.cluster), spec.group);
  topology.add_client(spec, std::move(declaration), processes);

  Guests& guests = *shared_->guests;
  for (sim::Host* host : topology.resolve({{Target::Kind::client, spec.name}})) {
    hosts_.push_back(host);
    // A fault may hit its disk before it starts.
    guests.files_of(*host);
    shared_->observer.watch(*host, spec);
    if (spec.restart == ProgramSpec::Restart::never) continue;
    guests.supervisor().watch(*host,
                              {.after_success = spec.restart == ProgramSpec::Restart::always, .after_kill = true},
                              [&guests, &spec, host](const std::string& deed) {
                                guests.blame(spec.name, *host, spec.place, Misdeed::crash, deed);
                              });
  }
}

const sim::Host* Programs::yet_to_read() const { return shared_ ? shared_->observer.yet_to_read() : nullptr; }

std::shared_ptr<Transcript> Programs::transcript() const { return shared_ ? shared_->observer.transcript() : nullptr; }

bool Programs::is_alive(const sim::Host& host) const {
  return host.running() || (shared_ && shared_->guests->supervisor().will_start(host));
}

bool Programs::is_service(const sim::Host& host) const {
  const auto process = shared_->guests->process_of(host);
  return process && (shared_->observer.has_joined(host) || process->listens());
}

bool Programs::reached_for_no_broker() const {
  return std::ranges::none_of(hosts_, [this](const sim::Host* host) { return shared_->observer.has_connected(*host); });
}

void Programs::report(RunResult& result) const {
  if (!shared_) return;
  if (!shared_->guests->has_blamed()) {
    const std::vector<std::string> own = shared_->observer.reading_problems();
    result.problems.insert(result.problems.begin(), own.begin(), own.end());
  }
  for (const std::string& name : shared_->observer.unjudged_readers())
    result.caveats.push_back(fmt::format("what {} read is not judged, as it has no 'group'", name));
}

}  // namespace klamm::scenarios
