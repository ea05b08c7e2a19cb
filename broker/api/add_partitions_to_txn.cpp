// AddPartitionsToTxn: from a producer up to version 3. From version 4 a partition's leader asks on its behalf, for
// several transactions at once, and may only want to know whether the partition was added (KIP-890).
#include "protocol/messages/add_partitions_to_txn.h"

#include "broker/api/handlers.h"
#include "broker/metadata/cluster_link.h"
#include "broker/transactions/transaction_coordinator.h"

namespace klamm::broker {

using namespace protocol;

namespace {

constexpr int16_t add_partitions_fenced_since = 2;

// One transaction's part of the request. Its write starts at once, so that several can wait together.
class Enrolment {
 public:
  Enrolment(Broker& broker, int16_t version, const AddPartitionsToTxnRequest::Transaction& asked)
      : broker_(broker), version_(version) {
    std::vector<TopicPartition> partitions;
    for (const auto& topic : asked.topics) {
      auto& results = topics_.emplace_back(AddPartitionsToTxnResponse::Topic{topic.name, {}}).results_by_partition;
      for (const PartitionIndex index : topic.partitions) {
        // Only AddOffsetsToTxn lets a client near an internal topic.
        ErrorCode error = ErrorCode::none;
        if (version < AddPartitionsToTxnRequest::from_brokers_since && is_internal_topic(topic.name)) {
          error = ErrorCode::topic_authorization_failed;
        } else if (!broker.cluster->image().partition(topic.name, index)) {
          error = ErrorCode::unknown_topic_or_partition;
        }
        if (error != ErrorCode::none) outcome_ = ErrorCode::operation_not_attempted;
        results.push_back({index, error});
        partitions.push_back({topic.name, index});
      }
    }
    if (outcome_ != ErrorCode::none) return;

    const ProducerIdentity producer{asked.producer_id, asked.producer_epoch};
    if (!asked.verify_only) {
      added_ = broker.transactions->add_partitions(asked.transactional_id, producer, partitions,
                                                   version >= AddPartitionsToTxnRequest::from_brokers_since);
      return;
    }
    // A leader whose question an older coordinator cannot read lets the write pass.
    if (!broker.has(Rule::transaction_verification)) return;
    for (auto& topic : topics_) {
      for (auto& result : topic.results_by_partition) {
        result.partition_error_code = broker.transactions->check_partition(asked.transactional_id, producer,
                                                                           {topic.name, result.partition_index});
      }
    }
  }

  std::vector<AddPartitionsToTxnResponse::Topic> wait() {
    if (added_) outcome_ = spell_fenced(broker_, added_->wait(), version_ >= add_partitions_fenced_since);
    for (auto& topic : topics_) {
      for (auto& result : topic.results_by_partition) {
        if (result.partition_error_code == ErrorCode::none) result.partition_error_code = outcome_;
      }
    }
    return std::move(topics_);
  }

 private:
  Broker& broker_;
  int16_t version_;
  std::vector<AddPartitionsToTxnResponse::Topic> topics_;
  ErrorCode outcome_ = ErrorCode::none;
  std::optional<Deferred<ErrorCode>> added_;
};

}  // namespace

AddPartitionsToTxnResponse handle(Broker& broker, const RequestContext& context,
                                  const AddPartitionsToTxnRequest& request) {
  const int16_t version = context.header.version;
  AddPartitionsToTxnResponse response;
  if (version < AddPartitionsToTxnRequest::from_brokers_since) {
    Enrolment enrolment{broker,
                        version,
                        {request.v3_and_below_transactional_id, request.v3_and_below_producer_id,
                         request.v3_and_below_producer_epoch, false, request.v3_and_below_topics}};
    response.results_by_topic_v3_and_below = enrolment.wait();
    return response;
  }
  std::vector<Enrolment> enrolments;
  enrolments.reserve(request.transactions.size());
  for (const auto& transaction : request.transactions) enrolments.emplace_back(broker, version, transaction);
  for (size_t index = 0; index < enrolments.size(); ++index) {
    response.results_by_transaction.push_back({request.transactions[index].transactional_id, enrolments[index].wait()});
  }
  return response;
}

}  // namespace klamm::broker
