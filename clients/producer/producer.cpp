#include "clients/producer/producer.h"

#include "clients/producer/intake.h"
#include "clients/producer/java_sender.h"
#include "clients/producer/librdkafka_sender.h"

namespace klamm::clients {

namespace events = protocol::events;

namespace {

std::unique_ptr<Sender> make_sender(ProducerCore& core) {
  if (core.config.is_librdkafka()) return std::make_unique<LibrdkafkaSender>(core);
  return std::make_unique<JavaSender>(core);
}

}  // namespace

struct Producer::Parts {
  Parts(sim::Host& host, const ClientConfig& config, std::shared_ptr<Partitioner> partitioner)
      : core(host, config),
        intake(core, partitioner ? std::move(partitioner) : configured_partitioner(config)),
        sender(make_sender(core)),
        sender_ended(host),
        sender_task(host.spawn([this] {
          sender->run();
          sender_ended.notify();
        })) {}

  void await(const TransactionResultPtr& result) {
    core.network.wake();
    core.transactions.await(*result);
  }

  void require_open() const {
    if (core.accumulator.closed()) throw ClientError{Failure::closed, "the producer is closed"};
  }

  void end_transaction(bool commit) {
    require_open();
    intake.await_placement(sim::Instant{sim::forever});
    const auto report = [this](events::TransactionOutcome outcome) {
      core.host.emit(events::TransactionEnded{core.deliveries.producer(), outcome});
    };
    try {
      await(commit ? core.transactions.begin_commit() : core.transactions.begin_abort());
    } catch (const ClientError&) {
      report(events::TransactionOutcome::unknown);
      throw;
    }
    report(commit ? events::TransactionOutcome::committed : events::TransactionOutcome::aborted);
  }

  ProducerCore core;
  Intake intake;
  std::unique_ptr<Sender> sender;
  sim::Signal sender_ended;
  sim::Task sender_task;
};

Producer::Producer(sim::Host& host, const ClientConfig& config, std::shared_ptr<Partitioner> partitioner)
    : parts_(std::make_unique<Parts>(host, with_derived_settings(config), std::move(partitioner))) {
  const ProducerCore& core = parts_->core;
  const ProducerConfig& own = core.config;
  const sim::Name transactional_id = own.transactional_id
                                         ? host.intern(events::scoped_name(config.cluster_id, *own.transactional_id))
                                         : sim::Name::none;
  const bool has_delivery_timeout = own.rules.has(protocol::Rule::delivery_timeout);
  host.emit(events::ProducerStarted{core.deliveries.producer(), core.network.client_name(), own.acks, own.idempotent,
                                    transactional_id, static_cast<int64_t>(own.max_in_flight), own.retries,
                                    sim::to_millis(own.request_timeout),
                                    has_delivery_timeout ? sim::to_millis(own.delivery_timeout) : -1});
}

Producer::~Producer() = default;

SendFuture Producer::send(ProducerRecord record, SendCallback callback) {
  return parts_->intake.send(std::move(record), std::move(callback));
}

SendFuture Producer::reject(const ProducerRecord& record, const ClientError& error, SendCallback callback) {
  ProducerCore& core = parts_->core;
  DeliveryPtr delivery = core.deliveries.open(record, core.accumulator.topic(record.topic).name, std::move(callback));
  core.deliveries.fail(*delivery, SendFailure::refused, error);
  return SendFuture{std::move(delivery)};
}

void Producer::flush() {
  ProducerCore& core = parts_->core;
  core.accumulator.begin_flush();
  core.network.wake();
  core.deliveries.await_all();
  core.accumulator.end_flush();
}

int32_t Producer::partition_count(std::string_view topic) { return parts_->intake.partition_count(topic); }

void Producer::close(sim::Duration timeout) {
  ProducerCore& core = parts_->core;
  if (core.accumulator.closed()) return;
  const sim::Instant deadline = core.host.now() + timeout;
  parts_->intake.await_placement(deadline);
  core.accumulator.close();
  core.metadata.updated().notify();
  core.network.wake();
  while (parts_->sender_task.running() && wait_until(core.host, parts_->sender_ended, deadline)) {
  }
  parts_->sender_task.cancel();
  core.network.disconnect_all();

  const ClientError closed{Failure::closed, "the producer was closed"};
  core.transactions.enter_fatal_error(closed);
  core.deliveries.fail_all(SendFailure::closed, closed);
  core.host.emit(events::ProducerClosed{core.deliveries.producer()});
}

void Producer::init_transactions() {
  parts_->require_open();
  parts_->await(parts_->core.transactions.begin_init());
}

void Producer::begin_transaction() {
  parts_->require_open();
  parts_->core.transactions.begin_transaction();
}

void Producer::send_offsets_to_transaction(std::vector<PartitionOffset> offsets, const GroupIdentity& group) {
  parts_->require_open();
  TopicIds topic_ids = parts_->intake.topic_ids(offsets);
  parts_->await(parts_->core.transactions.send_offsets(std::move(offsets), std::move(topic_ids), group));
}

void Producer::commit_transaction() { parts_->end_transaction(true); }

void Producer::abort_transaction() { parts_->end_transaction(false); }

bool Producer::broken() const { return parts_->core.transactions.has_fatal_error(); }

}  // namespace klamm::clients
