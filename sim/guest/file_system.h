// A host's working folder, in Klamm's memory. A kill keeps everything. A power loss keeps what was synced or written
// back, and a random prefix of the rest: of each file's writes, and of the folders' changes, which one journal orders.
#pragma once

#include <deque>

#include "sim/guest/files/mount.h"
#include "sim/world.h"

namespace klamm::sim::guest {

// It follows the faults of its host by itself, and so must live as long as the world runs.
class FileSystem final : public Observer {
 public:
  // One name of a folder, and what it is to stand for: nothing, if that is null.
  struct Entry {
    NodePointer folder;
    std::string name;
    NodePointer node;
  };

  // Files and folders apart from any world, each after its folder.
  struct SavedFile {
    std::string path;
    mode_t mode;
    std::string text;
  };
  using Image = std::vector<SavedFile>;

  // It is on no disk until it, or folders in it, are mounted. Throws std::system_error.
  FileSystem(World& world, Host& host);

  // These paths are relative to the working folder.
  bool exists(std::string_view path) const { return find_below(*home_, path) != nullptr; }
  // A new folder, or with an empty path the working folder itself, is that disk.
  void mount(std::string_view path, Disk& disk);
  // Durable at once. Folders on the way are made.
  void write(std::string_view path, std::string_view text);
  // With all that is below it, and durable at once. It need not exist.
  void remove(std::string_view path);
  Image save() const;
  // Durable at once.
  void load(const Image& image);

  const NodePointer& home() const { return home_; }
  Storage& storage() { return storage_; }
  Host& host() const { return host_; }
  const std::deque<Mount>& mounts() const { return mounts_; }
  bool has_links() const { return has_links_; }

  // It has no name yet.
  NodePointer make_node(mode_t mode, Mount* mount);
  // Below `folder`, which need not be on the disk. It is durable at once, and so are the folders on the way.
  NodePointer install(NodePointer folder, std::string_view path, mode_t mode, std::string_view text = {});
  // All of them survive a power loss, or none.
  void change(std::vector<Entry> entries);
  void sync(Node& node);
  void sync_all();
  // Gives the node's offset in the shared pages.
  int64_t map(const NodePointer& node);
  // Null if that offset is of no file.
  Node* mapped_at(int64_t offset) const;
  // As the kernel does from time to time. Call it often.
  void write_back_mapped();
  // A tree of processes begins or ends to use the files.
  void enter() { ++users_; }
  void leave();

  void observe(const Event& event) override;

 private:
  struct Change {
    Instant at;
    const Mount* mount;
    std::vector<Entry> before;
    uint64_t named_inode;
  };

  void write_back_journal();
  void lose_power();

  World& world_;
  Host& host_;
  Storage storage_;
  uint64_t last_inode_ = 0;
  bool has_links_ = false;
  NodePointer home_;
  std::deque<Mount> mounts_;
  std::deque<Change> journal_;
  std::vector<NodePointer> mapped_;
  Instant mapped_written_back_;
  int32_t users_ = 0;
};

}  // namespace klamm::sim::guest
