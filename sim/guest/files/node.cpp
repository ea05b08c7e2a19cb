#include "sim/guest/files/node.h"

namespace klamm::sim::guest {

Node* find_below(Node& folder, std::string_view path) {
  Node* node = &folder;
  while (!path.empty()) {
    const std::string_view name = path.substr(0, path.find('/'));
    const auto found = node->entries.find(name);
    if (found == node->entries.end()) return nullptr;
    node = found->second.get();
    path.remove_prefix(std::min(name.size() + 1, path.size()));
  }
  return node;
}

}  // namespace klamm::sim::guest
