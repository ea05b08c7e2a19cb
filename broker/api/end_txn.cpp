// EndTxn: answered once the decision is stored. The markers follow.
#include "protocol/messages/end_txn.h"

#include "broker/api/handlers.h"
#include "broker/transactions/transaction_coordinator.h"

namespace klamm::broker {

using namespace protocol;

namespace {

constexpr int16_t end_txn_fenced_since = 2;
constexpr int16_t end_txn_bumps_epoch_since = 5;

}  // namespace

EndTxnResponse handle(Broker& broker, const RequestContext& context, const EndTxnRequest& request) {
  const int16_t version = context.header.version;
  const auto [error, producer] =
      broker.transactions->end_transaction(request.transactional_id, {request.producer_id, request.producer_epoch},
                                           request.committed, version >= end_txn_bumps_epoch_since);
  return {.error_code = spell_fenced(broker, error, version >= end_txn_fenced_since),
          .producer_id = producer.id,
          .producer_epoch = producer.epoch};
}

}  // namespace klamm::broker
