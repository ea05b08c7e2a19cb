#include "clients/producer/partitioner.h"

#include <zlib.h>

#include <algorithm>
#include <map>

namespace klamm::clients {
namespace {

using protocol::PartitionIndex;
using protocol::Rule;
using KeyHash = uint32_t (*)(std::string_view);

bool has_leader(const PartitionMetadata& partition) { return partition.leader != protocol::no_node; }

PartitionIndex by_hash(uint32_t hash, const TopicMetadata& topic) {
  return PartitionIndex::of(hash % topic.partitions.size());
}

uint32_t crc32_of(std::string_view key) { return crc32_z(0, sim::as_bytes(key).data(), key.size()); }

// With the absolute value that Sarama takes.
uint32_t fnv1a(std::string_view key) {
  uint32_t hash = 0x811c9dc5;
  for (const uint8_t byte : sim::as_bytes(key)) hash = (hash ^ byte) * 0x01000193;
  return hash >> 31 ? 0 - hash : hash;
}

class RoundRobin final : public Partitioner {
 public:
  struct Options {
    bool hashes_keys = false;
    // KAFKA-9965: the second call skips a partition for each new batch.
    bool asked_twice = false;
  };

  explicit RoundRobin(Options options) : options_(options) {}

  PartitionIndex partition(const ProducerRecord& record, const TopicMetadata& topic, sim::Host& host) override {
    if (record.key && options_.hashes_keys) return by_hash(murmur2(*record.key), topic);
    const auto [counter, is_new] = counters_.try_emplace(topic.name, 0);
    if (is_new && options_.hashes_keys) counter->second = host.random().below(INT32_MAX);
    return available_partition(topic, counter->second++);
  }

  bool reconsider(PartitionIndex /*chosen*/, const TopicMetadata& /*topic*/, sim::Host& /*host*/) override {
    return options_.asked_twice;
  }

 private:
  Options options_;
  std::map<std::string, uint64_t> counters_;
};

class StickyPerBatch final : public Partitioner {
 public:
  explicit StickyPerBatch(bool hashes_keys) : hashes_keys_(hashes_keys) {}

  PartitionIndex partition(const ProducerRecord& record, const TopicMetadata& topic, sim::Host& host) override {
    if (record.key && hashes_keys_) return by_hash(murmur2(*record.key), topic);
    const auto [current, is_new] = current_.try_emplace(topic.name);
    if (is_new || static_cast<size_t>(current->second) >= topic.partitions.size())
      current->second = available_partition(topic, host.random().next());
    return current->second;
  }

  bool reconsider(PartitionIndex chosen, const TopicMetadata& topic, sim::Host& host) override {
    const auto current = current_.find(topic.name);
    if (current == current_.end() || current->second != chosen) return false;
    const bool has_choice = std::ranges::count_if(topic.partitions, has_leader) > 1;
    do {
      current->second = available_partition(topic, host.random().next());
    } while (has_choice && current->second == chosen);
    return true;
  }

 private:
  bool hashes_keys_;
  std::map<std::string, PartitionIndex> current_;
};

class Librdkafka final : public Partitioner {
 public:
  // `name` is a value of its `partitioner` setting.
  Librdkafka(std::string_view name, sim::Duration stickiness)
      : stickiness_(name == "random" ? 0s : stickiness),
        empty_key_is_none_(name == "consistent_random"),
        hashes_missing_key_(stickiness == 0s && !name.ends_with("random")) {
    if (name.starts_with("consistent")) hash_ = crc32_of;
    if (name.starts_with("murmur2")) hash_ = murmur2;
    if (name.starts_with("fnv1a")) hash_ = fnv1a;
  }

  PartitionIndex partition(const ProducerRecord& record, const TopicMetadata& topic, sim::Host& host) override {
    const bool has_key = record.key && !(empty_key_is_none_ && record.key->empty());
    if (hash_ && (has_key || hashes_missing_key_)) return by_hash(hash_(record.key.value_or("")), topic);

    Choice& choice = choices_[topic.name];
    if (host.now() >= choice.until || topic.leader_of(choice.index) == protocol::no_node) {
      const auto draw = [&] { return PartitionIndex::of(host.random().below(topic.partitions.size())); };
      choice = {draw(), host.now() + stickiness_};
      if (topic.leader_of(choice.index) == protocol::no_node) choice.index = draw();
    }
    return choice.index;
  }

 private:
  struct Choice {
    PartitionIndex index = 0;
    sim::Instant until;
  };

  KeyHash hash_ = nullptr;
  sim::Duration stickiness_;
  bool empty_key_is_none_;
  bool hashes_missing_key_;
  std::map<std::string, Choice> choices_;
};

}  // namespace

uint32_t murmur2(std::string_view key) {
  constexpr uint32_t seed = 0x9747b28c;
  constexpr uint32_t multiplier = 0x5bd1e995;
  const auto little_endian = [](std::string_view bytes) {
    uint32_t word = 0;
    for (size_t index = 0; index < bytes.size(); ++index)
      word |= uint32_t{static_cast<uint8_t>(bytes[index])} << 8 * index;
    return word;
  };

  uint32_t hash = seed ^ static_cast<uint32_t>(key.size());
  for (; key.size() >= 4; key.remove_prefix(4)) {
    uint32_t word = little_endian(key.substr(0, 4)) * multiplier;
    word = (word ^ (word >> 24)) * multiplier;
    hash = (hash * multiplier) ^ word;
  }
  if (!key.empty()) hash = (hash ^ little_endian(key)) * multiplier;
  hash = (hash ^ (hash >> 13)) * multiplier;
  return (hash ^ (hash >> 15)) & INT32_MAX;
}

PartitionIndex available_partition(const TopicMetadata& topic, uint64_t number) {
  const uint64_t available = std::ranges::count_if(topic.partitions, has_leader);
  if (available == 0) return PartitionIndex::of(number % topic.partitions.size());
  number %= available;
  PartitionIndex index = 0;
  while (!has_leader(topic.partitions[index]) || number-- > 0) ++index;
  return index;
}

std::shared_ptr<Partitioner> murmur2_partitioner() {
  return std::make_shared<RoundRobin>(RoundRobin::Options{.hashes_keys = true});
}

std::shared_ptr<Partitioner> sticky_partitioner() { return std::make_shared<StickyPerBatch>(true); }

std::shared_ptr<Partitioner> round_robin_partitioner() { return std::make_shared<RoundRobin>(RoundRobin::Options{}); }

std::shared_ptr<Partitioner> crc32_partitioner() { return std::make_shared<Librdkafka>("consistent_random", 10ms); }

std::shared_ptr<Partitioner> configured_partitioner(const ClientConfig& config) {
  const protocol::Settings& settings = config.settings;
  const protocol::Rules& rules = config.rules;
  if (rules.has(Rule::librdkafka)) {
    const sim::Duration stickiness = settings.is_stated("sticky.partitioning.linger.ms")
                                         ? settings.duration("sticky.partitioning.linger.ms")
                                         : 2 * settings.duration("linger.ms");
    return std::make_shared<Librdkafka>(settings.text("partitioner"), stickiness);
  }

  std::string_view name = settings.is_stated("partitioner.class") ? settings.text("partitioner.class") : "";
  name.remove_prefix(name.rfind('.') + 1);
  if (name.empty() && rules.has(Rule::uniform_sticky_partitioning)) return nullptr;
  if (name == "UniformStickyPartitioner") return std::make_shared<StickyPerBatch>(false);
  if (name == "RoundRobinPartitioner") {
    const bool asked_twice = rules.has(Rule::sticky_partitioning) && !rules.has(Rule::partitioner_asked_once);
    return std::make_shared<RoundRobin>(RoundRobin::Options{.asked_twice = asked_twice});
  }
  return rules.has(Rule::sticky_partitioning) ? sticky_partitioner() : murmur2_partitioner();
}

}  // namespace klamm::clients
