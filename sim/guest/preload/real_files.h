// A copy of a file has other times and another inode than its original, and so would change a run.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <string_view>

namespace klamm::preload {

// Where the loader lies. It tells libraries apart by their real inodes.
void note_loader(uint64_t address);
// Takes the machine out of what stat says of a real file, if `result` is a success. The path may be empty.
long level_status(long result, struct stat& status, std::string_view path);

}  // namespace klamm::preload
