#include "scenarios/workloads/worker_pool.h"

namespace klamm::scenarios {

WorkerPool::WorkerPool(sim::Host& host, int32_t workers, Work work, std::function<void()> on_progress)
    : work_(std::move(work)), on_progress_(std::move(on_progress)), queued_(host), progressed_(host) {
  workers_.reserve(workers);
  for (int32_t count = 0; count < workers; ++count) workers_.push_back(host.spawn([this] { run_worker(); }));
}

void WorkerPool::submit(clients::ConsumerRecord record) {
  Lane& lane = lanes_[record.partition];
  queue_.emplace_back(&lane, &lane.jobs.emplace_back(Job{std::move(record)}));
  ++backlog_;
  queued_.notify();
}

void WorkerPool::run_worker() {
  for (;;) {
    while (queue_.empty()) queued_.wait();
    const auto [lane, job] = queue_.front();
    queue_.pop_front();
    ++lane->running;
    job->finished = work_(job->record, lane->abandoned);
    --lane->running;
    --backlog_;
    progressed_.notify();
    on_progress_();
  }
}

std::vector<clients::PartitionOffset> WorkerPool::take_finished() {
  std::vector<clients::PartitionOffset> offsets;
  for (auto& [partition, lane] : lanes_) {
    if (lane.jobs.empty() || !lane.jobs.front().finished) continue;
    clients::PartitionOffset& offset = offsets.emplace_back();
    for (; !lane.jobs.empty() && lane.jobs.front().finished; lane.jobs.pop_front()) {
      offset = lane.jobs.front().record.next();
    }
  }
  return offsets;
}

std::vector<clients::PartitionOffset> WorkerPool::abandon(const clients::Partitions& partitions) {
  for (const protocol::TopicPartition& partition : partitions) lanes_[partition].abandoned = true;
  backlog_ -= std::erase_if(queue_, [](const auto& waiting) { return waiting.first->abandoned; });
  for (const protocol::TopicPartition& partition : partitions) {
    while (lanes_[partition].running > 0) progressed_.wait();
  }
  std::vector<clients::PartitionOffset> offsets = take_finished();
  for (const protocol::TopicPartition& partition : partitions) lanes_.erase(partition);
  return offsets;
}

void WorkerPool::drain() {
  while (backlog_ > 0) progressed_.wait();
}

}  // namespace klamm::scenarios
