// Where one log's files are, and what they are called: "orders-0/00000000000000000042.log".
// A folder appears on the disk with its first file. Calls that touch the disk throw sim::DiskError.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "broker/log/log_directory.h"
#include "broker/log/types.h"
#include "sim/disk.h"

namespace klamm::broker {

inline constexpr std::string_view log_suffix = ".log";
inline constexpr std::string_view offset_index_suffix = ".index";
inline constexpr std::string_view time_index_suffix = ".timeindex";
inline constexpr std::string_view transaction_index_suffix = ".txnindex";
inline constexpr std::string_view snapshot_suffix = ".snapshot";
inline constexpr std::string_view provisional_suffix = ".provisional";
inline constexpr std::string_view cleaned_suffix = ".cleaned";
inline constexpr std::string_view deleted_suffix = ".deleted";
inline constexpr std::string_view future_folder_suffix = "-future";

class LogFolder {
 public:
  LogFolder(LogDirectory& directory, const protocol::TopicPartition& partition, protocol::Uuid topic_id,
            bool is_future);

  LogDirectory& directory() const { return directory_; }
  sim::Disk& disk() const { return directory_.disk(); }
  bool is_future() const { return is_future_; }
  bool exists() const { return exists_; }

  std::string path(std::string_view name) const { return prefix_ + std::string(name); }
  std::string path(Offset base_offset, std::string_view suffix) const;
  // Of the files with that suffix, in order.
  std::vector<Offset> list(std::string_view suffix) const;

  // Writes partition.metadata, if that is still to do.
  void create();
  sim::File create_file(Offset base_offset, std::string_view suffix);

  // For a folder that the last process left.
  void load() { exists_ = true; }
  // Takes the id, unless the folder on disk is of another topic with the same name.
  bool claim_for(protocol::Uuid topic_id);
  protocol::Uuid topic_id() const { return topic_id_; }

  // Gives a future log's folder the current one's name.
  void promote();
  void delete_later(int64_t delay_ms);

 private:
  std::string metadata() const;

  LogDirectory& directory_;
  std::string prefix_;
  protocol::Uuid topic_id_;
  bool is_future_;
  bool exists_ = false;
};

}  // namespace klamm::broker
