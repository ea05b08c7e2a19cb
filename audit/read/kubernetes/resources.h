// The resources of all manifests, and how one finds another.
#pragma once

#include <unordered_map>

#include "audit/read/kubernetes/packaged.h"

namespace klamm::audit {

struct Resource {
  const Text* text;
  const Node* node;
  size_t number;      // among all
  std::string group;  // of its API; empty for the core's
  std::string kind;   // "group/Kind" if it is neither Kubernetes' own nor Strimzi's, and no workload
  std::string name;
  std::string space;  // empty if it is left to kubectl

  [[nodiscard]] std::string file() const { return text->place().file; }
  [[nodiscard]] std::string label(std::string_view key) const { return text_at(*node, {"metadata", "labels", key}); }
  [[nodiscard]] std::string annotation(std::string_view key) const {
    return text_at(*node, {"metadata", "annotations", key});
  }
  // Strimzi's label for the Kafka or the KafkaConnect that it is a part of.
  [[nodiscard]] std::string owner() const { return label("strimzi.io/cluster"); }
  [[nodiscard]] bool is_made_by_strimzi() const {
    return label("app.kubernetes.io/managed-by") == "strimzi-cluster-operator";
  }
};

using Resources = std::vector<const Resource*>;

// Those of its documents, with the items of Lists, and without their numbers.
[[nodiscard]] std::vector<Resource> resources_in(const Text& text);

// Null if there is no such file, or it has no document, or it is broken.
[[nodiscard]] const Text* sound_yaml(Reading& reading, const std::filesystem::path& path);

class Manifests {
 public:
  Manifests(Reading& reading, std::vector<Resource> resources);

  Reading& reading;
  const PackagedApplications packaged{reading};
  // The ConfigMaps that a workload takes variables from, by their numbers.
  std::set<size_t> sources_of_variables;
  size_t shared_variables = 0;

  [[nodiscard]] const std::vector<Resource>& all() const { return all_; }
  // Of the kinds that spaces part.
  [[nodiscard]] Resources of_kind(std::string_view kinds) const;
  // What `from` means by that name: those of its namespace in its own file, or else in the closest folder that has any.
  [[nodiscard]] const Resources& nearest(const Resource& from, std::string_view kind, std::string_view name) const;
  // Null if there is none, or if there are variants that it could mean alike.
  [[nodiscard]] const Resource* referred(const Resource& from, std::string_view kind, std::string_view name) const;
  // Its name, with what tells it from others of that kind and name.
  [[nodiscard]] std::string unique_name(const Resource& resource) const;
  // As `Reading::attempt`, and uses its file if it was about Kafka.
  bool attempt(const Resource& resource, const std::function<bool()>& read);

  // A value of a custom resource, as kubectl sends it, with the placeholders of envsubst and Flux filled in.
  [[nodiscard]] std::optional<Line> value_at(const Node& node, std::initializer_list<std::string_view> keys) const;
  // Likewise, the entries of a map.
  [[nodiscard]] Lines values_under(const Node& node, std::initializer_list<std::string_view> keys) const;

 private:
  [[nodiscard]] const Resources& listed(const std::string& key) const;
  [[nodiscard]] Line value_of(const Node& key, const Node& value) const;

  std::vector<Resource> all_;
  std::unordered_map<std::string, Resources> resources_by_key_;
};

// Empty unless there is a list.
[[nodiscard]] std::span<const Node> items_at(const Node& node, std::initializer_list<std::string_view> keys);
// Empty unless there is a map.
[[nodiscard]] std::vector<Node::Entry> entries_at(const Node& node, std::initializer_list<std::string_view> keys);

}  // namespace klamm::audit
