// What stands around a user's service: its databases, its callers, and the checks of what it has done.
#pragma once

#include "scenarios/model/client_spec.h"

namespace klamm::scenarios {

// The server that is installed on the machine, run as a host.
struct DatabaseSpec {
  enum class Kind : uint8_t { postgres, redis };

  Place place;
  std::string name;
  Kind kind = Kind::postgres;
  std::vector<std::string> init;  // files of SQL or of Redis commands, for a database that is new
  std::string folder;             // absolute; what those are relative to
  std::vector<std::pair<std::string, std::string>> config;  // the server's own settings
  std::vector<std::string> names;                           // further host names, in lower case

  bool operator==(const DatabaseSpec&) const = default;
};

// An HTTP client, whose requests are the records NAME-1, NAME-2, ... `settings` and `rules` mean nothing.
struct CallerSpec : ClientSpec {
  enum class Method : uint8_t { post, put, get };

  Method method = Method::post;
  std::string host;  // Scenario::hosts_called knows it
  int32_t port = 80;
  std::string path = "/";  // this, the body and the headers' values are templates for with_id()
  std::string body;
  Headers headers;
  std::string topic;  // where a 2xx answer promises that the record will be; may be empty
  int64_t count = 100;
  sim::Duration every = std::chrono::milliseconds{10};
  sim::Duration timeout = std::chrono::seconds{30};  // for each call

  [[nodiscard]] std::string url() const;
  bool operator==(const CallerSpec&) const = default;
};

// A program that runs once, when all has settled. It has only a command, a cluster, a user and a watchdog.
struct CheckSpec : ProgramSpec {
  std::string in;  // the host whose working folder it gets; empty: one of its own
  sim::Duration timeout = std::chrono::minutes{5};

  [[nodiscard]] std::string host_name() const { return "check-" + name; }
  bool operator==(const CheckSpec&) const = default;
};

}  // namespace klamm::scenarios
