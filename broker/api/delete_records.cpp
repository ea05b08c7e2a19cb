#include "protocol/messages/delete_records.h"

#include "broker/api/handlers.h"
#include "broker/metadata/image.h"
#include "broker/replication/partition.h"
#include "broker/replication/replica_manager.h"
#include "protocol/error_reply.h"

namespace klamm::broker {
namespace {

using protocol::DeleteRecordsRequest;
using protocol::DeleteRecordsResponse;

constexpr Offset up_to_high_watermark = -1;

struct Deletion {
  Partition* partition;
  Offset offset;
  DeleteRecordsResponse::Partition* answer;
};

ErrorCode delete_on_leader(Partition& partition, Offset& offset) {
  Log& log = *partition.log();
  if (log.config().compacts && !log.config().deletes) return ErrorCode::policy_violation;
  if (offset == up_to_high_watermark) offset = log.high_watermark();
  if (offset < 0) return ErrorCode::offset_out_of_range;
  const ErrorCode error = log.advance_log_start(offset, protocol::events::LogStartReason::delete_records);
  partition.on_log_start_moved();
  return error;
}

// Followers learn of the new log start in a fetch response, and report theirs in the next request.
ErrorCode await_followers(sim::Host& host, const Deletion& deletion, sim::PulseInstant give_up_at) {
  Partition& partition = *deletion.partition;
  while (partition.is_leader()) {
    deletion.answer->low_watermark = partition.low_watermark();
    if (deletion.answer->low_watermark >= deletion.offset) return ErrorCode::none;
    if (host.pulse_now() >= give_up_at) return ErrorCode::request_timed_out;
    partition.progress().wait_for(give_up_at - host.pulse_now(), sim::TimerKind::timeout);
  }
  return partition.check_leader();
}

}  // namespace

DeleteRecordsResponse handle(Broker& broker, const RequestContext& /*context*/, const DeleteRecordsRequest& request) {
  if (!broker.has(protocol::Rule::delete_records)) return error_response(request, ErrorCode::unsupported_version);
  DeleteRecordsResponse response;
  std::vector<Deletion> deletions;
  response.topics.reserve(request.topics.size());
  for (const DeleteRecordsRequest::Topic& topic : request.topics) {
    auto& answers = response.topics.emplace_back(DeleteRecordsResponse::Topic{topic.name}).partitions;
    answers.reserve(topic.partitions.size());
    for (auto [index, offset] : topic.partitions) {
      auto [partition, error] = broker.replicas->find_led(topic.name, index);
      if (is_internal_topic(topic.name)) error = ErrorCode::invalid_topic_exception;
      if (error == ErrorCode::none) error = delete_on_leader(*partition, offset);
      answers.push_back({index, protocol::no_offset, error});
      if (error == ErrorCode::none) deletions.push_back({partition, offset, &answers.back()});
    }
  }
  const sim::PulseInstant give_up_at = broker.host.pulse_now() + sim::millis(request.timeout_ms);
  for (const Deletion& deletion : deletions)
    deletion.answer->error_code = await_followers(broker.host, deletion, give_up_at);
  return response;
}

}  // namespace klamm::broker
