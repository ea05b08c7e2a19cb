#include "sdk/cpp/arguments.h"

namespace klamm::sdk {

using scenarios::Node;

Node Arguments::text(std::string_view value) const {
  return {.source = &source_, .kind = Node::Kind::scalar, .scalar = std::string{value}};
}

Node Arguments::list(const std::vector<std::string>& values) const {
  std::vector<Node> items;
  items.reserve(values.size());
  for (const std::string& value : values) items.push_back(text(value));
  return list(std::move(items));
}

Node Arguments::list(std::vector<Node> items) const {
  return {.source = &source_, .kind = Node::Kind::list, .items = std::move(items)};
}

Node Arguments::map(Fields fields) const {
  Node node{.source = &source_, .kind = Node::Kind::map};
  for (auto& [key, value] : fields) {
    value.label = key;
    node.keys.push_back(text(key));
    node.items.push_back(std::move(value));
  }
  return node;
}

Node Arguments::config(const Config& settings) const {
  Fields fields;
  for (const auto& [name, value] : settings) fields.emplace_back(name, text(value));
  return map(std::move(fields));
}

}  // namespace klamm::sdk
