// Threads that take records from one queue, so that they finish in any order.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <vector>

#include "clients/consumer/record.h"
#include "sim/host.h"

namespace klamm::scenarios {

class WorkerPool {
 public:
  // Returns whether it is through with the record. It should give up soon once `abandoned` is true.
  using Work = std::function<bool(const clients::ConsumerRecord&, const bool& abandoned)>;

  // `on_progress` runs after each record, and must not block.
  WorkerPool(sim::Host& host, int32_t workers, Work work, std::function<void()> on_progress);

  void submit(clients::ConsumerRecord record);
  // Queued or being worked on.
  int64_t backlog() const { return backlog_; }
  // For each partition that has moved since the last call: the offset before which everything is finished.
  std::vector<clients::PartitionOffset> take_finished();
  // Drops these partitions' queued records and waits for those being worked on. Returns as `take_finished`.
  std::vector<clients::PartitionOffset> abandon(const clients::Partitions& partitions);
  void drain();

 private:
  struct Job {
    clients::ConsumerRecord record;
    bool finished = false;
  };
  // One partition's jobs, in order of offset.
  struct Lane {
    std::deque<Job> jobs;
    int32_t running = 0;
    bool abandoned = false;
  };

  void run_worker();

  Work work_;
  std::function<void()> on_progress_;
  std::map<protocol::TopicPartition, Lane> lanes_;
  std::deque<std::pair<Lane*, Job*>> queue_;
  int64_t backlog_ = 0;
  sim::Signal queued_;
  sim::Signal progressed_;
  std::vector<sim::Task> workers_;
};

}  // namespace klamm::scenarios
