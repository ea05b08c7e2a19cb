#include "clients/producer/accumulator.h"

#include <algorithm>

namespace klamm::clients {
namespace {

using protocol::Rule;

// Java's CompressionRatioEstimator and MemoryRecordsBuilder.
constexpr double compression_margin = 1.05;
constexpr double ratio_improving_step = 0.005;
constexpr double ratio_worsening_step = 0.05;

void learn_ratio(double& estimate, double observed) {
  if (observed > estimate) {
    estimate = std::max(estimate + ratio_worsening_step, observed);
  } else {
    estimate = std::max(estimate - ratio_improving_step, observed);
  }
}

void erase_batch(auto& batches, const ProducerBatch& batch) {
  const auto found = std::ranges::find(batches, &batch, [](const BatchPtr& one) { return one.get(); });
  if (found != batches.end()) batches.erase(found);
}

}  // namespace

Accumulator::Accumulator(sim::Host& host, const ProducerConfig& config, ClusterMetadata& metadata)
    : host_(host),
      config_(config),
      metadata_(metadata),
      free_memory_(config.buffer_memory),
      scan_phase_(config.is_librdkafka() ? sim::millis(host.random().below(1000)) : 0s),
      memory_freed_(host) {}

TopicQueues& Accumulator::topic(std::string_view name) {
  for (const auto& topic : topics_) {
    if (topic->metadata.name == name) return *topic;
  }
  const sim::Name scoped = host_.intern(protocol::events::scoped_name(metadata_.cluster_id(), name));
  return *topics_.emplace_back(std::make_unique<TopicQueues>(TopicQueues{metadata_.topic(name), scoped}));
}

PartitionQueue& Accumulator::partition(TopicQueues& topic, protocol::PartitionIndex index) {
  if (PartitionQueue* known = topic.find(index)) return *known;
  if (static_cast<size_t>(index) >= topic.partitions.size()) topic.partitions.resize(index + 1);
  const sim::Name name =
      host_.intern(protocol::events::partition_name(metadata_.cluster_id(), topic.metadata.name, index));
  topic.partitions[index] = std::make_unique<PartitionQueue>(PartitionQueue{topic, index, name, partitions_.size()});
  return *partitions_.emplace_back(topic.partitions[index].get());
}

const std::vector<PartitionQueue*>& Accumulator::busy() {
  std::erase_if(busy_, [](const PartitionQueue* queue) { return queue->batches.empty() && queue->in_flight.empty(); });
  return busy_;
}

void Accumulator::mark_busy(PartitionQueue& queue) {
  const auto place = std::ranges::lower_bound(busy_, queue.ordinal, {}, &PartitionQueue::ordinal);
  if (place == busy_.end() || *place != &queue) busy_.insert(place, &queue);
}

ProducerBatch* Accumulator::open_batch(PartitionQueue& queue, const RecordContent& record) {
  return !queue.batches.empty() && queue.batches.back()->make_room_for(record) ? queue.batches.back().get() : nullptr;
}

size_t Accumulator::memory_for(const RecordContent& record) const {
  // librdkafka bounds its queue by records and their bytes instead.
  return config_.is_librdkafka() ? 0 : std::max(config_.batch_size, record.size_alone());
}

bool Accumulator::await_memory(size_t bytes, sim::Instant deadline) {
  ++memory_waiters_;
  while (!closed_ && !has_memory(bytes) && wait_until(host_, memory_freed_, deadline)) {
  }
  --memory_waiters_;
  return !closed_ && has_memory(bytes);
}

BatchLimits Accumulator::limits(const TopicQueues& topic, size_t bytes) const {
  const bool estimates = config_.compression != protocol::Compression::none && !config_.is_librdkafka();
  return {bytes, config_.max_batch_records, config_.compression,
          estimates ? topic.compression_ratio * compression_margin : 1};
}

ProducerBatch& Accumulator::start_batch(PartitionQueue& queue, const RecordContent& record) {
  const size_t memory = memory_for(record);
  ProducerBatch& batch = *queue.batches.emplace_back(
      std::make_shared<ProducerBatch>(queue, limits(queue.topic, std::max(memory, config_.batch_size)), host_.now()));
  batch.reserved_bytes = memory;
  free_memory_ -= memory;
  mark_busy(queue);
  return batch;
}

bool Accumulator::backing_off(const ProducerBatch& batch) const {
  if (!batch.retry_at || host_.now() >= *batch.retry_at) return false;
  return config_.is_librdkafka() || !config_.rules.has(Rule::leader_hints) ||
         batch.queue.leader_epoch() <= batch.sent_in_epoch;
}

sim::Instant Accumulator::ready_at(const PartitionQueue& queue, bool hurry) const {
  const ProducerBatch& first = *queue.batches.front();
  if (backing_off(first)) return *first.retry_at;
  const bool at_once =
      hurry || closed_ || flushes_ > 0 || memory_waiters_ > 0 || queue.batches.size() > 1 || first.full();
  return at_once ? first.created : first.created + config_.linger;
}

void Accumulator::regroup(PartitionQueue& queue) {
  std::deque<BatchPtr>& batches = queue.batches;
  const BatchPtr first = batches.front();
  if (!first->retry_at || first->has_sequence() || batches.size() == 1) return;
  // A batch has one count of attempts, so where retries can run out only equals are joined.
  const auto may_join = [&](const ProducerBatch& batch) {
    return !batch.has_sequence() && !backing_off(batch) &&
           (batch.attempts == first->attempts || config_.retries == INT32_MAX);
  };
  const auto joined = std::make_shared<ProducerBatch>(queue, limits(queue.topic, config_.batch_size), first->created);
  joined->retry_at = first->retry_at;
  while (!batches.empty() && may_join(*batches.front()) && joined->absorb(*batches.front())) batches.pop_front();
  if (joined->record_count() > 0) batches.push_front(joined);
}

BatchPtr Accumulator::take(PartitionQueue& queue) {
  BatchPtr batch = std::move(queue.batches.front());
  queue.batches.pop_front();
  queue.in_flight.push_back(batch);
  batch->bytes();
  batch->renumbered = false;
  batch->sent_in_epoch = queue.leader_epoch();
  batch->sent_to_topic = queue.topic.metadata.id;
  learn_ratio(queue.topic.compression_ratio, batch->compression_ratio());
  return batch;
}

void Accumulator::put_back(const BatchPtr& batch) {
  std::deque<BatchPtr>& batches = batch->queue.batches;
  // Without sequence numbers Java puts it first, even ahead of an older retry. librdkafka keeps the order of sending.
  const auto goes_before = [&](const BatchPtr& other) {
    if (config_.is_librdkafka()) return other->deliveries().front()->send < batch->deliveries().front()->send;
    return other->has_sequence() && other->base_sequence() < batch->base_sequence();
  };
  batches.insert(std::ranges::find_if_not(batches, goes_before), batch);
  mark_busy(batch->queue);
}

void Accumulator::retry(const BatchPtr& batch, bool spends_attempt) {
  erase_batch(batch->queue.in_flight, *batch);
  if (spends_attempt) ++batch->attempts;
  batch->retry_at =
      host_.now() + config_.retry_backoff.delay(std::max<int64_t>(batch->attempts - 1, 0), host_.random());
  put_back(batch);
}

std::vector<BatchPtr> Accumulator::split(const BatchPtr& batch) {
  TopicQueues& topic = batch->queue.topic;
  topic.compression_ratio = std::max(1.0, batch->compression_ratio());
  const size_t target = batch->is_piece && config_.rules.has(Rule::repeated_splits_halve)
                            ? std::max(batch->largest_record(), batch->estimated_size() / 2)
                            : config_.batch_size;
  std::vector<BatchPtr> pieces = batch->repack(0, limits(topic, target));
  for (auto piece = pieces.rbegin(); piece != pieces.rend(); ++piece) put_back(*piece);
  release(*batch);
  return pieces;
}

void Accumulator::release(ProducerBatch& batch) {
  batch.done = true;
  free_memory_ += std::exchange(batch.reserved_bytes, 0);
  memory_freed_.notify();
  PartitionQueue& queue = batch.queue;
  const size_t in_flight = queue.in_flight.size();
  erase_batch(queue.in_flight, batch);
  if (queue.in_flight.size() == in_flight) erase_batch(queue.batches, batch);
}

sim::Instant Accumulator::expiry(const ProducerBatch& batch) const {
  if (config_.rules.has(Rule::delivery_timeout)) return batch.created + config_.delivery_timeout;
  // The comparison is strict, on a clock of whole milliseconds.
  const sim::Duration patience = config_.request_timeout + 1ms;
  if (batch.retry_at) return *batch.retry_at + patience;
  const sim::Instant lingered = batch.created + config_.linger;
  return (batch.full() ? std::min(lingered, batch.last_append) : lingered) + patience;
}

Accumulator::Overdue Accumulator::find_overdue() {
  Overdue overdue;
  // The first batch that has not expired shields all behind it, however old they are.
  const auto walk = [&](const auto& batches) {
    for (const BatchPtr& batch : batches) {
      const sim::Instant due = expiry(*batch);
      if (due > host_.now()) {
        overdue.next = std::min(overdue.next, due);
        break;
      }
      overdue.batches.push_back(batch);
    }
  };
  for (PartitionQueue* queue : busy()) {
    if (config_.is_librdkafka()) {
      find_overdue_records(*queue, overdue);
    } else if (config_.rules.has(Rule::delivery_timeout)) {
      walk(queue->batches);
      walk(queue->in_flight);
    } else if (!queue->muted) {
      walk(queue->batches);
    }
  }
  return overdue;
}

sim::Instant Accumulator::next_scan(sim::Instant from) const {
  return std::chrono::ceil<std::chrono::seconds>(from - scan_phase_) + scan_phase_;
}

void Accumulator::find_overdue_records(PartitionQueue& queue, Overdue& overdue) {
  const auto expiry_of = [this](const DeliveryPtr& record) -> sim::Instant {
    return next_scan(record->sent_at + config_.delivery_timeout);
  };
  for (BatchPtr& batch : queue.batches) {
    const std::vector<DeliveryPtr>& records = batch->deliveries();
    const auto fresh = std::ranges::upper_bound(records, host_.now(), {}, expiry_of);
    if (fresh == records.end()) {
      overdue.batches.push_back(batch);
      continue;
    }
    overdue.next = std::min(overdue.next, expiry_of(*fresh));
    if (fresh == records.begin()) return;
    overdue.records.insert(overdue.records.end(), records.begin(), fresh);
    const BatchPtr rest = batch->repack(fresh - records.begin(), limits(queue.topic, SIZE_MAX)).front();
    rest->attempts = batch->attempts;
    rest->retry_at = batch->retry_at;
    batch = rest;
    return;
  }
}

void Accumulator::close() {
  closed_ = true;
  memory_freed_.notify();
}

}  // namespace klamm::clients
