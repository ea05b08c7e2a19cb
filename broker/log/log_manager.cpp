#include "broker/log/log_manager.h"

#include <utility>

#include "broker/log/cleaner.h"
#include "protocol/settings/settings.h"

namespace klamm::broker {

namespace events = protocol::events;
using protocol::TopicPartition;

LogManager::LogManager(sim::Host& host, const protocol::Settings& broker, const protocol::Rules& rules,
                       std::string cluster_id)
    : context_(host, broker, rules, std::move(cluster_id)) {
  std::vector<std::string> paths = broker.list("log.dirs");
  if (paths.empty()) paths.emplace_back(broker.text("log.dir"));
  for (std::string& path : paths) {
    if (!find_directory(path)) directory_list_.push_back(&directories_.emplace_back(context_, std::move(path)));
  }
  load();
  for (; !context_.failed_directories.empty(); context_.failed_directories.pop_front()) {
    report_failure(*context_.failed_directories.front());
  }
  start_background_work();
}

void LogManager::load() {
  std::vector<Log*> futures;
  for (LogDirectory& directory : directories_) {
    int64_t broker_epoch = -1;
    const bool loaded = directory.attempt([&] {
      const DirectoryContents contents = directory.open();
      broker_epoch = contents.broker_epoch;
      for (const DirectoryContents::Folder& folder : contents.folders) {
        Log& log = make_log(directory, folder.partition, {}, folder.is_future);
        const int64_t discarded_bytes = log.load(folder.checkpointed, contents.was_shut_down_cleanly);
        if (folder.is_future) {
          futures.push_back(&log);
        } else if (make_current(log)) {
          log.announce(discarded_bytes);
        }
      }
      // Recovery may have left a log shorter than its checkpoints say.
      if (!contents.folders.empty()) directory.save_all_but_high_watermarks();
    });
    const bool agrees = &directory == &directories_.front() || broker_epoch == previous_broker_epoch_;
    previous_broker_epoch_ = loaded && agrees ? broker_epoch : -1;
  }

  for (Log* future : futures) {
    const auto current = current_.find(future->partition());
    if (current == current_.end() || current->second->future_) {
      future->remove();
    } else {
      current->second->future_ = future;
    }
  }
}

// A partition is in two directories if it was made again while the first was offline. The later written copy stays.
bool LogManager::make_current(Log& loaded) {
  const auto [entry, is_only_copy] = current_.emplace(loaded.partition(), &loaded);
  if (is_only_copy) return true;
  const bool is_later = loaded.segments().back().modified_ms() > entry->second->segments().back().modified_ms();
  (is_later ? std::exchange(entry->second, &loaded) : &loaded)->remove();
  return is_later;
}

Log& LogManager::make_log(LogDirectory& directory, const TopicPartition& partition, protocol::Uuid topic_id,
                          bool is_future) {
  Log& log = logs_.emplace_back(context_, directory, partition, topic_id, is_future);
  directory.add(log);
  return log;
}

Log* LogManager::open(const TopicPartition& partition, protocol::Uuid topic_id, const LogConfig& config, bool is_new) {
  if (const auto known = current_.find(partition); known != current_.end()) {
    Log& log = *known->second;
    bool is_same_topic = log.folder_.topic_id().is_zero() || log.folder_.topic_id() == topic_id;
    log.attempt([&] { is_same_topic = log.folder_.claim_for(topic_id); });
    if (is_same_topic) {
      log.set_config(config);
      return &log;
    }
    remove(log);
  }
  if (!is_new && count_online_directories() < directories_.size()) return nullptr;
  LogDirectory* directory = choose_directory(partition);
  if (!directory) return nullptr;

  Log& log = make_log(*directory, partition, topic_id, false);
  current_.emplace(partition, &log);
  log.set_config(config);
  // Where there is a choice of directory, it must outlast a restart even if nothing is written.
  if (directories_.size() > 1) log.attempt([&] { log.folder_.create(); });
  log.announce(0);
  return &log;
}

LogDirectory* LogManager::choose_directory(const TopicPartition& partition) {
  const auto preferred = preferred_directories_.extract(partition);
  if (preferred && preferred.mapped()->is_online()) return preferred.mapped();
  LogDirectory* emptiest = nullptr;
  for (LogDirectory* directory : directory_list_) {
    if (directory->is_online() && (!emptiest || directory->logs().size() < emptiest->logs().size())) {
      emptiest = directory;
    }
  }
  return emptiest;
}

void LogManager::remove(Log& log) {
  if (log.removed_) return;
  remove_future(log);
  current_.erase(log.partition());
  log.remove();
  context_.host.emit(events::LogRemoved{log.name()});
}

void LogManager::remove_strays() {
  for (Log* log : online_logs()) {
    if (!log->claimed_ && !log->is_future()) remove(*log);
  }
}

Log& LogManager::create_future(Log& current, LogDirectory& destination) {
  remove_future(current);
  Log& future = make_log(destination, current.partition(), current.folder_.topic_id(), true);
  future.set_config(current.config());
  future.attempt([&] { future.folder_.create(); });
  current.future_ = &future;
  return future;
}

void LogManager::remove_future(Log& current) {
  if (!current.future_) return;
  std::exchange(current.future_, nullptr)->remove();
  if (current.config().compacts) context_.cleaning.request();
}

Log& LogManager::promote_future(Log& current) {
  Log& future = *std::exchange(current.future_, nullptr);
  current_[current.partition()] = &future;
  current.moved_to_ = &future;
  current.remove();
  future.promote(current.high_watermark());
  return future;
}

LogDirectory* LogManager::find_directory(std::string_view path) {
  for (LogDirectory* directory : directory_list_) {
    if (directory->path() == path) return directory;
  }
  return nullptr;
}

void LogManager::prefer_directory(const TopicPartition& partition, LogDirectory& directory) {
  preferred_directories_[partition] = &directory;
}

void LogManager::on_directory_failure(std::function<void(LogDirectory&)> listener) {
  failure_listener_ = std::move(listener);
}

void LogManager::on_retention(std::function<void(Log&)> listener) { retention_listener_ = std::move(listener); }

size_t LogManager::count_online_directories() const {
  return static_cast<size_t>(std::count_if(directories_.begin(), directories_.end(),
                                           [](const LogDirectory& directory) { return directory.is_online(); }));
}

std::vector<Log*> LogManager::online_logs() const {
  std::vector<Log*> logs;
  for (const LogDirectory& directory : directories_) {
    if (directory.is_online()) logs.insert(logs.end(), directory.logs().begin(), directory.logs().end());
  }
  return logs;
}

void LogManager::shutdown(int64_t broker_epoch) {
  tasks_.clear();
  // A log that is written to while another is being synced has to be closed again.
  const auto is_flushed = [](const Log* log) { return log->recovery_point_ == log->log_end_offset(); };
  std::vector<Log*> logs = online_logs();
  do {
    for (Log* log : logs) log->close();
    logs = online_logs();
    std::erase_if(logs, is_flushed);
  } while (!logs.empty());
  for (LogDirectory& directory : directories_) directory.attempt([&] { directory.close(broker_epoch); });
}

void LogManager::start_background_work() {
  const auto at_each_tick = [this](sim::Sweep& sweep, auto work) {
    tasks_.push_back(context_.host.spawn([&sweep, work] {
      while (true) {
        sweep.wait();
        work();
      }
    }));
  };
  const auto for_each_queued = [this](auto& queue, sim::Signal& arrived, auto work) {
    tasks_.push_back(context_.host.spawn([&queue, &arrived, work] {
      for (;; queue.pop_front()) {
        while (queue.empty()) arrived.wait();
        work(*queue.front());
      }
    }));
  };

  at_each_tick(context_.retention, [this] { apply_retention(false); });
  at_each_tick(context_.cleaning, [this] { clean_logs(); });
  at_each_tick(context_.timed_flush, [this] {
    for (Log* log : online_logs()) log->flush_if_old();
  });
  at_each_tick(context_.producer_expiry, [this] {
    for (Log* log : online_logs()) log->expire_producers();
  });
  for_each_queued(context_.rolled_logs, context_.log_rolled, [](Log& log) { log.flush_rolled_segments(); });
  for_each_queued(context_.failed_directories, context_.directory_failed,
                  [this](LogDirectory& directory) { report_failure(directory); });
}

void LogManager::apply_retention(bool to_compacted_logs) {
  for (Log* log : online_logs()) {
    if (log->config().compacts != to_compacted_logs) continue;
    if (log->apply_retention() && !log->is_future() && retention_listener_) retention_listener_(*log);
  }
}

void LogManager::clean_logs() {
  if (!context_.cleaner_is_enabled) return;
  for (Log* log : online_logs()) {
    // Neither end of a move between directories is cleaned.
    if (!log->config().compacts || log->is_future() || log->future_ || log->is_uncleanable_) continue;
    log->attempt([&] { log->is_uncleanable_ = !clean_if_dirty(*log, context_); });
  }
  apply_retention(true);
}

void LogManager::report_failure(LogDirectory& directory) {
  sim::Host& host = context_.host;
  const bool is_full = !directory.disk().failed();
  host.emit(events::LogDirectoryFailed{host.intern(directory.path()), is_full});
  if (count_online_directories() == 0 || !context_.rules.has(protocol::Rule::disk_error_takes_directory_offline)) {
    host.exit(fmt::format("log directory {} {}", directory.path(), is_full ? "is full" : "has failed"));
  }
  if (failure_listener_) failure_listener_(directory);
}

}  // namespace klamm::broker
