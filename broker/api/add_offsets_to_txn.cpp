// AddOffsetsToTxn: adds the group's partition of __consumer_offsets to a transaction.
#include "protocol/messages/add_offsets_to_txn.h"

#include "broker/api/handlers.h"
#include "broker/groups/group_coordinator.h"
#include "broker/transactions/transaction_coordinator.h"

namespace klamm::broker {

using namespace protocol;

namespace {

constexpr int16_t add_offsets_fenced_since = 2;

}  // namespace

AddOffsetsToTxnResponse handle(Broker& broker, const RequestContext& context, const AddOffsetsToTxnRequest& request) {
  const StateTopic& offsets = broker.groups->topic();
  const TopicPartition partition{std::string{offsets.name()}, offsets.partition_for(request.group_id)};
  const Deferred<ErrorCode> added = broker.transactions->add_partitions(
      request.transactional_id, {request.producer_id, request.producer_epoch}, {&partition, 1}, false);
  return {.error_code = spell_fenced(broker, added.wait(), context.header.version >= add_offsets_fenced_since)};
}

}  // namespace klamm::broker
