// A served scenario from its start to its verdict. It knows no socket and no wall clock: it is given inputs with their
// times, and leaves outputs. `klamm serve` drives it from real ports, and `klamm replay` from a recording.
#pragma once

#include <functional>
#include <memory>

#include "check/history/history.h"
#include "scenarios/run/result.h"
#include "serve/traffic.h"
#include "sim/socket.h"
#include "sim/world.h"

namespace klamm::serve {

struct SessionOptions {
  uint64_t seed = 1;
  // What the broker with that place among the ports tells clients. Asked in rising order. May throw BadInput.
  std::function<sim::Address(size_t place)> address_of;
  sim::LogLevel log = sim::LogLevel::off;
  std::function<void(const sim::Event&, const sim::World&)> on_event{};
};

class Session {
 public:
  // Runs the world until the clusters are up. Throws BadInput.
  Session(scenarios::Scenario scenario, SessionOptions options);
  ~Session();

  sim::Instant now() const;
  // When the world next has something to do.
  sim::Instant next_due();
  // How often this is called, and with which times, makes no difference to the world.
  void advance(sim::Instant to);
  // Advances to the input's time first.
  void apply(const Input& input);
  Outputs take_outputs();

  // The places among the ports of a cluster's first brokers.
  std::vector<size_t> bootstrap_places(std::string_view cluster) const;
  // Null if no broker has that place. It lasts as long as the session.
  const scenarios::ClusterSpec* cluster_at(size_t place) const;
  bool refuses_connections(size_t place) const;
  bool is_congested(int64_t connection) const;
  // Whether the scenario's `until` has come.
  bool is_over() const;
  // Whether any request has come for a broker or the registry, before a reset or since.
  bool was_reached() const { return was_reached_; }

  // As of the last `inspect`, `settle` or `finish`.
  const scenarios::RunResult& result() const { return result_; }
  const check::History& history() const;

 private:
  class ServedRun;

  void apply_to_running(const Input& input);
  void apply_to_settled(const Input& input);
  void reset();
  void mark_drawn(const Input& input);

  scenarios::Scenario scenario_;
  SessionOptions options_;
  uint64_t resets_ = 0;
  bool was_reached_ = false;
  Outputs outputs_;
  scenarios::RunResult result_;
  std::unique_ptr<ServedRun> served_;
};

}  // namespace klamm::serve
