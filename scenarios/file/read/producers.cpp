// Reads `producers`.
#include <fmt/core.h>

#include "clients/common/client_error.h"
#include "clients/schemas/avro_schema.h"
#include "scenarios/file/read/sections.h"
#include "scenarios/model/limits.h"

namespace klamm::scenarios {
namespace {

Headers read_headers(const Node& node) {
  Headers headers;
  for (const auto& [name, value] : node.entries()) headers.emplace_back(name.scalar, value.text());
  return headers;
}

RecordSpec read_record(ScenarioBuilder& builder, const Node& node, const std::string& topic) {
  const Fields fields{node, keys::record};
  RecordSpec record;
  if (const Node* key = fields.find("key"); key != nullptr && !key->is_null()) record.key = key->text();
  if (const Node* content = fields.one_of({"value", "size"}); content == fields.find("value") && content != nullptr) {
    record.tombstone = content->is_null();
    if (!record.tombstone) record.value = content->text();
  } else if (content != nullptr) {
    record.size = content->size(0, limits::record_bytes);
  }
  if (const Node* partition = fields.find("partition"))
    record.partition = builder.use_partition(*partition, topic, partition->any_integer());
  if (const Node* timestamp = fields.find("timestamp")) record.timestamp = timestamp->integer();
  if (const Node* headers = fields.find("headers")) record.headers = read_headers(*headers);
  return record;
}

void read_records(ScenarioBuilder& builder, const Node& name, const Fields& fields, ProducerSpec& producer) {
  if (const Node* every = fields.find("every")) producer.every = every->duration();
  if (const Node* size = fields.find("size")) producer.size = size->size(0, limits::record_bytes);
  if (const Node* value = fields.find("value")) {
    for (const std::string_view rival : {"size", "records", "schema"})
      static_cast<void>(fields.one_of({rival, "value"}));
    producer.value = read_template(*value);
  }
  if (const Node* timestamp = fields.find("timestamp")) producer.timestamp = timestamp->integer();
  if (const Node* headers = fields.find("headers")) producer.headers = read_headers(*headers);

  const Node* count = fields.find("count");
  if (count != nullptr) producer.count = count->integer(0, limits::records);
  const Node* source = fields.one_of({"keys", "records"});
  if (source != nullptr && source == fields.find("records")) {
    for (const Node& record : source->list()) producer.records.push_back(read_record(builder, record, producer.topic));
    if (count != nullptr && producer.count != std::ssize(producer.records)) {
      count->refuse(
          fmt::format("{} does not match the {} listed under 'records'", producer.count, producer.records.size()));
    }
    producer.count = std::ssize(producer.records);
  } else if (source != nullptr && source->is_list()) {
    for (const Node& key : source->items) producer.keys.push_back(key.text());
  } else if (source != nullptr && !source->is("none")) {
    producer.key_count = source->integer(0, limits::records);
  }

  const int64_t size = producer.value
                           ? std::ssize(with_id(*producer.value, RecordName{producer.name, producer.count}.text()))
                           : producer.size;
  int64_t bytes = producer.count * (size + producer.longest_key() + bytes_in(producer.headers));
  for (const RecordSpec& record : producer.records) {
    if (record.size || record.value || record.tombstone) bytes += record.size.value_or(0) - producer.size;
  }
  const Node& blamed = count != nullptr ? *count : name;
  builder.records.add(blamed, producer.count);
  builder.payload_bytes.add(blamed, bytes);
  if (producer.count > 1 && producer.every > limits::time / (producer.count - 1)) {
    blamed.fail("sending these records would take longer than the limit of " + duration_text(limits::time));
  }
}

PartitionerSpec read_partitioner(ScenarioBuilder& builder, const Node& node, const std::string& topic) {
  if (!node.is_map()) return {.kind = node.choice(spellings::partitioners)};
  const Fields fields{node, keys::partitioner};
  const Node* rule = fields.one_of({"pin", "spread"});
  if (rule == nullptr) node.refuse("expected 'pin' or 'spread'");
  PartitionerSpec partitioner;
  if (rule == fields.find("pin")) {
    partitioner.kind = PartitionerSpec::Kind::pin;
    for (const auto& [key, partition] : rule->entries()) {
      partitioner.pinned.emplace_back(key.scalar, builder.use_partition(partition, topic, partition.any_integer()));
    }
  } else {
    partitioner.kind = PartitionerSpec::Kind::spread;
    for (const Node& key : rule->list()) partitioner.spread.push_back(key.text());
  }
  return partitioner;
}

TransactionSpec read_transaction(const Node& node) {
  const Fields fields{node, keys::transaction};
  TransactionSpec transaction;
  if (const Node* size = fields.find("size")) transaction.size = size->integer(1, limits::records);
  if (const Node* abort_every = fields.find("abort_every"))
    transaction.abort_every = abort_every->integer(0, limits::records);
  if (const Node* hold = fields.find("hold")) transaction.hold = hold->duration();
  return transaction;
}

void read_sending(ScenarioBuilder& builder, const Fields& fields, ProducerSpec& producer) {
  if (const Node* send = fields.find("send")) producer.send = send->choice(spellings::sends);
  if (const Node* wait = fields.find("wait")) {
    producer.wait = wait->duration();
    if (producer.send != ProducerSpec::Send::sync)
      builder.warn(wait->place(), "'wait' has an effect only with 'send: sync'");
  }
  if (const Node* max_pending = fields.find("max_pending"))
    producer.max_pending = max_pending->integer(1, limits::records);
  if (const Node* prefetch = fields.find("prefetch_metadata")) producer.prefetch_metadata = prefetch->flag();
  if (const Node* on_error = fields.find("on_error")) producer.on_error = read_on_error(builder, *on_error, true);
  if (producer.send == ProducerSpec::Send::fire_and_forget) {
    constexpr std::string_view blind = "this cannot go with 'send: fire-and-forget', which never looks at a result";
    if (producer.on_error.action != OnError::Action::ignore) fields.need("on_error").refuse(std::string{blind});
    if (producer.max_pending) fields.need("max_pending").refuse(std::string{blind});
  }
  if (const Node* close = fields.find("close")) producer.close = close->choice(spellings::closes);
  if (const Node* partitioner = fields.find("partitioner"))
    producer.partitioner = read_partitioner(builder, *partitioner, producer.topic);
}

void check_values_fit_schema(const Node& node, const ProducerSpec& producer) {
  const clients::AvroSchema schema{*producer.schema};
  try {
    for (const RecordSpec& record : producer.records) {
      if (record.value) schema.encode(*record.value);
    }
    schema.encode(schema.make_up("", 1));
  } catch (const clients::ClientError& error) {
    node.refuse(fmt::format("a record's value must be JSON that fits this schema: {}", error.what()));
  }
}

}  // namespace

void read_producer(ScenarioBuilder& builder, const Node::Entry& entry) {
  builder.add_client(entry.key, entry.key.word(), Named::Kind::producer);
  const Fields fields{entry.value, keys::producer};
  ProducerSpec producer;
  producer.topic = builder.use_topic(fields.need("topic"), fields.need("topic").word());
  producer.cluster = cluster_of(producer.topic);
  read_client(builder, entry.key, fields, protocol::Scope::producer, producer);
  read_records(builder, entry.key, fields, producer);
  read_sending(builder, fields, producer);
  if (const Node* schema = fields.find("schema")) {
    producer.schema = read_schema(builder, *schema);
    check_values_fit_schema(*schema, producer);
  }
  if (const Node* transaction = fields.find("transaction")) {
    producer.transaction = read_transaction(*transaction);
    make_transactional(builder, *transaction, producer, producer.settings);
  } else if (producer.settings.has_value("transactional.id")) {
    entry.key.fail("a producer with a transactional.id can send only in transactions; add 'transaction: {size: 10}'");
  }
  check_producer_settings(builder, producer, producer.settings);
  builder.scenario.producers.push_back(std::move(producer));
}

}  // namespace klamm::scenarios
