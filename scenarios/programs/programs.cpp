#include "scenarios/programs/programs.h"

#include <algorithm>
#include <system_error>

#include "scenarios/programs/command.h"
#include "scenarios/programs/program_observer.h"
#include "sim/guest/process.h"
#include "sim/guest/surroundings.h"

namespace klamm::scenarios {
namespace {

using sim::guest::Misdeed;

constexpr std::string_view misdeed_words[] = {"crash", "spin", "block", "uncontrolled", "flood"};
constexpr size_t longest_last_words = 200;

}  // namespace

struct Programs::Shared {
  explicit Shared(Topology& topology)
      : world(topology.simulation().world()),
        observer(topology),
        until(topology.until()),
        may_exit(expects_exits(topology.scenario())) {}

  sim::World& world;
  ProgramObserver observer;
  std::optional<sim::Instant> until;
  bool may_exit;
  sim::guest::CorePin pin;
  std::vector<std::string> offences;  // the first of each program
  std::string first_misdeed;
  std::map<sim::HostId, std::weak_ptr<const sim::guest::Process>> processes;
};

// What outlasts a program's restarts.
class Programs::Program {
 public:
  Program(const ProgramSpec& spec, const std::string& servers, std::shared_ptr<Shared> shared)
      : spec_(spec), shared_(std::move(shared)) {
    sim::guest::Variables variables{{"KAFKA_BOOTSTRAP_SERVERS", servers}};
    for (const auto& [name, value] : spec.env) variables.emplace_back(name, with_servers(value, servers));
    launch_ = {.arguments = arguments_of(spec, servers),
               .variables = std::move(variables),
               .folder = spec.folder,
               .watchdog = spec.watchdog};
  }

  void attach(sim::Host& host) { files_.emplace(shared_->world, host); }

  void main(sim::Host& host) {
    // It would only do the same again, at the cost of real time.
    if (is_barred_) host.exit("Klamm cannot run it");
    std::string reason;
    try {
      if (const int status = run_process(host); status != 0) reason = fmt::format("status {}{}", status, last_words_);
      if (!reason.empty() && !host.stop_requested() && !shared_->observer.has_connected(host)) {
        blame(Misdeed::crash, "ends before it has reached for a broker, with " + reason);
      } else if (!reason.empty() && !host.stop_requested() && !shared_->may_exit) {
        blame(Misdeed::crash, fmt::format("exits with {}; name 'exits' in 'expect' if it may", reason));
      }
    } catch (const sim::guest::Misbehaviour& misbehaviour) {
      const bool crashed = misbehaviour.misdeed == Misdeed::crash;
      is_barred_ = !crashed;
      reason = fmt::format("it {}", misbehaviour.what());
      blame(misbehaviour.misdeed, misbehaviour.what() + (crashed ? last_words_ : advice_on(misbehaviour)));
    } catch (const std::system_error& error) {
      reason = error.what();
      blame(Misdeed::crash, "cannot start: " + reason);
    }
    if (!reason.empty()) host.exit(reason);
  }

 private:
  static std::string advice_on(const sim::guest::Misbehaviour& misbehaviour) {
    if (misbehaviour.misdeed == Misdeed::spin || misbehaviour.misdeed == Misdeed::flood) return "";
    return "; 'klamm serve' takes any client, in real time";
  }

  int run_process(sim::Host& host) {
    ProgramObserver& observer = shared_->observer;
    last_words_.clear();
    const auto process = std::make_shared<sim::guest::Process>(
        shared_->world, host, *files_, launch_,
        sim::guest::Process::Hooks{[&](const sim::Socket& socket) { return observer.follow(host, socket); },
                                   [&](sim::guest::Stream stream, std::string_view line) {
                                     if (stream == sim::guest::Stream::out) observer.printed(host, line);
                                     if (stream == sim::guest::Stream::error && !line.empty()) {
                                       last_words_ = fmt::format(", after \"{}\"", line.substr(0, longest_last_words));
                                     }
                                   }});
    shared_->processes[host.id()] = process;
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

  void blame(Misdeed misdeed, const std::string& deed) {
    const sim::World& world = shared_->world;
    const std::string text = fmt::format("at {:.3f} s of seed {}, {} {}", sim::to_seconds(world.now() - world.origin()),
                                         world.seed(), spec_.name, deed);
    if (shared_->offences.empty()) shared_->first_misdeed = misdeed_words[static_cast<size_t>(misdeed)];
    if (!std::exchange(is_blamed_, true)) shared_->offences.push_back(spec_.place.describe(text));
  }

  ProgramSpec spec_;
  std::shared_ptr<Shared> shared_;
  std::optional<sim::guest::FileSystem> files_;
  sim::guest::Launch launch_;
  std::optional<sim::Instant> input_began_;
  int64_t fed_ = 0;
  std::string last_words_;
  bool is_barred_ = false;
  bool is_blamed_ = false;
};

Programs::Programs(Topology& topology) : scenario_(topology.scenario()) {
  for (const ProgramSpec& spec : scenario_.programs) {
    if (!shared_) shared_ = std::make_shared<Shared>(topology);
    try {
      add(topology, spec);
    } catch (const std::system_error& error) {
      throw BadInput{spec.place, fmt::format("cannot make a working folder: {}", error.what())};
    }
  }
}

void Programs::add(Topology& topology, const ProgramSpec& spec) {
  const world::Cluster& cluster = topology.simulation().cluster(spec.cluster);
  const protocol::Settings settings = cluster.client_config(spec.settings, spec.rules, spec.name).settings;
  // The world keeps each host's function after the topology is gone, so they share in what they use.
  const auto program = std::make_shared<Program>(spec, std::string{settings.text("bootstrap.servers")}, shared_);
  check::ClientDeclaration declaration{.topics = spec.topics};
  if (!spec.group.empty()) declaration.group = protocol::events::scoped_name(cluster.id(), spec.group);
  topology.add_client(spec, std::move(declaration), {{spec.name, [program](sim::Host& host) { program->main(host); }}});
  program->attach(*shared_->world.find_host(spec.name));
  shared_->observer.watch(*shared_->world.find_host(spec.name), spec);
}

const sim::Host* Programs::yet_to_read() const { return shared_ ? shared_->observer.yet_to_read() : nullptr; }

bool Programs::is_service(const sim::Host& host) const {
  const auto process = shared_->processes[host.id()].lock();
  return shared_->observer.has_joined(host) || (process && process->listens());
}

bool Programs::reached_for_no_broker() const {
  return std::ranges::none_of(scenario_.programs, [this](const ProgramSpec& spec) {
    return shared_->observer.has_connected(*shared_->world.find_host(spec.name));
  });
}

void Programs::report(RunResult& result) const {
  if (!shared_) return;
  const std::vector<std::string> own =
      shared_->offences.empty() ? shared_->observer.reading_problems() : shared_->offences;
  result.problems.insert(result.problems.begin(), own.begin(), own.end());
  for (const std::string& name : shared_->observer.unjudged_readers())
    result.caveats.push_back(fmt::format("what {} read is not judged, as it has no 'group'", name));
  result.program_failure = shared_->first_misdeed;
}

}  // namespace klamm::scenarios
