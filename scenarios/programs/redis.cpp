// Redis, whose `init` files hold one command a line, as redis-cli takes them.
#include "scenarios/programs/database_server.h"
#include "scenarios/programs/installed.h"
#include "sim/socket.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

// redis-cli cannot say which line of its input failed.
class RedisClient {
 public:
  explicit RedisClient(sim::Host& host) : changed_(host), socket_(host.connect({host.name(), set_up_port})) {
    socket_.notify(&changed_);
    while (socket_.state() == sim::SocketState::connecting) changed_.wait();
  }

  // The error, or nothing.
  std::string ask(std::string_view command) {
    const std::string line = fmt::format("{}\r\n", command);
    socket_.send(sim::Bytes::copy_of({reinterpret_cast<const uint8_t*>(line.data()), line.size()}));
    return read_reply();
  }

 private:
  std::string read_reply() {
    while (heard_.find("\r\n") == std::string::npos) hear_more();
    const std::string head = take(heard_.find("\r\n"));
    if (head.starts_with('-')) return head.substr(1);
    const long count = std::strtol(head.c_str() + 1, nullptr, 10);
    if (head.starts_with('$') && count >= 0) take(count);
    std::string first_error;
    for (long item = 0; head.starts_with('*') && item < count; ++item) {
      if (std::string error = read_reply(); first_error.empty()) first_error = std::move(error);
    }
    return first_error;
  }

  // With the line break that follows.
  std::string take(size_t size) {
    while (heard_.size() < size + 2) hear_more();
    std::string text = heard_.substr(0, size);
    heard_.erase(0, size + 2);
    return text;
  }

  void hear_more() {
    sim::Bytes piece;
    while ((piece = socket_.receive()).empty()) {
      if (socket_.state() != sim::SocketState::open) throw DatabaseFailure{"it hangs up during its 'init'"};
      changed_.wait();
    }
    heard_.append(reinterpret_cast<const char*>(piece.data()), piece.size());
  }

  sim::Signal changed_;
  sim::Socket socket_;
  std::string heard_;
};

class Redis final : public DatabaseServer {
 public:
  Redis(Guests& guests, const DatabaseSpec& spec) : guests_(guests), spec_(spec), program_(server_of(spec)) {
    for (const std::string& file : spec.init) scripts_.emplace_back(file, read_init_file(spec, file));
  }

  void create(sim::Host& host) override {
    std::string settings = "bind 0.0.0.0\nprotected-mode no\n";
    for (const auto& [name, value] : spec_.config)
      settings += fmt::format("{} {}\n", name, value.empty() ? "\"\"" : value);
    guests_.files_of(host).write(settings_file_, settings);
    if (scripts_.empty()) return;
    DatabaseProcess server{guests_, host, launch_of({"--port", std::to_string(set_up_port), "--requirepass", ""})};
    server.await_ready();
    RedisClient client{host};
    for (const auto& [file, script] : scripts_) run_script(client, file, script);
    if (const std::string error = client.ask("SAVE"); !error.empty()) throw DatabaseFailure{error};
    server.shut_down();
  }

  sim::guest::Launch prepare(sim::Host&) override { return launch_of({"--port", std::to_string(port_of(spec_))}); }

 private:
  sim::guest::Launch launch_of(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {program_, settings_file_, "--dir", std::string{data_folder}});
    return {.arguments = std::move(arguments), .folder = spec_.folder, .user = "redis", .watchdog = database_watchdog};
  }

  static void run_script(RedisClient& client, const std::string& file, const std::string& script) {
    int number = 0;
    for (const std::string_view line : split_lines(script)) {
      ++number;
      if (trim(line).empty() || trim(line).starts_with('#')) continue;
      if (const std::string error = client.ask(trim(line)); !error.empty())
        throw DatabaseFailure{fmt::format("{}:{}: {}", file, number, error)};
    }
  }

  Guests& guests_;
  const DatabaseSpec& spec_;
  std::string program_;
  std::string settings_file_ = fmt::format("{}/redis.conf", data_folder);
  std::vector<std::pair<std::string, std::string>> scripts_;
};

}  // namespace

std::unique_ptr<DatabaseServer> make_redis(Guests& guests, const DatabaseSpec& database) {
  return std::make_unique<Redis>(guests, database);
}

}  // namespace klamm::scenarios
