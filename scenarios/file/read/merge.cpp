// Lays a file's `fix` over the rest of it.
#include <algorithm>
#include <map>
#include <set>

#include "protocol/settings/definitions.h"
#include "scenarios/file/read/node.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

bool is_among(const std::string& key, std::initializer_list<std::string_view> keys) {
  return std::count(keys.begin(), keys.end(), key) > 0;
}

// librdkafka has two names for some settings.
std::string main_name(const std::string& setting) {
  const protocol::Definition* known = protocol::find_definition(protocol::Scope::librdkafka, setting);
  return known != nullptr ? std::string{known->name} : setting;
}

// The keys of `base` are the user's own names if `has_names`, and then their letter case counts.
void merge(Node& base, const Node& fix, bool has_names) {
  const auto identity = [&](const Node& key) {
    if (has_names) return key.scalar;
    return folded(base.label == "config" ? main_name(lower_case(key.scalar)) : key.scalar);
  };
  std::map<std::string, size_t> positions;
  for (size_t i = 0; i < base.keys.size(); ++i) positions.emplace(identity(base.keys[i]), i);

  std::set<std::string> seen;
  std::set<size_t, std::greater<>> removed;
  for (const auto& [key, value] : fix.entries()) {
    const std::string name = identity(key);
    if (!seen.insert(name).second) key.fail("duplicate key " + in_quotes(key.scalar));
    const auto found = positions.find(name);
    if (value.is("unset") && !value.is_quoted) {
      if (found == positions.end())
        key.fail("there is no " + in_quotes(key.scalar) + " to unset" +
                 suggestion(key.scalar, words_of(base.keys, &Node::scalar)));
      removed.insert(found->second);
    } else if (found == positions.end()) {
      base.keys.push_back(key);
      base.items.push_back(value);
    } else if (Node& old = base.items[found->second];
               old.is_map() && (value.is_map() || value.is_null()) &&
               (has_names || !is_among(name, {"expect", "schema", "partitioner"}))) {
      merge(old, value,
            !has_names && is_among(name, {"clusters", "topics", "groups", "producers", "consumers", "mirrors",
                                          "headers", "programs", "databases", "callers", "checks", "env"}));
    } else {
      base.keys[found->second] = key;
      old = value;
    }
  }
  for (const size_t position : removed) base.erase_entry(position);
}

}  // namespace

Node merged_with_fix(Node scenario, const Node& fix) {
  merge(scenario, fix, false);
  return scenario;
}

}  // namespace klamm::scenarios
