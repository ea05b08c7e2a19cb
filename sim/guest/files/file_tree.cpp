#include "sim/guest/files/file_tree.h"

#include <climits>
#include <cstdio>

#include "sim/disk.h"
#include "sim/guest/shared/paths.h"

namespace klamm::sim::guest {
namespace {

// Null if there is none.
NodePointer child_of(const Node& folder, std::string_view name) {
  const auto found = folder.entries.find(name);
  return found == folder.entries.end() ? nullptr : found->second;
}

size_t end_of_name(std::string_view path, size_t slash) { return std::min(path.find('/', slash + 1), path.size()); }

}  // namespace

FileTree::Lookup FileTree::find(std::string_view path) const {
  FileSystem::Entry entry{.node = root_};
  for (size_t slash = 0, end = 0; slash < path.size(); slash = end) {
    if (!entry.node || !entry.node->is_folder()) return {entry.node ? -ENOTDIR : -ENOENT};
    end = end_of_name(path, slash);
    entry.folder = std::move(entry.node);
    entry.name = path.substr(slash + 1, end - slash - 1);
    if (entry.name.size() > NAME_MAX) return {-ENAMETOOLONG};
    entry.node = child_of(*entry.folder, entry.name);
  }
  return {entry.folder ? 0 : -ENOENT, std::move(entry)};
}

std::string FileTree::follow_link(std::string_view path, bool last_name_too) const {
  NodePointer node = root_;
  for (size_t slash = 0, end = 0; node && slash < path.size(); slash = end) {
    end = end_of_name(path, slash);
    node = child_of(*node, path.substr(slash + 1, end - slash - 1));
    if (!node || !S_ISLNK(node->mode) || (end == path.size() && !last_name_too)) continue;
    const std::string target = node->contents.text();
    return fmt::format("{}{}{}", path.substr(0, target.starts_with('/') ? 0 : slash + 1), target, path.substr(end));
  }
  return {};
}

int FileTree::disk_error(const Node& node, int64_t growth) const {
  if (node.mount && node.mount->disk().failed()) return -EIO;
  if (growth <= 0) return 0;
  return (node.mount && !node.mount->has_room_for(growth)) || files_.storage().used >= Storage::capacity ? -ENOSPC : 0;
}

int FileTree::make(FileSystem::Entry& entry, mode_t mode, std::string_view target) {
  if (entry.node) return -EEXIST;
  if (const int error = disk_error(*entry.folder)) return error;
  entry.node = files_.make_node(mode, entry.folder->mount);
  entry.node->contents.write(0, as_bytes(target), files_.host().now());
  entry.node->contents.sync();
  files_.change({entry});
  return 0;
}

int FileTree::remove(std::string_view path, bool is_folder) {
  const Lookup found = find(path);
  if (const int error = found.missing()) return error;
  const auto& [folder, name, node] = found.entry;
  if (node->is_folder() != is_folder) return is_folder ? -ENOTDIR : -EISDIR;
  if (!node->entries.empty()) return -ENOTEMPTY;
  if (node == files_.home() || node->mount != folder->mount) return -EBUSY;
  if (const int error = disk_error(*folder)) return error;
  files_.change({{folder, name, nullptr}});
  return 0;
}

int FileTree::rename(std::string_view from, std::string_view to, unsigned flags) {
  const Lookup source = find(from);
  const Lookup target = find(to);
  if (const int error = source.missing() != 0 ? source.missing() : target.error) return error;
  const auto& [folder, name, node] = source.entry;
  const NodePointer& replaced = target.entry.node;
  if ((flags & ~RENAME_NOREPLACE) != 0) return -EINVAL;
  if (replaced && flags != 0) return -EEXIST;
  if (replaced == node) return 0;
  if (is_within(to, from)) return -EINVAL;
  if (node->mount != folder->mount || node->mount != target.entry.folder->mount) return -EXDEV;
  if (replaced && replaced->is_folder() != node->is_folder()) return node->is_folder() ? -ENOTDIR : -EISDIR;
  if (replaced && !replaced->entries.empty()) return -ENOTEMPTY;
  if (const int error = disk_error(*folder)) return error;
  files_.change({{folder, name, nullptr}, {target.entry.folder, target.entry.name, node}});
  return 0;
}

int FileTree::link(std::string_view from, std::string_view to) {
  const Lookup source = find(from);
  const Lookup target = find(to);
  if (const int error = source.missing() != 0 ? source.missing() : target.error) return error;
  const NodePointer& node = source.entry.node;
  if (target.entry.node) return -EEXIST;
  if (node->is_folder()) return -EPERM;
  if (node->mount != target.entry.folder->mount) return -EXDEV;
  if (const int error = disk_error(*node)) return error;
  files_.change({{target.entry.folder, target.entry.name, node}});
  return 0;
}

}  // namespace klamm::sim::guest
