#include "protocol/error_reply.h"

#include <set>

#include "protocol/all_messages.h"
#include "protocol/topic_refusals.h"

namespace klamm::protocol {
namespace {

template <class Asked, class Answer>
void refuse_resources(const std::vector<Asked>& asked, std::vector<Answer>& answers, ErrorCode error) {
  answer_each(asked, answers, [&](const Asked& resource, Answer& answer) {
    answer.resource_type = resource.resource_type;
    answer.resource_name = resource.resource_name;
    answer.error_code = error;
  });
}

// Most responses have an error of their own, or else mirror the request's topics.
template <class Request, class Response>
void refuse(const Request& request, Response& response, ErrorCode error) {
  if constexpr (requires { response.error_code; }) {
    response.error_code = error;
  } else if constexpr (requires { response.results; }) {
    refuse_topics(request.topics, response.results, error);
  } else {
    refuse_topics(request.topics, response.topics, error);
  }
}

void refuse(const ProduceRequest& request, ProduceResponse& response, ErrorCode error) {
  refuse_topics(request.topic_data, response.responses, error);
}

void refuse(const FetchRequest& request, FetchResponse& response, ErrorCode error) {
  response.error_code = error;
  response.session_id = request.session_id;
  refuse_topics(request.topics, response.responses, error);
}

void refuse(const MetadataRequest& request, MetadataResponse& response, ErrorCode error) {
  response.error_code = error;
  if (request.topics) refuse_topics(*request.topics, response.topics, error);
}

void refuse(const ApiVersionsRequest& /*request*/, ApiVersionsResponse& response, ErrorCode error) {
  response.error_code = error;
  if (error != ErrorCode::unsupported_version) return;
  // KIP-511: the client learns which version to try next.
  const ApiInfo& info = api_info(ApiKey::api_versions);
  response.api_keys.push_back({static_cast<int16_t>(ApiKey::api_versions), info.min_version, info.max_version});
}

void refuse(const FindCoordinatorRequest& request, FindCoordinatorResponse& response, ErrorCode error) {
  response.error_code = error;
  response.node_id = no_node;
  response.port = -1;
  for (const std::string& key : request.coordinator_keys) {
    response.coordinators.push_back({.key = key, .node_id = no_node, .port = -1, .error_code = error});
  }
}

void refuse(const InitProducerIdRequest& /*request*/, InitProducerIdResponse& response, ErrorCode error) {
  response.error_code = error;
  response.producer_epoch = no_producer_epoch;
}

void refuse(const OffsetFetchRequest& request, OffsetFetchResponse& response, ErrorCode error) {
  response.error_code = error;
  if (request.topics) refuse_topics(*request.topics, response.topics, error);
  for (const auto& group : request.groups) response.groups.push_back({.group_id = group.group_id, .error_code = error});
}

void refuse(const DescribeGroupsRequest& request, DescribeGroupsResponse& response, ErrorCode error) {
  for (const std::string& group : request.groups) response.groups.push_back({.error_code = error, .group_id = group});
}

void refuse(const AddPartitionsToTxnRequest& request, AddPartitionsToTxnResponse& response, ErrorCode error) {
  response.error_code = error;
  refuse_topics(request.v3_and_below_topics, response.results_by_topic_v3_and_below, error);
}

void refuse(const WriteTxnMarkersRequest& request, WriteTxnMarkersResponse& response, ErrorCode error) {
  answer_each(request.markers, response.markers, [&](const auto& marker, auto& answer) {
    answer.producer_id = marker.producer_id;
    refuse_topics(marker.topics, answer.topics, error);
  });
}

void refuse(const DeleteTopicsRequest& request, DeleteTopicsResponse& response, ErrorCode error) {
  refuse_topics(request.topics, response.responses, error);
  for (const std::string& name : request.topic_names) response.responses.push_back({.name = name, .error_code = error});
}

void refuse(const IncrementalAlterConfigsRequest& request, IncrementalAlterConfigsResponse& response, ErrorCode error) {
  refuse_resources(request.resources, response.responses, error);
}

void refuse(const DescribeConfigsRequest& request, DescribeConfigsResponse& response, ErrorCode error) {
  refuse_resources(request.resources, response.results, error);
}

void refuse(const ElectLeadersRequest& request, ElectLeadersResponse& response, ErrorCode error) {
  response.error_code = error;
  if (!request.topic_partitions) return;
  answer_each(*request.topic_partitions, response.replica_election_results, [&](const auto& topic, auto& answer) {
    answer.topic = topic.topic;
    for (const PartitionIndex index : topic.partitions) answer.partition_result.push_back({index, error});
  });
}

void refuse(const AlterPartitionReassignmentsRequest& request, AlterPartitionReassignmentsResponse& response,
            ErrorCode error) {
  response.error_code = error;
  refuse_topics(request.topics, response.responses, error);
}

void refuse(const AlterReplicaLogDirsRequest& request, AlterReplicaLogDirsResponse& response, ErrorCode error) {
  for (const auto& directory : request.dirs) refuse_topics(directory.topics, response.results, error);
}

void refuse(const AlterConfigsRequest& request, AlterConfigsResponse& response, ErrorCode error) {
  refuse_resources(request.resources, response.responses, error);
}

void refuse(const DeleteGroupsRequest& request, DeleteGroupsResponse& response, ErrorCode error) {
  for (const std::string& group : request.groups_names) response.results.push_back({group, error});
}

void refuse(const ConsumerGroupDescribeRequest& request, ConsumerGroupDescribeResponse& response, ErrorCode error) {
  for (const std::string& group : request.group_ids)
    response.groups.push_back({.error_code = error, .group_id = group});
}

void refuse(const DescribeTransactionsRequest& request, DescribeTransactionsResponse& response, ErrorCode error) {
  for (const std::string& id : request.transactional_ids) {
    response.transaction_states.push_back({.error_code = error, .transactional_id = id});
  }
}

void refuse(const CreateAclsRequest& request, CreateAclsResponse& response, ErrorCode error) {
  response.results.resize(request.creations.size(), {.error_code = error});
}

void refuse(const DeleteAclsRequest& request, DeleteAclsResponse& response, ErrorCode error) {
  response.filter_results.resize(request.filters.size(), {.error_code = error});
}

void refuse(const AlterUserScramCredentialsRequest& request, AlterUserScramCredentialsResponse& response,
            ErrorCode error) {
  std::set<std::string> users;
  for (const auto& deletion : request.deletions) users.insert(deletion.name);
  for (const auto& upsertion : request.upsertions) users.insert(upsertion.name);
  for (const std::string& user : users) response.results.push_back({.user = user, .error_code = error});
}

void refuse(const ShareGroupDescribeRequest& request, ShareGroupDescribeResponse& response, ErrorCode error) {
  for (const std::string& group : request.group_ids)
    response.groups.push_back({.error_code = error, .group_id = group});
}

void refuse(const DescribeShareGroupOffsetsRequest& request, DescribeShareGroupOffsetsResponse& response,
            ErrorCode error) {
  for (const auto& group : request.groups) response.groups.push_back({.group_id = group.group_id, .error_code = error});
}

template <class Request>
bool reply(Writer& writer, const RequestHeader& header, Reader& body, ErrorCode error) {
  const auto request = decode<Request>(body, header.version);
  if constexpr (Request::api == ApiKey::produce) {
    if (request.acks == 0) return false;
  }
  write_response(writer, header, error_response(request, error));
  return true;
}

}  // namespace

template <class Request>
typename Request::Response error_response(const Request& request, ErrorCode error) {
  typename Request::Response response;
  refuse(request, response, error);
  return response;
}

#define KLAMM_INSTANTIATE(enumerator, name, ...) \
  template name##Response error_response(const name##Request&, ErrorCode);
KLAMM_APIS(KLAMM_INSTANTIATE)
#undef KLAMM_INSTANTIATE

bool write_error_reply(Writer& writer, const RequestHeader& header, Reader& body, ErrorCode error) {
  if (api_info(header.api).supports(header.version)) {
    switch (header.api) {
#define KLAMM_CASE(enumerator, name, ...) \
  case ApiKey::enumerator: return reply<name##Request>(writer, header, body, error);
      KLAMM_APIS(KLAMM_CASE)
#undef KLAMM_CASE
    }
  }
  if (header.api != ApiKey::api_versions) throw_malformed("an unknown request or version");
  write_response(writer, {.api = header.api, .version = 0, .correlation_id = header.correlation_id},
                 error_response(ApiVersionsRequest{}, error));
  return true;
}

}  // namespace klamm::protocol
