// The commands for real clients. docs/serve.md describes them.
#pragma once

#include "cli/commands.h"
#include "serve/ports.h"

namespace klamm::cli {

struct ServeArguments : CommonFlags {
  std::string scenario;  // empty: three brokers
  std::optional<uint64_t> seed;
  serve::Ports ports;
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
void parse_listen(const std::string& text, serve::Ports& ports);
void parse_advertise(const std::string& text, serve::Ports& ports);

// Each may throw scenarios::BadInput.
Status serve_command(const ServeArguments& arguments);
Status replay_command(const ReplayArguments& arguments);
Status step_command(const StepArguments& arguments);

}  // namespace klamm::cli
