#include "klamm/producer.h"

#include "clients/producer/producer.h"
#include "scenarios/model/limits.h"
#include "sdk/cpp/consumer_parts.h"
#include "sdk/cpp/translate.h"

namespace klamm {
namespace {

using sdk::with_public_errors;

SendResult public_result(const clients::SendResult& result) {
  return {result.metadata.partition, result.metadata.offset, result.metadata.timestamp, sdk::outward(result.error)};
}

clients::ProducerRecord record_to_send(ProducerRecord record) {
  if (record.number < 0 || record.number > scenarios::limits::records) {
    throw std::invalid_argument{
        fmt::format("Producer::send: a record's number is from 1 to the limit of {}", scenarios::limits::records)};
  }
  clients::ProducerRecord inner{.topic = std::move(record.topic),
                                .key = std::move(record.key),
                                .value = std::move(record.value),
                                .timestamp = record.timestamp,
                                .number = record.number};
  if (record.partition) inner.partition = protocol::PartitionIndex::of(*record.partition);
  for (auto& [key, value] : record.headers) inner.headers.push_back({std::move(key), std::move(value)});
  if (const ConsumerRecord* input = record.input) {
    inner.input = {sim::Name{input->trace_id}, protocol::Offset::of(input->offset),
                   protocol::LeaderEpoch::of(input->leader_epoch)};
  }
  return inner;
}

}  // namespace

struct SendFuture::Parts {
  clients::SendFuture future;
};

bool SendFuture::done() const { return parts_->future.done(); }
SendResult SendFuture::wait(Duration timeout) const { return public_result(parts_->future.wait(timeout)); }

SendResult SendFuture::get(Duration timeout) const {
  SendResult result = wait(timeout);
  if (result.error) throw KafkaError{*result.error};
  return result;
}

struct Producer::Parts : clients::Producer {
  using clients::Producer::Producer;
};

Producer::Producer(Host& host, const Config& config, const ClientOptions& options)
    : parts_(with_public_errors([&] {
        sdk::Machine& machine = host.machine();
        return std::make_unique<Parts>(machine.host(), machine.introduce(protocol::Scope::producer, config, options));
      })) {}

Producer::~Producer() = default;

SendFuture Producer::send(ProducerRecord record, Callback callback) {
  clients::SendCallback relay;
  if (callback) {
    relay = [callback = std::move(callback)](const clients::SendResult& result) { callback(public_result(result)); };
  }
  return SendFuture{std::make_shared<SendFuture::Parts>(SendFuture::Parts{
      with_public_errors([&] { return parts_->send(record_to_send(std::move(record)), std::move(relay)); })})};
}

void Producer::flush() {
  with_public_errors([&] { parts_->flush(); });
}

int32_t Producer::partition_count(std::string_view topic) {
  return with_public_errors([&] { return parts_->partition_count(topic); });
}

void Producer::close(Duration timeout) {
  with_public_errors([&] { parts_->close(timeout); });
}

void Producer::init_transactions() {
  with_public_errors([&] { parts_->init_transactions(); });
}

void Producer::begin_transaction() {
  with_public_errors([&] { parts_->begin_transaction(); });
}

void Producer::send_offsets_to_transaction(const std::vector<PartitionOffset>& offsets, const Consumer& consumer) {
  with_public_errors(
      [&] { parts_->send_offsets_to_transaction(sdk::inward(offsets), consumer.parts_->consumer.group_identity()); });
}

void Producer::commit_transaction() {
  with_public_errors([&] { parts_->commit_transaction(); });
}

void Producer::abort_transaction() {
  with_public_errors([&] { parts_->abort_transaction(); });
}

bool Producer::broken() const { return parts_->broken(); }

}  // namespace klamm
