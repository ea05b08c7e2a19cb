#include "protocol/messages/produce.h"

#include "broker/api/handlers.h"
#include "broker/api/leader_hint.h"
#include "broker/log/validation.h"
#include "broker/metadata/cluster_link.h"
#include "broker/replication/delayed_produce.h"
#include "broker/replication/partition.h"
#include "broker/replication/replica_manager.h"
#include "broker/transactions/transaction_coordinator.h"
#include "protocol/records/batch.h"

namespace klamm::broker {
namespace {

using protocol::BatchView;
using protocol::ProduceRequest;
using protocol::ProduceResponse;

constexpr int16_t acks_all = -1;
constexpr int16_t first_produce_with_storage_error = 4;
constexpr int16_t first_produce_with_zstd = 7;
constexpr int16_t first_produce_with_leader_hints = 10;
constexpr int16_t first_produce_with_topic_ids = 13;

// How a leader that adds partitions to transactions waits out the end of the previous one (KIP-890).
constexpr sim::Duration concurrent_transaction_backoff = 20ms;
constexpr sim::Duration concurrent_transaction_patience = 100ms;

// One partition of the request.
struct Write {
  Partition* partition;
  sim::ByteSpan batch;
  ProduceResponse::Partition* answer;
  VerificationGuard guard = VerificationGuard::none;
};

ErrorCode check_records(sim::ByteSpan records, int16_t version) {
  const size_t size = protocol::whole_batch_size(records);
  if (size == 0 || size != records.size()) return ErrorCode::invalid_record;
  const BatchView batch{records.data()};
  if (batch.magic() != protocol::batch_magic) return ErrorCode::invalid_record;
  if (batch.compression() == protocol::Compression::zstd && version < first_produce_with_zstd) {
    return ErrorCode::unsupported_compression_type;
  }
  return ErrorCode::none;
}

// In the order in which Kafka finds fault.
ErrorCode check_write(const KnownTopic& topic, const ProduceRequest::Partition& data, int16_t acks, int16_t version) {
  const ErrorCode absence = topic.partition(data.index) ? ErrorCode::none : topic.error_for(data.index);
  if (absence == ErrorCode::unknown_topic_or_partition) return absence;
  if (const ErrorCode error = check_records(data.records.span(), version); error != ErrorCode::none) return error;
  if (acks < acks_all || acks > 1) return ErrorCode::invalid_required_acks;
  return is_internal_topic(topic.name) ? ErrorCode::invalid_topic_exception : absence;
}

// Lays out the response, with the errors that need no look at a log, and returns what is left to write.
std::vector<Write> plan_writes(const Broker& broker, const ProduceRequest& request, int16_t version,
                               ProduceResponse& response) {
  const bool by_id = version >= first_produce_with_topic_ids;
  std::vector<Write> writes;
  response.responses.reserve(request.topic_data.size());
  for (const ProduceRequest::Topic& named : request.topic_data) {
    const KnownTopic* topic = by_id ? broker.replicas->topic(named.topic_id) : broker.replicas->topic(named.name);
    auto& answers =
        response.responses.emplace_back(ProduceResponse::Topic{named.name, named.topic_id}).partition_responses;
    answers.reserve(named.partition_data.size());
    for (const ProduceRequest::Partition& data : named.partition_data) {
      auto& answer =
          answers.emplace_back(ProduceResponse::Partition{.index = data.index, .base_offset = protocol::no_offset});
      Partition* partition = topic ? topic->partition(data.index) : nullptr;
      const ErrorCode unknown = by_id ? ErrorCode::unknown_topic_id : ErrorCode::unknown_topic_or_partition;
      answer.error_code = topic ? check_write(*topic, data, request.acks, version) : unknown;
      if (answer.error_code == ErrorCode::none) writes.push_back({partition, data.records.span(), &answer});
    }
  }
  return writes;
}

// Old producers do not retry a coordinator's errors in a Produce response, but they all retry this one.
ErrorCode as_produce_error(ErrorCode error, VerificationLevel level) {
  switch (error) {
    case ErrorCode::concurrent_transactions:
      return level == VerificationLevel::add_partition ? error : ErrorCode::not_enough_replicas;
    case ErrorCode::network_exception:
    case ErrorCode::coordinator_load_in_progress:
    case ErrorCode::coordinator_not_available:
    case ErrorCode::not_coordinator: return ErrorCode::not_enough_replicas;
    default: return error;
  }
}

// KIP-890: asks the coordinator about each write that would open a transaction on its partition. Returns whether the
// previous transaction was in the way of any.
bool verify_once(Broker& broker, const std::string& transactional_id, VerificationLevel level,
                 std::vector<Write>& writes) {
  std::vector<Write*> opening;
  std::vector<protocol::TopicPartition> partitions;
  for (Write& write : writes) {
    const BatchView batch{write.batch.data()};
    if (!batch.is_transactional()) continue;
    write.answer->error_code = write.partition->check_leader();
    if (write.answer->error_code != ErrorCode::none) continue;
    const ProducerEntry* known = write.partition->log()->producers().find(batch.producer_id());
    if (known && batch.producer_epoch() < known->epoch) {
      write.answer->error_code = ErrorCode::invalid_producer_epoch;
      continue;
    }
    write.guard = write.partition->log()->start_verification(
        batch.producer_id(), batch.producer_epoch(), batch.base_sequence(), level == VerificationLevel::add_partition);
    if (write.guard == VerificationGuard::none) continue;
    opening.push_back(&write);
    partitions.push_back({write.partition->topic().name, write.partition->index()});
  }
  if (opening.empty()) return false;

  const BatchView first{opening.front()->batch.data()};
  const std::vector<ErrorCode> errors = broker.transactions->verifier().verify(
      transactional_id, first.producer_id(), first.producer_epoch(), partitions, level);
  bool is_concurrent = false;
  for (size_t next = 0; next < opening.size(); ++next) {
    const bool is_same_producer = BatchView{opening[next]->batch.data()}.producer_id() == first.producer_id();
    ErrorCode& error = opening[next]->answer->error_code;
    error = is_same_producer ? as_produce_error(errors[next], level) : ErrorCode::invalid_producer_id_mapping;
    is_concurrent = is_concurrent || error == ErrorCode::concurrent_transactions;
  }
  return is_concurrent;
}

void verify(Broker& broker, const std::string& transactional_id, int16_t version, std::vector<Write>& writes) {
  const VerificationLevel level = verification_level_of_produce(version);
  if (!broker.transactions->verifier().applies(level)) return;
  const sim::PulseInstant give_up_at = broker.host.pulse_now() + concurrent_transaction_patience;
  while (verify_once(broker, transactional_id, level, writes) && broker.host.pulse_now() < give_up_at) {
    broker.host.sleep(concurrent_transaction_backoff);
  }
}

void tell_of_log(const Broker& broker, const Write& write, const LeaderAppend& append) {
  const Log& log = *write.partition->log();
  if (append.error != ErrorCode::message_too_large && append.error != ErrorCode::corrupt_message) {
    write.answer->log_start_offset = log.log_start_offset();
  }
  if (append.bad_record < 0) return;
  for (const BadRecord& bad :
       find_bad_records(BatchView{write.batch.data()}, log.config(), broker.host.calendar_ms())) {
    write.answer->record_errors.push_back({bad.index});
  }
}

void explain_errors(const MetadataImage& image, int16_t version, ProduceResponse& response) {
  for (ProduceResponse::Topic& topic : response.responses) {
    for (ProduceResponse::Partition& answer : topic.partition_responses) {
      ErrorCode& error = answer.error_code;
      if (error == ErrorCode::kafka_storage_error && version < first_produce_with_storage_error) {
        error = ErrorCode::not_leader_or_follower;
      }
      if (error == ErrorCode::not_leader_or_follower && version >= first_produce_with_leader_hints) {
        const bool by_id = version >= first_produce_with_topic_ids;
        hint_at_leader(image, by_id ? image.topic(topic.topic_id) : image.topic(topic.name), answer.index, answer,
                       response);
      }
    }
  }
}

}  // namespace

ProduceResponse handle(Broker& broker, const RequestContext& context, const ProduceRequest& request) {
  const int16_t version = context.header.version;
  ProduceResponse response;
  std::vector<Write> writes = plan_writes(broker, request, version, response);
  if (request.transactional_id) verify(broker, *request.transactional_id, version, writes);

  const bool waits_for_isr = request.acks == acks_all;
  DelayedProduce delayed{broker.host, waits_for_isr ? writes.size() : 0};
  for (const Write& write : writes) {
    ProduceResponse::Partition& answer = *write.answer;
    if (answer.error_code != ErrorCode::none) continue;
    const AppendOptions options{
        .guard = write.guard, .connection = context.connection_id, .correlation_id = context.header.correlation_id};
    const LeaderAppend append = write.partition->append(write.batch, options, waits_for_isr);
    answer.error_code = append.error;
    answer.base_offset = append.base_offset;
    answer.log_append_time_ms = append.log_append_time;
    if (write.partition->is_leader()) tell_of_log(broker, write, append);
    if (waits_for_isr) delayed.add(append, answer.error_code);
  }
  delayed.wait(sim::millis(request.timeout_ms));
  explain_errors(broker.cluster->image(), version, response);
  return response;
}

}  // namespace klamm::broker
