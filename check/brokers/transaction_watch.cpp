#include "check/brokers/transaction_watch.h"

#include "check/brokers/stored_records.h"
#include "protocol/events/transactions.h"
#include "protocol/messages/end_txn.h"
#include "protocol/messages/init_producer_id.h"
#include "protocol/records/record.h"

namespace klamm::brokers {
namespace {

// Of a request that can end a transaction.
std::optional<std::string> transactional_id_in(const Exchange& exchange) {
  switch (exchange.header.api) {
    case protocol::ApiKey::end_txn: return exchange.request<protocol::EndTxnRequest>().transactional_id;
    case protocol::ApiKey::init_producer_id:
      return exchange.request<protocol::InitProducerIdRequest>().transactional_id;
    default: return std::nullopt;
  }
}

}  // namespace

void TransactionWatch::hear(const WatchedNode& node, const Exchange& exchange) {
  if (const auto id = transactional_id_in(exchange)) serving_[{node.host.id(), *id}] = exchange.header.api;
}

void TransactionWatch::answer(const WatchedNode& node, const Exchange& exchange) {
  if (const auto id = transactional_id_in(exchange)) serving_.erase({node.host.id(), *id});
}

void TransactionWatch::appended(WatchedNode& node, Replica& replica, protocol::BatchView batch) {
  using enum stored::TransactionStatus;
  using events::TransactionDecision;
  if (replica.partition.topic != transactions_topic) return;
  for (const protocol::RecordView& record : protocol::Records{batch}) {
    if (!record.key || !record.value) continue;
    protocol::Reader key{sim::Bytes::copy_of(*record.key)};
    if (key.int16() != 0) continue;
    const std::string id{key.raw(key.int16())};
    const sim::Name name = watched_.scoped(id);
    if (placed_.insert(id).second) watched_.emit(node, events::TransactionalIdPlaced{name, replica.name});

    protocol::Reader value{sim::Bytes::copy_of(*record.value)};
    value.int16();  // the version
    const auto producer = ProducerId::of(value.int64());
    value.int16();  // the producer's epoch
    const int32_t timeout_ms = value.int32();
    const auto status = static_cast<stored::TransactionStatus>(value.int8());
    if (status == complete_commit || status == complete_abort)
      watched_.emit(node, events::TransactionCompleted{name, producer, status == complete_commit});
    if (status != prepare_commit && status != prepare_abort) continue;
    const auto request = serving_.extract({node.host.id(), id});
    const TransactionDecision decision = status == prepare_commit ? TransactionDecision::commit
                                         : !request               ? TransactionDecision::timed_out
                                         : request.mapped() == protocol::ApiKey::end_txn ? TransactionDecision::abort
                                                                                         : TransactionDecision::fenced;
    watched_.emit(node, events::TransactionDecided{name, producer, decision, timeout_ms});
  }
}

}  // namespace klamm::brokers
