// The admin client's calls on groups.
#include <algorithm>

#include "clients/admin/admin.h"
#include "clients/admin/session.h"
#include "protocol/messages/list_groups.h"
#include "protocol/messages/offset_commit.h"
#include "protocol/messages/offset_fetch.h"

namespace klamm::clients {
namespace {

using protocol::ErrorCode;

// Sends the request to the group's coordinator until `take` is content with the response.
template <class Request, class Take>
void ask_coordinator(AdminSession& session, const std::string& group, const Request& request, Take take) {
  session.keep_trying([&] {
    sim::Address coordinator;
    if (Attempt found = session.find_coordinator(group, coordinator); found.error != ErrorCode::none) return found;
    const auto response = session.call(coordinator, request);
    return response ? take(*response) : unanswered;
  });
}

// The entry for that topic, in a request whose partitions are added in order. Newer versions go by its id.
template <class Topic>
Topic& last_or_new(std::vector<Topic>& topics, const std::string& name, Admin& admin) {
  if (topics.empty() || topics.back().name != name) topics.push_back({name, admin.describe_topic(name).id});
  return topics.back();
}

}  // namespace

std::vector<std::string> Admin::list_groups() {
  std::vector<std::string> ids;
  session_->keep_trying([&]() -> Attempt {
    ids.clear();
    const auto cluster = session_->metadata(std::nullopt);
    if (!cluster) return unanswered;
    for (const auto& broker : cluster->brokers) {
      const auto response = session_->call({broker.host, broker.port}, protocol::ListGroupsRequest{});
      if (!response) return unanswered;
      if (response->error_code != ErrorCode::none) return {response->error_code};
      for (const auto& group : response->groups) {
        if (group.protocol_type.empty() || group.protocol_type == "consumer") ids.push_back(group.group_id);
      }
    }
    return {};
  });
  return ids;
}

GroupOffsets Admin::group_offsets(const std::string& group, const std::vector<protocol::TopicPartition>& partitions) {
  std::vector<protocol::OffsetFetchRequest::Topic> topics;
  for (const auto& [topic, index] : partitions) last_or_new(topics, topic, *this).partition_indexes.push_back(index);
  const protocol::OffsetFetchRequest request{group, topics, {{.group_id = group, .topics = topics}}};
  GroupOffsets offsets;
  ask_coordinator(*session_, group, request, [&](const protocol::OffsetFetchResponse& response) -> Attempt {
    // Before version 8 the answer is no list.
    const bool is_list = !response.groups.empty();
    if (const ErrorCode error = is_list ? response.groups.front().error_code : response.error_code;
        error != ErrorCode::none)
      return {error};
    for (const auto& answer : is_list ? response.groups.front().topics : response.topics) {
      if (Attempt failed = first_error(answer.partitions); failed.error != ErrorCode::none) return failed;
      const auto asked = std::ranges::find_if(topics, [&](const auto& topic) {
        return answer.name.empty() ? topic.topic_id == answer.topic_id : topic.name == answer.name;
      });
      for (const auto& partition : answer.partitions) {
        if (asked != topics.end() && partition.committed_offset >= 0)
          offsets[{asked->name, partition.partition_index}] = partition.committed_offset;
      }
    }
    return {};
  });
  return offsets;
}

void Admin::set_group_offsets(const std::string& group, const GroupOffsets& offsets) {
  protocol::OffsetCommitRequest request{.group_id = group};
  for (const auto& [partition, offset] : offsets)
    last_or_new(request.topics, partition.topic, *this).partitions.push_back({partition.partition, offset});
  ask_coordinator(*session_, group, request, [](const protocol::OffsetCommitResponse& response) -> Attempt {
    for (const auto& topic : response.topics) {
      if (Attempt failed = first_error(topic.partitions); failed.error != ErrorCode::none) return failed;
    }
    return {};
  });
}

}  // namespace klamm::clients
