#include "serve/session.h"

#include <algorithm>

#include "broker/node.h"
#include "serve/bridge.h"
#include "serve/live_step.h"
#include "serve/posted_history.h"
#include "serve/registry_gateway.h"
#include "serve/steps.h"
#include "sim/text/words.h"

namespace klamm::serve {
namespace {

// About what loopback takes.
constexpr sim::LinkQuality served_network{.latency = 20us, .jitter = 10us};
// Of each log directory, unless the scenario states a size. Disks are held in memory.
constexpr int64_t default_disk_bytes = int64_t{1} << 30;

scenarios::Scenario with_bounded_disks(scenarios::Scenario scenario) {
  for (scenarios::ClusterSpec& cluster : scenario.clusters)
    cluster.disk_size = cluster.disk_size.value_or(default_disk_bytes);
  return scenario;
}

bool starts_own_clients(const scenarios::Scenario& scenario) {
  const auto is_timed = [](const scenarios::ClientSpec& client) { return client.start.has_value(); };
  return std::ranges::any_of(scenario.producers, is_timed) || std::ranges::any_of(scenario.consumers, is_timed) ||
         std::ranges::any_of(scenario.mirrors, is_timed);
}

}  // namespace

// One world; a reset makes another.
class Session::ServedRun final : public scenarios::Applications {
 public:
  ServedRun(Session& session, uint64_t seed)
      : session_(session), run_(session.scenario_, {seed, session.options_.log, session.options_.on_event}) {
    world_.network().set_quality(served_network);
    for (const scenarios::ClusterSpec& cluster : scenario_.clusters) {
      for (int32_t id = 1; id <= cluster.brokers; ++id) add_port(cluster.name, id);
    }
    for (const auto* steps : {&scenario_.steps, &scenario_.meanwhile}) {
      for (const scenarios::Step& step : *steps) add_port_for(step);
    }
    run_.start(*this);
    run_.topology().set_serve_hooks(clients_);
    registry_.emplace(run_.topology(), session_.outputs_);
    if (starts_own_clients(scenario_)) steps_.begin();
  }
  // Fibers refer to the members, so they must end first.
  ~ServedRun() override { world_.shut_down(); }

 private:
  friend class Session;

  void add_port(const std::string& cluster, int32_t id) {
    const std::string cluster_id = scenarios::id_of_cluster(cluster);
    const std::string broker = protocol::events::scoped_name(cluster_id, fmt::format("broker-{}", id));
    if (std::ranges::count(ports_, broker, &Destination::broker) > 0) return;
    const protocol::Settings& settings = scenario_.find_cluster(cluster)->settings;
    world_.network().forward(session_.options_.address_of(ports_.size()), {broker, broker::broker_port});
    ports_.push_back({broker, cluster_id, static_cast<size_t>(settings.integer("socket.request.max.bytes")),
                      settings.duration("connections.max.idle.ms"), cluster});
  }

  void add_port_for(const scenarios::Step& step) {
    if (const auto* addition = std::get_if<scenarios::AddBroker>(&step.arguments))
      add_port(addition->cluster, addition->id);
  }

  void begin() {
    if (steps_.has_begun()) return;
    const sim::Duration calendar = world_.calendar();
    world_.set_origin();
    world_.move_calendars(calendar - world_.calendar());
    steps_.begin();
  }

  void meet(sim::Host& client) {
    session_.was_reached_ = true;
    run_.faults().meet(client);
  }

  sim::Instant end() const {
    if (!scenario_.until || !steps_.has_begun()) return sim::Instant::max();
    return world_.origin() + *scenario_.until - clients_.skipped();
  }

  void post_step(const Input& input) {
    try {
      scenarios::Step step = read_live_step(input.bytes.text(), run_);
      const auto has_started = [this](const Destination& port) { return world_.find_host(port.broker) != nullptr; };
      if (step.verb == scenarios::Verb{"add_broker"} && !std::ranges::all_of(ports_, has_started))
        throw scenarios::BadInput{step.place, "an earlier add_broker has yet to fire"};
      add_port_for(step);
      steps_.post(input.connection, std::move(step));
    } catch (const scenarios::BadInput& error) {
      throw Refusal{400, error.what()};
    }
  }

  void take_reports(const Input& input) {
    const std::vector<Report> reports = read_reports(input.bytes.text());
    for (size_t index = 0; index < reports.size(); ++index) {
      const Report& report = reports[index];
      if (report.event != Report::Event::processed) continue;
      const std::string mistake =
          tap_.is_stored(report.id)
              ? clients_.why_no_reader(report.client)
              : fmt::format("no record with the header klamm-id = {} was stored", in_quotes(report.id));
      if (!mistake.empty()) throw Refusal{400, fmt::format("history: item {}: {}", index + 1, mistake)};
    }
    for (const auto& [name, event, id] : reports) {
      sim::Host& client = clients_.reporting(name);
      switch (event) {
        case Report::Event::sent: tap_.report_sent(client, id); break;
        case Report::Event::failed: tap_.report_failed(client, id); break;
        case Report::Event::processed: tap_.report_processed(client, id); break;
      }
    }
    session_.outputs_.push_back({Output::Kind::reply, input.connection, sim::Bytes::copy_of("{}\n"), 200});
  }

  // The real clients are gone, so from here on the world need not keep pace with anything.
  void await_work() override {
    idle_clock_ = world_.now();
    bridge_.hang_up_all();
    tap_.close_consumers();
    steps_.cut_short();
    steps_.answer();
  }

  void await_exits() override {
    if (scenario_.until) return;
    const auto has_closed = [this](const scenarios::ProducerSpec& spec) {
      return !world_.find_host(spec.name)->running();
    };
    simulation_.heal_all();
    simulation_.run_until([&] { return std::ranges::all_of(scenario_.producers, has_closed); }, scenario_.settle);
  }

  void report(scenarios::RunResult& result, check::Settled settled) override {
    // Not that of the world, which each reset changes.
    result.seed = session_.options_.seed;
    logins_.report(result, settled);
    if (settled == check::Settled::no) return;
    auto place = result.problems.begin();
    for (const std::string& id : clients_.never_seen()) {
      place = 1 + result.problems.insert(
                      place, fmt::format("a step names {}, but no client had that client.id", in_quotes(id)));
    }
  }

  Session& session_;
  scenarios::Run run_;
  const scenarios::Scenario& scenario_ = run_.scenario();
  world::Simulation& simulation_ = run_.simulation();
  sim::World& world_ = simulation_.world();
  wire::WireTap tap_{world_, simulation_.history(), check::Source::wire, wire::header_id};
  RealClients clients_{simulation_, tap_, [this](sim::Host& client) { meet(client); }};
  scenarios::LoginWatch logins_{scenario_, simulation_};
  Bridge bridge_{simulation_, clients_, tap_, logins_, session_.outputs_, [this] { begin(); }};
  std::vector<Destination> ports_;
  // Once it has settled the world stands still, and this keeps the time of the inputs in its place.
  std::optional<sim::Instant> idle_clock_;
  std::optional<RegistryGateway> registry_;
  Steps steps_{run_, session_.outputs_};
};

Session::Session(scenarios::Scenario scenario, SessionOptions options)
    : scenario_(with_bounded_disks(std::move(scenario))),
      options_(std::move(options)),
      served_(std::make_unique<ServedRun>(*this, options_.seed)) {}

Session::~Session() = default;

sim::Instant Session::now() const { return served_->idle_clock_.value_or(served_->world_.now()); }

sim::Instant Session::next_due() {
  const sim::Instant end = std::max(served_->end(), now());
  if (served_->idle_clock_) return end;
  return std::min({served_->world_.next_due(), served_->simulation_.agenda().next_time(), end});
}

void Session::advance(sim::Instant to) {
  if (served_->idle_clock_) {
    served_->idle_clock_ = std::max(now(), to);
    return;
  }
  served_->run_.advance(nullptr, to);
  served_->steps_.answer();
}

void Session::apply(const Input& input) {
  advance(input.at);
  try {
    if (served_->idle_clock_) {
      apply_to_settled(input);
    } else {
      apply_to_running(input);
    }
  } catch (const Refusal& refusal) {
    outputs_.push_back({Output::Kind::reply, input.connection, sim::Bytes::copy_of(refusal.json()), refusal.status});
  }
  if (input.kind == Input::Kind::finish && !input.bytes.empty())
    result_.problems.emplace(result_.problems.begin(), input.bytes.text());
  // Takes a step that is due at once.
  advance(now());
}

void Session::apply_to_running(const Input& input) {
  using Kind = Input::Kind;
  switch (input.kind) {
    case Kind::connect:
      if (input.number < 0 || input.number >= std::ssize(served_->ports_)) {
        outputs_.push_back({Output::Kind::reset, input.connection});
      } else {
        served_->bridge_.connect(input.connection, served_->ports_[input.number]);
      }
      break;
    case Kind::bytes: served_->bridge_.take(input.connection, input.bytes); break;
    case Kind::hang_up: served_->bridge_.hang_up(input.connection); break;
    case Kind::certified: served_->bridge_.certify(input.connection, input.bytes.text()); break;
    case Kind::turned_away:
      was_reached_ = true;
      served_->bridge_.note_refusal(input.connection, static_cast<protocol::events::LoginFault>(input.number),
                                    std::string{input.bytes.text()});
      break;
    case Kind::step: served_->post_step(input); break;
    case Kind::history: served_->take_reports(input); break;
    case Kind::registry:
      was_reached_ = true;
      served_->registry_->ask(input.connection, std::string{input.bytes.text()});
      break;
    case Kind::inspect: result_ = served_->run_.result_so_far(); break;
    case Kind::calendar: served_->world_.move_calendars(sim::Duration{input.number}); break;
    case Kind::reset: reset(); break;
    case Kind::settle:
    case Kind::finish: result_ = served_->run_.finish(); break;
    case Kind::drawn: mark_drawn(input); break;
  }
}

void Session::apply_to_settled(const Input& input) {
  using Kind = Input::Kind;
  switch (input.kind) {
    case Kind::connect: outputs_.push_back({Output::Kind::reset, input.connection}); break;
    case Kind::step:
    case Kind::history:
    case Kind::registry: throw Refusal{409, "the run has finished; POST /reset starts another"};
    case Kind::reset: reset(); break;
    default: break;
  }
}

void Session::reset() {
  served_->bridge_.hang_up_all();
  served_.reset();
  // With other ids for its topics, so that no client takes the new cluster for the old.
  served_ = std::make_unique<ServedRun>(*this, options_.seed + ++resets_);
}

void Session::mark_drawn(const Input& input) {
  const auto mark_last = [](std::vector<scenarios::Step>& steps, int64_t count) {
    for (auto step = steps.rbegin(); step != steps.rend() && count-- > 0; ++step) step->drawn = true;
  };
  scenario_.faults_are_drawn = true;
  mark_last(scenario_.steps, input.number);
  mark_last(scenario_.meanwhile, input.connection);
}

Outputs Session::take_outputs() { return std::exchange(outputs_, {}); }

std::vector<size_t> Session::bootstrap_places(std::string_view cluster) const {
  std::vector<size_t> places;
  for (const sim::Host* broker : served_->simulation_.cluster(cluster).brokers())
    places.push_back(std::ranges::find(served_->ports_, broker->name(), &Destination::broker) -
                     served_->ports_.begin());
  return places;
}

const scenarios::ClusterSpec* Session::cluster_at(size_t place) const {
  return place < served_->ports_.size() ? scenario_.find_cluster(served_->ports_[place].cluster) : nullptr;
}

bool Session::refuses_connections(size_t place) const {
  const sim::Host* broker =
      place < served_->ports_.size() ? served_->world_.find_host(served_->ports_[place].broker) : nullptr;
  return broker == nullptr || served_->idle_clock_ ||
         served_->world_.network().refuses(broker->id(), broker::broker_port);
}

bool Session::is_congested(int64_t connection) const { return served_->bridge_.is_congested(connection); }

bool Session::is_over() const { return now() >= served_->end(); }

const check::History& Session::history() const { return served_->simulation_.history(); }

}  // namespace klamm::serve
