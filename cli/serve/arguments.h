// The commands for real clients. docs/serve.md describes them.
#pragma once

#include "cli/commands.h"

namespace klamm::cli {

struct ServeArguments : CommonFlags {
  std::string scenario;  // empty: three brokers
  std::optional<uint64_t> seed;
  uint16_t port = 9092;
  std::optional<uint16_t> http_port;
  std::string listen = "127.0.0.1";
  std::string advertised_host;  // empty: the address that it listens on
  std::optional<uint16_t> advertised_port;
  std::optional<std::string> record;
  std::optional<std::string> export_to;
  std::vector<std::string> command;
};

struct ReplayArguments : CommonFlags {
  std::string file;
  std::optional<std::string> trace;
  std::optional<std::string> unpack_to;
  std::optional<std::string> export_to;
};

struct StepArguments {
  std::string step;
  std::optional<std::string> url;
};

// These two throw BadValue.
void parse_listen(const std::string& text, ServeArguments& arguments);
void parse_advertise(const std::string& text, ServeArguments& arguments);

// Each may throw scenarios::BadInput.
Status serve_command(const ServeArguments& arguments);
Status replay_command(const ReplayArguments& arguments);
Status step_command(const StepArguments& arguments);

}  // namespace klamm::cli
