#include "protocol/messages/list_offsets.h"

#include <array>
#include <map>

#include "broker/api/handlers.h"
#include "broker/metadata/cluster_link.h"
#include "broker/remote/remote_log_manager.h"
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

// Looks in the object store for all partitions at once, and blocks for as long as the request allows.
RemoteJobs search_store(Broker& broker, const ListOffsetsRequest& request) {
  RemoteJobs jobs;
  if (!broker.remote) return jobs;
  for (const ListOffsetsRequest::Topic& topic : request.topics) {
    for (const ListOffsetsRequest::Partition& asked : topic.partitions) {
      const Partition* led =
          broker.replicas->find_led(topic.name, asked.partition_index, asked.current_leader_epoch).first;
      if (led && asked.timestamp >= 0 && led->log()->log_start_offset() < led->log()->local_log_start_offset())
        jobs.push_back(RemoteLogManager::find_time(*led, asked.timestamp));
    }
  }
  constexpr std::string_view limit = "remote.list.offsets.request.timeout.ms";
  const protocol::Settings& settings = broker.cluster->settings();
  const sim::Duration by_default = settings.exists(limit) ? settings.duration(limit) : sim::forever;
  broker.remote->complete(jobs, request.timeout_ms > 0 ? sim::millis(request.timeout_ms) : by_default);
  return jobs;
}

// For all but the log's ends.
std::optional<TimestampedOffset> find_in(Log& log, Timestamp timestamp) {
  if (timestamp >= 0) return log.offset_for_timestamp(timestamp);
  if (timestamp == ListOffsetsRequest::max_timestamp) return log.offset_of_max_timestamp();
  if (timestamp == ListOffsetsRequest::latest || !log.config().is_tiered) return std::nullopt;
  Offset offset = log.stored_end_offset() - 1;
  if (timestamp == ListOffsetsRequest::earliest_pending_upload) {
    // A new leader may not know yet how much is stored.
    if (offset < 0 && log.log_start_offset() < log.local_log_start_offset()) return std::nullopt;
    offset = std::max(log.stored_end_offset(), log.log_start_offset());
  }
  return TimestampedOffset{.offset = offset, .leader_epoch = log.epoch_at(offset)};
}

ListOffsetsResponse::Partition look_up(Broker& broker, const Partition& partition, Timestamp timestamp,
                                       Isolation isolation, const RemoteJobs& searches) {
  Log& log = *partition.log();
  if (timestamp == ListOffsetsRequest::earliest || timestamp == ListOffsetsRequest::earliest_local) {
    const Offset start =
        timestamp == ListOffsetsRequest::earliest ? log.log_start_offset() : log.local_log_start_offset();
    return {.offset = start, .leader_epoch = log.epoch_at(start)};
  }

  std::optional<TimestampedOffset> found;
  for (const auto& search : searches) {
    if (search->partition != &partition) continue;
    if (!search->is_done) return {.error_code = ErrorCode::request_timed_out};
    if (search->result.error != ErrorCode::none) return {.error_code = search->result.error};
    if (search->found.offset != protocol::no_offset) found = search->found;
  }
  if (!found) found = find_in(log, timestamp);
  const Offset end = log.end_offset(isolation);
  if (found && found->offset < end) {
    return {.timestamp = found->timestamp, .offset = found->offset, .leader_epoch = found->leader_epoch};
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
  const RemoteJobs searches = search_store(broker, request);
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
        answer = look_up(broker, *partition, asked.timestamp, isolation, searches);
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
