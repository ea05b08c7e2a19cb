#include "scenarios/workloads/producer_records.h"

#include <algorithm>

namespace klamm::scenarios {
namespace {

using protocol::PartitionIndex;

// The record's name, then text that compresses about as JSON does. A short value keeps the end of the name.
std::string made_up_value(const std::string& producer, int64_t number, size_t size) {
  constexpr std::string_view filler =
      R"( {"status":"created","currency":"EUR","items":[{"sku":"A-1041","quantity":2,"price":1999}],"gift":false})";
  std::string value;
  value.reserve(size);
  value.append(producer).append("-").append(std::to_string(number));
  if (value.size() > size) value.erase(0, value.size() - size);
  while (value.size() < size) value.append(filler.substr(0, size - value.size()));
  return value;
}

// Gives the listed keys their partitions, and hashes the other keys over the rest.
class PinningPartitioner final : public clients::Partitioner {
 public:
  explicit PinningPartitioner(const PartitionerSpec& spec) : pinned_(spec.pinned) {}

  PartitionIndex partition(const clients::ProducerRecord& record, const clients::TopicMetadata& topic,
                           sim::Host& /*host*/) override {
    for (const auto& [key, partition] : pinned_) {
      if (record.key == key) return PartitionIndex::of(partition);
    }
    const uint64_t number = record.key ? clients::murmur2(*record.key) : turn_++;
    std::vector<PartitionIndex> rest;
    for (PartitionIndex index = 0; index < std::ssize(topic.partitions); ++index) {
      if (std::ranges::count(pinned_, index.value(), &Pin::second) == 0) rest.push_back(index);
    }
    return rest.empty() ? PartitionIndex::of(number % topic.partitions.size()) : rest[number % rest.size()];
  }

 private:
  using Pin = std::pair<std::string, int32_t>;

  std::vector<Pin> pinned_;
  uint64_t turn_ = 0;
};

// Sends the listed keys round robin, and hashes the others as usual.
class SpreadingPartitioner final : public clients::Partitioner {
 public:
  explicit SpreadingPartitioner(const PartitionerSpec& spec) : spread_(spec.spread) {}

  PartitionIndex partition(const clients::ProducerRecord& record, const clients::TopicMetadata& topic,
                           sim::Host& host) override {
    const bool is_spread = record.key && std::ranges::count(spread_, *record.key) > 0;
    return (is_spread ? in_turn_ : by_key_)->partition(record, topic, host);
  }

 private:
  std::vector<std::string> spread_;
  std::shared_ptr<Partitioner> in_turn_ = clients::round_robin_partitioner();
  std::shared_ptr<Partitioner> by_key_ = clients::murmur2_partitioner();
};

}  // namespace

clients::ProducerRecord make_record(const ProducerSpec& spec, int64_t number) {
  const size_t index = number - 1;
  clients::ProducerRecord record{
      .topic = std::string{without_cluster(spec.topic)}, .timestamp = spec.timestamp, .number = number};
  if (!spec.keys.empty()) record.key = spec.keys[index % spec.keys.size()];
  if (spec.key_count > 0) record.key = "key-" + std::to_string(index % spec.key_count + 1);
  for (const auto& [name, value] : spec.headers) record.headers.push_back({name, value});
  if (spec.records.empty()) {
    record.value = spec.value ? with_id(*spec.value, RecordName{spec.name, number}.text())
                              : made_up_value(spec.name, number, spec.size);
    return record;
  }

  const RecordSpec& stated = spec.records[index];
  if (stated.key) record.key = stated.key;
  if (stated.timestamp) record.timestamp = stated.timestamp;
  if (stated.partition) record.partition = PartitionIndex::of(*stated.partition);
  for (const auto& [name, value] : stated.headers) record.headers.push_back({name, value});
  if (stated.tombstone) return record;
  record.value = stated.value ? *stated.value : made_up_value(spec.name, number, stated.size.value_or(spec.size));
  return record;
}

std::shared_ptr<clients::Partitioner> make_partitioner(const PartitionerSpec& spec) {
  switch (spec.kind) {
    case PartitionerSpec::Kind::standard: break;
    case PartitionerSpec::Kind::murmur2: return clients::murmur2_partitioner();
    case PartitionerSpec::Kind::round_robin: return clients::round_robin_partitioner();
    case PartitionerSpec::Kind::sticky: return clients::sticky_partitioner();
    case PartitionerSpec::Kind::crc32: return clients::crc32_partitioner();
    case PartitionerSpec::Kind::pin: return std::make_shared<PinningPartitioner>(spec);
    case PartitionerSpec::Kind::spread: return std::make_shared<SpreadingPartitioner>(spec);
  }
  return nullptr;
}

}  // namespace klamm::scenarios
