// Who may write, read and look up records, and use transactions.
#pragma once

#include <algorithm>
#include <iterator>

#include "broker/access/guard.h"
#include "protocol/records/batch.h"

namespace klamm::broker::guards {

inline bool has_transactional_batch(const ProduceRequest& request) {
  const auto is_transactional = [](const ProduceRequest::Partition& data) {
    return whole_batch_size(data.records.span()) > 0 && BatchView{data.records.data()}.is_transactional();
  };
  return std::ranges::any_of(request.topic_data, [&](const auto& topic) {
    return std::ranges::any_of(topic.partition_data, is_transactional);
  });
}

inline ProduceResponse guard(const Authorizer& who, const ProduceRequest& request) {
  if (has_transactional_batch(request) &&
      !(request.transactional_id && who.allows(on_transaction(write, *request.transactional_id))))
    return error_response(request, ErrorCode::transactional_id_authorization_failed);
  return pass_topics(who, request, write, &ProduceRequest::topic_data, &ProduceResponse::responses);
}

// A denied partition stays in the fetch session, so it is the response that is screened.
inline FetchResponse guard(const Authorizer& who, FetchRequest request) {
  const bool is_follower = request.replica_id >= 0 || request.replica_state.replica_id >= 0;
  if (is_follower && who.allows({cluster_action})) return pass(who, request);
  const auto is_denied = [&](const auto& topic) {
    return is_follower || check_topic(who, read, topic) != ErrorCode::none;
  };
  std::vector<FetchRequest::Topic> denied;
  std::ranges::copy_if(request.topics, std::back_inserter(denied), is_denied);
  if (!denied.empty() && denied.size() == request.topics.size()) request.max_wait_ms = 0;
  FetchResponse response = is_follower ? FetchResponse{} : pass(who, request);
  std::erase_if(response.responses, [&](const FetchResponse::Topic& answer) {
    if (!is_denied(answer)) return false;
    const auto is_same = [&](const FetchRequest::Topic& topic) {
      return answer.topic_id.is_zero() || topic.topic_id.is_zero() ? topic.topic == answer.topic
                                                                   : topic.topic_id == answer.topic_id;
    };
    if (std::ranges::any_of(denied, is_same)) return true;
    denied.push_back({answer.topic, answer.topic_id});
    for (const auto& partition : answer.partitions) denied.back().partitions.push_back({partition.partition_index});
    return true;
  });
  refuse_topics(denied, response.responses, ErrorCode::topic_authorization_failed);
  return response;
}

inline ListOffsetsResponse guard(const Authorizer& who, const ListOffsetsRequest& request) {
  return pass_topics(who, request, describe);
}

inline OffsetForLeaderEpochResponse guard(const Authorizer& who, const OffsetForLeaderEpochRequest& request) {
  return who.allows_quietly({cluster_action}) ? pass(who, request) : pass_topics(who, request, describe);
}

inline DeleteRecordsResponse guard(const Authorizer& who, const DeleteRecordsRequest& request) {
  return pass_topics(who, request, AclOperation::remove);
}

inline DescribeProducersResponse guard(const Authorizer& who, const DescribeProducersRequest& request) {
  return pass_topics(who, request, read);
}

inline InitProducerIdResponse guard(const Authorizer& who, const InitProducerIdRequest& request) {
  if (request.transactional_id) return pass_if(who, request, on_transaction(write, *request.transactional_id));
  if (who.broker().has(Rule::topic_write_allows_idempotence) && who.allows_writing_somewhere())
    return pass(who, request);
  return pass_if(who, request, {idempotent_write});
}

// In a client's request, one denied topic fails the rest too.
inline AddPartitionsToTxnResponse guard(const Authorizer& who, const AddPartitionsToTxnRequest& request) {
  if (who.context().header.version >= AddPartitionsToTxnRequest::from_brokers_since)
    return pass_if(who, request, {cluster_action});
  if (!who.allows(on_transaction(write, request.v3_and_below_transactional_id)))
    return error_response(request, ErrorCode::transactional_id_authorization_failed);
  AddPartitionsToTxnResponse refusal;
  bool is_denied = false;
  for (const auto& topic : request.v3_and_below_topics) {
    const ErrorCode error = check_topic(who, write, topic);
    is_denied = is_denied || error != ErrorCode::none;
    refuse_topics(std::vector{topic}, refusal.results_by_topic_v3_and_below,
                  error != ErrorCode::none ? error : ErrorCode::operation_not_attempted);
  }
  return is_denied ? refusal : pass(who, request);
}

inline AddOffsetsToTxnResponse guard(const Authorizer& who, const AddOffsetsToTxnRequest& request) {
  if (!who.allows(on_transaction(write, request.transactional_id)))
    return error_response(request, ErrorCode::transactional_id_authorization_failed);
  return pass_if(who, request, on_group(read, request.group_id));
}

inline TxnOffsetCommitResponse guard(const Authorizer& who, const TxnOffsetCommitRequest& request) {
  for (const Action& action : {on_transaction(write, request.transactional_id), on_group(read, request.group_id)}) {
    if (!who.allows(action)) return error_response(request, action.denial());
  }
  return pass_topics(who, request, read);
}

inline EndTxnResponse guard(const Authorizer& who, const EndTxnRequest& request) {
  return pass_if(who, request, on_transaction(write, request.transactional_id));
}

inline WriteTxnMarkersResponse guard(const Authorizer& who, const WriteTxnMarkersRequest& request) {
  return who.allows_quietly({alter}) ? pass(who, request) : pass_if(who, request, {cluster_action});
}

inline DescribeTransactionsResponse guard(const Authorizer& who, const DescribeTransactionsRequest& request) {
  auto response = pass_some(who, request, &DescribeTransactionsRequest::transactional_ids,
                            &DescribeTransactionsResponse::transaction_states,
                            [&](const std::string& id) { return check(who, on_transaction(describe, id)); });
  for (auto& transaction : response.transaction_states)
    std::erase_if(transaction.topics,
                  [&](const auto& topic) { return !who.allows_quietly(on_topic(describe, topic.topic)); });
  return response;
}

inline ListTransactionsResponse guard(const Authorizer& who, const ListTransactionsRequest& request) {
  ListTransactionsResponse response = pass(who, request);
  std::erase_if(response.transaction_states,
                [&](const auto& each) { return !who.allows_quietly(on_transaction(describe, each.transactional_id)); });
  return response;
}

}  // namespace klamm::broker::guards
