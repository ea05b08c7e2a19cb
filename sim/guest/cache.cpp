#include "sim/guest/cache.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <cstdlib>

#include "sim/guest/memory_file.h"

namespace klamm::sim::guest {

std::filesystem::path cache_folder() {
  if (const char* stated = std::getenv("XDG_CACHE_HOME"); stated != nullptr && *stated == '/')
    return std::filesystem::path{stated} / "klamm";
  const char* home = std::getenv("HOME");
  return std::filesystem::path{home != nullptr ? home : "/"} / ".cache/klamm";
}

std::filesystem::path made_once(const std::filesystem::path& folder,
                                const std::function<void(const std::filesystem::path&)>& make) {
  namespace fs = std::filesystem;
  if (fs::exists(folder)) return folder;
  const fs::path fresh = folder.native() + ".new";
  try {
    fs::create_directories(folder.parent_path());
    const RealDescriptor lock{open((folder.native() + ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644), "open"};
    require_call(flock(lock.number(), LOCK_EX) == 0, "flock");
    if (fs::exists(folder)) return folder;
    fs::remove_all(fresh);
    fs::create_directory(fresh);
    make(fresh);
    fs::rename(fresh, folder);
    return folder;
  } catch (const std::system_error& error) {
    throw std::runtime_error{fmt::format("cannot fill the cache at {}: {}; set XDG_CACHE_HOME to another folder",
                                         folder.parent_path().native(), error.code().message())};
  }
}

}  // namespace klamm::sim::guest
