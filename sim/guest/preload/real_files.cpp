#include "sim/guest/preload/real_files.h"

#include "sim/guest/preload/threads.h"
#include "sim/guest/shared/paths.h"

namespace klamm::preload {
namespace {

constexpr timespec time_of_real_files{sim::guest::date_of_real_files, 0};
constexpr dev_t real_device = 3;
constexpr uint64_t most_loader_bytes = 256 << 10;

uint64_t loader_address = 0;
uint64_t files_seen[4096];
size_t files_seen_count = 0;

// In the order in which the process meets them, for as long as there is room.
void level_inode(struct stat& status) {
  const uint64_t file = scramble(status.st_dev) ^ status.st_ino;
  const size_t serial = std::find(files_seen, files_seen + files_seen_count, file) - files_seen;
  if (serial == std::size(files_seen)) return;
  files_seen[serial] = file;
  files_seen_count = std::max(files_seen_count, serial + 1);
  status.st_dev = real_device;
  status.st_ino = serial + 1;
}

}  // namespace

void note_loader(uint64_t address) { loader_address = address; }

long level_status(long result, struct stat& status, std::string_view path) {
  // Python holds a source's time against its compiled form, and a JVM that is starting a jar's against its archives.
  if (result != 0 || path.ends_with(".py") || jvm_stage() == JvmStage::starting) return result;
  status.st_atim = status.st_mtim = status.st_ctim = time_of_real_files;
  // Java hashes a jar by its inode, and the smallest difference in its work moves its collections.
  const bool is_loader = self->call && self->call->uc_mcontext.gregs[REG_RIP] - loader_address < most_loader_bytes;
  if (jvm_stage() == JvmStage::running && !is_loader) level_inode(status);
  return result;
}

}  // namespace klamm::preload
