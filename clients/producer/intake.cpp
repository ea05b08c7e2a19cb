#include "clients/producer/intake.h"

#include <algorithm>

namespace klamm::clients {
namespace {

using protocol::ErrorCode;
using protocol::PartitionIndex;

RecordContent content_of(const ProducerRecord& record, protocol::Timestamp now) {
  RecordContent content{record.timestamp.value_or(now), record.key, record.value};
  for (const Header& header : record.headers) content.headers.push_back({header.key, header.value});
  return content;
}

size_t size_alone(const ProducerRecord& record) { return content_of(record, 0).size_alone(); }

ClientError closed_error() { return {Failure::closed, "the producer is closed"}; }

}  // namespace

Intake::Intake(ProducerCore& core, std::shared_ptr<Partitioner> partitioner)
    : core_(core), host_(core.host), config_(core.config), partitioner_(std::move(partitioner)), placed_(core.host) {
  if (config_.is_librdkafka()) unplaced_watcher_ = host_.spawn([this] { watch_unplaced(); });
}

SendFuture Intake::send(ProducerRecord record, SendCallback callback) {
  TopicQueues& topic = core_.accumulator.topic(record.topic);
  DeliveryPtr delivery = core_.deliveries.open(record, topic.name, std::move(callback));
  const Outcome refusal =
      config_.is_librdkafka() ? admit_or_set_aside(topic, record, delivery) : admit_blocking(topic, record, delivery);
  if (refusal) refuse(*delivery, *refusal);
  return SendFuture{std::move(delivery)};
}

void Intake::refuse(Delivery& delivery, const Refusal& refusal) {
  core_.transactions.send_failed(refusal.error);
  if (core_.transactions.error()) core_.network.wake();
  core_.deliveries.fail(delivery, refusal.failure, refusal.error);
}

Intake::Outcome Intake::check_state() const {
  if (core_.accumulator.closed()) return Refusal{SendFailure::closed, closed_error()};
  const std::optional<ClientError> error = core_.transactions.send_refusal();
  if (!error) return std::nullopt;
  return Refusal{config_.transactional_id ? SendFailure::transaction_ended : SendFailure::refused, *error};
}

Intake::Outcome Intake::admit_blocking(TopicQueues& topic, const ProducerRecord& record, const DeliveryPtr& delivery) {
  const sim::Instant start = host_.now();
  const sim::Instant deadline = start + config_.max_block;
  Outcome refusal = check_state();
  if (!refusal)
    refusal = await_metadata(topic.metadata, record.partition.value_or(protocol::PartitionIndex{0}), deadline);
  const sim::Instant known = host_.now();
  if (!refusal && size_alone(record) > std::min(config_.max_request_size, config_.buffer_memory)) {
    refusal = {SendFailure::too_large,
               {Failure::record_too_large, "the record exceeds max.request.size or buffer.memory"}};
  }
  if (!refusal) refusal = place(topic, record, delivery, deadline);
  if (host_.now() > start) {
    host_.emit(protocol::events::SendBlocked{delivery->send, sim::to_millis(known - start),
                                             sim::to_millis(host_.now() - known)});
  }
  return refusal;
}

Intake::Outcome Intake::await_metadata(TopicMetadata& topic, PartitionIndex needed, sim::Instant deadline) {
  for (;;) {
    core_.metadata.use(topic);
    if (std::max(needed.value(), 0) < std::ssize(topic.partitions)) return std::nullopt;
    if (topic.error == ErrorCode::invalid_topic_exception)
      return Refusal{SendFailure::refused, ClientError{topic.error}};
    if (core_.accumulator.closed()) return Refusal{SendFailure::closed, closed_error()};
    core_.metadata.request_update();
    if (!wait_until(host_, core_.metadata.updated(), deadline)) {
      const std::string missing = topic.partitions.empty()
                                      ? "topic " + topic.name
                                      : protocol::to_string(protocol::TopicPartition{topic.name, needed});
      return Refusal{SendFailure::no_metadata,
                     {Failure::timeout, "no metadata for " + missing + " within max.block.ms"}};
    }
  }
}

int32_t Intake::partition_count(std::string_view name) {
  TopicMetadata& topic = core_.metadata.topic(name);
  if (const Outcome refusal = await_metadata(topic, 0, host_.now() + config_.max_block))
    throw ClientError{refusal->error};
  return static_cast<int32_t>(topic.partitions.size());
}

TopicIds Intake::topic_ids(const std::vector<PartitionOffset>& offsets) {
  TopicIds ids;
  if (config_.is_librdkafka() || !config_.rules.has(protocol::Rule::offsets_sent_by_topic_id)) return ids;
  for (const PartitionOffset& offset : offsets) core_.metadata.use(core_.metadata.topic(offset.partition.topic));
  const sim::Instant deadline = host_.now() + config_.max_block;
  for (const PartitionOffset& offset : offsets) {
    const TopicMetadata& topic = core_.metadata.topic(offset.partition.topic);
    while (topic.wanted && !topic.answered) {
      if (core_.accumulator.closed()) throw closed_error();
      if (!wait_until(host_, core_.metadata.updated(), deadline)) {
        throw ClientError{Failure::timeout, "no metadata for topic " + topic.name + " within max.block.ms"};
      }
    }
    if (!topic.partitions.empty() && topic.id != protocol::Uuid{}) ids.emplace(topic.name, topic.id);
  }
  return ids;
}

bool Intake::is_uniform(const ProducerRecord& record) const {
  return !partitioner_ && !record.partition && (!record.key || config_.ignores_keys);
}

// Null if there is no such partition.
PartitionQueue* Intake::choose_partition(TopicQueues& topic, const ProducerRecord& record) {
  const size_t count = topic.metadata.partitions.size();
  PartitionIndex index = 0;
  if (record.partition) {
    index = *record.partition;
  } else if (partitioner_) {
    index = partitioner_->partition(record, topic.metadata, host_);
  } else if (is_uniform(record)) {
    index = core_.uniform_partitioner.partition(topic);
  } else {
    index = PartitionIndex::of(murmur2(*record.key) % count);
  }
  return static_cast<size_t>(index) < count ? &core_.accumulator.partition(topic, index) : nullptr;
}

Intake::Outcome Intake::place(TopicQueues& topic, const ProducerRecord& record, const DeliveryPtr& delivery,
                              sim::Instant deadline) {
  Accumulator& accumulator = core_.accumulator;
  const RecordContent content = content_of(record, host_.calendar_ms());
  PartitionQueue* queue = choose_partition(topic, record);
  if (queue && partitioner_ && !Accumulator::open_batch(*queue, content) &&
      partitioner_->reconsider(queue->index, topic.metadata, host_)) {
    queue = choose_partition(topic, record);
  }
  if (!queue)
    return Refusal{SendFailure::refused, {Failure::unknown_partition, record.topic + " has no such partition"}};

  const size_t memory = accumulator.memory_for(content);
  if (!accumulator.has_memory(memory) && !Accumulator::open_batch(*queue, content)) {
    if (memory > config_.buffer_memory) {
      return Refusal{SendFailure::buffer_full, {Failure::buffer_exhausted, "batch.size exceeds buffer.memory"}};
    }
    core_.network.wake();
    if (!accumulator.await_memory(memory, deadline) && !accumulator.closed()) {
      return Refusal{SendFailure::buffer_full,
                     {Failure::buffer_exhausted, "buffer.memory stayed full for max.block.ms"}};
    }
  }
  if (Outcome refusal = check_state()) return refusal;

  ProducerBatch* batch = Accumulator::open_batch(*queue, content);
  const size_t size_before = batch ? batch->estimated_size() : 0;
  if (!batch) batch = &accumulator.start_batch(*queue, content);
  delivery->result.metadata = {queue->index, protocol::no_offset, content.timestamp};
  batch->append(content, delivery, host_.now());
  if (is_uniform(record)) core_.uniform_partitioner.appended(topic, batch->estimated_size() - size_before);
  core_.transactions.enrol(*queue);
  if (size_before == 0 || batch->full() || queue->batches.size() > 1) core_.network.wake();
  return std::nullopt;
}

Intake::Outcome Intake::admit_or_set_aside(TopicQueues& topic, ProducerRecord& record, const DeliveryPtr& delivery) {
  if (Outcome refusal = check_state()) return refusal;
  if (size_alone(record) - protocol::batch_header_size > config_.max_request_size) {
    return Refusal{SendFailure::too_large, {Failure::record_too_large, "the record exceeds message.max.bytes"}};
  }
  if (core_.deliveries.open_count() > config_.max_queued_records ||
      core_.deliveries.open_value_bytes() > config_.buffer_memory) {
    return Refusal{SendFailure::buffer_full, {Failure::queue_full, "the producer's queue is full"}};
  }
  core_.metadata.use(topic.metadata);
  auto unplaced = std::ranges::find(unplaced_, &topic, [](const Unplaced& one) { return &one.topic; });
  const bool others_wait = unplaced != unplaced_.end() && !unplaced->records.empty();
  if (!others_wait && !topic.metadata.partitions.empty()) return place(topic, record, delivery, host_.now());

  if (!record.timestamp) record.timestamp = host_.calendar_ms();
  (unplaced != unplaced_.end() ? *unplaced : unplaced_.emplace_back(Unplaced{topic}))
      .records.emplace_back(std::move(record), delivery);
  if (!others_wait) core_.metadata.updated().notify();
  return std::nullopt;
}

void Intake::watch_unplaced() {
  for (;;) {
    sim::Instant next{sim::forever};
    // A callback may send to another new topic, which adds to the list.
    for (size_t index = 0; index < unplaced_.size(); ++index) next = std::min(next, serve(unplaced_[index]));
    placed_.notify();
    wait_until(host_, core_.metadata.updated(), next);
  }
}

sim::Instant Intake::serve(Unplaced& unplaced) {
  const TopicMetadata& topic = unplaced.topic.metadata;
  const bool missing = topic.error == ErrorCode::unknown_topic_or_partition;
  const sim::Duration patience =
      missing ? std::min(config_.topic_propagation, config_.delivery_timeout) : config_.delivery_timeout;
  while (!unplaced.records.empty()) {
    const sim::Instant due = unplaced.records.front().second->sent_at + patience;
    const bool is_invalid = topic.error == ErrorCode::invalid_topic_exception;
    if (topic.partitions.empty() && !is_invalid && host_.now() < due) {
      core_.metadata.request_update();
      return due;
    }
    const auto [record, delivery] = std::move(unplaced.records.front());
    unplaced.records.pop_front();
    Outcome refusal;
    if (!topic.partitions.empty()) {
      refusal = place(unplaced.topic, record, delivery, host_.now());
    } else {
      refusal = {SendFailure::no_metadata, missing || is_invalid
                                               ? ClientError{topic.error}
                                               : ClientError{Failure::timeout, "no metadata for " + topic.name}};
    }
    if (!refusal) continue;
    core_.transactions.enter_abortable_error(refusal->error);
    refuse(*delivery, *refusal);
  }
  return sim::Instant{sim::forever};
}

void Intake::await_placement(sim::Instant deadline) {
  const auto waiting = [](const Unplaced& unplaced) { return !unplaced.records.empty(); };
  while (std::ranges::any_of(unplaced_, waiting) && wait_until(host_, placed_, deadline)) {
  }
}

}  // namespace klamm::clients
