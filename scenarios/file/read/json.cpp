#include <nlohmann/json.hpp>

#include "scenarios/file/read/node.h"

namespace klamm::scenarios {
namespace {

nlohmann::ordered_json to_json(const Node& node) {
  nlohmann::ordered_json value;
  if (node.is_map()) {
    value = nlohmann::ordered_json::object();
    for (const auto& [key, item] : node.entries()) value[key.scalar] = to_json(item);
  } else if (node.is_list()) {
    value = nlohmann::ordered_json::array();
    for (const Node& item : node.items) value.push_back(to_json(item));
  } else if (!node.is_null()) {
    if (!node.is_quoted) value = nlohmann::ordered_json::parse(node.scalar, nullptr, false);
    if (!value.is_number() && !value.is_boolean()) value = node.scalar;
  }
  return value;
}

}  // namespace

std::string json_text(const Node& node) { return to_json(node).dump(); }

}  // namespace klamm::scenarios
