// Tiered storage in a broker (KIP-405): a RemoteLog for each replica of a tiered topic, and the readers that serve
// requests from the store. A broker has one only with remote.log.storage.system.enable.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "broker/remote/remote_log.h"

namespace klamm::broker {

class MetadataImage;
struct MetadataDelta;

// One partition's share of a request that needs the store. It is shared, since its reader may outlast the request.
struct RemoteJob {
  const Partition* partition = nullptr;
  std::function<void(RemoteLog&, RemoteJob&)> work;
  bool is_done = false;
  bool is_abandoned = false;
  ReadResult result;  // its error is the job's, whatever the work
  TimestampedOffset found;
};

using RemoteJobs = std::vector<std::shared_ptr<RemoteJob>>;

class RemoteLogManager {
 public:
  // After the ReplicaManager, whose partitions it looks at when the metadata changes.
  explicit RemoteLogManager(Broker& broker);

  // Null unless the partition is tiered, or has been.
  RemoteLog* remote_log(const Partition& partition) const;

  // These two make a job for `complete`. `read` is for an offset between the log's start and its local start.
  static std::shared_ptr<RemoteJob> read(const Partition& partition, Offset offset, int64_t max_bytes,
                                         Isolation isolation, bool at_least_one_batch);
  static std::shared_ptr<RemoteJob> find_time(const Partition& partition, Timestamp timestamp);
  // Blocks until all are done or the time is up. What a reader brings later is thrown away.
  void complete(const RemoteJobs& jobs, sim::Duration timeout);

 private:
  void follow_metadata(const MetadataDelta& delta);
  void submit(const std::shared_ptr<RemoteJob>& job);
  void serve_jobs();

  Broker& broker_;
  StoreClient store_;
  size_t most_readers_;
  size_t most_pending_;
  std::map<std::pair<Uuid, PartitionIndex>, std::unique_ptr<RemoteLog>> logs_;
  std::deque<std::shared_ptr<RemoteJob>> pending_;
  size_t idle_readers_ = 0;
  sim::Signal submitted_;
  sim::Signal finished_;
  std::vector<sim::Task> readers_;
};

}  // namespace klamm::broker
