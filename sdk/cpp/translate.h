// Between the simulator's types and errors and the public ones.
#pragma once

#include "clients/consumer/record.h"
#include "klamm/record.h"
#include "sim/disk.h"
#include "sim/text/words.h"

namespace klamm::sdk {

inline protocol::TopicPartition inward(const TopicPartition& each) {
  return {each.topic, protocol::PartitionIndex::of(each.partition)};
}
inline TopicPartition outward(const protocol::TopicPartition& each) { return {each.topic, each.partition}; }

inline clients::PartitionOffset inward(const PartitionOffset& each) {
  return {inward(each.partition), protocol::Offset::of(each.offset), protocol::LeaderEpoch::of(each.leader_epoch)};
}

inline KafkaError outward(const clients::ClientError& error) { return {error.name(), error.what()}; }
inline std::optional<KafkaError> outward(const std::optional<clients::ClientError>& error) {
  return error ? std::optional{outward(*error)} : std::nullopt;
}

inline ConsumerRecord outward(const clients::ConsumerRecord& record) {
  ConsumerRecord copy{outward(record.partition),
                      record.offset,
                      record.leader_epoch,
                      record.timestamp,
                      std::optional<std::string>{record.key},
                      std::optional<std::string>{record.value},
                      {},
                      static_cast<int64_t>(record.partition_name),
                      record.delivery_count};
  for (const clients::Header& header : record.headers) copy.headers.emplace_back(header.key, header.value);
  return copy;
}

template <class Item>
auto inward(const std::vector<Item>& items) {
  return mapped(items, [](const Item& item) { return inward(item); });
}

template <class Item>
auto outward(const std::vector<Item>& items) {
  return mapped(items, [](const Item& item) { return outward(item); });
}

template <class Call>
auto with_public_errors(const Call& call) {
  try {
    return call();
  } catch (const clients::ClientError& error) {
    throw outward(error);
  } catch (const sim::DiskError& error) {
    throw DiskError{error.what()};
  }
}

}  // namespace klamm::sdk
