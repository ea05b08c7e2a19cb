// The transactional ids whose partitions of __transaction_state this broker leads.
//
//   empty -> ongoing -> prepare_commit -> complete_commit -> ongoing ...
//                    -> prepare_abort  -> complete_abort
//
// A change takes effect once the ISR has its record. Until then others are told CONCURRENT_TRANSACTIONS.
#pragma once

#include <memory>

#include "broker/coordination/state_topic.h"
#include "broker/transactions/marker_sender.h"
#include "broker/transactions/transaction_verifier.h"
#include "protocol/events/transactions.h"
#include "sim/sweep.h"

namespace klamm::broker {

// An error, or the id and epoch that the producer is to go on with.
struct ProducerGrant {
  ErrorCode error = ErrorCode::none;
  ProducerIdentity producer = {};
};

// KIP-588: PRODUCER_FENCED is INVALID_PRODUCER_EPOCH to those who do not know it.
ErrorCode spell_fenced(const Broker& broker, ErrorCode error, bool request_knows_it);

class TransactionCoordinator final : private StateTopic::Owner {
 public:
  explicit TransactionCoordinator(Broker& broker);

  // These two block until the answer is known. `current` is given by a producer that wants to go on (KIP-360).
  ProducerGrant init_producer(const std::string& transactional_id, int32_t timeout_ms,
                              std::optional<ProducerIdentity> current);
  ProducerGrant end_transaction(const std::string& transactional_id, ProducerIdentity producer, bool commit,
                                bool bumps_epoch);

  Deferred<ErrorCode> add_partitions(const std::string& transactional_id, ProducerIdentity producer,
                                     std::span<const protocol::TopicPartition> partitions, bool bumps_epoch);
  // KIP-890: whether the partition is part of this producer's open transaction.
  ErrorCode check_partition(const std::string& transactional_id, ProducerIdentity producer,
                            const protocol::TopicPartition& partition) const;

  std::vector<std::string> transactional_ids() const;
  // Null if this broker knows no such id. Good until the caller blocks.
  const TransactionMetadata* metadata_of(const std::string& transactional_id) const;

  const StateTopic& topic() const { return topic_; }
  TransactionVerifier& verifier() { return verifier_; }

 private:
  using Decision = protocol::events::TransactionDecision;

  struct Transaction {
    std::string id;
    sim::Name name;
    protocol::PartitionIndex partition;
    TransactionMetadata metadata;
    bool is_changing = false;
    // The epoch was raised to fence a producer, and the write failed. Nobody has been given that epoch.
    bool has_unwritten_fence = false;
    bool is_unloaded = false;
  };
  using TransactionPtr = std::shared_ptr<Transaction>;

  // Without a transaction, the error is INVALID_PRODUCER_ID_MAPPING if this broker would coordinate it.
  struct Lookup {
    TransactionPtr transaction;
    ErrorCode error;
  };

  // transaction_coordinator.cpp
  void load(protocol::PartitionIndex partition, std::span<const sim::Bytes> log) override;
  void unload(protocol::PartitionIndex partition) override;
  Lookup find(const std::string& transactional_id) const;
  TransactionPtr create(const std::string& transactional_id, protocol::PartitionIndex partition,
                        TransactionMetadata metadata);
  void change(const TransactionPtr& transaction, TransactionMetadata next, std::function<void(ErrorCode)> done);
  void schedule_checks(const Transaction& transaction);
  void run_timeouts();
  void run_expiry();
  void expire(const TransactionPtr& transaction);

  // init_producer.cpp
  void start_epoch(const TransactionPtr& transaction, int32_t timeout_ms, std::optional<ProducerIdentity> current,
                   ProducerId spare_id, const Deferred<ProducerGrant>& answer);

  // end_transaction.cpp
  void fence(const TransactionPtr& transaction, Decision decision, std::function<void(ErrorCode)> done);
  void decide(const TransactionPtr& transaction, Decision decision, bool bumps_epoch, ProducerId next_producer_id,
              std::function<void(ErrorCode)> done);
  void send_markers(const TransactionPtr& transaction);
  void complete(const TransactionPtr& transaction);
  void retry_completions();

  Broker& broker_;
  int64_t max_timeout_ms_;
  int64_t id_expiration_ms_;
  StateTopic topic_;
  std::map<std::string, TransactionPtr> transactions_;
  std::vector<TransactionPtr> completions_to_retry_;
  sim::Sweep timeout_check_;
  sim::Sweep expiry_check_;
  MarkerSender markers_;
  TransactionVerifier verifier_;
  sim::Task timeouts_;
  sim::Task expiry_;
  sim::Task completion_retries_;
};

}  // namespace klamm::broker
