#include "sim/guest/file_system.h"

#include <algorithm>
#include <filesystem>

#include "sim/disk.h"
#include "sim/events.h"

namespace klamm::sim::guest {
namespace {

constexpr mode_t folder_mode = S_IFDIR | 0755;

// Gives what the name stood for.
NodePointer set_entry(const FileSystem::Entry& entry) {
  NodePointer before = std::exchange(entry.folder->entries[entry.name], entry.node);
  if (before) --before->names;
  if (entry.node) {
    ++entry.node->names;
  } else {
    entry.folder->entries.erase(entry.name);
  }
  return before;
}

}  // namespace

FileSystem::FileSystem(World& world, Host& host)
    : world_(world), host_(host), home_(make_node(S_IFDIR | 0700, nullptr)) {
  world.observe(*this);
}

void FileSystem::mount(std::string_view path, Disk& disk) {
  mounts_.emplace_back(disk, path.empty() ? home_ : install(home_, path, folder_mode));
}

void FileSystem::write(std::string_view path, std::string_view text) { install(home_, path, S_IFREG | 0644, text); }

void FileSystem::remove(std::string_view path) {
  if (!exists(path)) return;
  const std::filesystem::path whole{path};
  NodePointer folder = home_;
  for (const auto& name : whole.parent_path()) folder = folder->entries.at(name);
  set_entry({folder, whole.filename(), nullptr});
  // A power loss must not bring the name back.
  for (Change& change : journal_) {
    std::erase_if(change.before,
                  [&](const Entry& entry) { return entry.folder == folder && entry.name == whole.filename(); });
  }
}

FileSystem::Image FileSystem::save() const {
  Image image;
  for (std::vector<std::pair<std::string, const Node*>> waiting{{"", home_.get()}}; !waiting.empty();) {
    const auto [prefix, folder] = waiting.back();
    waiting.pop_back();
    for (const auto& [name, node] : folder->entries) {
      image.push_back({prefix + name, node->mode, node->contents.text()});
      if (node->is_folder()) waiting.emplace_back(prefix + name + "/", node.get());
    }
  }
  return image;
}

void FileSystem::load(const Image& image) {
  for (const SavedFile& file : image) install(home_, file.path, file.mode, file.text);
}

NodePointer FileSystem::make_node(mode_t mode, Mount* mount) {
  auto node = std::make_shared<Node>(storage_, mode, ++last_inode_);
  node->mount = mount;
  node->modified = host_.calendar_ms() * 1000;
  has_links_ = has_links_ || S_ISLNK(mode);
  return node;
}

NodePointer FileSystem::install(NodePointer folder, std::string_view path, mode_t mode, std::string_view text) {
  const std::filesystem::path whole{path};
  for (const auto& name : whole.parent_path()) {
    if (!folder->entries.contains(name.native())) set_entry({folder, name, make_node(folder_mode, folder->mount)});
    folder = folder->entries.at(name);
  }
  NodePointer node = make_node(mode, folder->mount);
  node->contents.write(0, as_bytes(text), host_.now());
  node->contents.sync();
  set_entry({folder, whole.filename(), node});
  return node;
}

void FileSystem::change(std::vector<Entry> entries) {
  const uint64_t named_inode = entries.back().node ? entries.back().node->inode : 0;
  for (Entry& entry : entries) {
    entry.node = set_entry(entry);
    entry.folder->modified = host_.calendar_ms() * 1000;
  }
  if (const Mount* mount = entries.front().folder->mount)
    journal_.push_back({host_.now(), mount, std::move(entries), named_inode});
  write_back_journal();
}

void FileSystem::write_back_journal() {
  while (!journal_.empty() && host_.now() - journal_.front().at >= write_back_after) journal_.pop_front();
}

// As in ext4 and XFS, syncing a file also saves the name that it was last given.
void FileSystem::sync(Node& node) {
  node.contents.sync();
  const auto last = std::find_if(journal_.rbegin(), journal_.rend(), [&](const Change& change) {
    return change.named_inode == node.inode ||
           std::ranges::any_of(change.before, [&](const Entry& entry) { return entry.folder.get() == &node; });
  });
  journal_.erase(journal_.begin(), last.base());
}

void FileSystem::sync_all() {
  journal_.clear();
  for_each_node(*home_, [](Node& node) { node.contents.sync(); });
}

int64_t FileSystem::map(const NodePointer& node) {
  if (std::ranges::count(mapped_, node) == 0) mapped_.push_back(node);
  return node->contents.map();
}

Node* FileSystem::mapped_at(int64_t offset) const {
  const auto found =
      std::ranges::find_if(mapped_, [&](const NodePointer& node) { return node->contents.is_mapped_at(offset); });
  return found == mapped_.end() ? nullptr : found->get();
}

void FileSystem::write_back_mapped() {
  if (host_.now() - mapped_written_back_ < write_back_after) return;
  mapped_written_back_ = host_.now();
  for (const NodePointer& node : mapped_) {
    if (node->mount) node->contents.sync();
  }
}

void FileSystem::leave() {
  if (--users_ == 0) std::erase_if(mapped_, [](const NodePointer& node) { return node.use_count() == 1; });
}

void FileSystem::lose_power() {
  Random random{world_.seed(), fmt::format("files {} {}", host_.name(), host_.incarnation())};
  write_back_journal();
  write_back_mapped();
  const size_t kept = random.chance(0.5) ? random.below(journal_.size() + 1) : 0;
  for (; journal_.size() > kept; journal_.pop_back()) {
    const std::vector<Entry>& before = journal_.back().before;
    std::for_each(before.rbegin(), before.rend(), set_entry);
  }
  journal_.clear();
  for_each_node(*home_, [&](Node& node) { node.contents.lose_power(host_.now(), random); });
}

void FileSystem::observe(const Event& event) {
  if (event.host != host_.id()) return;
  if (event.is<ProcessEnded>() && event.as<ProcessEnded>().how == Ending::powered_off) lose_power();
  if (!event.is<DiskChanged>() || event.as<DiskChanged>().fault != DiskFault::wipe) return;
  for (const Mount& mount : mounts_) {
    if (mount.disk().name() != host_.text_of(event.as<DiskChanged>().disk)) continue;
    std::erase_if(journal_, [&](const Change& change) { return change.mount == &mount; });
    mount.root().entries.clear();
  }
}

}  // namespace klamm::sim::guest
