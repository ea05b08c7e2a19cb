// Answers the topics of any request with one error, in the shape of its response.
#pragma once

#include <vector>

#include "protocol/errors.h"
#include "protocol/types.h"

namespace klamm::protocol {

// Adds an answer for each thing asked.
template <class Asked, class Answer, class Fill>
void answer_each(const std::vector<Asked>& asked, std::vector<Answer>& answers, Fill fill) {
  for (const Asked& item : asked) fill(item, answers.emplace_back());
}

// The schemas have several names for a partition's index, and for a topic's name.
template <class Partition>
auto& partition_index_of(Partition& partition) {
  if constexpr (requires { partition.partition_index; }) {
    return partition.partition_index;
  } else if constexpr (requires { partition.partition; }) {
    return partition.partition;
  } else if constexpr (requires { partition.index; }) {
    return partition.index;
  } else {
    return partition;
  }
}

template <class Topic>
concept NamedTopic = requires(Topic topic) { topic.name; } || requires(Topic topic) { topic.topic_name; } ||
                     requires(Topic topic) { topic.topic; };

template <class Topic>
auto& topic_name_of(Topic& topic) {
  if constexpr (requires { topic.name; }) {
    return topic.name;
  } else if constexpr (requires { topic.topic_name; }) {
    return topic.topic_name;
  } else {
    return topic.topic;
  }
}

template <class Asked, class Answer>
void copy_identity(const Asked& topic, Answer& answer) {
  if constexpr (NamedTopic<Asked>) topic_name_of(answer) = topic_name_of(topic);
  if constexpr (requires { answer.topic_id = topic.topic_id; }) answer.topic_id = topic.topic_id;
}

// Offsets in a refusal are -1, never a plausible 0.
template <class Asked, class Answer>
void refuse_partitions(const std::vector<Asked>& asked, std::vector<Answer>& answers, ErrorCode error) {
  answer_each(asked, answers, [&](const Asked& partition, Answer& answer) {
    partition_index_of(answer) = partition_index_of(partition);
    answer.error_code = error;
    if constexpr (requires { answer.base_offset; }) answer.base_offset = no_offset;
    if constexpr (requires { answer.high_watermark; }) answer.high_watermark = no_offset;
    if constexpr (requires { answer.low_watermark; }) answer.low_watermark = no_offset;
    if constexpr (requires { answer.committed_offset; }) answer.committed_offset = no_offset;
    if constexpr (requires { answer.lag; }) answer.start_offset = no_offset;
  });
}

template <class Asked, class Answer>
void refuse_topics(const std::vector<Asked>& asked, std::vector<Answer>& answers, ErrorCode error) {
  answer_each(asked, answers, [&](const Asked& topic, Answer& answer) {
    copy_identity(topic, answer);
    if constexpr (requires { answer.error_code; }) {
      answer.error_code = error;
    } else if constexpr (requires { topic.partition_data; }) {
      refuse_partitions(topic.partition_data, answer.partition_responses, error);
    } else if constexpr (requires { topic.partition_indexes; }) {
      refuse_partitions(topic.partition_indexes, answer.partitions, error);
    } else if constexpr (requires { answer.partitions; }) {
      refuse_partitions(topic.partitions, answer.partitions, error);
    } else {
      for (const PartitionIndex index : topic.partitions) answer.results_by_partition.push_back({index, error});
    }
  });
}

}  // namespace klamm::protocol
