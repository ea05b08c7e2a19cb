// How a setting is added to properties and to YAML.
#include <fmt/core.h>

#include <algorithm>

#include "audit/read/lines.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

using Keys = std::span<const std::string>;

// YAML would make a number or a truth of some values, which Kubernetes, Compose and Connect do not always take.
std::string scalar_text(std::string_view value, bool is_json) {
  const bool is_plain = !is_json && !is_listed(value, "true false") && value.find_first_of(",:#*") == std::string::npos;
  return is_plain ? std::string{value} : fmt::format("\"{}\"", value);
}

// In front of one of the map's own keys, which is right whatever their values are.
Edit insertion(const Node& map, Keys keys, std::string_view value) {
  const auto is_own = [&](const Node& key) { return key.offset >= map.offset && key.offset != std::string::npos; };
  const auto first = std::ranges::find_if(map.keys, is_own);
  const bool is_json = map.is_flow && first != map.keys.end() && first->is_quoted;
  // A ConfigMap's data takes only texts.
  std::string text = scalar_text(value, is_json || map.label == "data");
  for (size_t depth = keys.size(); depth-- > 0;) {
    const std::string key = is_json ? fmt::format("\"{}\"", keys[depth]) : keys[depth];
    if (depth + 1 == keys.size()) {
      text = fmt::format("{}: {}", key, text);
    } else {
      text = map.is_flow ? fmt::format("{}: {{{}}}", key, text)
                         : fmt::format("{}:\n{:{}}{}", key, "", 2 * depth + 2, text);
    }
  }
  if (first == map.keys.end()) {
    if (!map.is_flow || !map.keys.empty() || map.offset == std::string::npos)
      return {Edit::Kind::elsewhere, map.place(), text};
    return {Edit::Kind::insert_before, {map.source->name, map.line, map.column + 1}, text};
  }
  if (map.is_flow) return {Edit::Kind::insert_before, first->place(), text + ", "};
  // The first may stand behind the dash of a list.
  const auto last = std::find_if(map.keys.rbegin(), map.keys.rend(), is_own);
  return {Edit::Kind::insert_above, last->place(), text};
}

// How much of a dotted name a key stands for, in whichever spelling; 0 if it is not its start.
size_t length_matched(const Node& key, std::string_view name) {
  const std::string words = dotted(key.scalar);
  for (size_t end = name.find('.'); end != std::string_view::npos; end = name.find('.', end + 1)) {
    if (dotted(name.substr(0, end)) == words) return end + 1;
  }
  return 0;
}

std::pair<const Node*, std::string_view> deepest_map(const Node& map, std::string_view name) {
  std::pair best{&map, name};
  for (size_t i = 0; i < map.keys.size(); ++i) {
    const size_t length = map.items[i].is_map() ? length_matched(map.keys[i], name) : 0;
    if (length == 0) continue;
    const auto found = deepest_map(map.items[i], name.substr(length));
    if (found.second.size() < best.second.size()) best = found;
  }
  return best;
}

}  // namespace

Notation properties_notation(const Place& place) {
  return [place](std::string_view setting, std::string_view value) {
    return Edit{Edit::Kind::insert_above, place, fmt::format("{}={}", setting, value)};
  };
}

Notation notation_elsewhere(const Place& place) {
  return [place](std::string_view setting, std::string_view value) {
    return Edit{Edit::Kind::elsewhere, place, fmt::format("{}={}", setting, value)};
  };
}

Notation notation_under(const Node& map, std::vector<std::string> keys) {
  return [&map, keys = std::move(keys)](std::string_view setting, std::string_view value) {
    std::vector<std::string> path = keys;
    path.emplace_back(setting);
    const Node* at = &map;
    Keys rest = path;
    for (; rest.size() > 1; rest = rest.subspan(1)) {
      const Node* below = find_path(*at, {rest.front()});
      if (below == nullptr) break;
      // An empty value cannot be added to, and its key must not come twice.
      if (!below->is_map())
        return Edit{Edit::Kind::replace, line_at(*at, {rest.front()})->place,
                    fmt::format("{}: {{{}}}", rest.front(),
                                insertion({.source = at->source, .is_flow = true}, rest.subspan(1), value).text)};
      at = below;
    }
    return insertion(*at, rest, value);
  };
}

Notation dotted_notation(const Node& document) {
  return [&document](std::string_view setting, std::string_view value) {
    const auto [map, rest] = deepest_map(document, setting);
    return insertion(*map, std::vector{std::string{rest}}, value);
  };
}

Notation renamed(Notation notation, std::function<std::string(std::string_view setting)> rename) {
  if (!notation) return nullptr;
  return [notation = std::move(notation), rename = std::move(rename)](
             std::string_view setting, std::string_view value) { return notation(rename(setting), value); };
}

Notation prefixed(Notation notation, const std::string& prefix) {
  return renamed(std::move(notation), [prefix](std::string_view setting) { return prefix + std::string{setting}; });
}

}  // namespace klamm::audit
