// The command line: arguments in, files and an exit status out. Each command has a file of its own, and leaves the work
// to another room. docs/cli.md describes them.
//
//   const char* words[] = {"klamm", "run", "network-pull", "--seed", "7"};
//   const Status status = execute(std::size(words), words);
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/break_point.h"
#include "scenarios/file/reader.h"
#include "search/campaign.h"
#include "sim/host.h"

namespace klamm::cli {

using scenarios::BadInput;

// An interrupted `fuzz` gives 128 plus its signal.
enum class Status : uint8_t { passed = 0, failed = 1, bad_input = 2, defect = 3 };

// The flags that `run` and `fuzz` share. A file's name may be "-", for standard output.
struct CommonFlags {
  scenarios::Overrides overrides;
  std::optional<std::string> json;
  std::optional<std::string> junit;
  std::optional<std::string> html;
  sim::LogLevel log = sim::LogLevel::off;
};

struct RunArguments : CommonFlags {
  std::vector<std::string> scenarios;
  std::optional<uint64_t> seed;
  std::optional<std::string> trace;
  std::optional<std::string> export_to;
  bool check_determinism = false;
  std::optional<BreakPoint> break_point;
};

struct FuzzArguments : CommonFlags {
  std::string scenario;
  search::Campaign campaign;
  std::optional<int> jobs;
  bool is_share = false;  // --shard was given
  bool no_shrink = false;
  std::string out = "klamm-out";
};

struct ConfirmArguments : CommonFlags {
  std::vector<std::string> scenarios;
  std::optional<uint64_t> seed;
};

struct MergeArguments : CommonFlags {
  std::vector<std::string> folders;
  bool partial = false;
  std::string out = "klamm-out";
};

// Values that need the tables of settings or counts are kept as typed.
struct AuditArguments : CommonFlags {
  std::vector<std::string> files;
  std::optional<std::string> client;
  std::optional<std::string> fail_on;
  std::optional<std::string> profile;
  std::vector<std::string> env;
  std::vector<std::string> env_files;
  std::optional<std::string> sarif;
  std::optional<sim::Duration> outage;
  bool read_only = false;
  int jobs = search::usable_cores();
  std::string out = "klamm-out";
};

struct DiffArguments : CommonFlags {
  std::string scenario;
  std::vector<std::string> releases;
  uint64_t seeds = 5;
};

// Each may throw scenarios::BadInput.
Status run_command(const RunArguments& arguments);
Status fuzz_command(const FuzzArguments& arguments);
Status confirm_command(const ConfirmArguments& arguments);
Status merge_command(const MergeArguments& arguments);
Status audit_command(const AuditArguments& arguments);
Status diff_command(const DiffArguments& arguments);
Status list_command();
Status show_command(const std::string& name, bool as_exercise);
Status book_command(const std::string& folder);

// Parses the command line, runs the command, and reports whatever goes wrong.
Status execute(int count, const char* const* arguments);

}  // namespace klamm::cli
