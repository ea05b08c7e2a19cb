// A folder that is one of a host's disks: that disk's faults and its size hold for all below it.
#pragma once

#include "sim/disk.h"
#include "sim/guest/files/node.h"

namespace klamm::sim::guest {

class Mount final : public Volume {
 public:
  Mount(Disk& disk, NodePointer root);
  Mount(const Mount&) = delete;
  Mount& operator=(const Mount&) = delete;

  Disk& disk() const { return disk_; }
  Node& root() const { return *root_; }
  bool has_room_for(uint64_t bytes) const;

  ByteSpan inspect(std::string_view path) const override;
  std::vector<std::string> inspect_paths(std::string_view prefix) const override;
  void flip_bit(std::string_view path, uint64_t bit) override { find_below(*root_, path)->contents.flip_bit(bit); }

 private:
  Disk& disk_;
  NodePointer root_;
};

}  // namespace klamm::sim::guest
