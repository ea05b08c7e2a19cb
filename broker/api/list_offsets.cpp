#include "protocol/messages/list_offsets.h"

#include <array>
#include <map>

#include "broker/api/handlers.h"
#include "broker/replication/partition.h"
#include "broker/replication/replica_manager.h"
#include "protocol/events/replication.h"

namespace klamm::broker {
namespace {

using protocol::ListOffsetsRequest;
using protocol::ListOffsetsResponse;

constexpr NodeId consumer_replica_id = -1;
constexpr int16_t first_with_offset_not_available = 5;

// By the negated timestamp, the first version that has it: latest, earliest, max_timestamp, and three for tiered
// storage.
bool knows_timestamp(Timestamp timestamp, int16_t version) {
  constexpr std::array<int16_t, 7> first_versions{0, 0, 0, 7, 8, 9, 11};
  return timestamp >= 0 || (timestamp > -std::ssize(first_versions) && version >= first_versions.at(-timestamp));
}

ListOffsetsResponse::Partition look_up(Broker& broker, const Partition& partition, Timestamp timestamp,
                                       Isolation isolation) {
  Log& log = *partition.log();
  if (timestamp == ListOffsetsRequest::earliest || timestamp == ListOffsetsRequest::earliest_local) {
    return {.offset = log.log_start_offset(), .leader_epoch = log.epoch_at(log.log_start_offset())};
  }

  const Offset end = log.end_offset(isolation);
  if (timestamp >= 0 || timestamp == ListOffsetsRequest::max_timestamp) {
    const auto found = timestamp >= 0 ? log.offset_for_timestamp(timestamp) : log.offset_of_max_timestamp();
    if (found && found->offset < end) {
      return {.timestamp = found->timestamp, .offset = found->offset, .leader_epoch = found->leader_epoch};
    }
  }
  // KIP-207: the previous leader may have told of a higher end than this one has yet learned is committed.
  if (broker.has(protocol::Rule::end_offset_waits_for_epoch_start) && isolation != Isolation::log_end &&
      log.high_watermark() < partition.epoch_start_offset()) {
    return {.error_code = ErrorCode::offset_not_available};
  }
  if (timestamp != ListOffsetsRequest::latest) return {};
  if (isolation == Isolation::high_watermark) {
    broker.host.emit(protocol::events::EndOffsetServed{log.name(), end, partition.leader_epoch()});
  }
  return {.offset = end, .leader_epoch = partition.leader_epoch()};
}

}  // namespace

ListOffsetsResponse handle(Broker& broker, const RequestContext& context, const ListOffsetsRequest& request) {
  const Isolation isolation =
      request.replica_id == consumer_replica_id ? consumer_isolation(request.isolation_level) : Isolation::log_end;
  std::map<std::pair<std::string_view, PartitionIndex>, int> times_asked;
  for (const ListOffsetsRequest::Topic& topic : request.topics) {
    for (const ListOffsetsRequest::Partition& asked : topic.partitions)
      ++times_asked[{topic.name, asked.partition_index}];
  }
  ListOffsetsResponse response;
  for (const ListOffsetsRequest::Topic& topic : request.topics) {
    auto& answers = response.topics.emplace_back(ListOffsetsResponse::Topic{topic.name}).partitions;
    for (const ListOffsetsRequest::Partition& asked : topic.partitions) {
      const int times = std::exchange(times_asked[{topic.name, asked.partition_index}], 0);
      if (times == 0) continue;
      const auto [partition, error] =
          broker.replicas->find_led(topic.name, asked.partition_index, asked.current_leader_epoch);
      ListOffsetsResponse::Partition answer{.error_code = error};
      if (times > 1) {
        answer.error_code = ErrorCode::invalid_request;
      } else if (!knows_timestamp(asked.timestamp, context.header.version)) {
        answer.error_code = ErrorCode::unsupported_version;
      } else if (partition) {
        answer = look_up(broker, *partition, asked.timestamp, isolation);
      }
      if (answer.error_code == ErrorCode::offset_not_available &&
          context.header.version < first_with_offset_not_available) {
        answer.error_code = ErrorCode::leader_not_available;
      }
      answer.partition_index = asked.partition_index;
      answers.push_back(answer);
    }
  }
  return response;
}

}  // namespace klamm::broker
