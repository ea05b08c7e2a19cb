// Looks into other programs' YAML, where a key may be missing or hold anything.
#include <fmt/format.h>

#include <algorithm>

#include "audit/read/forms.h"

namespace klamm::audit {
namespace {

// Far above any setting's. Without a bound, a long key above many short ones would be copied for each.
constexpr size_t longest_path = 1000;

void flatten(const Node& node, const std::string& path, Lines& lines) {
  for (size_t i = 0; i < node.items.size(); ++i) {
    const std::string key = node.is_map() ? node.keys[i].scalar : fmt::format("[{}]", i);
    const std::string name = fmt::format("{}{}{}", path, path.empty() || key.starts_with('[') ? "" : ".", key);
    if (name.size() > longest_path) continue;
    if (node.items[i].is_map() || std::ranges::any_of(node.items[i].items, &Node::is_map)) {
      flatten(node.items[i], name, lines);
    } else {
      lines.push_back({name, text_at(node.items[i], {}), (node.is_map() ? node.keys : node.items)[i].place()});
    }
  }
}

}  // namespace

const Node* find_path(const Node& node, std::initializer_list<std::string_view> keys) {
  const Node* at = &node;
  for (const std::string_view key : keys) {
    const auto found = std::ranges::find(at->keys, key, &Node::scalar);
    if (found == at->keys.end()) return nullptr;
    at = &at->items[found - at->keys.begin()];
  }
  return at;
}

std::string text_at(const Node& node, std::initializer_list<std::string_view> keys) {
  const Node* found = find_path(node, keys);
  if (found == nullptr) return {};
  return found->is_list() ? fmt::to_string(fmt::join(mapped(found->items, &Node::scalar), ",")) : found->scalar;
}

Lines flattened(const Node& document) {
  Lines lines;
  flatten(document, "", lines);
  return lines;
}

}  // namespace klamm::audit
