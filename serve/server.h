// The serve room puts a scenario on real ports, for real clients. The Server keeps a Session in step with the wall
// clock, and carries bytes and HTTP requests between it and the sockets. Only the Session's inputs decide what happens,
// so a recording of them replays.
//
//   Server server{scenario, {.ports = {.port = 0}, .json_of = to_json, .signals = {SIGINT}}};
//   print(server.bootstrap(""));
//   server.serve();  // until a signal
//   server.finish();
//   const bool passed = server.session().result().passed();
#pragma once

#include <chrono>
#include <set>

#include "serve/entrances.h"
#include "serve/ports.h"
#include "serve/session.h"
#include "sim/live/http.h"

namespace klamm::serve {

struct ServerOptions {
  uint64_t seed = 1;
  Ports ports;
  sim::LogLevel log = sim::LogLevel::off;
  // A result as GET /result gives it, and a recording keeps it.
  std::function<std::string(const scenarios::RunResult&)> json_of;
  std::vector<int> signals{};  // on which `serve` returns
  // Takes the recording, piece by piece, if one is wanted.
  std::function<void(std::string_view)> record{};
};

// How the ready line and GET /security call a file: ca_file for KLAMM_CA_FILE.
[[nodiscard]] std::string key_of_variable(std::string_view variable);

class Server {
 public:
  // Listens, and returns once clients can connect. Throws scenarios::BadInput.
  Server(const scenarios::Scenario& scenario, ServerOptions options);

  std::string bootstrap(std::string_view cluster) const;
  std::string url() const;
  // KLAMM_CA_FILE and the like, with their paths.
  const std::vector<std::pair<std::string, std::string>>& files() const { return entrances_.variables(); }
  const Session& session() const { return *session_; }
  double wall_seconds() const { return std::chrono::duration<double>(WallClock::now() - began_).count(); }

  // Serves until a signal comes, which it returns, or the scenario's `until`, which gives 0.
  int serve();
  // Takes in what clients have sent by now, and has the run judged. Any text that `failure` then gives fails it.
  void finish(const std::function<std::string()>& failure = {});
  // After a defect: ends the recording so that a replay runs into it too.
  void record_defect();

 private:
  using WallClock = std::chrono::steady_clock;

  uint16_t open_port(int number, std::string_view flag);
  sim::Address address_of(size_t place);
  sim::Instant wall_time() const;
  void follow_wall_clock();
  // Returns whether anything came in.
  bool turn(sim::Duration longest_wait);
  void take(const sim::live::News& news);
  void route(const sim::live::HttpRequest& request);
  void send_result(int64_t connection);
  void send_files(const sim::live::HttpRequest& request);
  // Takes in what is still in the kernel's buffers.
  void drain();
  void answer_finishing();
  void apply(Input input);
  void deliver();

  const ServerOptions options_;
  const WallClock::time_point began_ = WallClock::now();
  sim::live::Sockets sockets_;
  sim::live::HttpServer http_;
  uint16_t http_port_ = 0;
  std::vector<uint16_t> broker_ports_;
  std::vector<sim::Address> addresses_;
  std::optional<Session> session_;
  Entrances entrances_;
  // When the world's clock read 0.
  WallClock::time_point epoch_;
  // The real calendar less the world's clock, as the world was last told.
  sim::Duration calendar_offset_{};
  std::set<int64_t> unread_;
  std::set<int64_t> unanswered_;
  std::vector<int64_t> finishing_;  // the connections that await the answer to POST /finish
  std::vector<int> signals_;
  sim::Instant heading_for_;
  bool has_finished_ = false;
};

}  // namespace klamm::serve
