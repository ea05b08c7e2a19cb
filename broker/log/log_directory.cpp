#include "broker/log/log_directory.h"

#include <algorithm>
#include <utility>

#include "broker/log/checkpoint_file.h"
#include "broker/log/log.h"
#include "broker/log/log_context.h"

namespace klamm::broker {
namespace {

constexpr std::array<std::string_view, checkpoint_kinds> checkpoint_names{
    "replication-offset-checkpoint", "recovery-point-offset-checkpoint", "log-start-offset-checkpoint",
    "cleaner-offset-checkpoint"};
constexpr std::string_view clean_shutdown_name = ".kafka_cleanshutdown";
constexpr std::string_view clean_shutdown_opening = R"({"version":0,"brokerEpoch":)";

std::string checkpoint_key(const protocol::TopicPartition& partition) {
  return partition.topic + ' ' + std::to_string(partition.partition);
}

std::optional<DirectoryContents::Folder> parse_folder(std::string_view name) {
  const bool is_future = name.ends_with(future_folder_suffix);
  if (is_future) name.remove_suffix(future_folder_suffix.size());
  const size_t dash = name.rfind('-');
  const std::optional<int64_t> index = parse_integer(name.substr(dash + 1));
  if (dash == std::string_view::npos || !index) return std::nullopt;
  return DirectoryContents::Folder{
      {std::string(name.substr(0, dash)), protocol::PartitionIndex::of(*index)}, is_future, {}};
}

int64_t parse_broker_epoch(std::string_view text) {
  if (!text.starts_with(clean_shutdown_opening) || !text.ends_with('}')) return -1;
  text.remove_prefix(clean_shutdown_opening.size());
  text.remove_suffix(1);
  return parse_integer(text).value_or(-1);
}

}  // namespace

LogDirectory::LogDirectory(LogContext& context, std::string path)
    : context_(context),
      path_(std::move(path)),
      disk_(context.host.disk(path_)),
      first_checkpoint_at_(context.host.pulse_now() + context.initial_task_delay),
      high_watermark_timer_(context.host, sim::TimerKind::beat, [this] { on_high_watermark_timer(); }),
      recovery_point_timer_(context.host, sim::TimerKind::beat,
                            [this] { attempt([this] { save(Checkpoint::recovery_point); }); }),
      log_start_timer_(context.host, sim::TimerKind::beat,
                       [this] { attempt([this] { save(Checkpoint::log_start); }); }),
      deletion_timer_(context.host, sim::TimerKind::deadline, [this] { attempt([this] { delete_due_files(); }); }) {
  high_watermark_timer_.arm(context.high_watermark_checkpoint_interval);
}

void LogDirectory::drop(Log& log) { std::erase(logs_, &log); }

DirectoryContents LogDirectory::open() {
  DirectoryContents contents;
  std::string last_folder;
  for (const std::string& file : disk_.list("")) {
    const size_t slash = file.find('/');
    if (file.ends_with(deleted_suffix) || file.ends_with(cleaned_suffix)) {
      disk_.remove(file);
    } else if (slash != std::string::npos && file.compare(0, slash, last_folder) != 0) {
      last_folder = file.substr(0, slash);
      if (auto folder = parse_folder(last_folder)) contents.folders.push_back(std::move(*folder));
    }
  }

  std::map<std::string, CheckpointedOffsets> checkpointed;
  for (size_t kind = 0; kind < checkpoint_kinds; ++kind) {
    for (const CheckpointEntry& entry : read_checkpoint(disk_, checkpoint_names[kind])) {
      checkpointed[entry.key].offsets[kind] = std::max<Offset>(entry.offset, 0);
    }
  }
  for (auto& folder : contents.folders) folder.checkpointed = checkpointed[checkpoint_key(folder.partition)];

  if (const sim::File mark = disk_.find(clean_shutdown_name)) {
    contents.was_shut_down_cleanly = true;
    contents.broker_epoch = parse_broker_epoch(sim::as_text(mark.read()));
    disk_.remove(clean_shutdown_name);
  }
  return contents;
}

void LogDirectory::close(int64_t broker_epoch) {
  save(Checkpoint::high_watermark);
  save_all_but_high_watermarks();
  disk_.replace(clean_shutdown_name,
                sim::as_bytes(std::string(clean_shutdown_opening) + std::to_string(broker_epoch) + '}'));
  online_ = false;
}

void LogDirectory::save(Checkpoint kind) {
  std::vector<CheckpointEntry> entries;
  for (const Log* log : logs_) {
    const Offset offset = log->checkpointed(kind);
    if (offset > 0) entries.push_back({checkpoint_key(log->partition()), offset});
  }
  const auto index = static_cast<size_t>(kind);
  stale_[index] = false;
  std::string text = format_checkpoint(entries);
  if (text == saved_[index]) return;
  disk_.replace(checkpoint_names[index], sim::as_bytes(text));
  saved_[index] = std::move(text);
}

void LogDirectory::save_all_but_high_watermarks() {
  for (const auto kind : {Checkpoint::recovery_point, Checkpoint::log_start, Checkpoint::first_dirty}) save(kind);
}

void LogDirectory::schedule(Checkpoint kind) {
  stale_[static_cast<size_t>(kind)] = true;
  const auto arm_for_next_turn = [this](sim::Timer& timer, sim::Duration interval) {
    interval = std::max<sim::Duration>(interval, 1ms);
    const sim::Duration since_first = context_.host.pulse_now() - first_checkpoint_at_;
    timer.arm(since_first < 0s ? -since_first : interval - since_first % interval);
  };
  if (kind == Checkpoint::recovery_point) {
    arm_for_next_turn(recovery_point_timer_, context_.recovery_point_checkpoint_interval);
  } else if (kind == Checkpoint::log_start) {
    arm_for_next_turn(log_start_timer_, context_.log_start_checkpoint_interval);
  }
}

// Kafka writes this file whether or not anything has moved, which is how an idle broker finds that a disk has failed.
void LogDirectory::on_high_watermark_timer() {
  constexpr auto index = static_cast<size_t>(Checkpoint::high_watermark);
  attempt([this] {
    high_watermark_timer_.arm(context_.high_watermark_checkpoint_interval);
    if (logs_.empty()) return;
    if (stale_[index] || saved_[index].empty()) {
      save(Checkpoint::high_watermark);
    } else {
      disk_.replace(checkpoint_names[index], sim::as_bytes(saved_[index]));
    }
  });
}

void LogDirectory::delete_later(const std::string& file, int64_t delay_ms) {
  std::string renamed = file + std::string(deleted_suffix);
  disk_.rename(file, renamed);
  deletions_.emplace(context_.host.now() + sim::millis(delay_ms), std::move(renamed));
  deletion_timer_.arm(deletions_.begin()->first - context_.host.now());
}

void LogDirectory::delete_due_files() {
  const sim::Instant now = context_.host.now();
  for (; !deletions_.empty() && deletions_.begin()->first <= now; deletions_.erase(deletions_.begin())) {
    disk_.remove(deletions_.begin()->second);
  }
  if (!deletions_.empty()) deletion_timer_.arm(deletions_.begin()->first - now);
}

void LogDirectory::fail() {
  if (!std::exchange(online_, false)) return;
  context_.failed_directories.push_back(this);
  context_.directory_failed.notify();
}

}  // namespace klamm::broker
