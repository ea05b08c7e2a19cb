#include "broker/log/log_folder.h"

#include <fmt/core.h>

#include <utility>

#include "broker/log/checkpoint_file.h"

namespace klamm::broker {
namespace {

constexpr std::string_view metadata_name = "partition.metadata";
constexpr size_t offset_digits = 20;

// Files that wait for their deletion belong to the directory, no longer to the folder.
bool is_live(const std::string& file) { return !file.ends_with(deleted_suffix); }

}  // namespace

LogFolder::LogFolder(LogDirectory& directory, const protocol::TopicPartition& partition, protocol::Uuid topic_id,
                     bool is_future)
    : directory_(directory), prefix_(to_string(partition)), topic_id_(topic_id), is_future_(is_future) {
  if (is_future) prefix_ += future_folder_suffix;
  prefix_ += '/';
}

std::string LogFolder::path(Offset base_offset, std::string_view suffix) const {
  return fmt::format("{}{:0{}}{}", prefix_, base_offset, offset_digits, suffix);
}

std::vector<Offset> LogFolder::list(std::string_view suffix) const {
  std::vector<Offset> offsets;
  for (const std::string& file : disk().list(prefix_)) {
    if (file.size() != prefix_.size() + offset_digits + suffix.size() || !file.ends_with(suffix)) continue;
    if (const auto offset = parse_integer(file.substr(prefix_.size(), offset_digits)))
      offsets.push_back(Offset::of(*offset));
  }
  return offsets;
}

std::string LogFolder::metadata() const { return "version: 0\ntopic_id: " + to_string(topic_id_); }

void LogFolder::create() {
  if (exists_) return;
  disk().replace(path(metadata_name), sim::as_bytes(metadata()));
  exists_ = true;
}

sim::File LogFolder::create_file(Offset base_offset, std::string_view suffix) {
  create();
  return disk().open(path(base_offset, suffix));
}

bool LogFolder::claim_for(protocol::Uuid topic_id) {
  if (!topic_id_.is_zero()) return topic_id_ == topic_id;
  topic_id_ = topic_id;
  if (!exists_) return true;
  const sim::File file = disk().find(path(metadata_name));
  return !file || sim::as_text(file.read()) == metadata();
}

void LogFolder::promote() {
  const std::string old_prefix = prefix_;
  prefix_.erase(prefix_.size() - future_folder_suffix.size() - 1, future_folder_suffix.size());
  is_future_ = false;
  for (const std::string& file : disk().list(old_prefix)) {
    if (is_live(file)) disk().rename(file, prefix_ + file.substr(old_prefix.size()));
  }
}

void LogFolder::delete_later(int64_t delay_ms) {
  for (const std::string& file : disk().list(prefix_)) {
    if (is_live(file)) directory_.delete_later(file, delay_ms);
  }
}

}  // namespace klamm::broker
