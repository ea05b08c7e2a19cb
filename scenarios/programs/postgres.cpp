// PostgreSQL, with the database and the user `app`.
#include <filesystem>

#include "scenarios/programs/database_server.h"
#include "scenarios/programs/installed.h"

namespace klamm::scenarios {
namespace {

using Settings = std::vector<std::pair<std::string, std::string>>;

// Small, so that it starts and forks quickly. Nothing here bears on durability.
const Settings lean_settings = {{"shared_buffers", "16MB"},
                                {"dynamic_shared_memory_type", "mmap"},
                                {"huge_pages", "off"},
                                {"jit", "off"},
                                {"max_parallel_workers_per_gather", "0"},
                                {"max_logical_replication_workers", "0"},
                                {"update_process_title", "off"},
                                {"unix_socket_directories", ""},
                                {"log_line_prefix", ""}};

class Postgres final : public DatabaseServer {
 public:
  Postgres(Guests& guests, const DatabaseSpec& spec)
      : guests_(guests),
        spec_(spec),
        programs_(std::filesystem::path{server_of(spec)}.parent_path()),
        new_database_(new_database()) {}

  void create(sim::Host& host) override {
    guests_.files_of(host).load(new_database_);
    if (spec_.init.empty()) return;
    DatabaseProcess server{guests_, host, server_launch({{"port", std::to_string(set_up_port)}, {"fsync", "off"}})};
    server.await_ready();
    for (const std::string& file : spec_.init) run_file(host, file);
    server.shut_down();
  }

  sim::guest::Launch prepare(sim::Host& host) override {
    guests_.files_of(host).remove(data_ + "/postmaster.pid");
    return server_launch({{"port", std::to_string(port_of(spec_))}});
  }

 private:
  sim::guest::Launch launch_of(const std::string& program, std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), programs_ / program);
    // On SIGTERM it would wait for its clients to leave.
    return {.arguments = std::move(arguments),
            .variables = {{"PGCLIENTENCODING", "UTF8"}},
            .folder = spec_.folder,
            .user = "postgres",
            .stop_signal = SIGINT,
            .watchdog = database_watchdog};
  }

  sim::guest::Launch server_launch(const Settings& last) const {
    std::vector<std::string> arguments{"-D", data_, "-h", "0.0.0.0"};
    for (const Settings* settings : {&lean_settings, &spec_.config, &last}) {
      for (const auto& [name, value] : *settings)
        arguments.insert(arguments.end(), {"-c", fmt::format("{}={}", name, value)});
    }
    return launch_of("postgres", std::move(arguments));
  }

  // This takes a second of real time, so it is done once, in a world of its own on which no scenario or seed bears.
  const sim::guest::FileSystem::Image& new_database() const {
    static std::map<std::string, sim::guest::FileSystem::Image> by_installation;
    auto found = by_installation.find(programs_);
    if (found == by_installation.end()) found = by_installation.emplace(programs_, initialise()).first;
    return found->second;
  }

  sim::guest::FileSystem::Image initialise() const {
    sim::World world{1};
    std::optional<sim::guest::FileSystem> files;
    std::string failure;
    const auto run = [&](sim::Host& host, sim::guest::Launch launch, std::string_view input) {
      launch.folder = programs_;
      DatabaseProcess{world, host, *files, std::move(launch), input}.await_exit();
    };
    sim::Host& host = world.add_host("initdb", [&](sim::Host& self) {
      try {
        run(self,
            launch_of("initdb", {"--pgdata", data_, "--username=app", "--auth=trust", "--no-locale", "--encoding=UTF8",
                                 "--wal-segsize=1", "--no-sync"}),
            "");
        const auto alone_in = [&](const std::string& database) {
          return launch_of("postgres", {"--single", "-D", data_, "-F", "-c", "exit_on_error=on", "-c",
                                        "shared_buffers=16MB", database});
        };
        // Or autovacuum would do it in the first minute of every seed.
        run(self, alone_in("template1"), "VACUUM ANALYZE\n");
        run(self, alone_in("postgres"), "VACUUM ANALYZE\nCREATE DATABASE app\n");
      } catch (const std::runtime_error& error) {
        failure = error.what();
      }
    });
    files.emplace(world, host).mount("", host.disk());
    host.start();
    if (!world.run_until([&] { return !host.running(); }, database_start_limit)) failure = "it does not end";
    world.shut_down();
    if (!failure.empty())
      throw BadInput{spec_.place, fmt::format("cannot start {}: initdb fails: {}", spec_.name, failure)};
    files->write(data_ + "/pg_hba.conf", "host all all all trust\nhost replication all all trust\n");
    return files->save();
  }

  void run_file(sim::Host& host, const std::string& file) {
    try {
      const sim::guest::Launch psql =
          launch_of("psql", {"--no-psqlrc", "--quiet", "--output=/dev/null", "--set=ON_ERROR_STOP=1",
                             "--host=127.0.0.1", fmt::format("--port={}", set_up_port), "--username=app",
                             "--dbname=app", "--file=" + sim::guest::seen_path(file)});
      DatabaseProcess{guests_, host, psql}.await_exit();
    } catch (const DatabaseFailure& failure) {
      // As in "psql:./schema.sql:3: ERROR: ...", which may name a file that this one includes.
      std::string_view words = failure.what();
      if (!words.starts_with("psql:") || words.starts_with("psql: "))
        throw DatabaseFailure{fmt::format("{}: {}", file, words)};
      words.remove_prefix(words.find(':') + 1);
      throw DatabaseFailure{std::string{words.starts_with("./") ? words.substr(2) : words}};
    }
  }

  Guests& guests_;
  const DatabaseSpec& spec_;
  std::filesystem::path programs_;
  std::string data_{data_folder};
  const sim::guest::FileSystem::Image& new_database_;
};

}  // namespace

std::unique_ptr<DatabaseServer> make_postgres(Guests& guests, const DatabaseSpec& database) {
  return std::make_unique<Postgres>(guests, database);
}

}  // namespace klamm::scenarios
