#include "clients/mirror/mirror.h"

#include <algorithm>
#include <map>
#include <memory>

#include "clients/consumer/consumer.h"
#include "clients/mirror/translator.h"
#include "clients/producer/producer.h"
#include "protocol/events/application.h"

namespace klamm::clients {

namespace {

namespace events = protocol::events;
using protocol::ErrorCode;

// MirrorMaker's own: it reads from the start, and would rather wait for ever than drop or reorder a record.
void state_mirror_defaults(MirrorConfig& config) {
  const auto prefer = [](protocol::Settings& settings, std::string_view name, std::string_view value) {
    if (settings.exists(name) && !settings.is_stated(name)) settings.set(name, value);
  };
  config.source.settings.set("enable.auto.commit", "false");
  prefer(config.source.settings, "auto.offset.reset", "earliest");
  prefer(config.target.settings, "acks", "all");
  prefer(config.target.settings, "retries", "2147483647");
  prefer(config.target.settings, "delivery.timeout.ms", "2147483647");
  prefer(config.target.settings, "max.in.flight.requests.per.connection", "1");
}

bool may_pass(const ClientError& error) {
  const ErrorCode code = error.code();
  // A transaction that timed out fences its own producer, and a stale broker may understate a topic's partitions.
  return error.failure() == Failure::timeout || protocol::is_retriable(code) || code == ErrorCode::producer_fenced ||
         code == ErrorCode::invalid_producer_epoch || code == ErrorCode::invalid_txn_state ||
         code == ErrorCode::invalid_producer_id_mapping || code == ErrorCode::transaction_abortable ||
         code == ErrorCode::invalid_partitions || code == ErrorCode::unknown_member_id;
}

class Mirror {
 public:
  Mirror(sim::Host& host, const MirrorConfig& config, Translator* translator)
      : host_(host),
        config_(config),
        translator_(translator),
        group_{.group_id = std::string{config.source.settings.text("group.id")}},
        transactional_(config.target.settings.has_value("transactional.id")),
        consumer_(host, config.source),
        producer_(host, config.target),
        next_commit_(host, sim::TimerKind::deadline, [this] { consumer_.wakeup(); }),
        stop_watcher_(host.spawn([this] {
          host_.wait_for_stop();
          consumer_.wakeup();
        })) {}

  void copy_until_stopped() {
    if (transactional_) producer_.init_transactions();
    consumer_.subscribe(config_.topics, {.on_assigned = [this](const Partitions& partitions) { take_over(partitions); },
                                         .on_revoked = [this](const Partitions&) { commit_to_source(); },
                                         .on_lost = [this](const Partitions&) { uncommitted_.clear(); }});
    while (!host_.stop_requested()) {
      const std::vector<ConsumerRecord> records = consumer_.poll(1s);
      if (!records.empty()) copy(records);
      if (!next_commit_.armed()) commit_to_source();
    }
  }

  void close() {
    commit_to_source();
    consumer_.close();
    producer_.close(0s);
  }

 private:
  void take_over(const Partitions& partitions) {
    if (partitions.empty()) return;
    make_room(partitions);
    if (!transactional_) return;
    // The source's commit stands in only where the target's is missing, or has expired after a long quiet.
    ClientConfig reader_config = config_.source;
    reader_config.cluster_id = config_.target.cluster_id;
    reader_config.settings.set("bootstrap.servers", config_.target.settings.text("bootstrap.servers"));
    Consumer reader{host_, reader_config};
    for (const protocol::TopicPartition& partition : partitions) {
      if (const auto copied = reader.committed(partition)) consumer_.seek(*copied);
    }
    reader.close();
  }

  // Gives the target's topics at least these partitions.
  void make_room(const Partitions& partitions) {
    std::map<std::string, int32_t> counts;
    for (const auto& [topic, index] : partitions) counts[topic] = std::max(counts[topic], index.value() + 1);
    Admin admin = admin_of(host_, config_.target);
    for (const auto& [topic, count] : counts) {
      try {
        admin.create_topics({{.name = topic, .partitions = count, .replicas = config_.replicas}});
      } catch (const ClientError& error) {
        if (error.code() != ErrorCode::topic_already_exists) throw;
        if (std::ssize(admin.describe_topic(topic).partitions) < count) admin.add_partitions(topic, count);
      }
    }
  }

  void copy(const std::vector<ConsumerRecord>& records) {
    host_.emit(events::BacklogChanged{std::ssize(records)});
    if (transactional_) producer_.begin_transaction();
    std::vector<SendFuture> sends;
    std::vector<PartitionOffset> ends;
    for (const ConsumerRecord& record : records) {
      sends.push_back(producer_.send({.topic = record.partition.topic,
                                      .key = std::optional<std::string>{record.key},
                                      .value = std::optional<std::string>{record.value},
                                      .partition = record.partition.partition,
                                      .timestamp = record.timestamp,
                                      .headers = record.headers,
                                      .input = {record.partition_name, record.offset, record.leader_epoch}}));
      note_offset(ends, record.next());
    }
    producer_.flush();
    for (const SendFuture& send : sends) send.get();
    if (transactional_) {
      producer_.send_offsets_to_transaction(ends, group_);
      producer_.commit_transaction();
    }
    for (size_t index = 0; translator_ != nullptr && index < records.size(); ++index) {
      // With acks=0 the target names no offset.
      if (const protocol::Offset stored = sends[index].get().offset; stored != protocol::no_offset)
        translator_->note_copy(records[index].partition, {records[index].offset, stored});
    }
    for (const ConsumerRecord& record : records) {
      host_.emit(events::RecordHandled{record.partition_name, record.offset, record.leader_epoch,
                                       events::Handling::processed});
    }
    if (uncommitted_.empty()) next_commit_.arm(config_.source.settings.duration("auto.commit.interval.ms"));
    for (const PartitionOffset& end : ends) note_offset(uncommitted_, end);
    host_.emit(events::BacklogChanged{0});
  }

  void commit_to_source() {
    if (uncommitted_.empty()) return;
    try {
      consumer_.commit_sync(std::exchange(uncommitted_, {}));
    } catch (const ClientError& error) {
      host_.log(sim::LogLevel::warn, "the commit failed: {}", error.what());
    }
  }

  sim::Host& host_;
  const MirrorConfig& config_;
  Translator* translator_;  // may be null
  const GroupIdentity group_;
  const bool transactional_;
  Consumer consumer_;
  Producer producer_;
  std::vector<PartitionOffset> uncommitted_;
  sim::Timer next_commit_;
  sim::Task stop_watcher_;
};

void run_mirror(sim::Host& host, const MirrorConfig& config, TranslationStore& store) {
  const sim::Name name = host.intern(config.source.settings.text("client.id"));
  host.emit(events::ApplicationStarted{name, events::CommitMode::after_batch});
  std::optional<Translator> translator;
  if (config.translation) translator.emplace(host, config, store);
  while (!host.stop_requested()) {
    Mirror mirror{host, config, translator ? &*translator : nullptr};
    std::string fatal;
    try {
      mirror.copy_until_stopped();
    } catch (const ClientError& error) {
      host.log(sim::LogLevel::warn, "{}", error.what());
      if (!may_pass(error)) fatal = error.name();
    }
    if (!fatal.empty()) host.emit(events::ApplicationGaveUp{name, host.intern(fatal)});
    mirror.close();
    if (!fatal.empty()) host.exit(fatal);
    if (!host.stop_requested()) host.sleep(1s);
  }
}

}  // namespace

sim::Host::Main mirror_process(MirrorConfig config) {
  state_mirror_defaults(config);
  return [config = std::move(config), store = std::make_shared<TranslationStore>()](sim::Host& host) {
    run_mirror(host, config, *store);
  };
}

}  // namespace klamm::clients
