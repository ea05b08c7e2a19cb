#include "broker/transactions/transaction_records.h"

#include "broker/coordination/stored_record.h"
#include "protocol/codec_impl.h"

namespace klamm::broker {

using namespace protocol;

namespace {

struct TransactionLogKey {
  static constexpr int16_t version = 0;
  static constexpr int16_t first_flexible = never_flexible;

  std::string transactional_id;

  static void fields(auto& wire, auto& m) { wire(m.transactional_id); }
};

struct TransactionLogValue {
  static constexpr int16_t max_version = 1;
  static constexpr int16_t first_flexible = 1;

  struct Topic {
    std::string topic;
    std::vector<PartitionIndex> partition_ids;

    static void fields(auto& wire, auto& m) {
      wire(m.topic);
      wire(m.partition_ids);
    }
  };

  ProducerId producer_id = no_producer_id;
  ProducerId previous_producer_id = no_producer_id;
  ProducerId next_producer_id = no_producer_id;
  ProducerEpoch producer_epoch = no_producer_epoch;
  int32_t timeout_ms = 0;
  TransactionState status = TransactionState::empty;
  std::optional<std::vector<Topic>> partitions;
  Timestamp last_update_timestamp = no_timestamp;
  Timestamp start_timestamp = no_timestamp;
  int16_t client_transaction_version = 0;

  static void fields(auto& wire, auto& m) {
    wire(m.producer_id);
    wire(m.producer_epoch);
    wire(m.timeout_ms);
    wire(m.status);
    wire(m.partitions);
    wire(m.last_update_timestamp);
    wire(m.start_timestamp);
  }
  static void tagged_fields(auto& wire, auto& m) {
    wire(0, m.previous_producer_id, since(1), no_producer_id);
    wire(1, m.next_producer_id, since(1), no_producer_id);
    wire(2, m.client_transaction_version, since(1), 0);
  }
};

TransactionMetadata metadata_of(const TransactionLogValue& value) {
  TransactionMetadata metadata;
  metadata.producer = {value.producer_id, value.producer_epoch};
  metadata.previous_producer_id = value.previous_producer_id;
  metadata.next_producer_id = value.next_producer_id;
  metadata.timeout_ms = value.timeout_ms;
  metadata.state = value.status;
  metadata.start_timestamp = value.start_timestamp;
  metadata.update_timestamp = value.last_update_timestamp;
  metadata.bumps_epoch = value.client_transaction_version >= 2;
  if (value.partitions) {
    for (const auto& [topic, indexes] : *value.partitions) {
      for (const PartitionIndex index : indexes) metadata.partitions.insert({topic, index});
    }
  }
  return metadata;
}

}  // namespace

sim::Bytes transaction_key(const std::string& transactional_id) {
  return encode_versioned(TransactionLogKey{transactional_id}, TransactionLogKey::version);
}

sim::Bytes transaction_value(const TransactionMetadata& metadata, bool flexible) {
  TransactionLogValue value;
  value.producer_id = metadata.producer.id;
  value.previous_producer_id = metadata.previous_producer_id;
  value.next_producer_id = metadata.next_producer_id;
  value.producer_epoch = metadata.producer.epoch;
  value.timeout_ms = metadata.timeout_ms;
  value.status = metadata.state;
  value.last_update_timestamp = metadata.update_timestamp;
  value.start_timestamp = metadata.start_timestamp;
  value.client_transaction_version = metadata.bumps_epoch ? 2 : 0;
  if (metadata.state != TransactionState::empty) {
    auto& topics = value.partitions.emplace();
    for (const auto& [topic, index] : metadata.partitions) {
      if (topics.empty() || topics.back().topic != topic) topics.push_back({topic, {}});
      topics.back().partition_ids.push_back(index);
    }
  }
  return encode_versioned(value, flexible ? 1 : 0);
}

std::map<std::string, TransactionMetadata> replay_transactions(std::span<const sim::Bytes> log) {
  std::map<std::string, TransactionLogValue> last;
  for (const sim::Bytes& chunk : log) {
    for (const BatchView batch : Batches(chunk)) {
      for (const RecordView& record : Records(batch)) {
        const std::optional<TransactionLogKey> key = read_key<TransactionLogKey>(record);
        if (!key) continue;
        if (std::optional<TransactionLogValue> value = read_value<TransactionLogValue>(record)) {
          last[key->transactional_id] = std::move(*value);
        } else {
          last.erase(key->transactional_id);
        }
      }
    }
  }
  std::map<std::string, TransactionMetadata> transactions;
  for (const auto& [transactional_id, value] : last) transactions.emplace(transactional_id, metadata_of(value));
  return transactions;
}

}  // namespace klamm::broker
