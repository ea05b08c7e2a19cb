// Looks into other programs' YAML, where a key may be missing or hold anything.
#include <fmt/format.h>

#include <algorithm>

#include "audit/read/lines.h"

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
    } else if (node.is_map()) {
      lines.push_back(line_of(node.keys[i], node.items[i]).as(name));
    } else {
      lines.push_back({name, text_at(node.items[i], {}), node.items[i].place()});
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

Line line_of(const Node& key, const Node& value) {
  Line line{key.scalar, text_at(value, {}), key.place()};
  const std::string_view text = key.source->text;
  if (key.offset >= text.size() || value.offset >= text.size() || value.is_list() || value.is_map()) return line;
  // JSON has a word only in quotes.
  const bool is_quoted = value.is_quoted ? text[value.offset] != '|' && text[value.offset] != '>' : key.is_quoted;
  const std::string quote = !is_quoted ? "" : text[value.offset] == '\'' ? "'" : "\"";
  const std::string key_quote{key.is_quoted ? text.substr(key.offset, 1) : ""};
  line.frame = {fmt::format("{0}{1}{0}: {2}", key_quote, key.scalar, quote), quote};
  return line;
}

std::optional<Line> line_at(const Node& node, std::initializer_list<std::string_view> keys) {
  const Node* key = nullptr;
  const Node* at = &node;
  for (const std::string_view name : keys) {
    const Node* value = find_path(*at, {name});
    if (value == nullptr) return std::nullopt;
    key = &at->keys[value - at->items.data()];
    at = value;
  }
  return key == nullptr ? std::nullopt : std::optional{line_of(*key, *at)};
}

Lines flattened(const Node& document) {
  Lines lines;
  flatten(document, "", lines);
  return lines;
}

}  // namespace klamm::audit
