// The producer's id and epoch, what becomes of a numbered batch, and the state of its transaction.
// Java's TransactionManager, without the requests themselves: CoordinatorClient sends those.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <utility>

#include "clients/common/group_offsets.h"
#include "clients/producer/accumulator.h"

namespace klamm::clients {

// The outcome of a call such as commit_transaction.
struct TransactionResult {
  bool done = false;
  // The application has been given it.
  bool seen = false;
  std::optional<ClientError> error;
};

using TransactionResultPtr = std::shared_ptr<TransactionResult>;

using TopicIds = std::map<std::string, protocol::Uuid>;

struct CoordinatorRequest {
  // In the order that they are sent.
  enum class Kind : uint8_t { init_producer_id, add_partitions, add_offsets, commit_offsets, end_transaction };

  Kind kind;
  TransactionResultPtr result = std::make_shared<TransactionResult>();
  bool commit = false;
  std::vector<PartitionOffset> offsets;
  TopicIds topic_ids;  // of the offsets' topics, as far as they are known
  GroupIdentity group;
  // Before it is sent again.
  sim::Duration backoff{};
};

// What a Produce response says about one batch.
struct BatchAnswer {
  protocol::ErrorCode error = protocol::ErrorCode::none;
  protocol::Offset base_offset = protocol::no_offset;
  protocol::Timestamp log_append_time = protocol::no_timestamp;
  protocol::Offset log_start_offset = protocol::no_offset;
  bool is_local = false;  // no response came, and the error is the client's word for that
};

class TransactionManager {
 public:
  TransactionManager(sim::Host& host, const ProducerConfig& config, Accumulator& accumulator, int64_t producer);

  // For the application. Each throws ClientError in the wrong state. After a timeout, the same call gives the same
  // result to wait for.
  TransactionResultPtr begin_init();
  void begin_transaction();
  TransactionResultPtr send_offsets(std::vector<PartitionOffset> offsets, TopicIds topic_ids,
                                    const GroupIdentity& group);
  TransactionResultPtr begin_commit();
  TransactionResultPtr begin_abort();
  void await(TransactionResult& result);
  // Why no record may be sent now.
  std::optional<ClientError> send_refusal() const;
  void enrol(PartitionQueue& queue);

  ProducerIdentity identity() const { return identity_; }
  bool completing() const { return state_ == State::committing || state_ == State::aborting; }
  bool aborting() const { return state_ == State::aborting; }
  bool in_transaction() const { return state_ == State::open || completing() || state_ == State::abortable_error; }
  bool has_fatal_error() const { return state_ == State::fatal_error; }
  // Set in the two error states.
  const std::optional<ClientError>& error() const { return error_; }
  // KIP-890: the brokers add partitions by themselves, and each transaction has an epoch of its own.
  bool uses_version_2() const { return uses_version_2_; }

  // For Java's sender, about batches. These do nothing, or allow all, for a producer that is not idempotent.
  bool may_send(const ProducerBatch& first) const;
  void number(const BatchPtr& batch);
  // May set about recovering from the error.
  bool may_retry(ProducerBatch& batch, const BatchAnswer& answer);
  void batch_completed(const ProducerBatch& batch, const BatchAnswer& answer);
  // `refused`: it is sure not to be stored.
  void batch_failed(const ProducerBatch& batch, const ClientError& error, bool refused);
  void batch_expired(const ProducerBatch& batch, const ClientError& error);
  void send_failed(const ClientError& error);
  // Deals with the gaps that failed batches have left, and asks for an id if there is none.
  void recover();

  // For librdkafka's sender. A bump comes with `recover`, or in a transaction with the abort that it calls for.
  void demand_bump(const ClientError& error);
  bool awaits_bump() const { return bump_required_; }
  // Whether an error or an abort has come since the last call.
  bool take_purge() { return std::exchange(purge_due_, false); }
  void enter_abortable_error(const ClientError& error);

  // For CoordinatorClient.
  bool has_requests() const { return !requests_.empty(); }
  std::optional<CoordinatorRequest> next_request();
  void enqueue(CoordinatorRequest request);
  const std::vector<PartitionQueue*>& enrolled() const { return enrolled_; }
  void learn_abilities(bool bumps_epochs, bool has_version_2);
  // Between two transactions, as the cluster's transaction.version may have changed.
  void switch_version(bool has_version_2);
  void initialized(const CoordinatorRequest& request, ProducerIdentity identity);
  void note_started() { started_ = true; }
  // `next` is invalid before version 2.
  void ended(const CoordinatorRequest& request, ProducerIdentity next);
  void succeed(const CoordinatorRequest& request);
  void fail_abortably(const CoordinatorRequest& request, const ClientError& error);
  // As above if a new epoch can cure it, else for good.
  void fail_until_bump(const CoordinatorRequest& request, const ClientError& error);
  void fail_for_good(const CoordinatorRequest& request, const ClientError& error);
  void enter_fatal_error(const ClientError& error);

 private:
  enum class State : uint8_t {
    new_born,
    initializing,
    ready,
    open,
    committing,
    aborting,
    abortable_error,
    fatal_error
  };

  bool transactional() const { return config_.transactional_id.has_value(); }
  bool bumps_own_epoch() const { return config_.rules.has(protocol::Rule::producer_bumps_epoch); }
  bool can_bump() const { return uses_version_2_ || (bumps_own_epoch() && coordinator_bumps_epochs_); }
  TransactionResultPtr unfinished_call(std::optional<State> same_call) const;
  void require(State state, const char* call) const;
  TransactionResultPtr begin_call(State state, CoordinatorRequest request);
  void settle(TransactionResult& result, const std::optional<ClientError>& error);
  void require_bump();
  void take_error(const ClientError& error);
  bool may_retry_out_of_order(ProducerBatch& batch);
  bool may_retry_unknown_producer(ProducerBatch& batch, protocol::Offset log_start_offset);
  void resolve_sequences();
  void request_bump(PartitionQueue& queue);
  void bump_idempotent_epoch();
  void drop_identity();
  void forget_sequences();

  sim::Host& host_;
  const ProducerConfig& config_;
  Accumulator& accumulator_;
  int64_t producer_;
  State state_ = State::new_born;
  std::optional<ClientError> error_;
  ProducerIdentity identity_;
  std::deque<CoordinatorRequest> requests_;
  std::vector<PartitionQueue*> enrolled_;
  // The last of init, commit and abort, and the state that it began.
  TransactionResultPtr call_;
  State call_state_ = State::new_born;
  // The coordinator knows of the transaction.
  bool started_ = false;
  bool bump_required_ = false;
  bool purge_due_ = false;
  bool has_unresolved_ = false;
  bool coordinator_bumps_epochs_ = false;
  bool uses_version_2_ = false;
  sim::Signal settled_;
};

}  // namespace klamm::clients
