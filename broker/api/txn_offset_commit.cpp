// TxnOffsetCommit: stores offsets that count once the transaction's marker says commit.
#include "protocol/messages/txn_offset_commit.h"

#include "broker/api/commit_screen.h"
#include "broker/api/handlers.h"
#include "broker/log/log.h"
#include "broker/transactions/transaction_coordinator.h"

namespace klamm::broker {

using namespace protocol;

namespace {

constexpr int16_t txn_offset_commit_retries_load_since = 2;
// KIP-1319, which also lets GROUP_ID_NOT_FOUND and STALE_MEMBER_EPOCH through.
constexpr int16_t txn_offset_commit_topic_ids_since = 6;

// KIP-890: this is a transactional write like any other. It blocks, so the group is looked up afterwards.
ErrorCode verify_offset_commit(Broker& broker, int16_t version, const TxnOffsetCommitRequest& request,
                               CommitTransaction& transaction) {
  TransactionVerifier& verifier = broker.transactions->verifier();
  const VerificationLevel level = verification_level_of_offset_commit(version);
  if (!verifier.applies(level)) return ErrorCode::none;

  const TopicPartition partition{std::string{offsets_topic}, broker.groups->topic().partition_for(request.group_id)};
  Log* log = broker.replicas->leader_log(partition.topic, partition.partition);
  if (!log) return ErrorCode::not_coordinator;
  const ProducerEntry* known = log->producers().find(request.producer_id);
  if (known && request.producer_epoch < known->epoch) return ErrorCode::invalid_producer_epoch;
  transaction.guard = log->start_verification(request.producer_id, request.producer_epoch, no_sequence,
                                              level == VerificationLevel::add_partition);
  if (transaction.guard == VerificationGuard::none) return ErrorCode::none;

  const ErrorCode error =
      verifier.verify(request.transactional_id, request.producer_id, request.producer_epoch, {&partition, 1}, level)[0];
  // Clients retry this one without looking for the group's coordinator again.
  return error == ErrorCode::network_exception ? ErrorCode::coordinator_load_in_progress : as_coordinator_error(error);
}

ErrorCode commit_in_transaction(Broker& broker, int16_t version, const TxnOffsetCommitRequest& request,
                                std::vector<PartitionCommit> commits) {
  if (request.group_id.empty()) return ErrorCode::invalid_group_id;
  if (request.producer_id < 0) return ErrorCode::invalid_producer_id_mapping;
  if (const ErrorCode error = broker.groups->find(request.group_id).error; error != ErrorCode::none) return error;

  CommitTransaction transaction{request.producer_id, request.producer_epoch};
  if (const ErrorCode error = verify_offset_commit(broker, version, request, transaction); error != ErrorCode::none)
    return error;

  const bool has_exact_errors = version >= txn_offset_commit_topic_ids_since;
  const auto [group, error] = has_exact_errors && request.generation_id >= 0
                                  ? broker.groups->find(request.group_id)
                                  : broker.groups->find_or_create(request.group_id);
  if (error != ErrorCode::none) return error;
  if (!group) return ErrorCode::group_id_not_found;
  const Deferred<ErrorCode> answer{broker.host};
  group->commit({request.member_id, request.group_instance_id, request.generation_id}, transaction, std::move(commits),
                answer);
  const ErrorCode outcome = answer.wait();
  return outcome == ErrorCode::stale_member_epoch && !has_exact_errors ? ErrorCode::illegal_generation : outcome;
}

}  // namespace

TxnOffsetCommitResponse handle(Broker& broker, const RequestContext& context, const TxnOffsetCommitRequest& request) {
  const MetadataImage& image = broker.cluster->image();
  CommitScreen<TxnOffsetCommitResponse> screen{broker};
  for (const TxnOffsetCommitRequest::Topic& topic : request.topics) {
    if (context.header.version >= txn_offset_commit_topic_ids_since) {
      screen.add(topic, image.topic(topic.topic_id), ErrorCode::unknown_topic_id).topic_id = topic.topic_id;
    } else {
      screen.add(topic, image.topic(topic.name), ErrorCode::unknown_topic_or_partition);
    }
  }
  if (screen.names_no_known_partition()) return screen.finish(ErrorCode::none);

  ErrorCode outcome = commit_in_transaction(broker, context.header.version, request, screen.take_commits());
  if (outcome == ErrorCode::coordinator_load_in_progress &&
      context.header.version < txn_offset_commit_retries_load_since) {
    outcome = ErrorCode::coordinator_not_available;
  }
  return screen.finish(outcome);
}

}  // namespace klamm::broker
