// The admin client's calls on the offsets of logs.
#include "clients/admin/admin.h"
#include "clients/admin/session.h"
#include "protocol/messages/delete_records.h"
#include "protocol/messages/list_offsets.h"

namespace klamm::clients {
namespace {

using protocol::ErrorCode;

// Sends a request about one partition to its leader, until it succeeds; returns that partition's answer.
template <class Request>
auto ask_leader(AdminSession& session, const protocol::TopicPartition& partition, const Request& request) {
  typename Request::Response::Partition answer;
  session.keep_trying([&]() -> Attempt {
    sim::Address leader;
    if (Attempt found = session.find_leader(partition, leader); found.error != ErrorCode::none) return found;
    const auto response = session.call(leader, request);
    if (!response) return unanswered;
    answer = response->topics.at(0).partitions.at(0);
    return {answer.error_code};
  });
  return answer;
}

}  // namespace

protocol::Offset Admin::list_offset(const protocol::TopicPartition& partition, protocol::Timestamp time) {
  const protocol::ListOffsetsRequest request{
      .replica_id = protocol::no_node,
      .topics = {{partition.topic, {{.partition_index = partition.partition, .timestamp = time}}}},
      .timeout_ms = AdminSession::request_timeout_ms};
  return ask_leader(*session_, partition, request).offset;
}

void Admin::delete_records(const protocol::TopicPartition& partition, std::optional<protocol::Offset> before) {
  const protocol::DeleteRecordsRequest request{
      .topics = {{partition.topic, {{partition.partition, before.value_or(protocol::no_offset)}}}},
      .timeout_ms = AdminSession::request_timeout_ms};
  ask_leader(*session_, partition, request);
}

}  // namespace klamm::clients
