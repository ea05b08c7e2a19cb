// Follows the segment files in one folder of a real node, and tells what has happened to the log since it last looked.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "protocol/records/batch.h"
#include "sim/disk.h"

namespace klamm::brokers {

using protocol::Offset;

class SegmentTail {
 public:
  // In the order in which they happened.
  struct News {
    std::optional<Offset> cut_to{};
    bool is_emptied = false;                      // and now starts at `cut_to`
    std::vector<protocol::BatchView> appended{};  // valid until the node runs again
  };

  // Takes the files as they are. The folder need not exist.
  SegmentTail(const sim::Disk& disk, std::string folder);

  [[nodiscard]] News look();
  // The same files have moved to that disk.
  void move_to(const sim::Disk& disk) { *this = SegmentTail{disk, folder_.substr(0, folder_.size() - 1)}; }

  const sim::Disk& disk() const { return *disk_; }
  bool exists() const { return !segments_.empty(); }
  Offset first_base() const { return segments_.empty() ? end_ : segments_.front().base; }
  Offset last_base() const { return segments_.empty() ? end_ : segments_.back().base; }
  Offset end() const { return end_; }
  int64_t size() const;

  // Those that end above `from`, as the files are now.
  void for_each_batch(Offset from, const std::function<void(protocol::BatchView)>& visit) const;

 private:
  struct Segment {
    Offset base;
    std::string path;
  };

  std::vector<Segment> list(bool* is_swapping = nullptr) const;
  void read_on(const Segment& segment, std::vector<protocol::BatchView>* appended);

  const sim::Disk* disk_;
  std::string folder_;  // with its slash
  std::vector<Segment> segments_;
  size_t bytes_read_ = 0;  // of the last
  Offset end_ = 0;
};

}  // namespace klamm::brokers
