// Where a program finds things. These paths are the same on every machine, since even their length can change a run.
#pragma once

#include <string_view>

namespace klamm::sim::guest {

// Its working folder, which lives in Klamm's memory.
inline constexpr std::string_view home_path = "/klamm/home";
// The real folder of its scenario. Each `_` is one of the folders above, so that `..` works.
inline constexpr std::string_view scenario_path = "/klamm/_/_/_/_/_/_/scenario";
inline constexpr std::string_view above_scenario_path = "/klamm/_";

// The date that real files seem to have, in seconds since 1970: a month before time 0.
inline constexpr long date_of_real_files = 1'733'011'200;

constexpr bool is_within(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

// Of a path that is absolute and has no `.` or `..`.
constexpr bool is_simulated_path(std::string_view path) {
  if (is_within(path, above_scenario_path)) return false;
  for (const std::string_view each : {"/klamm", "/proc", "/sys", "/dev/shm", "/etc/passwd", "/etc/group", "/etc/hosts",
                                      "/etc/hostname", "/etc/host.conf", "/etc/gai.conf", "/etc/resolv.conf",
                                      "/etc/nsswitch.conf", "/etc/machine-id", "/etc/localtime", "/etc/timezone"}) {
    if (is_within(path, each)) return true;
  }
  return false;
}

}  // namespace klamm::sim::guest
