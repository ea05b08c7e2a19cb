#include "scenarios/programs/installed.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "sim/guest/executable.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

// Debian keeps each version's server out of $PATH.
constexpr std::string_view debian_postgres = "/usr/lib/postgresql";

bool holds_postgres(const std::filesystem::path& folder) {
  std::error_code ignored;
  const auto holds = [&](const char* name) { return std::filesystem::is_regular_file(folder / name, ignored); };
  return holds("postgres") && holds("initdb") && holds("psql");
}

std::string find_postgres() {
  std::error_code ignored;
  if (const std::string path = sim::guest::find_in_path("postgres"); !path.empty()) {
    const std::filesystem::path real = std::filesystem::canonical(path, ignored);
    if (holds_postgres(real.parent_path())) return real;
  }
  std::pair<long, std::string> newest;
  for (const auto& version : std::filesystem::directory_iterator{debian_postgres, ignored}) {
    const long number = std::strtol(version.path().filename().c_str(), nullptr, 10);
    if (holds_postgres(version.path() / "bin")) newest = std::max(newest, {number, version.path() / "bin/postgres"});
  }
  return newest.second;
}

}  // namespace

std::string server_of(const DatabaseSpec& database) {
  const bool is_postgres = database.kind == DatabaseSpec::Kind::postgres;
  std::string path = is_postgres ? find_postgres() : sim::guest::find_in_path("redis-server");
  if (!path.empty()) return path;
  const std::string cause =
      is_postgres ? fmt::format(
                        "PostgreSQL is not installed: 'postgres', 'initdb' and 'psql' are neither in $PATH nor "
                        "under {}; install the package postgresql",
                        debian_postgres)
                  : "Redis is not installed: 'redis-server' is not in $PATH; install the package redis-server";
  throw BadInput{database.place, fmt::format("cannot start {}: {}", database.name, cause)};
}

int32_t port_of(const DatabaseSpec& database) { return database.kind == DatabaseSpec::Kind::postgres ? 5432 : 6379; }

std::string read_init_file(const DatabaseSpec& database, const std::string& file) {
  const std::filesystem::path path = (std::filesystem::path{database.folder} / file).lexically_normal();
  const auto refusal = [&](std::string_view cause) {
    return BadInput{database.place, fmt::format("init: {} {}", path.string(), cause)};
  };
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) throw refusal("is a folder; list its files in their order");
  if (!std::filesystem::is_regular_file(path, ignored)) throw refusal("does not exist");
  const std::ifstream stream{path, std::ios::binary};
  if (!stream) throw refusal("cannot be read");
  std::ostringstream content;
  content << stream.rdbuf();
  std::string text = std::move(content).str();
  // psql would take each line to end at its first NUL, and run what is left without a word.
  if (text.find('\0') != std::string::npos) throw refusal("is UTF-16 or no text at all; save it as UTF-8");
  if (constexpr std::string_view mark = "\xef\xbb\xbf"; text.starts_with(mark)) text.erase(0, mark.size());
  return text;
}

}  // namespace klamm::scenarios
