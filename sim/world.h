// One simulated world: hosts whose processes are fibers, with their disks, a network, a clock and a trace. It knows
// nothing of Kafka. One thread runs it, it advances only when asked, and the same seed gives the same run.
//
//   sim::World world{seed};
//   sim::Host& server = world.add_host("server", [](sim::Host& host) { host.sleep(1h); });
//   server.start();
//   world.run_for(10s);
//   server.kill();
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/host.h"
#include "sim/names.h"

namespace spdlog {
class logger;
}

namespace klamm::sim {

class Network;

// Thrown from a run in which an exception left a fiber.
struct Crash : Defect {
  Crash(const Host& crashed, std::string_view what);

  HostId host;
};

// Thrown from a run that has used up its budget of work.
struct BudgetExhausted : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class World {
 public:
  explicit World(uint64_t seed);
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();
  // Unwinds every process, for good. Observers hear nothing of it.
  void shut_down();

  uint64_t seed() const { return seed_; }
  // From now on every host, link and disk draws as if its stream had just begun with this seed.
  void reseed(uint64_t seed);

  // The host has power, and no process until `start`. Its name is its address.
  Host& add_host(std::string name, Host::Main main);
  Host* find_host(std::string_view name) const;
  Host& host(HostId id) const { return *hosts_[id]; }
  const std::vector<std::unique_ptr<Host>>& hosts() const { return hosts_; }
  Network& network() { return *network_; }
  const Network& network() const { return *network_; }

  const Clock& clock() const;
  Instant now() const { return clock().now; }
  // Makes this moment "time 0", at which every calendar reads 2025-01-01 00:00 UTC. Before it they run behind.
  void set_origin();
  // Makes it time 0, and spares running programs the jump of their calendars.
  void set_origin_in_place() { origin_ = now(); }
  Instant origin() const { return origin_; }
  // The time since 1970 on a host whose clock is not skewed.
  Duration calendar() const { return now().time_since_epoch() + calendar_offset_; }
  // Moves every calendar and no timer, but a sweep that would have ticked meanwhile does so at once.
  void move_calendars(Duration by);
  // Nothing happens before this, unless someone acts on the world. The latest of all instants if nothing is timed.
  Instant next_due();

  // Runs until `done`, which is asked after every event and every turn of a fiber, or until `limit` has passed.
  // Returns whether it was `done`. If an event made it so, its publisher stays frozen at that line.
  bool run_until(const std::function<bool()>& done, Duration limit = forever);
  void run_for(Duration duration);
  // As `run_until`, but jumps over quiet stretches; see timer.h.
  bool skip_until(const std::function<bool()>& done, Duration limit);
  void skip(Duration duration);
  // For processes whose timers cannot be seen: a jump begins only after so long a calm, and ends `lead` before what is
  // due next.
  void set_skip_margins(Duration calm, Duration lead);

  // The most timers and turns of fibers that this world may run in all, and at one instant.
  void set_budget(uint64_t turns, uint64_t turns_at_one_instant);

  // The observer must outlive the last run.
  void observe(Observer& observer) { observers_.push_back(&observer); }
  // Publishes an event from outside any fiber.
  template <class Fields>
  void emit(HostId host, const Fields& fields) {
    publish(host, type_of<Fields>(), &fields);
  }
  // Whatever the events of `publish_all` fire takes effect only after the last of them. It must not block.
  void publish_together(const std::function<void()>& publish_all);
  Names& names() { return names_; }
  const Names& names() const { return names_; }
  // Covers every event and every delivery of bytes so far.
  uint64_t trace_hash() const;
  uint64_t event_count() const { return event_count_; }

  // Logs go to standard error, stamped with simulated time and host.
  void set_log_level(LogLevel level);

 private:
  friend class Host;
  friend class Timer;

  void publish(HostId host, const EventType& type, const void* fields);
  void write_log(LogLevel level, HostId host, std::string_view message);

  uint64_t seed_;
  Instant origin_;
  Duration calendar_offset_;
  Names names_;
  std::vector<Observer*> observers_;
  uint64_t event_hash_ = 0;
  uint64_t event_count_ = 0;
  bool publishes_together_ = false;
  LogLevel log_level_ = LogLevel::off;
  std::shared_ptr<spdlog::logger> logger_;
  std::unique_ptr<Scheduler> scheduler_;
  std::unique_ptr<Network> network_;
  std::vector<std::unique_ptr<Host>> hosts_;
  std::map<std::string_view, Host*> hosts_by_name_;
};

}  // namespace klamm::sim
