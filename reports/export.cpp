#include "reports/export.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "scenarios/model/place.h"
#include "sim/disk.h"
#include "sim/world.h"

namespace klamm::reports {
namespace {

namespace fs = std::filesystem;

// A controller on the same host keeps its log here, in a form of Klamm's own.
constexpr std::string_view controller_disk = "metadata";

// "/var/lib/kafka" becomes "2-var-lib-kafka": no text of the user's can lead out of the folder.
std::string folder_name(size_t number, std::string_view directory) {
  std::string name = fmt::format("{}-{}", number, directory.substr(directory.starts_with('/') ? 1 : 0, 100));
  std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, '-');
  return name;
}

void write_file(const fs::path& path, std::string_view content) {
  std::ofstream file{path, std::ios::binary};
  file << content << std::flush;
  if (!file) throw fs::filesystem_error{"write", std::error_code{errno, std::generic_category()}};
}

void copy_disk(const sim::Disk& disk, const fs::path& folder) {
  fs::create_directories(folder);
  for (const std::string& name : disk.inspect_paths("")) {
    const fs::path path = folder / name;
    KLAMM_ASSERT(!name.starts_with('/') && std::ranges::count(fs::path{name}, "..") == 0);
    fs::create_directories(path.parent_path());
    write_file(path, sim::as_text(disk.inspect(name)));
  }
}

}  // namespace

Export::Export(const std::optional<std::string>& folder) : name_(folder.value_or("")) {
  if (!folder) return;
  std::error_code error;
  folder_ = fs::weakly_canonical(fs::absolute(name_, error), error);
  if (!folder_.has_filename()) folder_ = folder_.parent_path();
  if (name_ == "-" ||
      (fs::exists(folder_, error) && !(fs::is_directory(folder_, error) && fs::is_empty(folder_, error))))
    throw scenarios::BadInput({name_}, "--export needs a new or empty folder");
  fs::remove(make_sibling(), error);
}

fs::path Export::make_sibling() const {
  fs::path sibling = folder_.parent_path() / fmt::format(".klamm-export-{}", getpid());
  if (std::error_code error; !fs::create_directory(sibling, error))
    throw scenarios::BadInput({name_}, "cannot write the folder: " + (error ? error.message() : std::strerror(EEXIST)));
  return sibling;
}

void Export::write(const check::History& history) const {
  if (name_.empty()) return;
  const fs::path draft = make_sibling();
  try {
    for (const sim::HostId id : history.brokers()) {
      const sim::Host& broker = *history.world().hosts()[id];
      std::vector<const sim::Disk*> disks;
      for (const auto& disk : broker.disks()) {
        if (disk->name() != controller_disk) disks.push_back(disk.get());
      }
      for (size_t index = 0; index < disks.size(); ++index) {
        const fs::path home = draft / broker.name();
        copy_disk(*disks[index], disks.size() == 1 ? home : home / folder_name(index + 1, disks[index]->name()));
      }
    }
    for (const sim::HostId id : history.object_stores()) {
      const sim::Host& store = *history.world().hosts()[id];
      for (const auto& disk : store.disks()) copy_disk(*disk, draft / store.name());
    }
    // Beside the log directories, where none of Kafka's tools looks.
    write_file(draft / "klamm.txt", "Exported by Klamm " KLAMM_VERSION "\n");
    fs::rename(draft, folder_);
  } catch (const fs::filesystem_error& error) {
    std::error_code ignored;
    fs::remove_all(draft, ignored);
    throw scenarios::BadInput({name_}, "cannot write the folder: " + error.code().message());
  }
}

}  // namespace klamm::reports
