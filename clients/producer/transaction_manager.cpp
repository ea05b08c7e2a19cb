// The state of the transaction, and the queue of requests to its coordinator.
#include "clients/producer/transaction_manager.h"

#include <algorithm>

namespace klamm::clients {

using protocol::Rule;
using Kind = CoordinatorRequest::Kind;

TransactionManager::TransactionManager(sim::Host& host, const ProducerConfig& config, Accumulator& accumulator,
                                       int64_t producer)
    : host_(host), config_(config), accumulator_(accumulator), producer_(producer), settled_(host) {}

// The result of a call that timed out, if this is that call again. No other call may be made before it.
TransactionResultPtr TransactionManager::unfinished_call(std::optional<State> same_call) const {
  if (!transactional()) throw ClientError{Failure::illegal_state, "transactions need a transactional.id"};
  if (!call_ || call_->seen) return nullptr;
  if (same_call == call_state_) return call_;
  if (has_fatal_error()) throw ClientError{*error_};
  throw ClientError{Failure::illegal_state, "the last transaction call timed out, and must be made again"};
}

void TransactionManager::require(State state, const char* call) const {
  if (state_ == state) return;
  if (error_) throw ClientError{*error_};
  const char* need = "an open transaction";
  if (state == State::new_born) need = "a new producer";
  if (state == State::ready) need = "init_transactions, and no open transaction";
  throw ClientError{Failure::illegal_state, std::string{call} + " needs " + need};
}

TransactionResultPtr TransactionManager::begin_call(State state, CoordinatorRequest request) {
  state_ = call_state_ = state;
  error_.reset();
  call_ = request.result;
  enqueue(std::move(request));
  return call_;
}

TransactionResultPtr TransactionManager::begin_init() {
  if (TransactionResultPtr result = unfinished_call(State::initializing)) return result;
  require(State::new_born, "init_transactions");
  return begin_call(State::initializing, {Kind::init_producer_id});
}

void TransactionManager::begin_transaction() {
  unfinished_call(std::nullopt);
  require(State::ready, "begin_transaction");
  state_ = State::open;
}

TransactionResultPtr TransactionManager::send_offsets(std::vector<PartitionOffset> offsets, TopicIds topic_ids,
                                                      const GroupIdentity& group) {
  unfinished_call(std::nullopt);
  require(State::open, "send_offsets_to_transaction");
  CoordinatorRequest request{uses_version_2_ ? Kind::commit_offsets : Kind::add_offsets};
  request.offsets = std::move(offsets);
  request.topic_ids = std::move(topic_ids);
  request.group =
      config_.rules.has(Rule::generation_fences_transactional_commit) ? group : GroupIdentity{group.group_id};
  TransactionResultPtr result = request.result;
  if (request.offsets.empty()) {
    result->done = true;
    return result;
  }
  if (uses_version_2_) started_ = true;
  enqueue(std::move(request));
  return result;
}

TransactionResultPtr TransactionManager::begin_commit() {
  if (TransactionResultPtr result = unfinished_call(State::committing)) return result;
  require(State::open, "commit_transaction");
  return begin_call(State::committing, {.kind = Kind::end_transaction, .commit = true});
}

TransactionResultPtr TransactionManager::begin_abort() {
  TransactionResultPtr unfinished = unfinished_call(State::aborting);
  if (!unfinished && state_ != State::abortable_error) require(State::open, "abort_transaction");
  purge_due_ = true;
  if (unfinished) return unfinished;
  for (PartitionQueue* queue : enrolled_) {
    if (queue->enrolment == Enrolment::wanted) queue->enrolment = Enrolment::none;
  }
  // A commit that was waiting for the batch that failed.
  std::erase_if(requests_, [](const CoordinatorRequest& request) { return request.kind == Kind::end_transaction; });
  return begin_call(State::aborting, {Kind::end_transaction});
}

void TransactionManager::await(TransactionResult& result) {
  const sim::Instant deadline = host_.now() + config_.transaction_call_timeout;
  while (!result.done) {
    if (!wait_until(host_, settled_, deadline)) {
      throw ClientError{Failure::timeout, "the transaction call is not done yet; it may be made again"};
    }
  }
  result.seen = true;
  if (result.error) throw ClientError{*result.error};
}

std::optional<ClientError> TransactionManager::send_refusal() const {
  if (error_) return error_;
  if (!transactional() || state_ == State::open) return std::nullopt;
  return ClientError{Failure::illegal_state, "a transactional producer sends only inside a transaction"};
}

void TransactionManager::enrol(PartitionQueue& queue) {
  if (!transactional() || queue.enrolment != Enrolment::none) return;
  enrolled_.push_back(&queue);
  if (uses_version_2_) {
    queue.enrolment = Enrolment::added;
    started_ = true;
    return;
  }
  queue.enrolment = Enrolment::wanted;
  if (std::ranges::count(requests_, Kind::add_partitions, &CoordinatorRequest::kind) == 0)
    enqueue({Kind::add_partitions});
}

void TransactionManager::enqueue(CoordinatorRequest request) {
  if (has_fatal_error()) return settle(*request.result, error_);
  const auto place = std::ranges::upper_bound(requests_, request.kind, {}, &CoordinatorRequest::kind);
  requests_.insert(place, std::move(request));
}

std::optional<CoordinatorRequest> TransactionManager::next_request() {
  while (!requests_.empty()) {
    const bool ends = requests_.front().kind == Kind::end_transaction;
    if (ends && !accumulator_.busy().empty()) break;
    CoordinatorRequest request = std::move(requests_.front());
    requests_.pop_front();
    if (error_) {
      settle(*request.result, error_);
    } else if (ends && !started_) {
      ended(request, {});
    } else {
      return request;
    }
  }
  return std::nullopt;
}

void TransactionManager::learn_abilities(bool bumps_epochs, bool has_version_2) {
  coordinator_bumps_epochs_ = bumps_epochs;
  if (identity_.valid() || config_.is_librdkafka()) return;
  uses_version_2_ = has_version_2 && config_.rules.has(Rule::epoch_bump_per_transaction);
}

void TransactionManager::switch_version(bool has_version_2) {
  if (config_.is_librdkafka() || !config_.rules.has(Rule::epoch_bump_per_transaction)) return;
  // The first transaction under version 2 must not share its epoch with the last one before it.
  bump_required_ |= has_version_2 && !uses_version_2_;
  uses_version_2_ = has_version_2;
}

void TransactionManager::initialized(const CoordinatorRequest& request, ProducerIdentity identity) {
  if (has_fatal_error()) return;
  const bool was_bump = identity_.valid();
  identity_ = identity;
  state_ = State::ready;
  if (was_bump) {
    forget_sequences();
    host_.emit(protocol::events::SequencesReset{producer_});
  }
  succeed(request);
}

void TransactionManager::ended(const CoordinatorRequest& request, ProducerIdentity next) {
  if (has_fatal_error()) return;
  for (PartitionQueue* queue : enrolled_) queue->enrolment = Enrolment::none;
  enrolled_.clear();
  started_ = false;
  error_.reset();
  if (next.valid()) {
    identity_ = next;
    forget_sequences();
  }
  if (std::exchange(bump_required_, false)) {
    state_ = State::initializing;
    return enqueue({Kind::init_producer_id, request.result});
  }
  state_ = State::ready;
  succeed(request);
}

namespace {

// Reported as a timeout, it would have the application make its call again for ever.
ClientError lasting(const ClientError& error, const std::string& consequence) {
  if (error.failure() != Failure::timeout) return error;
  return {Failure::transaction_aborted, consequence + ": " + error.what()};
}

}  // namespace

void TransactionManager::settle(TransactionResult& result, const std::optional<ClientError>& error) {
  if (result.done) return;
  result.done = true;
  result.error = error;
  settled_.notify();
}

void TransactionManager::succeed(const CoordinatorRequest& request) { settle(*request.result, std::nullopt); }

void TransactionManager::fail_abortably(const CoordinatorRequest& request, const ClientError& error) {
  settle(*request.result, error);
  enter_abortable_error(error);
}

void TransactionManager::fail_until_bump(const CoordinatorRequest& request, const ClientError& error) {
  const bool is_abort = request.kind == Kind::end_transaction && !request.commit;
  if (!can_bump() || (is_abort && uses_version_2_)) return fail_for_good(request, error);
  require_bump();
  // The bump aborts whatever the coordinator still has.
  if (is_abort) return ended(request, {});
  fail_abortably(request, error);
}

void TransactionManager::fail_for_good(const CoordinatorRequest& request, const ClientError& error) {
  settle(*request.result, error);
  enter_fatal_error(error);
}

void TransactionManager::require_bump() {
  // Under version 2 the abort itself brings a new epoch.
  if (can_bump() && !uses_version_2_) bump_required_ = true;
}

void TransactionManager::enter_abortable_error(const ClientError& error) {
  if (!in_transaction() || aborting()) return;
  purge_due_ |= state_ != State::abortable_error;
  state_ = State::abortable_error;
  error_ = lasting(error, "the transaction must be aborted");
}

void TransactionManager::enter_fatal_error(const ClientError& error) {
  if (has_fatal_error()) return;
  state_ = State::fatal_error;
  error_ = lasting(error, "the producer cannot go on");
  for (const CoordinatorRequest& request : requests_) settle(*request.result, error_);
  requests_.clear();
  if (call_) settle(*call_, error_);
}

}  // namespace klamm::clients
