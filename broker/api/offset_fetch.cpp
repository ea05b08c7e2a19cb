// OffsetFetch: reads committed offsets from the coordinator's memory.
#include "protocol/messages/offset_fetch.h"

#include "broker/api/handlers.h"
#include "broker/groups/consumer/consumer_group.h"
#include "broker/groups/group_coordinator.h"
#include "broker/metadata/cluster_link.h"

namespace klamm::broker {

using namespace protocol;

namespace {

constexpr int16_t offset_fetch_group_error_since = 2;
constexpr int16_t offset_fetch_topic_ids_since = 10;

using WantedTopics = std::optional<std::vector<OffsetFetchRequest::Topic>>;

OffsetFetchResponse::Partition without_offset(PartitionIndex index, ErrorCode error) {
  return {index, no_offset, no_leader_epoch, "", error};
}

class OffsetReader {
 public:
  OffsetReader(Broker& broker, int16_t version, bool require_stable)
      : broker_(broker),
        version_(version),
        require_stable_(require_stable && broker.has(Rule::generation_fences_transactional_commit)) {}

  // No list of topics asks for all that the group has.
  OffsetFetchResponse::Group read(const OffsetFetchRequest::Group& asked) const {
    const WantedTopics& wanted = asked.topics;
    auto [group, error] = broker_.groups->find(asked.group_id);
    const ConsumerGroup* consumer = group ? group->as<ConsumerGroup>() : nullptr;
    if (consumer && (asked.member_id || asked.member_epoch >= 0)) {
      error = check_member_epoch(consumer->consumers(), asked.member_id.value_or(""), asked.member_epoch);
    }
    OffsetFetchResponse::Group answer{asked.group_id, {}, error};
    if (error != ErrorCode::none && version_ >= offset_fetch_group_error_since) return answer;
    if (wanted) {
      for (const OffsetFetchRequest::Topic& topic : *wanted) answer.topics.push_back(read_topic(group, topic, error));
    } else if (group) {
      answer.topics = read_all(*group);
    }
    return answer;
  }

 private:
  OffsetFetchResponse::Topic read_topic(const Group* group, const OffsetFetchRequest::Topic& wanted,
                                        ErrorCode error) const {
    OffsetFetchResponse::Topic answer{wanted.name, wanted.topic_id, {}};
    if (version_ >= offset_fetch_topic_ids_since) {
      if (const TopicImage* known = broker_.cluster->image().topic(wanted.topic_id)) {
        answer.name = known->name;
      } else {
        error = ErrorCode::unknown_topic_id;
      }
    }
    for (const PartitionIndex index : wanted.partition_indexes) {
      answer.partitions.push_back(group && error == ErrorCode::none ? read_partition(*group, {answer.name, index})
                                                                    : without_offset(index, error));
    }
    return answer;
  }

  std::vector<OffsetFetchResponse::Topic> read_all(const Group& group) const {
    std::vector<OffsetFetchResponse::Topic> topics;
    for (const auto& [partition, committed] : group.offsets().committed()) {
      const TopicImage* known = broker_.cluster->image().topic(partition.topic);
      if (!known && version_ >= offset_fetch_topic_ids_since) continue;
      if (topics.empty() || topics.back().name != partition.topic) {
        topics.push_back({partition.topic, known ? known->id : Uuid{}, {}});
      }
      topics.back().partitions.push_back(read_partition(group, partition));
    }
    return topics;
  }

  OffsetFetchResponse::Partition read_partition(const Group& group, const TopicPartition& partition) const {
    // KIP-447: a new owner waits until its predecessor's transaction is decided.
    if (require_stable_ && group.offsets().has_pending(partition)) {
      return without_offset(partition.partition, ErrorCode::unstable_offset_commit);
    }
    const auto found = group.offsets().committed().find(partition);
    if (found == group.offsets().committed().end()) return without_offset(partition.partition, ErrorCode::none);
    const OffsetCommitValue& value = found->second.value;
    return {partition.partition, value.offset, value.leader_epoch, value.metadata, ErrorCode::none};
  }

  Broker& broker_;
  int16_t version_;
  bool require_stable_;
};

}  // namespace

OffsetFetchResponse handle(Broker& broker, const RequestContext& context, const OffsetFetchRequest& request) {
  const OffsetReader reader{broker, context.header.version, request.require_stable};
  OffsetFetchResponse response;
  if (context.header.version >= OffsetFetchRequest::batches_since) {
    for (const auto& group : request.groups) response.groups.push_back(reader.read(group));
  } else {
    OffsetFetchResponse::Group group = reader.read({.group_id = request.group_id, .topics = request.topics});
    response.topics = std::move(group.topics);
    response.error_code = group.error_code;
  }
  return response;
}

}  // namespace klamm::broker
