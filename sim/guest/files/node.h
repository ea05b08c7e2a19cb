// A simulated file, folder, link or socket's name.
#pragma once

#include <sys/stat.h>

#include <map>
#include <memory>
#include <vector>

#include "sim/guest/files/contents.h"

namespace klamm::sim::guest {

class Mount;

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
  int64_t modified = 0;    // in microseconds since 1970
  Mount* mount = nullptr;  // null if no disk holds it
  Contents contents;       // of a link, its target
  std::map<std::string, std::shared_ptr<Node>, std::less<>> entries;
  std::vector<FileLock> locks;
};

using NodePointer = std::shared_ptr<Node>;

// By a relative path that has no links, `.` or `..`. Null if there is none.
Node* find_below(Node& folder, std::string_view path);

template <class Visit>
void for_each_node(Node& root, Visit visit) {
  for (std::vector<Node*> waiting{&root}; !waiting.empty();) {
    Node& node = *waiting.back();
    waiting.pop_back();
    visit(node);
    for (const auto& [name, child] : node.entries) waiting.push_back(child.get());
  }
}

}  // namespace klamm::sim::guest
