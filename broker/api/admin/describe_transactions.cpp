// DescribeTransactions and ListTransactions: the transactional ids that this broker coordinates.
#include "protocol/messages/describe_transactions.h"

#include <algorithm>
#include <array>

#include "broker/api/handlers.h"
#include "broker/coordination/name_pattern.h"
#include "broker/transactions/transaction_coordinator.h"
#include "protocol/messages/list_transactions.h"

namespace klamm::broker {

using namespace protocol;

namespace {

// In the order of TransactionState. A filter may also name the last two, which never last.
constexpr std::array<std::string_view, 8> transaction_state_names{"Empty",        "Ongoing",          "PrepareCommit",
                                                                  "PrepareAbort", "CompleteCommit",   "CompleteAbort",
                                                                  "Dead",         "PrepareEpochFence"};

std::string name_of_state(const TransactionMetadata& metadata) {
  return std::string{transaction_state_names.at(static_cast<size_t>(metadata.state))};
}

DescribeTransactionsResponse::Transaction describe_transaction(const Broker& broker, const std::string& id) {
  if (id.empty()) return {ErrorCode::invalid_request};
  const StateTopic& topic = broker.transactions->topic();
  if (const ErrorCode error = topic.status(topic.partition_for(id)); error != ErrorCode::none) return {error, id};
  const TransactionMetadata* metadata = broker.transactions->metadata_of(id);
  if (!metadata) return {ErrorCode::transactional_id_not_found, id};

  DescribeTransactionsResponse::Transaction described{ErrorCode::none,           id,
                                                      name_of_state(*metadata),  metadata->timeout_ms,
                                                      metadata->start_timestamp, metadata->producer.id,
                                                      metadata->producer.epoch};
  for (const auto& [name, index] : metadata->partitions) {
    if (described.topics.empty() || described.topics.back().topic != name) described.topics.push_back({name});
    described.topics.back().partitions.push_back(index);
  }
  return described;
}

template <class Value>
bool lets_through(const std::vector<Value>& filter, const Value& value) {
  return filter.empty() || std::find(filter.begin(), filter.end(), value) != filter.end();
}

}  // namespace

DescribeTransactionsResponse handle(Broker& broker, const RequestContext& /*context*/,
                                    const DescribeTransactionsRequest& request) {
  DescribeTransactionsResponse response;
  for (const std::string& id : request.transactional_ids) {
    response.transaction_states.push_back(describe_transaction(broker, id));
  }
  return response;
}

ListTransactionsResponse handle(Broker& broker, const RequestContext& /*context*/,
                                const ListTransactionsRequest& request) {
  if (broker.transactions->topic().is_loading()) return {.error_code = ErrorCode::coordinator_load_in_progress};
  const std::string expression = request.transactional_id_pattern.value_or("");
  const std::optional<NamePattern> pattern = NamePattern::compile(expression);
  if (!pattern) return {.error_code = ErrorCode::invalid_regular_expression};

  ListTransactionsResponse response;
  for (const std::string& state : request.state_filters) {
    if (std::count(transaction_state_names.begin(), transaction_state_names.end(), state) == 0) {
      response.unknown_state_filters.push_back(state);
    }
  }
  for (const std::string& id : broker.transactions->transactional_ids()) {
    const TransactionMetadata& metadata = *broker.transactions->metadata_of(id);
    const bool is_old_enough =
        request.duration_filter < 0 || broker.host.calendar_ms() - metadata.start_timestamp > request.duration_filter;
    if (is_old_enough && lets_through(request.state_filters, name_of_state(metadata)) &&
        lets_through(request.producer_id_filters, metadata.producer.id) &&
        (expression.empty() || pattern->matches(id))) {
      response.transaction_states.push_back({id, metadata.producer.id, name_of_state(metadata)});
    }
  }
  return response;
}

}  // namespace klamm::broker
