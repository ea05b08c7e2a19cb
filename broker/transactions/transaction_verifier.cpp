#include "broker/transactions/transaction_verifier.h"

#include <algorithm>

#include "broker/coordination/state_topic.h"
#include "broker/metadata/cluster_link.h"
#include "protocol/messages/add_partitions_to_txn.h"

namespace klamm::broker {

using namespace protocol;

namespace {

VerificationLevel level_of(int16_t version, int16_t first_abortable_version) {
  if (version < first_abortable_version) return VerificationLevel::invalid_state_error;
  return version == first_abortable_version ? VerificationLevel::abortable_error : VerificationLevel::add_partition;
}

ErrorCode find_result(const AddPartitionsToTxnResponse& response, const std::string& transactional_id,
                      const TopicPartition& partition) {
  if (response.error_code != ErrorCode::none) return response.error_code;
  for (const auto& transaction : response.results_by_transaction) {
    if (transaction.transactional_id != transactional_id) continue;
    for (const auto& topic : transaction.topic_results) {
      for (const auto& [index, error] : topic.results_by_partition) {
        if (index == partition.partition && topic.name == partition.topic) return error;
      }
    }
  }
  return ErrorCode::network_exception;
}

// A write is answered in the terms of a partition, and of the client's version.
ErrorCode for_writer(ErrorCode error, VerificationLevel level) {
  if (error == ErrorCode::producer_fenced) return ErrorCode::invalid_producer_epoch;
  if (error == ErrorCode::transaction_abortable && level == VerificationLevel::invalid_state_error) {
    return ErrorCode::invalid_txn_state;
  }
  return error;
}

}  // namespace

VerificationLevel verification_level_of_produce(int16_t version) { return level_of(version, 11); }
VerificationLevel verification_level_of_offset_commit(int16_t version) { return level_of(version, 4); }

TransactionVerifier::TransactionVerifier(Broker& broker, const StateTopic& topic)
    : broker_(broker),
      topic_(topic),
      is_enabled_(broker.has(Rule::transaction_verification) &&
                  broker.config.settings.flag("transaction.partition.verification.enable")),
      sender_(broker, "add-partitions-sender", [this](PeerSender::Peer& peer) { return ask(peer); }) {}

bool TransactionVerifier::applies(VerificationLevel level) const {
  return is_enabled_ || level == VerificationLevel::add_partition;
}

std::vector<ErrorCode> TransactionVerifier::verify(const std::string& transactional_id, ProducerId producer_id,
                                                   ProducerEpoch producer_epoch,
                                                   std::span<const TopicPartition> partitions,
                                                   VerificationLevel level) {
  const PartitionState* state =
      broker_.cluster->image().partition(topic_.name(), topic_.partition_for(transactional_id));
  if (!state || !broker_.cluster->image().alive_broker(state->leader)) {
    return std::vector(partitions.size(), ErrorCode::coordinator_not_available);
  }
  const Deferred<std::vector<ErrorCode>> answer{broker_.host};
  questions_[state->leader].push_back(
      {transactional_id, {producer_id, producer_epoch}, {partitions.begin(), partitions.end()}, level, answer});
  sender_.wake(state->leader);
  return answer.wait();
}

bool TransactionVerifier::ask(PeerSender::Peer& coordinator) {
  // A request names each transactional id once.
  std::vector<Question>& waiting = questions_[coordinator.id()];
  std::vector<Question> asked;
  AddPartitionsToTxnRequest request;
  for (Question& question : std::exchange(waiting, {})) {
    const auto is_same_id = [&](const Question& other) { return other.transactional_id == question.transactional_id; };
    (std::any_of(asked.begin(), asked.end(), is_same_id) ? waiting : asked).push_back(std::move(question));
  }
  if (asked.empty()) return false;

  for (const Question& question : asked) {
    std::vector<AddPartitionsToTxnRequest::Topic> topics;
    for (const auto& [topic, index] : question.partitions) {
      if (topics.empty() || topics.back().name != topic) topics.push_back({topic, {}});
      topics.back().partitions.push_back(index);
    }
    request.transactions.push_back({question.transactional_id, question.producer.id, question.producer.epoch,
                                    question.level != VerificationLevel::add_partition, std::move(topics)});
  }
  const AddPartitionsToTxnResponse response = coordinator.call(request).value_or(AddPartitionsToTxnResponse{});
  for (const Question& question : asked) {
    std::vector<ErrorCode> errors;
    errors.reserve(question.partitions.size());
    for (const TopicPartition& partition : question.partitions) {
      errors.push_back(for_writer(find_result(response, question.transactional_id, partition), question.level));
    }
    question.answer.give(std::move(errors));
  }
  return true;
}

}  // namespace klamm::broker
