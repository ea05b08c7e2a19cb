// A broker's logs and the directories that hold them, with the background work: flushing, checkpoints, retention,
// compaction and the expiry of producers. No call blocks but shutdown().
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "broker/log/log.h"
#include "broker/log/log_context.h"
#include "broker/log/log_directory.h"
#include "protocol/settings/rules.h"

namespace klamm::broker {

class LogManager {
 public:
  // Loads every log in log.dirs, and recovers those that were not shut down cleanly. Ends the process if it is left
  // without a directory. A loaded log is neither cleaned nor deleted from until open() gives it its settings.
  LogManager(sim::Host& host, const protocol::Settings& broker, const protocol::Rules& rules, std::string cluster_id);

  // The log that was loaded, or a new one in the directory with the fewest. One loaded under another topic id is
  // removed first. Null if it has none and a directory is offline, unless `is_new` says that it cannot be there.
  Log* open(const protocol::TopicPartition& partition, protocol::Uuid topic_id, const LogConfig& config, bool is_new);
  // With its future log, if it has one.
  void remove(Log& log);
  // Removes the loaded logs that open() was never asked for. Call it once the first metadata has been applied.
  void remove_strays();

  // KIP-113. A future log is filled with append_as_follower, and publishes no events. One that was loaded is
  // found by future_of. Starting another move drops the earlier one.
  Log& create_future(Log& current, LogDirectory& destination);
  Log* future_of(const Log& current) { return current.future_; }
  void remove_future(Log& current);
  // Removes the current log, and returns the one that takes its place.
  Log& promote_future(Log& current);

  const std::vector<LogDirectory*>& directories() const { return directory_list_; }
  LogDirectory* find_directory(std::string_view path);
  // Where a partition that is not here yet shall go.
  void prefer_directory(const protocol::TopicPartition& partition, LogDirectory& directory);

  // Called from a fiber of the manager's, and may block. Not called when the failure halts the broker.
  void on_directory_failure(std::function<void(LogDirectory&)> listener);
  // Called when retention has moved a current log's start. It must not block.
  void on_retention(std::function<void(Log&)> listener);

  // What the last process passed to shutdown(), if it got that far in every directory; else -1 (KIP-966).
  int64_t previous_broker_epoch() const { return previous_broker_epoch_; }
  // Syncs every log, writes the checkpoints and marks the shutdown as clean.
  void shutdown(int64_t broker_epoch);

 private:
  void load();
  bool make_current(Log& loaded);
  Log& make_log(LogDirectory& directory, const protocol::TopicPartition& partition, protocol::Uuid topic_id,
                bool is_future);
  LogDirectory* choose_directory(const protocol::TopicPartition& partition);
  size_t count_online_directories() const;
  std::vector<Log*> online_logs() const;

  void start_background_work();
  void apply_retention(bool to_compacted_logs);
  void clean_logs();
  void report_failure(LogDirectory& directory);

  LogContext context_;
  std::deque<LogDirectory> directories_;
  std::vector<LogDirectory*> directory_list_;
  std::deque<Log> logs_;
  std::map<protocol::TopicPartition, Log*> current_;
  std::map<protocol::TopicPartition, LogDirectory*> preferred_directories_;
  int64_t previous_broker_epoch_ = -1;
  std::function<void(LogDirectory&)> failure_listener_;
  std::function<void(Log&)> retention_listener_;
  std::vector<sim::Task> tasks_;
};

}  // namespace klamm::broker
