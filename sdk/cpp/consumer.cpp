#include "protocol/events/application.h"
#include "sdk/cpp/consumer_parts.h"
#include "sdk/cpp/translate.h"

namespace klamm {
namespace {

using sdk::inward;
using sdk::outward;
using sdk::with_public_errors;

std::function<void(const clients::Partitions&)> hook_for(const std::function<void(const Partitions&)>& hook) {
  if (!hook) return nullptr;
  return [hook](const clients::Partitions& partitions) { hook(outward(partitions)); };
}

clients::CommitCallback hook_for(const Consumer::CommitCallback& callback) {
  if (!callback) return nullptr;
  return [callback](const std::optional<clients::ClientError>& error) { callback(outward(error)); };
}

}  // namespace

Consumer::Consumer(Host& host, const Config& config, const ClientOptions& options)
    : parts_(with_public_errors([&] { return std::make_unique<Parts>(host.machine(), config, options); })) {}

Consumer::~Consumer() = default;

void Consumer::subscribe(const std::vector<std::string>& topics, const RebalanceListener& listener) {
  with_public_errors([&] {
    parts_->consumer.subscribe(
        topics, {hook_for(listener.on_assigned), hook_for(listener.on_revoked), hook_for(listener.on_lost)});
  });
  parts_->machine.expect_to_read(parts_->config, topics, {});
}

void Consumer::assign(const Partitions& partitions) {
  with_public_errors([&] { parts_->consumer.assign(inward(partitions)); });
  parts_->machine.expect_to_read(parts_->config, {}, partitions);
}

void Consumer::unsubscribe() {
  with_public_errors([&] { parts_->consumer.unsubscribe(); });
}

Partitions Consumer::assignment() const {
  return with_public_errors([&] { return outward(parts_->consumer.assignment()); });
}

std::vector<ConsumerRecord> Consumer::poll(Duration timeout) {
  parts_->hold(0);
  std::vector<ConsumerRecord> records = with_public_errors([&] { return outward(parts_->consumer.poll(timeout)); });
  parts_->hold(std::ssize(records));
  return records;
}

void Consumer::wakeup() { parts_->consumer.wakeup(); }

void Consumer::report(const ConsumerRecord& record, Outcome outcome) { parts_->report(record, outcome); }

void sdk::Reader::report(const ConsumerRecord& record, Outcome outcome) const {
  if (!reports_work) throw std::logic_error{"Consumer::report needs ClientOptions::reports_work"};
  using protocol::events::Handling;
  constexpr Handling handlings[] = {Handling::processed, Handling::deduplicated, Handling::dead_lettered,
                                    Handling::given_up};
  machine.host().emit(protocol::events::RecordHandled{sim::Name{record.trace_id}, protocol::Offset::of(record.offset),
                                                      protocol::LeaderEpoch::of(record.leader_epoch),
                                                      handlings[static_cast<size_t>(outcome)]});
}

void Consumer::commit_sync() {
  with_public_errors([&] { parts_->consumer.commit_sync(); });
}

void Consumer::commit_sync(const std::vector<PartitionOffset>& offsets) {
  with_public_errors([&] { parts_->consumer.commit_sync(inward(offsets)); });
}

void Consumer::commit_async(const CommitCallback& callback) {
  with_public_errors([&] { parts_->consumer.commit_async(hook_for(callback)); });
}

void Consumer::commit_async(const std::vector<PartitionOffset>& offsets, const CommitCallback& callback) {
  with_public_errors([&] { parts_->consumer.commit_async(inward(offsets), hook_for(callback)); });
}

void Consumer::store_offset(const PartitionOffset& offset) {
  with_public_errors([&] { parts_->consumer.store_offset(inward(offset)); });
}

std::optional<int64_t> Consumer::committed(const TopicPartition& partition) {
  const auto known = with_public_errors([&] { return parts_->consumer.committed(inward(partition)); });
  return known ? std::optional{known->offset} : std::nullopt;
}

int64_t Consumer::position(const TopicPartition& partition) {
  return with_public_errors([&] { return parts_->consumer.position(inward(partition)); });
}

void Consumer::seek(const TopicPartition& partition, int64_t offset) {
  with_public_errors([&] { parts_->consumer.seek({inward(partition), protocol::Offset::of(offset)}); });
}

void Consumer::pause(const TopicPartition& partition) {
  with_public_errors([&] { parts_->consumer.pause(inward(partition)); });
}

void Consumer::resume(const TopicPartition& partition) {
  with_public_errors([&] { parts_->consumer.resume(inward(partition)); });
}

int32_t Consumer::partition_count(std::string_view topic) {
  return with_public_errors([&] { return parts_->consumer.partition_count(topic); });
}

int64_t Consumer::beginning_offset(const TopicPartition& partition) {
  return with_public_errors([&] { return parts_->consumer.beginning_offset(inward(partition)); });
}

int64_t Consumer::end_offset(const TopicPartition& partition) {
  return with_public_errors([&] { return parts_->consumer.end_offset(inward(partition)); });
}

std::optional<int64_t> Consumer::offset_for_time(const TopicPartition& partition, int64_t timestamp) {
  return with_public_errors([&] { return parts_->consumer.offset_for_time(inward(partition), timestamp); });
}

void Consumer::close(Duration timeout) {
  with_public_errors([&] { parts_->consumer.close(timeout); });
  parts_->hold(0);
}

}  // namespace klamm
