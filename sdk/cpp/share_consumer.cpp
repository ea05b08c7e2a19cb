#include "klamm/share_consumer.h"

#include "clients/share/share_consumer.h"
#include "sdk/cpp/consumer_parts.h"
#include "sdk/cpp/translate.h"

namespace klamm {
namespace {

Acknowledged acknowledged_of(const clients::AcknowledgementResult& result) {
  Acknowledged told{sdk::outward(result.partition.name), {}, sdk::outward(result.error)};
  for (const auto& [offset, type] : result.offsets) {
    if (type != clients::AcknowledgeType::gap) told.offsets.push_back(offset);
  }
  return told;
}

}  // namespace

using sdk::with_public_errors;

struct ShareConsumer::Parts : sdk::Reader {
  Parts(sdk::Machine& owner, const Config& stated, const ClientOptions& options)
      : Reader(owner, stated, options, true), consumer(machine.host(), config) {}

  clients::ShareConsumer consumer;
};

ShareConsumer::ShareConsumer(Host& host, const Config& config, const ClientOptions& options)
    : parts_(with_public_errors([&] { return std::make_unique<Parts>(host.machine(), config, options); })) {}

ShareConsumer::~ShareConsumer() = default;

void ShareConsumer::subscribe(const std::vector<std::string>& topics) {
  with_public_errors([&] { parts_->consumer.subscribe(topics); });
  parts_->machine.expect_to_read(parts_->config, topics, {});
}

void ShareConsumer::unsubscribe() {
  with_public_errors([&] { parts_->consumer.unsubscribe(); });
}

std::vector<ConsumerRecord> ShareConsumer::poll(Duration timeout) {
  parts_->hold(0);
  std::vector<ConsumerRecord> records =
      with_public_errors([&] { return sdk::outward(parts_->consumer.poll(timeout)); });
  parts_->hold(std::ssize(records));
  return records;
}

void ShareConsumer::wakeup() { parts_->consumer.wakeup(); }

void ShareConsumer::report(const ConsumerRecord& record, Outcome outcome) { parts_->report(record, outcome); }

void ShareConsumer::acknowledge(const ConsumerRecord& record, Acknowledge type) {
  with_public_errors([&] {
    parts_->consumer.acknowledge(sdk::inward(record.partition), protocol::Offset::of(record.offset),
                                 static_cast<clients::AcknowledgeType>(type));
  });
}

std::vector<Acknowledged> ShareConsumer::commit_sync() {
  return mapped(with_public_errors([&] { return parts_->consumer.commit_sync(); }), acknowledged_of);
}

void ShareConsumer::commit_async() {
  with_public_errors([&] { parts_->consumer.commit_async(); });
}

void ShareConsumer::on_acknowledged(const std::function<void(const Acknowledged&)>& callback) {
  clients::ShareConsumer::Callback hook;
  if (callback) hook = [callback](const clients::AcknowledgementResult& result) { callback(acknowledged_of(result)); };
  with_public_errors([&] { parts_->consumer.set_callback(hook); });
}

std::optional<Duration> ShareConsumer::lock_duration() const {
  return with_public_errors([&] { return parts_->consumer.lock_duration(); });
}

void ShareConsumer::close(Duration timeout) {
  with_public_errors([&] { parts_->consumer.close(timeout); });
  parts_->hold(0);
}

}  // namespace klamm
