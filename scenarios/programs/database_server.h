// How each kind of database is made and started. All of it runs in the database's host, on its first fiber.
#pragma once

#include <stdexcept>

#include "scenarios/programs/guests.h"

namespace klamm::scenarios {

// The server, or a tool that prepares it, ended with an error. `what` quotes it.
struct DatabaseFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// One run of a server or a tool, beside the fiber that makes this. Dropping it kills the process.
class DatabaseProcess {
 public:
  DatabaseProcess(sim::World& world, sim::Host& host, sim::guest::FileSystem& files, sim::guest::Launch launch,
                  std::string_view input = {});
  DatabaseProcess(Guests& guests, sim::Host& host, sim::guest::Launch launch)
      : DatabaseProcess(guests.simulation().world(), host, guests.files_of(host), std::move(launch)) {}

  // Each throws DatabaseFailure if the process fails first, and passes on its Misbehaviour.
  void await_ready();
  void await_exit();
  // Asks for a clean shutdown, and awaits it.
  void shut_down();

 private:
  void run();
  void hear(std::string_view line);
  [[noreturn]] void fail() const;

  sim::Host& host_;
  std::string program_;
  int stop_signal_;
  sim::guest::Process process_;
  sim::Signal changed_{host_};
  std::optional<int> status_;
  std::exception_ptr error_;
  std::string complaint_;
  std::string last_line_;
  bool is_ready_ = false;
  sim::Task task_;
};

class DatabaseServer {
 public:
  virtual ~DatabaseServer() = default;

  // Fills the folder `data`, which does not exist, and runs the `init` files. No other host can connect meanwhile.
  // Throws DatabaseFailure.
  virtual void create(sim::Host& host) = 0;
  // Clears away what a process that was killed may have left, and says how to start the next.
  [[nodiscard]] virtual sim::guest::Launch prepare(sim::Host& host) = 0;
};

inline constexpr std::string_view data_folder = "data";
// Where a server listens while it is being filled.
inline constexpr int32_t set_up_port = 15000;
inline constexpr sim::Duration database_start_limit = 10min;
// A database takes long over some things, and it is not the one under test.
inline constexpr sim::Duration database_watchdog = 2min;

// These throw BadInput for what the machine lacks.
[[nodiscard]] std::unique_ptr<DatabaseServer> make_postgres(Guests& guests, const DatabaseSpec& database);
[[nodiscard]] std::unique_ptr<DatabaseServer> make_redis(Guests& guests, const DatabaseSpec& database);

}  // namespace klamm::scenarios
