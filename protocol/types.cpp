#include "protocol/types.h"

#include <string_view>

namespace klamm::protocol {

std::vector<NodeId> node_ids(const std::vector<int32_t>& numbers) {
  std::vector<NodeId> ids;
  ids.reserve(numbers.size());
  for (const int32_t number : numbers) ids.push_back(NodeId::of(number));
  return ids;
}

std::string to_string(const Uuid& id) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  std::string text;
  for (Uuid rest = id; text.size() < 22; rest = {rest.high << 6 | rest.low >> 58, rest.low << 6}) {
    text += digits[rest.high >> 58];
  }
  return text;
}

std::string to_string(const TopicPartition& partition) {
  return partition.topic + '-' + std::to_string(partition.partition);
}

}  // namespace klamm::protocol
