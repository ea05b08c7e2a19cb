#include "sim/guest/files/mount.h"

#include <algorithm>

namespace klamm::sim::guest {

Mount::Mount(Disk& disk, NodePointer root) : disk_(disk), root_(std::move(root)) {
  root_->mount = this;
  disk.mount(*this);
}

bool Mount::has_room_for(uint64_t bytes) const {
  if (disk_.filled()) return false;
  if (disk_.capacity() == UINT64_MAX) return true;
  uint64_t used = 0;
  for_each_node(*root_, [&](const Node& node) { used += node.contents.stored().size(); });
  return used + bytes <= disk_.capacity();
}

ByteSpan Mount::inspect(std::string_view path) const {
  const Node* node = find_below(*root_, path);
  return node ? node->contents.stored() : ByteSpan{};
}

std::vector<std::string> Mount::inspect_paths(std::string_view prefix) const {
  std::vector<std::string> paths;
  const std::string_view first_folder = prefix.substr(0, prefix.rfind('/') + 1);
  std::vector<std::pair<std::string, const Node*>> waiting;
  if (const Node* folder = find_below(*root_, first_folder)) waiting.emplace_back(first_folder, folder);
  while (!waiting.empty()) {
    const auto [above, folder] = waiting.back();
    waiting.pop_back();
    for (const auto& [name, node] : folder->entries) {
      std::string path = above + name;
      if (!path.starts_with(prefix)) continue;
      if (node->is_folder()) {
        waiting.emplace_back(path + "/", node.get());
      } else {
        paths.push_back(std::move(path));
      }
    }
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace klamm::sim::guest
