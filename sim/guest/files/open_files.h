// The simulated files that one host's processes have open, and the calls on files.
#pragma once

#include "sim/guest/files/file_tree.h"
#include "sim/guest/hooks.h"
#include "sim/guest/shared/machine.h"

namespace klamm::sim::guest {

// A negative result is an errno.
class OpenFiles {
 public:
  OpenFiles(FileSystem& files, NodePointer root, Machine& machine, const Hooks& hooks);
  OpenFiles(const OpenFiles&) = delete;
  OpenFiles& operator=(const OpenFiles&) = delete;
  ~OpenFiles();

  // From Call::follow on.
  int64_t serve(const Channel& caller, const Request& request, ByteSpan data);
  void close(ObjectId id);
  // Of a process that has ended.
  void drop_locks(const Channel& process);

 private:
  struct OpenFile {
    NodePointer node;
    std::string path;
    int64_t lock_owner;
    int64_t offset = 0;
    std::string last_listed{};
  };

  int64_t answer(const Channel& caller, const Request& request, ByteSpan data);
  int64_t serve_path(const Channel& caller, const Request& request, std::string_view data);
  int64_t serve_node(const Channel& caller, const Request& request, Node& node);
  int64_t open(std::string_view path, int flags, mode_t mode);
  int64_t rename(std::string_view from, std::string_view to, unsigned flags);
  int64_t sync(Node& node);
  int64_t sync_mapped(int64_t offset);
  int64_t stat(const Channel& caller, const Node& node);
  int64_t resize(Node& node, int64_t size, bool only_grows);
  int64_t read(OpenFile& file, size_t size, int64_t offset);
  void read_ahead(ObjectId id, const Node& node, size_t size, int64_t offset);
  int64_t write(OpenFile& file, int flags, ByteSpan bytes, int64_t offset);
  static int64_t seek(OpenFile& file, int64_t offset, int whence);
  int64_t list(OpenFile& file, size_t room);
  int64_t give(std::string_view text);

  FileSystem& files_;
  FileTree tree_;
  Machine& machine_;
  const Hooks& hooks_;
  std::map<ObjectId, OpenFile> open_;
  std::vector<std::pair<int64_t, int64_t>> shared_ranges_;
};

}  // namespace klamm::sim::guest
