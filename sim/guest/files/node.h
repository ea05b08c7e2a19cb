// A simulated file, folder, link or socket's name.
#pragma once

#include <sys/stat.h>

#include <map>
#include <memory>
#include <vector>

#include "sim/guest/files/contents.h"

namespace klamm::sim::guest {

struct FileLock {
  int64_t owner;
  int64_t begin;
  int64_t end;
  bool is_exclusive;
};

struct Node {
  Node(Storage& storage, mode_t kind_and_rights, uint64_t number)
      : mode(kind_and_rights), inode(number), contents(storage) {}

  bool is_folder() const { return S_ISDIR(mode); }

  mode_t mode;
  uint64_t inode;
  int32_t names = 0;
  int64_t modified = 0;     // in microseconds since 1970
  bool is_on_disk = false;  // else it lasts only as long as the host's process
  Contents contents;        // of a link, its target
  std::map<std::string, std::shared_ptr<Node>, std::less<>> entries;
  std::vector<FileLock> locks;
};

using NodePointer = std::shared_ptr<Node>;

}  // namespace klamm::sim::guest
