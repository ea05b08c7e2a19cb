#include "audit/read/kubernetes/unread.h"

#include <fmt/core.h>

#include <algorithm>

#include "audit/read/folder.h"
#include "audit/read/kubernetes/pods.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

constexpr std::string_view kustomizations = "kustomization.yaml kustomization.yml Kustomization";
constexpr std::string_view build_it = "give it the result, as with 'kustomize build DIR | klamm audit -'";
constexpr std::string_view render_it =
    "give it the rendered chart, as with 'helm template CHART -f VALUES | klamm audit -'";

// Its keys and values, a line each.
void append_words(const Node& node, std::string& words) {
  if (!node.scalar.empty()) words.append(node.scalar).append("\n");
  for (const Node& key : node.keys) append_words(key, words);
  for (const Node& item : node.items) append_words(item, words);
}

std::string words_in(const Node& node) {
  std::string words;
  append_words(node, words);
  return words;
}

// In a value, or in the keys that lead to one.
bool holds_a_setting(const Node& node) {
  return mentions_a_setting(words_in(node)) ||
         std::ranges::any_of(flattened(node), [](const Line& line) { return hides_setting(line.name, Among::any); });
}

bool names_brokers(std::string_view name) {
  const std::string words = dotted(name);
  return words.ends_with("kafka") || words.ends_with("kafka.broker") || words.ends_with("kafka.controller") ||
         words.ends_with("kafka.cluster") || words.ends_with("cp.helm.charts");
}

// `kind` and `name` are those of what it is applied to.
bool patches_kafka(const Node& patch, std::string_view kind, std::string_view name) {
  if (holds_a_setting(patch)) return true;
  const std::string words = words_in(patch);
  const bool is_of_a_cluster = kind.empty() ? contains_any(words, {"kind: Kafka", "/spec/kafka/"})
                                            : is_listed(kind, "Kafka KafkaNodePool KafkaTopic");
  if (is_of_a_cluster) return contains_any(words, {"replicas", "storage", "version", "metadataVersion", "config"});
  if (starts_with_any(kind, {"KafkaConnect", "KafkaMirror", "KafkaBridge"})) return contains_any(words, {"config"});
  return names_brokers(name) && contains_any(words, {"replicas", "emptyDir", "count\n", "newTag"});
}

struct Patch {
  const Node* entry;
  std::filesystem::path path;  // empty if it is written in place
};

std::vector<Patch> patches_of(const Text& kustomization, const Node& document) {
  std::vector<Patch> patches;
  for (const char* key : {"patches", "patchesStrategicMerge", "patchesJson6902", "replicas", "images"}) {
    for (const Node& entry : items_at(document, {key})) {
      const std::string path = entry.is_map() ? text_at(entry, {"path"}) : entry.scalar;
      const bool is_path = !path.empty() && !contains_any(path, {"\n"});
      patches.push_back({&entry, is_path ? (kustomization.path().parent_path() / path).lexically_normal() : ""});
    }
  }
  return patches;
}

bool changes_kafka(Reading& reading, const Patch& patch) {
  const std::string kind = text_at(*patch.entry, {"target", "kind"});
  const std::string name = text_at(*patch.entry, {"target", "name"}) + text_at(*patch.entry, {"name"});
  const Text* file = patch.path.empty() ? nullptr : sound_yaml(reading, patch.path);
  if (file == nullptr) return patches_kafka(*patch.entry, kind, name);
  return std::ranges::any_of(file->nodes(), [&](const Node& document) {
    return patches_kafka(document, kind.empty() ? text_at(document, {"kind"}) : kind,
                         name.empty() ? text_at(document, {"metadata", "name"}) : name);
  });
}

// Null if it changes nothing for Kafka.
const Node* change_in_kustomization(Reading& reading, const Resource& resource) {
  // Flux has them in a resource of its own.
  const Node* spec = find_path(*resource.node, {"spec"});
  const Node& document = spec != nullptr ? *spec : *resource.node;
  for (const Patch& patch : patches_of(*resource.text, document)) {
    if (changes_kafka(reading, patch)) return patch.entry;
  }
  for (const char* key : {"configMapGenerator", "helmCharts", "replacements"}) {
    for (const Node& entry : items_at(document, {key})) {
      if (holds_a_setting(entry) || (find_path(entry, {"repo"}) != nullptr && names_brokers(text_at(entry, {"name"}))))
        return &entry;
    }
  }
  return nullptr;
}

bool installs_kafka(const Resource& release) {
  const Node* spec = find_path(*release.node, {"spec"});
  return spec != nullptr && (holds_a_setting(*spec) || std::ranges::any_of(flattened(*spec), [](const Line& line) {
                               return (line.name.ends_with("chart") || line.name == "chart.name") &&
                                      names_brokers(line.value);
                             }));
}

bool is_another_operators_kafka(const Resource& resource) {
  const std::string kind = text_at(*resource.node, {"kind"});
  if (is_listed(kind, "Kafka KafkaCluster KafkaTopic KRaftController Redpanda")) return true;
  return contains_any(resource.group, {"kafka", "confluent", "redpanda"}) &&
         is_listed(kind, "Topic Cluster Configuration Connect Connector");
}

// Monitoring, policies and Kubernetes' own resources may name settings, and set none.
bool may_set_anything(const Resource& resource) {
  return resource.kind.empty() ||
         (contains_any(resource.kind, {"/"}) && !resource.group.ends_with("k8s.io") &&
          !contains_any(resource.group, {"monitoring", "grafana", "integreatly", "victoriametrics", "kyverno", "sloth",
                                         "gatekeeper", "secrets", "bitnami.com", "operators.coreos.com", "keda.sh"}));
}

// It has the parts of a kind that is read, and not its name.
bool is_misspelt(const Resource& resource) {
  if (resource.kind.empty() || contains_any(resource.kind, {"/"}) || pod_spec_of(resource) != nullptr) return false;
  if (resource.group == "kafka.strimzi.io") {
    return !is_listed(resource.kind,
                      "Kafka KafkaNodePool KafkaTopic KafkaConnect KafkaConnectS2I KafkaConnector KafkaMirrorMaker2 "
                      "KafkaBridge KafkaUser KafkaRebalance");
  }
  const Node* part = find_path(*resource.node, {"spec", "template"});
  if (part == nullptr && !is_listed(resource.kind, "ConfigMap Secret")) part = find_path(*resource.node, {"data"});
  return part != nullptr && holds_a_setting(*part);
}

void refuse_if_unread(Manifests& manifests, const Resource& resource) {
  const Node& node = *resource.node;
  const std::string kind = text_at(node, {"kind"});
  const auto refuse = [&](std::string_view form, std::string_view remedy) {
    refuse_resource(manifests, resource, node.place(), form, remedy);
  };
  if (resource.kind == "kustomization") {
    if (const Node* change = change_in_kustomization(manifests.reading, resource))
      refuse_resource(manifests, resource, change->place(), "a kustomization's change to Kafka's settings", build_it);
  } else if (resource.kind == "patch") {
    if (patches_kafka(node, kind, resource.name)) refuse("a patch to Kafka's settings", build_it);
  } else if (resource.kind == "KafkaMirrorMaker") {
    refuse("the first MirrorMaker", give_the_log);
  } else if (is_listed(resource.kind, "Template template.openshift.io/Template") && !resource.kind.empty()) {
    if (holds_a_setting(node) || contains_any(words_in(node), {"kafka.strimzi.io/", "KAFKA_"}))
      refuse("a template of OpenShift", "give it the result, as with 'oc process --local -f FILE | klamm audit -'");
  } else if (is_misspelt(resource)) {
    refuse(fmt::format("a resource of the unknown kind {}", in_quotes(kind)), "check its spelling and its letter case");
  } else if (!may_set_anything(resource) || pod_spec_of(resource) != nullptr) {
    return;
  } else if (kind.starts_with("Helm") || (resource.group == "argoproj.io" && kind.starts_with("Application"))) {
    if (installs_kafka(resource)) refuse(fmt::format("Helm values for Kafka in a {}", in_quotes(kind)), render_it);
  } else if (is_another_operators_kafka(resource)) {
    refuse(
        fmt::format("a {} of {}", in_quotes(kind),
                    resource.group == "platform.confluent.io" ? "Confluent for Kubernetes" : in_quotes(resource.group)),
        ask_the_cluster);
  } else if (holds_a_setting(resource.kind.empty() || !find_path(node, {"spec"}) ? node : *find_path(node, {"spec"}))) {
    refuse(kind.empty() ? "a document with settings for Kafka among manifests"
                        : fmt::format("a {} with settings for Kafka", in_quotes(kind)),
           fmt::format("for clients, {}; for brokers and topics, {}", give_the_log, ask_the_cluster));
  }
}

bool is_kustomization(const Text& text) { return is_listed(text.file_name(), kustomizations); }

bool is_json_patch(const Node& document) {
  return document.is_list() && !document.items.empty() && find_path(document.items.front(), {"op"}) != nullptr &&
         find_path(document.items.front(), {"path"}) != nullptr;
}

}  // namespace

bool mentions_a_setting(std::string_view text) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
  for (const std::string_view raw : split_lines(text)) {
    const std::string_view line = trim(raw);
    if (starts_with_any(line, {"#", "//"})) continue;
    if (contains_any(line, {"--replication-factor"})) return true;
    for (size_t at = line.find_first_of(letters); at != std::string_view::npos;) {
      const size_t end = std::min(line.find_first_not_of(letters, at), line.size());
      const std::string_view word = line.substr(at, end - at);
      // Asking is cheap for the few words that can be one.
      const bool can_be = contains_any(word, {".", "KAFKA_"}) || sets_what_matters(word);
      if (can_be && hides_setting(word, Among::any)) return true;
      at = line.find_first_of(letters, end);
    }
  }
  return false;
}

void refuse_resource(Manifests& manifests, const Resource& resource, const Place& place, std::string_view form,
                     std::string_view remedy) {
  manifests.attempt(resource, [&] {
    try {
      refuse_form(place, form, remedy);
    } catch (const BadInput& refusal) {
      if (!manifests.reading.is_found(resource.file())) throw;
      manifests.reading.statements.doubts.add(refusal.what());
    }
    return true;
  });
}

bool is_for_kustomize(const Text& text) {
  return is_kustomization(text) || std::ranges::any_of(text.nodes(), is_json_patch);
}

void mark_patches(Reading& reading, std::vector<Resource>& resources) {
  std::set<std::filesystem::path> folders;
  for (const Resource& resource : resources) {
    const std::filesystem::path folder = resource.text->path().parent_path();
    if (resource.file() != "stdin") folders.insert({folder, (folder / "..").lexically_normal()});
  }
  std::set<std::filesystem::path> patch_files;
  for (const std::filesystem::path& folder : folders) {
    for (const std::string_view name : split(kustomizations, ' ')) {
      const Text* text = sound_yaml(reading, folder / name);
      if (text == nullptr) continue;
      for (const Patch& patch : patches_of(*text, text->nodes().front())) patch_files.insert(patch.path);
    }
  }
  for (Resource& resource : resources) {
    const Node* pod = pod_spec_of(resource);
    const auto has_image = [](const Node& container) { return find_path(container, {"image"}) != nullptr; };
    const bool lacks_image = pod != nullptr && std::ranges::none_of(items_at(*pod, {"containers"}), has_image);
    if (is_kustomization(*resource.text) || resource.group.starts_with("kustomize.")) {
      resource.kind = "kustomization";
    } else if (patch_files.contains(resource.text->path()) || is_json_patch(*resource.node) || lacks_image) {
      resource.kind = "patch";
    }
  }
}

void refuse_unread_resources(Manifests& manifests) {
  const std::vector<Resource>& all = manifests.all();
  for (const Resource& resource : all) refuse_if_unread(manifests, resource);
  if (all.size() == 1 && all[0].kind == "kustomization" && manifests.reading.added().size() == 1 &&
      !manifests.reading.is_found(all[0].file()))
    refuse_form(all[0].node->place(), "a kustomization", build_it);
}

}  // namespace klamm::audit
