// A machine that runs one process at a time, and that process's one door to the world.
#pragma once

#include <fmt/core.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/defect.h"
#include "sim/event.h"
#include "sim/random.h"
#include "sim/signal.h"
#include "sim/task.h"

namespace klamm::sim {

class Disk;
class Socket;
class Sweep;
struct Address;
enum class Ending : int64_t;

// In spdlog's order.
enum class LogLevel : uint8_t { trace, debug, info, warn, error, off };

class Host {
 public:
  // Runs anew at each start. When it returns, the process ends.
  using Main = std::function<void(Host&)>;

  Host(World& world, HostId id, std::string name, Main main);
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  ~Host();

  HostId id() const { return id_; }
  const std::string& name() const { return name_; }
  // 1 for the first process, 2 after a restart.
  uint32_t incarnation() const { return incarnation_; }

  Instant now() const { return clock_.now; }
  PulseInstant pulse_now() const { return clock_.pulse_now(); }
  // Milliseconds since 1970 by this host's calendar, which can be skewed.
  int64_t calendar_ms() const { return to_millis(clock_.now.time_since_epoch() + calendar_offset_); }

  // The new fiber first runs when the caller blocks. An exception that leaves it ends the whole run.
  Task spawn(std::function<void()> body);
  void sleep(Duration duration, TimerKind kind = TimerKind::deadline);
  // Lets the other ready fibers run.
  void yield();

  // Returns at once, in the state `connecting`. To listen, make a Listener.
  Socket connect(const Address& address);
  // What to tell others who should reach this port: the host's name, unless the network forwards an address to it
  // or it advertises its own.
  Address public_address(int32_t port) const;
  // Made on first use; it outlives the process.
  Disk& disk(std::string_view name = "");
  const std::vector<std::unique_ptr<Disk>>& disks() const { return disks_; }
  Random& random() { return random_; }
  // 1, 2, 3, ... across restarts.
  int64_t next_serial() { return ++serial_; }

  Name intern(std::string_view text);
  const std::string& text_of(Name name) const;
  // Publishing can fire a step, so the caller may die or freeze at this line. No other fiber of its process
  // runs meanwhile. Not for destructors.
  template <class Fields>
  void emit(const Fields& fields) {
    publish(type_of<Fields>(), &fields);
  }
  // Tells `skip` that the world is not quiet. Most events do so by themselves.
  void note_change(Change change = Change::state);

  // Events are logged too, at `debug`. The arguments are formatted only if the level is on.
  template <class... Arguments>
  void log(LogLevel level, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    if (level >= log_level_) write_log(level, format, fmt::make_format_args(arguments...));
  }

  // Whether a clean shutdown was asked for, as by SIGTERM. The process then ends by returning from main.
  bool stop_requested() const { return stop_requested_; }
  // Notified when that happens.
  Signal& stop_signal() { return stop_signal_; }
  void wait_for_stop();
  // Ends the process from one of its fibers, as `exit(1)` does.
  [[noreturn]] void exit(std::string_view reason);

  // The rest is for whoever stages the faults, from outside any fiber. Each does nothing if it has no meaning
  // in the host's present state.
  bool running() const { return running_; }
  bool paused() const { return paused_; }
  bool powered() const { return powered_; }
  void start();
  void request_stop();
  void kill();
  void power_off();
  void pause();
  void resume();
  void skew_clock(Duration by);

 private:
  friend class Disk;
  friend class Listener;
  friend class Scheduler;
  friend class Signal;
  friend class Sweep;
  friend class Task;
  friend class Timer;
  friend class World;

  void publish(const EventType& type, const void* fields);
  void write_log(LogLevel level, fmt::string_view format, fmt::format_args arguments);
  void reseed();
  void cut_off();
  void end_process(Ending how, Name reason);
  void shift_calendar(Duration by);
  void jump_calendar(Duration by);

  World& world_;
  Scheduler& scheduler_;
  const Clock& clock_;
  const LogLevel& log_level_;
  HostId id_;
  std::string name_;
  Main main_;
  Random random_;
  std::vector<std::unique_ptr<Disk>> disks_;
  std::vector<Sweep*> sweeps_;
  std::vector<Fiber*> fibers_;
  Duration calendar_offset_;
  int64_t serial_ = 0;
  uint32_t incarnation_ = 0;
  uint32_t ended_incarnations_ = 0;
  bool running_ = false;
  bool paused_ = false;
  bool powered_ = true;
  bool stop_requested_ = false;
  Signal stop_signal_{*this};
};

}  // namespace klamm::sim
