// The simulated files of one host by their paths, which are absolute and have no `.` or `..`.
#pragma once

#include "sim/guest/file_system.h"

namespace klamm::sim::guest {

// A negative result is an errno.
class FileTree {
 public:
  // Where a path leads. Without an error there is a folder, though perhaps no node.
  struct Lookup {
    int error = 0;
    FileSystem::Entry entry;

    int missing() const { return error != 0 ? error : entry.node ? 0 : -ENOENT; }
  };

  FileTree(FileSystem& files, NodePointer root) : files_(files), root_(std::move(root)) {}

  Lookup find(std::string_view path) const;
  // The path with its first link replaced, or empty if it has none.
  std::string follow_link(std::string_view path, bool last_name_too) const;
  // Gives the entry its node.
  int make(FileSystem::Entry& entry, mode_t mode, std::string_view target = {});
  int remove(std::string_view path, bool is_folder);
  int rename(std::string_view from, std::string_view to, unsigned flags);
  int link(std::string_view from, std::string_view to);
  // What the faults of the disk make of a change to it.
  int disk_error(const Node& node, int64_t growth = 0) const;

 private:
  FileSystem& files_;
  NodePointer root_;
};

}  // namespace klamm::sim::guest
