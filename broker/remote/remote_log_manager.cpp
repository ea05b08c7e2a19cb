#include "broker/remote/remote_log_manager.h"

#include <algorithm>

#include "broker/metadata/cluster_link.h"
#include "broker/replication/replica_manager.h"

namespace klamm::broker {

RemoteLogManager::RemoteLogManager(Broker& broker)
    : broker_(broker),
      store_(broker.host, {object_store_host(broker.config.cluster_id), object_store_port}),
      most_readers_(broker.config.settings.integer("remote.log.reader.threads")),
      most_pending_(broker.config.settings.integer("remote.log.reader.max.pending.tasks")),
      submitted_(broker.host),
      finished_(broker.host) {
  broker.cluster->on_change(
      [this](const MetadataImage& /*image*/, const MetadataDelta& delta) { follow_metadata(delta); });
}

RemoteLog* RemoteLogManager::remote_log(const Partition& partition) const {
  const auto found = logs_.find({partition.topic().id, partition.index()});
  return found == logs_.end() ? nullptr : found->second.get();
}

void RemoteLogManager::follow_metadata(const MetadataDelta& delta) {
  for (const MetadataDelta::DeletedTopic& deleted : delta.deleted_topics) {
    for (const auto& [key, log] : logs_) {
      if (key.first == deleted.id) log->follow_metadata();
    }
  }
  for (const MetadataDelta::ChangedTopic& changed : delta.topics) {
    const KnownTopic& topic = *broker_.replicas->topic(changed.topic->id);
    for (const auto& [index, partition] : topic.hosted) {
      if (topic.config.is_tiered && partition->log() && !remote_log(*partition))
        logs_[{topic.id, index}] = std::make_unique<RemoteLog>(broker_, store_, *partition);
      if (RemoteLog* log = remote_log(*partition)) log->follow_metadata();
    }
  }
}

std::shared_ptr<RemoteJob> RemoteLogManager::read(const Partition& partition, Offset offset, int64_t max_bytes,
                                                  Isolation isolation, bool at_least_one_batch) {
  const auto work = [=](RemoteLog& log, RemoteJob& job) {
    job.result = log.read(offset, max_bytes, isolation, at_least_one_batch);
  };
  return std::make_shared<RemoteJob>(RemoteJob{&partition, work});
}

std::shared_ptr<RemoteJob> RemoteLogManager::find_time(const Partition& partition, Timestamp timestamp) {
  const auto work = [timestamp](RemoteLog& log, RemoteJob& job) {
    std::tie(job.result.error, job.found) = log.offset_for_timestamp(timestamp);
  };
  return std::make_shared<RemoteJob>(RemoteJob{&partition, work});
}

void RemoteLogManager::complete(const RemoteJobs& jobs, sim::Duration timeout) {
  for (const auto& job : jobs) submit(job);
  const sim::PulseInstant began = broker_.host.pulse_now();
  while (!std::ranges::all_of(jobs, &RemoteJob::is_done)) {
    const sim::Duration left = timeout - (broker_.host.pulse_now() - began);
    if (left <= sim::Duration{0} || !finished_.wait_for(left, sim::TimerKind::timeout)) break;
  }
  for (const auto& job : jobs) job->is_abandoned = true;
}

// As in a ThreadPoolExecutor, an abandoned job keeps its place in the queue, and its reader if it has one.
void RemoteLogManager::submit(const std::shared_ptr<RemoteJob>& job) {
  const bool has_spare_reader = readers_.size() < most_readers_;
  if (!remote_log(*job->partition) || (!has_spare_reader && pending_.size() >= most_pending_ + idle_readers_)) {
    job->result.error = ErrorCode::unknown_server_error;
    job->is_done = true;
    return;
  }
  pending_.push_back(job);
  submitted_.notify();
  if (!has_spare_reader || pending_.size() <= idle_readers_) return;
  ++idle_readers_;
  readers_.push_back(broker_.host.spawn([this] { serve_jobs(); }));
}

void RemoteLogManager::serve_jobs() {
  while (true) {
    while (pending_.empty()) submitted_.wait();
    const std::shared_ptr<RemoteJob> job = std::move(pending_.front());
    pending_.pop_front();
    if (job->is_abandoned) continue;
    --idle_readers_;
    job->work(*remote_log(*job->partition), *job);
    ++idle_readers_;
    job->is_done = true;
    finished_.notify();
  }
}

}  // namespace klamm::broker
