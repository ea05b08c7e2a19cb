#include "scenarios/workloads/consumer_output.h"

#include "scenarios/workloads/record_work.h"

namespace klamm::scenarios {

using clients::ClientError;
using clients::ConsumerRecord;
using protocol::events::Handling;

namespace {

clients::ClientConfig output_config(const ConsumerSpec& spec, int32_t instance) {
  clients::ClientConfig config{protocol::Settings{protocol::Scope::producer, spec.rules.release()}, spec.rules};
  if (spec.output) {
    config.settings = spec.output->settings;
  } else {
    config.rules.set(protocol::Rule::librdkafka, false);
    config.settings.set("acks", "all");
  }
  for (const std::string_view name : {"bootstrap.servers", "client.id"}) {
    if (!config.settings.is_stated(name)) config.settings.set(name, spec.settings.text(name));
  }
  number_setting(config.settings, "transactional.id", spec, instance);
  config.cluster_id = id_of_cluster(spec.cluster);
  return config;
}

}  // namespace

void number_setting(protocol::Settings& settings, std::string_view name, const ConsumerSpec& spec, int32_t instance) {
  if (spec.instances == 1 || !settings.has_value(name)) return;
  settings.set(name, std::string{settings.text(name)} + "-" + std::to_string(instance));
}

// A transactional call that times out must be made again.
template <class Call>
void ConsumerOutput::persist(const Call& call) {
  for (;;) {
    try {
      return call();
    } catch (const ClientError& error) {
      if (error.failure() != clients::Failure::timeout || host_.stop_requested()) throw;
    }
    host_.sleep(100ms);
  }
}

void ConsumerOutput::open() {
  if (!transactional_) return;
  producer_.emplace(host_, output_config(spec_, instance_));
  persist([this] { producer_->init_transactions(); });
}

void ConsumerOutput::begin() {
  if (!producer_) producer_.emplace(host_, output_config(spec_, instance_));
  if (!transactional_ || in_transaction_ || producer_->broken()) return;
  producer_->begin_transaction();
  in_transaction_ = true;
}

clients::SendFuture ConsumerOutput::send(const ConsumerRecord& record, std::string_view topic) {
  begin();
  return producer_->send({.topic = std::string{without_cluster(topic)},
                          .key = std::optional<std::string>{record.key},
                          .value = std::optional<std::string>{record.value},
                          .headers = record.headers,
                          .input = {record.partition_name, record.offset, record.leader_epoch}});
}

clients::SendFuture ConsumerOutput::forward(const ConsumerRecord& record) { return send(record, spec_.output->topic); }

bool ConsumerOutput::dead_letter(const ConsumerRecord& record) {
  const std::string& topic = spec_.on_error.topic;
  if (send(record, topic.empty() ? record.partition.topic + ".DLT" : topic).wait().error) return false;
  if (transactional_) {
    uncommitted_dead_letters_.push_back(record);
  } else {
    publish_handling(host_, record, Handling::dead_lettered);
  }
  return true;
}

ConsumerOutput::Outcome ConsumerOutput::settle(const std::vector<clients::SendFuture>& sends,
                                               const std::vector<clients::PartitionOffset>& offsets,
                                               const clients::GroupIdentity& group) {
  if (!sends.empty()) producer_->flush();
  bool written = true;
  for (const clients::SendFuture& future : sends) written &= !future.wait().error;
  if (!transactional_) return written ? Outcome::kept : Outcome::undone;
  if (!in_transaction_ && offsets.empty() && !producer_->broken()) return Outcome::kept;

  const Outcome outcome = end_transaction(written, offsets, group);
  in_transaction_ = false;
  for (const ConsumerRecord& record : std::exchange(uncommitted_dead_letters_, {})) {
    if (outcome == Outcome::kept) publish_handling(host_, record, Handling::dead_lettered);
  }
  if (outcome == Outcome::unknown && !host_.stop_requested()) {
    producer_->close(0s);
    open();
  }
  return outcome;
}

ConsumerOutput::Outcome ConsumerOutput::end_transaction(bool commit,
                                                        const std::vector<clients::PartitionOffset>& offsets,
                                                        const clients::GroupIdentity& group) {
  try {
    begin();
    if (commit) {
      if (!offsets.empty()) persist([&] { producer_->send_offsets_to_transaction(offsets, group); });
      persist([this] { producer_->commit_transaction(); });
      return Outcome::kept;
    }
  } catch (const ClientError& error) {
    host_.log(sim::LogLevel::warn, "the transaction cannot commit: {}", error.what());
  }
  if (producer_->broken()) return Outcome::unknown;
  try {
    persist([this] { producer_->abort_transaction(); });
    return Outcome::undone;
  } catch (const ClientError&) {
    return Outcome::unknown;
  }
}

void ConsumerOutput::close() {
  if (producer_) producer_->close(30s);
}

}  // namespace klamm::scenarios
