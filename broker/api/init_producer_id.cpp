// InitProducerId: a fresh id for an idempotent producer, or a transactional id's next epoch.
#include "protocol/messages/init_producer_id.h"

#include "broker/api/handlers.h"
#include "broker/metadata/cluster_link.h"
#include "broker/transactions/transaction_coordinator.h"

namespace klamm::broker {

using namespace protocol;

namespace {

constexpr int16_t init_producer_id_fenced_since = 4;

ProducerGrant grant(Broker& broker, const InitProducerIdRequest& request) {
  if ((request.producer_id == no_producer_id) != (request.producer_epoch == no_producer_epoch)) {
    return {ErrorCode::invalid_request};
  }
  if (request.transactional_id) {
    std::optional<ProducerIdentity> current;
    if (request.producer_id != no_producer_id) current = {request.producer_id, request.producer_epoch};
    return broker.transactions->init_producer(*request.transactional_id, request.transaction_timeout_ms, current);
  }
  const std::optional<ProducerId> id = broker.cluster->next_producer_id();
  if (!id) return {ErrorCode::coordinator_load_in_progress};
  return {ErrorCode::none, {*id, 0}};
}

}  // namespace

InitProducerIdResponse handle(Broker& broker, const RequestContext& context, const InitProducerIdRequest& request) {
  const auto [error, producer] = grant(broker, request);
  return {.error_code = spell_fenced(broker, error, context.header.version >= init_producer_id_fenced_since),
          .producer_id = producer.id,
          .producer_epoch = producer.epoch};
}

}  // namespace klamm::broker
