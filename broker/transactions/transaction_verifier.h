// KIP-890, on a partition's leader: asks the transaction coordinator about a write that would open a transaction.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "broker/coordination/deferred.h"
#include "broker/transactions/peer_sender.h"
#include "broker/transactions/transaction_records.h"
#include "protocol/errors.h"

namespace klamm::broker {

class StateTopic;

// What the version of the client's request allows.
enum class VerificationLevel : uint8_t {
  invalid_state_error,  // a partition that was not added is INVALID_TXN_STATE
  abortable_error,      // it is TRANSACTION_ABORTABLE
  add_partition,        // transaction version 2: the leader adds it
};

VerificationLevel verification_level_of_produce(int16_t version);
VerificationLevel verification_level_of_offset_commit(int16_t version);

class TransactionVerifier {
 public:
  TransactionVerifier(Broker& broker, const StateTopic& topic);

  bool applies(VerificationLevel level) const;

  // Blocks, and gives an error for each partition: NETWORK_EXCEPTION if the coordinator did not answer.
  std::vector<protocol::ErrorCode> verify(const std::string& transactional_id, protocol::ProducerId producer_id,
                                          protocol::ProducerEpoch producer_epoch,
                                          std::span<const protocol::TopicPartition> partitions,
                                          VerificationLevel level);

 private:
  struct Question {
    std::string transactional_id;
    ProducerIdentity producer;
    std::vector<protocol::TopicPartition> partitions;
    VerificationLevel level;
    Deferred<std::vector<protocol::ErrorCode>> answer;
  };

  bool ask(PeerSender::Peer& coordinator);

  Broker& broker_;
  const StateTopic& topic_;
  bool is_enabled_ = false;
  std::map<protocol::NodeId, std::vector<Question>> questions_;
  PeerSender sender_;
};

}  // namespace klamm::broker
