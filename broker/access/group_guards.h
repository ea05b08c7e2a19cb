// Who may be in a group, and look at or change its offsets.
#pragma once

#include <algorithm>

#include "broker/access/guard.h"

namespace klamm::broker::guards {

inline FindCoordinatorResponse guard(const Authorizer& who, const FindCoordinatorRequest& request) {
  const auto error_of = [&](const std::string& key) {
    if (request.key_type == FindCoordinatorRequest::group_key) return check(who, on_group(describe, key));
    return check(who, request.key_type == FindCoordinatorRequest::transaction_key ? on_transaction(describe, key)
                                                                                  : Action{cluster_action});
  };
  if (who.context().header.version >= FindCoordinatorRequest::batches_since)
    return pass_some(who, request, &FindCoordinatorRequest::coordinator_keys, &FindCoordinatorResponse::coordinators,
                     error_of);
  const ErrorCode error = error_of(request.key);
  return error == ErrorCode::none ? pass(who, request) : error_response(request, error);
}

template <OneOf<JoinGroupRequest, SyncGroupRequest, HeartbeatRequest, LeaveGroupRequest> Request>
auto guard(const Authorizer& who, const Request& request) {
  return pass_if(who, request, on_group(read, request.group_id));
}

template <OneOf<ConsumerGroupHeartbeatRequest, ShareGroupHeartbeatRequest> Request>
auto guard(const Authorizer& who, const Request& request) {
  if (!who.allows(on_group(read, request.group_id)))
    return error_response(request, ErrorCode::group_authorization_failed);
  const auto may_describe = [&](const std::string& topic) { return who.allows(on_topic(describe, topic)); };
  if (request.subscribed_topic_names && !std::ranges::all_of(*request.subscribed_topic_names, may_describe))
    return error_response(request, ErrorCode::topic_authorization_failed);
  return pass(who, request);
}

inline OffsetCommitResponse guard(const Authorizer& who, const OffsetCommitRequest& request) {
  if (!who.allows(on_group(read, request.group_id)))
    return error_response(request, ErrorCode::group_authorization_failed);
  return pass_topics(who, request, read);
}

// Of a list of all topics, those that are denied are left out. Those that were asked for get the error.
template <class Topic>
void screen_offsets(const Authorizer& who, bool were_named, std::vector<Topic>& topics) {
  for (Topic& topic : std::exchange(topics, {})) {
    if (were_named ? check_topic(who, describe, topic) == ErrorCode::none
                   : who.allows_quietly(on_topic(describe, topic_name_of(topic)))) {
      topics.push_back(std::move(topic));
    } else if (were_named) {
      refuse_topics(std::vector{std::move(topic)}, topics, ErrorCode::topic_authorization_failed);
    }
  }
}

// For a request about the offsets of several groups, which answers them in their order.
template <class Request>
auto pass_offsets_of_groups(const Authorizer& who, const Request& request) {
  auto response = pass(who, request);
  for (size_t at = 0; at < response.groups.size(); ++at) {
    const auto& asked = request.groups[at];
    if (who.allows(on_group(describe, asked.group_id))) {
      screen_offsets(who, asked.topics.has_value(), response.groups[at].topics);
    } else {
      response.groups[at] = {.group_id = asked.group_id, .error_code = ErrorCode::group_authorization_failed};
    }
  }
  return response;
}

inline OffsetFetchResponse guard(const Authorizer& who, const OffsetFetchRequest& request) {
  if (who.context().header.version >= OffsetFetchRequest::batches_since) return pass_offsets_of_groups(who, request);
  OffsetFetchResponse response = pass_if(who, request, on_group(describe, request.group_id));
  if (response.error_code == ErrorCode::none) screen_offsets(who, request.topics.has_value(), response.topics);
  return response;
}

inline OffsetDeleteResponse guard(const Authorizer& who, const OffsetDeleteRequest& request) {
  if (!who.allows(on_group(AclOperation::remove, request.group_id)))
    return error_response(request, ErrorCode::group_authorization_failed);
  return pass_topics_apart(who, request, read, &OffsetDeleteResponse::topics);
}

template <class Request>
auto pass_descriptions(const Authorizer& who, const Request& request, std::vector<std::string> Request::* ids) {
  auto response = pass_some(who, request, ids, &Request::Response::groups,
                            [&](const std::string& id) { return check(who, on_group(describe, id)); });
  for (auto& group : response.groups) {
    if (group.authorized_operations >= 0)
      group.authorized_operations = who.operations_on(AclResource::group, group.group_id);
  }
  return response;
}

inline DescribeGroupsResponse guard(const Authorizer& who, const DescribeGroupsRequest& request) {
  return pass_descriptions(who, request, &DescribeGroupsRequest::groups);
}

// A group is not shown at all to whoever may not see one of its members' topics.
template <OneOf<ConsumerGroupDescribeRequest, ShareGroupDescribeRequest> Request>
auto guard(const Authorizer& who, const Request& request) {
  auto response = pass_descriptions(who, request, &Request::group_ids);
  const auto is_hidden = [&](const auto& topic) { return !who.allows(on_topic(describe, topic.topic_name)); };
  const auto has_hidden = [&](const auto& member) {
    return std::ranges::any_of(member.assignment.topic_partitions, is_hidden);
  };
  for (auto& group : response.groups) {
    if (std::ranges::any_of(group.members, has_hidden))
      group = {.error_code = ErrorCode::topic_authorization_failed, .group_id = group.group_id};
  }
  return response;
}

inline ListGroupsResponse guard(const Authorizer& who, const ListGroupsRequest& request) {
  ListGroupsResponse response = pass(who, request);
  if (!who.allows_quietly({describe}))
    std::erase_if(response.groups,
                  [&](const auto& group) { return !who.allows_quietly(on_group(describe, group.group_id)); });
  return response;
}

inline DeleteGroupsResponse guard(const Authorizer& who, const DeleteGroupsRequest& request) {
  return pass_some(who, request, &DeleteGroupsRequest::groups_names, &DeleteGroupsResponse::results,
                   [&](const std::string& id) { return check(who, on_group(AclOperation::remove, id)); });
}

template <OneOf<ShareFetchRequest, ShareAcknowledgeRequest> Request>
auto guard(const Authorizer& who, const Request& request) {
  if (request.group_id && !who.allows(on_group(read, *request.group_id)))
    return error_response(request, ErrorCode::group_authorization_failed);
  return pass_topics_apart(who, request, read, &Request::Response::responses);
}

inline DescribeShareGroupOffsetsResponse guard(const Authorizer& who, const DescribeShareGroupOffsetsRequest& request) {
  return pass_offsets_of_groups(who, request);
}

template <OneOf<AlterShareGroupOffsetsRequest, DeleteShareGroupOffsetsRequest> Request>
auto guard(const Authorizer& who, const Request& request) {
  const AclOperation operation = Request::api == ApiKey::alter_share_group_offsets ? read : AclOperation::remove;
  if (!who.allows(on_group(operation, request.group_id)))
    return error_response(request, ErrorCode::group_authorization_failed);
  return pass_topics_apart(who, request, read, &Request::Response::responses);
}

}  // namespace klamm::broker::guards
