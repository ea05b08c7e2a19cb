#include "serve/server.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <system_error>

#include "scenarios/file/writer.h"
#include "scenarios/model/spellings.h"
#include "serve/recording.h"
#include "sim/text/words.h"

namespace klamm::serve {
namespace {

using Kind = Input::Kind;
using sim::live::News;

// The world may be this far ahead of the wall clock, so that a request is replicated and answered without a sleep.
constexpr sim::Duration longest_lead = 500us;
// If Klamm itself was held up for longer, its world stood still: else sessions would expire over unread heartbeats.
constexpr sim::Duration longest_lag = 1s;
// At the end, what is in the kernel's buffers is read until there is a pause, or for this long.
constexpr sim::Duration drain_pause = 10ms;
constexpr sim::Duration longest_drain = 2s;

struct Route {
  std::string_view method;
  std::string_view path;
  Kind kind;
};
constexpr Route routes[] = {{"POST", "/steps", Kind::step},
                            {"POST", "/history", Kind::history},
                            {"GET", "/result", Kind::inspect},
                            {"POST", "/finish", Kind::settle},
                            {"POST", "/reset", Kind::reset}};
constexpr std::string_view registry_paths[] = {"/subjects", "/schemas", "/config", "/compatibility", "/mode"};

template <class Span>
sim::Duration in_microseconds(Span span) {
  return std::chrono::duration_cast<sim::Duration>(span);
}

}  // namespace

std::string key_of_variable(std::string_view variable) { return lower_case(variable.substr(variable.find('_') + 1)); }

Server::Server(const scenarios::Scenario& scenario, ServerOptions options)
    : options_(std::move(options)),
      sockets_(options_.ports.listen, options_.signals),
      http_(sockets_, options_.ports.advertised_host),
      entrances_(scenario, options_.ports, sockets_) {
  if (options_.record)
    options_.record(recorded_start(KLAMM_VERSION, scenarios::write_scenario(scenario), options_.seed));
  session_.emplace(scenario,
                   SessionOptions{options_.seed, [this](size_t place) { return address_of(place); }, options_.log});
  http_port_ = open_port(options_.ports.http_port.value_or(std::max(options_.ports.port - 2, 0)), "--http-port");
  // The scenario's text, which is what a recording holds, does not say this.
  if (scenario.faults_are_drawn) {
    apply({.kind = Kind::drawn,
           .connection = std::ranges::count_if(scenario.meanwhile, &scenarios::Step::drawn),
           .number = std::ranges::count_if(scenario.steps, &scenarios::Step::drawn)});
  }
  epoch_ = WallClock::now() - session_->now().time_since_epoch();
  follow_wall_clock();
  deliver();
}

uint16_t Server::open_port(int number, std::string_view flag) {
  const scenarios::Place place{std::string{flag}};
  if (number > UINT16_MAX) throw scenarios::BadInput(place, fmt::format("port {} is past the limit of 65535", number));
  try {
    return sockets_.open_port(static_cast<uint16_t>(number));
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::address_in_use)
      throw scenarios::BadInput(place, fmt::format("port {} is in use; choose another, or 0 for free ones", number));
    throw scenarios::BadInput(
        place, fmt::format("cannot listen on {}: {}", sim::live::with_port(options_.ports.listen, number),
                           error.code().message()));
  }
}

sim::Address Server::address_of(size_t place) {
  if (place < addresses_.size()) return addresses_[place];
  const auto offset = static_cast<int>(place);
  if (options_.ports.advertised_port.value_or(0) + offset > UINT16_MAX)
    throw scenarios::BadInput({"--advertise"}, "the last broker's port is past the limit of 65535");
  broker_ports_.push_back(open_port(options_.ports.port == 0 ? 0 : options_.ports.port + offset, "--port"));
  addresses_.push_back(
      {options_.ports.advertised_host.empty() ? options_.ports.listen : options_.ports.advertised_host,
       options_.ports.advertised_port ? *options_.ports.advertised_port + offset : broker_ports_.back()});
  if (options_.record) options_.record(recorded_address(addresses_.back()));
  return addresses_.back();
}

std::string Server::bootstrap(std::string_view cluster) const {
  std::string list;
  for (const size_t place : session_->bootstrap_places(cluster))
    list += (list.empty() ? "" : ",") + sim::live::with_port(addresses_[place].host, addresses_[place].port);
  return list;
}

std::string Server::url() const {
  const std::string& listen = options_.ports.listen;
  return "http://" + sim::live::with_port(listen == "0.0.0.0" ? "127.0.0.1"
                                          : listen == "::"    ? "::1"
                                                              : listen,
                                          http_port_);
}

sim::Instant Server::wall_time() const { return sim::Instant{in_microseconds(WallClock::now() - epoch_)}; }

// Brokers refuse records from the future, so their calendars must follow the real one, across a suspend too.
void Server::follow_wall_clock() {
  const sim::Instant due = std::max(session_->next_due(), session_->now());
  if (wall_time() - longest_lag > due) epoch_ += wall_time() - due;
  session_->advance(heading_for_ = wall_time());

  const sim::Duration offset =
      in_microseconds(std::chrono::system_clock::now().time_since_epoch()) - wall_time().time_since_epoch();
  if (calendar_offset_ == 0s)
    calendar_offset_ = session_->history().world().calendar() - session_->now().time_since_epoch();
  if (std::chrono::abs(offset - calendar_offset_) < longest_lag) return;
  apply({.kind = Kind::calendar, .number = (offset - calendar_offset_).count()});
  calendar_offset_ = offset;
}

int Server::serve() {
  while (signals_.empty() && !session_->is_over()) {
    turn(1min);
    if (finishing_.empty()) continue;
    drain();
    apply({.kind = Kind::settle});
    answer_finishing();
  }
  if (signals_.empty()) return 0;
  const int signal = signals_.front();
  signals_.erase(signals_.begin());
  return signal;
}

bool Server::turn(sim::Duration longest_wait) {
  // These were pipelined behind a POST /finish.
  for (const sim::live::HttpRequest& request : http_.requests()) {
    route(request);
    longest_wait = 0s;
  }
  const sim::Instant now = wall_time();
  const std::vector<News> news = sockets_.wait(std::min(session_->next_due(), now + longest_wait) - now);
  follow_wall_clock();
  for (const News& each : news) take(each);
  // A response lets a pipelined request through.
  std::vector<sim::live::HttpRequest> requests = http_.requests();
  do {
    for (const sim::live::HttpRequest& request : requests) route(request);
    const sim::Instant horizon = wall_time() + longest_lead;
    for (sim::Instant due = session_->next_due(); due < horizon && !session_->is_over(); due = session_->next_due())
      session_->advance(heading_for_ = std::max(due, session_->now()) + 1us);
    deliver();
    requests = http_.requests();
  } while (!requests.empty());
  return !news.empty();
}

void Server::take(const News& news) {
  if (news.kind == News::Kind::signal) return signals_.push_back(static_cast<int>(news.id));
  if (news.port == http_port_) return http_.take(news);
  if (news.kind == News::Kind::connected) {
    const int64_t place = std::ranges::find(broker_ports_, news.port) - broker_ports_.begin();
    if (const scenarios::ClusterSpec* cluster = session_->cluster_at(place)) entrances_.open(news.id, *cluster);
    apply({.kind = Kind::connect, .connection = news.id, .number = place});
  } else {
    const bool has_closed = news.kind == News::Kind::closed;
    for (Input& input : has_closed ? entrances_.hang_up(news.id) : entrances_.take(news.id, news.bytes))
      apply(std::move(input));
    if (has_closed) return;
  }
  unread_.insert(news.id);
}

void Server::route(const sim::live::HttpRequest& request) {
  const int64_t connection = request.connection;
  const auto refuse = [&](int status, const std::string& cause) {
    http_.respond(connection, {status, Refusal{status, cause}.json()});
  };
  const std::string path = request.target.substr(0, request.target.find('?'));
  if (std::ranges::count(registry_paths, path.substr(0, path.find('/', 1))) > 0) {
    unanswered_.insert(connection);
    const std::string text = fmt::format("{} {}\n{}", request.method, request.target, request.body);
    return apply({.kind = Kind::registry, .connection = connection, .bytes = sim::Bytes::copy_of(text)});
  }
  if (path == "/security") return request.method == "GET" ? send_files(request) : refuse(405, path + " takes GET");
  const Route* route = std::ranges::find(routes, path, &Route::path);
  if (route == std::end(routes))
    return refuse(404, "unknown path " + in_quotes(path) + suggestion(path, scenarios::words_of(routes, &Route::path)));
  if (request.method != route->method) return refuse(405, fmt::format("{} takes {}", path, route->method));
  if (path != request.target) return refuse(400, path + " takes no query");
  if (route->kind == Kind::settle) return finishing_.push_back(connection);

  apply({.kind = route->kind, .connection = connection, .bytes = sim::Bytes::copy_of(request.body)});
  if (route->kind == Kind::inspect) {
    send_result(connection);
  } else if (route->kind == Kind::reset) {
    epoch_ = WallClock::now() - session_->now().time_since_epoch();
    calendar_offset_ = 0s;
    follow_wall_clock();
    deliver();
    for (const int64_t waiting : std::exchange(unanswered_, {}))
      http_.respond(waiting, {409, Refusal{409, "the cluster was reset"}.json()});
    http_.respond(connection, {200, "{}\n"});
  } else {
    unanswered_.insert(connection);
  }
}

void Server::send_result(int64_t connection) {
  scenarios::RunResult result = session_->result();
  result.wall_seconds = wall_seconds();
  http_.respond(connection, {200, options_.json_of(result)});
}

void Server::send_files(const sim::live::HttpRequest& request) {
  nlohmann::json json = nlohmann::json::object();
  for (const auto& [variable, path] : files()) json[key_of_variable(variable)] = path;
  if (!files().empty()) json["ca"] = entrances_.certificate();
  http_.respond(request.connection, {200, json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n"});
}

void Server::answer_finishing() {
  deliver();
  for (const int64_t connection : std::exchange(finishing_, {})) send_result(connection);
}

void Server::apply(Input input) {
  input.at = heading_for_ = session_->now();
  if (options_.record) options_.record(recorded_input(input));
  has_finished_ = input.kind == Kind::finish;
  session_->apply(input);
  if (options_.record) options_.record(recorded_checkpoint(Checkpoint::of(session_->history().world())));
}

void Server::deliver() {
  using sim::live::Parting;
  // First, so that whoever is told of a kill finds the port closed.
  for (size_t place = 0; place < broker_ports_.size(); ++place)
    sockets_.set_listening(broker_ports_[place], !session_->refuses_connections(place));
  for (Output& output : session_->take_outputs()) {
    switch (output.kind) {
      case Output::Kind::bytes: entrances_.send(output.connection, std::move(output.bytes)); break;
      case Output::Kind::close: entrances_.close(output.connection, Parting::graceful); break;
      case Output::Kind::reset: entrances_.close(output.connection, Parting::reset); break;
      case Output::Kind::reply:
        unanswered_.erase(output.connection);
        http_.respond(output.connection, {output.status, std::string{output.bytes.text()}});
    }
  }
  std::erase_if(unread_, [this](int64_t connection) {
    if (session_->is_congested(connection)) return false;
    sockets_.read_more(connection);
    return true;
  });
}

void Server::drain() {
  const sim::Instant give_up_at = wall_time() + longest_drain;
  for (sim::Instant last_news = wall_time();
       !session_->is_over() && wall_time() < std::min(last_news + drain_pause, give_up_at);) {
    if (turn(drain_pause)) last_news = wall_time();
  }
}

void Server::finish(const std::function<std::string()>& failure) {
  drain();
  apply({.kind = Kind::finish, .bytes = sim::Bytes::copy_of(failure ? failure() : "")});
  answer_finishing();
  const scenarios::RunResult& result = session_->result();
  if (options_.record) options_.record(recorded_end(result.trace_hash, options_.json_of(result)));
}

void Server::record_defect() {
  if (!options_.record) return;
  if (!has_finished_) options_.record(recorded_input({Kind::finish, heading_for_}));
  options_.record(recorded_end(std::nullopt));
}

}  // namespace klamm::serve
