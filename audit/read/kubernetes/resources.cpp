#include "audit/read/kubernetes/resources.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "sim/text/words.h"

namespace klamm::audit {
namespace {

constexpr std::string_view any_space = "*";

bool has_plain_kinds(std::string_view group, std::string_view kind) {
  return group.find('.') == std::string_view::npos || group == "kafka.strimzi.io" ||
         is_listed(fmt::format("{}/{}", group, kind), "apps.openshift.io/DeploymentConfig argoproj.io/Rollout");
}

// The API's own lists, such as a ConfigMapList, leave out the kind and the version of their items.
void collect(const Text& text, const Node& node, std::string version, std::string kind, std::vector<Resource>& all) {
  if (find_path(node, {"apiVersion"}) != nullptr) version = text_at(node, {"apiVersion"});
  if (find_path(node, {"kind"}) != nullptr) kind = text_at(node, {"kind"});
  if (constexpr std::string_view list = "List"; kind.ends_with(list) && find_path(node, {"items"}) != nullptr) {
    for (const Node& item : items_at(node, {"items"}))
      collect(text, item, version, kind.substr(0, kind.size() - list.size()), all);
    return;
  }
  const size_t slash = version.find('/');
  const std::string group = slash == std::string::npos ? "" : version.substr(0, slash);
  all.push_back({&text, &node, 0, group, has_plain_kinds(group, kind) ? kind : fmt::format("{}/{}", group, kind),
                 text_at(node, {"metadata", "name"}), text_at(node, {"metadata", "namespace"})});
}

// Its file, each folder above that, and at last the empty path, which holds all.
std::vector<std::string> surroundings(const Resource& resource) {
  std::vector<std::string> paths;
  for (std::filesystem::path path = resource.text->path(); path.has_relative_path(); path = path.parent_path())
    paths.push_back(path);
  paths.emplace_back();
  return paths;
}

std::string index_key(std::string_view kind, std::string_view name, std::string_view space, std::string_view path) {
  return fmt::format("{}\n{}\n{}\n{}", kind, name, space, path);
}

// kubectl reads YAML 1.1 and sends JSON. Helm writes a large number as 6.048e+08.
std::string as_sent(const std::string& plain) {
  const std::string lowered = lower_case(plain);
  if (is_listed(lowered, "yes on y")) return "true";
  if (is_listed(lowered, "no off n")) return "false";
  std::string digits = plain;
  std::erase(digits, '_');
  if (!digits.empty() && digits.find_first_not_of("-0123456789") == std::string::npos) return digits;
  constexpr double largest_exact = 9e15;
  double number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  const bool is_whole =
      error == std::errc{} && *end == '\0' && std::abs(number) < largest_exact && number == std::trunc(number);
  return is_whole ? std::to_string(static_cast<int64_t>(number)) : plain;
}

}  // namespace

std::vector<Resource> resources_in(const Text& text) {
  std::vector<Resource> resources;
  for (const Node& document : text.nodes()) collect(text, document, "", "", resources);
  return resources;
}

const Text* sound_yaml(Reading& reading, const std::filesystem::path& path) try {
  const Text* text = reading.find(path);
  return text != nullptr && !text->nodes().empty() ? text : nullptr;
} catch (const BadInput&) {
  return nullptr;
}

Manifests::Manifests(Reading& reading, std::vector<Resource> resources) : reading(reading), all_(std::move(resources)) {
  for (Resource& resource : all_) {
    resource.number = &resource - all_.data();
    for (const std::string& path : surroundings(resource)) {
      for (const std::string_view space : {std::string_view{resource.space}, any_space})
        resources_by_key_[index_key(resource.kind, resource.name, space, path)].push_back(&resource);
    }
  }
}

Resources Manifests::of_kind(std::string_view kinds) const {
  Resources found;
  for (const Resource& resource : all_) {
    if (!resource.kind.empty() && is_listed(resource.kind, kinds)) found.push_back(&resource);
  }
  return found;
}

const Resources& Manifests::listed(const std::string& key) const {
  static const Resources none;
  const auto found = resources_by_key_.find(key);
  return found == resources_by_key_.end() ? none : found->second;
}

const Resources& Manifests::nearest(const Resource& from, std::string_view kind, std::string_view name) const {
  for (const std::string& path : surroundings(from)) {
    for (const std::string_view space : {std::string_view{from.space}, from.space.empty() ? any_space : ""}) {
      if (const Resources& found = listed(index_key(kind, name, space, path)); !found.empty()) return found;
    }
  }
  return listed("");
}

const Resource* Manifests::referred(const Resource& from, std::string_view kind, std::string_view name) const {
  const Resources& found = nearest(from, kind, name);
  if (found.empty() || found.front()->text != found.back()->text || found.front()->space != found.back()->space)
    return nullptr;
  return found.back();
}

std::string Manifests::unique_name(const Resource& resource) const {
  const auto is_alone = [&](std::string_view space, std::string_view path) {
    return listed(index_key(resource.kind, resource.name, space, path)).size() == 1;
  };
  std::string name = resource.name.empty() ? resource.kind : resource.name;
  if (is_alone(any_space, "")) return name;
  if (!resource.space.empty() && is_alone(resource.space, "")) return fmt::format("{}/{}", resource.space, name);
  if (is_alone(any_space, resource.text->path().native())) return fmt::format("{} of {}", name, resource.file());
  return fmt::format("{} of {}:{}", name, resource.file(), resource.node->line);
}

bool Manifests::attempt(const Resource& resource, const std::function<bool()>& read) {
  const bool is_kept = reading.attempt(resource.file(), read);
  if (is_kept) reading.use(*resource.text);
  return is_kept;
}

Line Manifests::value_of(const Node& key, const Node& value) const {
  Line line = line_of(key, value);
  // These are no quantities: 4.0 is not 4.
  if (!value.is_quoted && !contains_any(lower_case(key.scalar), {"version"})) line.value = as_sent(line.value);
  return filled_in(std::move(line), reading.options.variables);
}

std::optional<Line> Manifests::value_at(const Node& node, std::initializer_list<std::string_view> keys) const {
  const Node* value = find_path(node, keys);
  if (value == nullptr || value->is_null()) return std::nullopt;
  const Node* map = &node;
  for (const std::string_view key : std::span{keys}.first(keys.size() - 1)) map = find_path(*map, {key});
  return value_of(map->keys[value - map->items.data()], *value);
}

Lines Manifests::values_under(const Node& node, std::initializer_list<std::string_view> keys) const {
  Lines lines;
  const Node* map = find_path(node, keys);
  if (map != nullptr && !map->is_map() && !map->is_null()) map->fail("expected a map of settings");
  for (const auto& [key, value] : entries_at(node, keys)) {
    if (value.is_map()) key.fail("a setting's name is one key with dots in it, and its value is no map");
    if (!value.is_null()) lines.push_back(value_of(key, value));
  }
  return lines;
}

std::span<const Node> items_at(const Node& node, std::initializer_list<std::string_view> keys) {
  const Node* list = find_path(node, keys);
  return list != nullptr && list->is_list() ? std::span{list->items} : std::span<const Node>{};
}

std::vector<Node::Entry> entries_at(const Node& node, std::initializer_list<std::string_view> keys) {
  const Node* map = find_path(node, keys);
  return map != nullptr && map->is_map() ? map->entries() : std::vector<Node::Entry>{};
}

}  // namespace klamm::audit
