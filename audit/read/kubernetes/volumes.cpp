// What a pod's volumes hold, and whether a broker's data outlives the pod.
#include <fmt/core.h>

#include <algorithm>

#include "audit/read/containers/images.h"
#include "audit/read/kubernetes/config_maps.h"
#include "audit/read/kubernetes/pods.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

namespace fs = std::filesystem;

std::string joined_path(std::string_view folder, std::string_view below) {
  std::string path = (fs::path{folder} / below).lexically_normal();
  if (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return path;
}

// The rest of a path that is that folder or lies in it.
std::optional<std::string> path_below(std::string_view folder, std::string_view path) {
  if (folder.empty()) return std::string{path};
  if (path == folder) return "";
  if (path.starts_with(folder) && path[folder.size()] == '/') return std::string{path.substr(folder.size() + 1)};
  return std::nullopt;
}

// Empty unless it is a server.properties that says.
std::string log_folders_in(Reading& reading, const Mount& mount) {
  const Text* file = server_properties_in(reading, mount);
  if (file == nullptr) return "";
  const Lines lines = parse_properties(*file).front();
  const Line* line = find_line(lines, "log.dirs");
  if (line == nullptr) line = find_line(lines, "log.dir");
  return line == nullptr ? "" : line->value;
}

}  // namespace

const Text* server_properties_in(Reading& reading, const Mount& mount) {
  if (mount.source.empty()) return nullptr;
  return reading.find(mount.target.ends_with("server.properties") ? mount.source : mount.source / "server.properties");
}

Volumes::Volumes(Manifests& manifests, const Pod& pod) : manifests_(manifests), workload_(pod.workload) {
  for (const Node& item : items_at(pod.spec, {"volumes"})) {
    Volume volume{Kind::files, item.place()};
    if (const Node* source = find_path(item, {"configMap"})) {
      add_files(*source, "ConfigMap", text_at(*source, {"name"}), volume);
    } else if (const Node* secret = find_path(item, {"secret"})) {
      add_files(*secret, "Secret", text_at(*secret, {"secretName"}), volume);
    } else if (find_path(item, {"projected"}) != nullptr) {
      for (const Node& part : items_at(item, {"projected", "sources"})) {
        for (const auto& [key, kind] : {std::pair{"configMap", "ConfigMap"}, std::pair{"secret", "Secret"}}) {
          if (const Node* each = find_path(part, {key})) add_files(*each, kind, text_at(*each, {"name"}), volume);
        }
      }
    } else if (find_path(item, {"downwardAPI"}) == nullptr) {
      // One that has only a name is an emptyDir.
      const std::optional<Line> scratch = line_at(item, {find_path(item, {"ephemeral"}) ? "ephemeral" : "emptyDir"});
      volume = {scratch || item.keys.size() == 1 ? Kind::scratch : Kind::persistent,
                scratch ? scratch->place : item.place()};
    }
    // An init container may copy the file, so it counts wherever it is mounted.
    for (const Mount& file : volume.files) {
      if (log_folders_.empty()) log_folders_ = log_folders_in(manifests.reading, file);
    }
    volumes_.insert_or_assign(text_at(item, {"name"}), std::move(volume));
  }
  for (const Node& claim : items_at(*workload_.node, {"spec", "volumeClaimTemplates"}))
    volumes_.insert_or_assign(text_at(claim, {"metadata", "name"}), Volume{Kind::persistent, claim.place()});
}

// Nothing is found in the folder of a Secret, or of a ConfigMap that is not given.
void Volumes::add_files(const Node& source, std::string_view kind, const std::string& name, Volume& volume) const {
  const Resource* given = manifests_.referred(workload_, kind, name);
  const fs::path folder = folder_of_entries(given != nullptr ? *given : workload_);
  const std::span<const Node> items = items_at(source, {"items"});
  for (const Node& item : items) {
    const fs::path key = fs::path{text_at(item, {"key"})}.filename();
    volume.files.push_back({source.place(), text_at(item, {"path"}), folder / (key == ".." ? "" : key)});
  }
  if (!items.empty()) return;
  if (given == nullptr || kind != "Secret") return volume.files.push_back({source.place(), "", folder});
  for (const char* part : {"data", "stringData"}) {
    for (const Node::Entry& entry : entries_at(*given->node, {part}))
      volume.files.push_back({source.place(), entry.key.scalar, folder});
  }
}

const Volumes::Volume* Volumes::volume_of(const Node& mount) const {
  const auto found = volumes_.find(text_at(mount, {"name"}));
  return found == volumes_.end() ? nullptr : &found->second;
}

void Volumes::mount(const Node& spec, Container& container) const {
  for (const Node& item : items_at(spec, {"volumeMounts"})) {
    const Volume* volume = volume_of(item);
    const std::string target = joined_path(text_at(item, {"mountPath"}), "");
    const std::string part = text_at(item, {"subPath"});
    const size_t earlier = container.mounts.size();
    for (const Mount& file : volume == nullptr ? std::span<const Mount>{} : volume->files) {
      if (const std::optional<std::string> rest = path_below(part, file.target)) {
        container.mounts.push_back({item.place(), joined_path(target, *rest), file.source});
      } else if (file.target.empty() && !contains_any(part, {".."}) && !part.starts_with('/')) {
        container.mounts.push_back({item.place(), target, file.source / part});
      }
    }
    if (container.mounts.size() > earlier) continue;
    const std::string shared = fmt::format("{}/{}", workload_.number, text_at(item, {"name"}));
    container.mounts.push_back({item.place(), target, {}, joined_path(shared, part)});
  }
  find_data(spec, container);
}

// Without word of where the data is, any persistent volume is taken to hold it.
void Volumes::find_data(const Node& spec, Container& container) const {
  const std::string folder = data_folder(container, log_folders_);
  const Volume* holder = nullptr;
  size_t deepest = 0;
  for (const Node& item : items_at(spec, {"volumeMounts"})) {
    const Volume* volume = volume_of(item);
    // A patch may bring it.
    if (volume == nullptr) return;
    if (volume->kind == Kind::files) continue;
    const std::string target = joined_path(text_at(item, {"mountPath"}), "");
    const bool fits = folder.empty() ? holder == nullptr || volume->kind == Kind::persistent
                                     : target.size() > deepest && path_below(target, folder);
    if (!fits) continue;
    holder = volume;
    deepest = target.size();
  }
  container.ephemeral = holder == nullptr || holder->kind == Kind::scratch;
  if (container.ephemeral) container.keys["storage"] = {"ephemeral", holder == nullptr ? spec.place() : holder->place};
}

}  // namespace klamm::audit
