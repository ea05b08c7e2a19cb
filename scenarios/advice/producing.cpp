// The cures that change producers.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "protocol/errors.h"
#include "scenarios/advice/cures.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

using protocol::Rule;
using protocol::events::SendFailure;

constexpr std::string_view requests_in_flight = "max.in.flight.requests.per.connection";
constexpr int64_t batch_overhead = 200;

int64_t power_of_two_above(int64_t size) { return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(size))); }

int64_t largest_record(const ProducerSpec& spec) {
  const int64_t made_up =
      spec.value ? std::ssize(with_id(*spec.value, RecordName{spec.name, spec.count}.text())) : spec.size;
  int64_t largest = spec.records.empty() ? made_up + spec.longest_key() : 0;
  for (const RecordSpec& record : spec.records) {
    const int64_t value = record.value ? std::ssize(*record.value) : record.size.value_or(spec.size);
    largest = std::max(largest, value + (record.key ? std::ssize(*record.key) : 0) + bytes_in(record.headers));
  }
  return largest + bytes_in(spec.headers) + batch_overhead;
}

// One send that did not succeed, and the ways to make it.
class FailedSend {
 public:
  FailedSend(AdviceBuilder& advice, check::SendId id) : advice_(advice), send_(advice.run.send(id)) {}

  void cure() {
    if (send_.error == "MESSAGE_TOO_LARGE" || met("MESSAGE_TOO_LARGE") || failed_as(SendFailure::too_large))
      fit_sizes();
    if (lacks_key()) add_keys();
    if (advice_.empty()) cure_failure();
    if (advice_.empty()) return;
    forestall_refusals();
    // A send that waits longer is all the more likely to be there at the exit.
    if (spec_ != nullptr && spec_->close == ProducerSpec::Close::exit)
      advice_.have(producer_, "flush before it exits", {"close"}, json_string("flush"));
  }

  void wait_out() {
    if (producer_.is_real() || seen_.transactional) return;
    forestall_refusals();
    const auto is_fault = [&](const check::Fault& fault) {
      return fault.kind != check::FaultKind::finished && fault.until >= send_.at &&
             fault.from <= send_.awaited_until + 1min;
    };
    if (std::ranges::none_of(run_.faults, is_fault)) return;
    if (const auto time = fault_time()) persist(*time);
  }

 private:
  void cure_failure() {
    const check::FaultId dead_end = run_.dead_end_of(send_.host, send_.at, send_.awaited_until);
    if (dead_end != check::none) leave_dead_end(advice_, producer_, dead_end);
    if (!advice_.empty()) return;
    if (check::is_fencing(send_.error)) own_transactional_id(advice_, producer_);
    if (!advice_.empty()) return;
    if (met("OUT_OF_ORDER_SEQUENCE_NUMBER") && failed_as(SendFailure::expired))
      return advice_.set(producer_, requests_in_flight, "1");
    if (failed_as(SendFailure::buffer_full)) {
      enlarge_buffer(advice_, producer_);
      return advice_.empty() ? void() : wait_out();
    }
    if (send_.error == "OUT_OF_ORDER_SEQUENCE_NUMBER" || send_.error == "UNKNOWN_PRODUCER_ID") return keep_sequences();
    if (send_.error == "INVALID_TIMESTAMP") return accept_timestamps();
    if (send_.error == "INVALID_REQUIRED_ACKS" && producer_.is_real())
      return advice_.tell(fmt::format("give {} acks=all, as Kafka takes only 0, 1 and all", producer_.name));
    if (send_.error == "SERIALIZATION")
      return advice_.otherwise("Use a schema that is compatible with the topic's latest, and keep the registry up.");
    if (lacks_key()) return;
    if (!run_.topic(send_.topic).exists) return create_topic();
    if (mend_cluster()) return;
    if (failed_as(SendFailure::no_metadata) && list_all_brokers()) return;
    if (const std::optional<sim::Duration> time = fault_time()) return persist(*time);
    for (const Postmortem::Partition* partition : destinations()) {
      if (advice_.empty()) outlive_brokers(advice_, *partition, brokers_down(*partition));
    }
  }

  bool met(std::string_view error) const { return send_.retried_for == error; }
  bool failed_as(SendFailure failure) const { return send_.failure == failure; }
  std::optional<sim::Duration> fault_time() const {
    return time_to_outlast(advice_, send_.at, send_.awaited_until, send_.host);
  }

  bool lacks_key() const {
    return (send_.error == "INVALID_RECORD" || send_.error == "CORRUPT_MESSAGE") && send_.lacks_key_for_compaction;
  }

  std::vector<const Postmortem::Partition*> destinations() const {
    return mapped(send_.destinations, [this](check::PartitionId id) { return &run_.partitions[id]; });
  }

  int64_t brokers_down(const Postmortem::Partition& partition) const {
    return replicas_hit(advice_, partition, send_.at, send_.awaited_until, [](check::FaultKind kind) {
      return kind != check::FaultKind::clock_skewed && kind != check::FaultKind::blocked &&
             !check::spares_new_connections(kind);
    });
  }

  bool brokers_were_down() const {
    return std::ranges::any_of(destinations(),
                               [this](const Postmortem::Partition* each) { return brokers_down(*each) > 0; });
  }

  void add_keys() { give_keys(advice_, producer_, "give each record a key, which a compacted topic needs"); }

  // A record that fails for one reason may also be one that its topic never takes.
  void forestall_refusals() {
    if (spec_ == nullptr || !spec_->records.empty()) return;
    const protocol::Settings& topic = advice_.topic(send_.topic).settings;
    if (spec_->keys.empty() && spec_->key_count == 0 &&
        topic.text("cleanup.policy").find("compact") != std::string_view::npos)
      add_keys();
    if (spec_->size > topic.integer("max.message.bytes") && producer_.settings.text("compression.type") == "none")
      fit_sizes();
  }

  // A leader that has lost a producer's records has lost its sequence numbers with them.
  void keep_sequences() {
    for (const check::PartitionId id : send_.destinations)
      keep_acked(advice_, {.partition = id, .producer = send_.producer});
    if (advice_.empty() && !seen_.transactional) send_again();
  }

  void fit_sizes() {
    Configurable& topic = advice_.topic(send_.topic);
    const int64_t size = spec_ != nullptr ? largest_record(*spec_) : largest_batch(advice_.scenario);
    if (producer_.is_real() || size == 0) {
      return advice_.tell(fmt::format(
          "keep each record and batch.size of {} below max.message.bytes of {} and its own max.request.size "
          "(librdkafka: message.max.bytes), or raise those",
          producer_.name, topic.name));
    }
    make_room(advice_, producer_, producer_.is_librdkafka() ? "message.max.bytes" : "max.request.size", size);
    make_room(advice_, producer_, "buffer.memory", size);
    make_room(advice_, topic, "max.message.bytes", size);
    advice_.lower(producer_, "batch.size", topic.settings.integer("max.message.bytes"));
  }

  void accept_timestamps() {
    Configurable& topic = advice_.topic(send_.topic);
    advice_.explain("The timestamps are too far from the broker's clock.");
    if (std::ranges::count(run_.faults, check::FaultKind::clock_skewed, &check::Fault::kind) == 0)
      return advice_.set(topic, "message.timestamp.type", "LogAppendTime");
    for (const std::string_view limit :
         {"message.timestamp.after.max.ms", "message.timestamp.before.max.ms", "message.timestamp.difference.max.ms"})
      advice_.raise(topic, limit, round_millis(greatest_age(advice_)));
  }

  void create_topic() {
    const std::string& name = send_.topic;
    if (std::ranges::count(run_.partitions, name, &Postmortem::Partition::topic) > 0)
      return advice_.otherwise(fmt::format("Stop the producers of {} before it is deleted.", name));
    Configurable& brokers = advice_.brokers(cluster_of(name));
    if (!brokers.settings.flag("auto.create.topics.enable"))
      return advice_.change({"topics", name, "partitions"}, "1", fmt::format("create {} first", name));
    advice_.lower(brokers, "default.replication.factor", advice_.cluster_spec(brokers.name).brokers);
    if (!advice_.empty() || list_all_brokers()) return;
    if (const auto time = fault_time()) persist(*time);
  }

  // Where waiting is no answer, or not the first.
  bool mend_cluster() {
    for (const Postmortem::Partition* partition : destinations()) {
      if (!advice_.empty()) break;
      if (spread_replicas(advice_, *partition, send_.at, send_.awaited_until)) break;
      if (partition->min_isr > std::ssize(partition->assigned) &&
          (met("NOT_ENOUGH_REPLICAS") || send_.error == "NOT_ENOUGH_REPLICAS")) {
        outlive_brokers(advice_, *partition, 0);
      } else if (std::ssize(partition->assigned) >= partition->min_isr + brokers_down(*partition) &&
                 run_.lacked_election(partition->id, send_.at, send_.awaited_until)) {
        keep_controllers(advice_, cluster_of(send_.topic));
      }
    }
    return !advice_.empty();
  }

  bool list_all_brokers() {
    if (producer_.is_real() || !producer_.settings.is_stated("bootstrap.servers")) return false;
    const ClusterSpec& cluster = *advice_.scenario.find_cluster(cluster_of(send_.topic));
    if (std::ssize(producer_.settings.list("bootstrap.servers")) >= std::min(cluster.brokers, 3)) return false;
    std::vector<std::string> addresses;
    for (int32_t id = 1; id <= std::min(cluster.brokers, 3); ++id)
      addresses.push_back(in_cluster(cluster.name, fmt::format("broker-{}:9092", id)));
    advice_.set(producer_, "bootstrap.servers", fmt::to_string(fmt::join(addresses, ",")));
    return true;
  }

  void wait_longer(int64_t millis) {
    advice_.have(producer_, "wait longer for each result", {"wait"}, json_string(fmt::format("{}s", millis / 1000)));
  }

  void persist(sim::Duration time) {
    const int64_t millis = round_millis(time);
    if (seen_.transactional) return repeat_transaction(millis);
    if (spec_ != nullptr && spec_->wait && *spec_->wait < time) wait_longer(millis);
    const std::optional<protocol::ErrorCode> code = protocol::find_error(send_.error);
    if (failed_as(SendFailure::closed) || (failed_as(SendFailure::refused) && code && !protocol::is_retriable(*code)))
      return send_again();
    if (failed_as(SendFailure::no_metadata) || (failed_as(SendFailure::buffer_full) && brokers_were_down()))
      advice_.raise(producer_, "max.block.ms", millis);
    if (failed_as(SendFailure::no_metadata) && producer_.settings.exists("topic.metadata.propagation.max.ms"))
      advice_.raise(producer_, "topic.metadata.propagation.max.ms", millis);
    if (seen_.retries < INT32_MAX) advice_.set(producer_, "retries", std::to_string(INT32_MAX));
    // Before 2.1 one timeout bounds both a request and the queue behind it, so raising it gains nothing.
    if (!failed_as(SendFailure::refused)) upgrade_for(advice_, Rule::delivery_timeout, {}, &producer_);
    if (producer_.is_real() || seen_.delivery_timeout_ms < millis)
      advice_.raise(producer_, "delivery.timeout.ms", millis);
    if (advice_.empty() && send_.failure) send_again();
  }

  void repeat_transaction(int64_t millis) {
    if (spec_ != nullptr && spec_->wait) wait_longer(millis);
    if (seen_.had_transaction_time_out) {
      if (spec_ != nullptr) millis += round_millis(spec_->transaction->hold + spec_->every * spec_->transaction->size);
      if (const ConsumerSpec* pipeline = advice_.consumer_spec(producer_))
        millis += round_millis(work_of_all(advice_, *pipeline));
      allow_transactions(advice_, producer_, advice_.brokers(cluster_of(send_.topic)), millis);
    }
    send_again();
  }

  void send_again() {
    if (spec_ == nullptr && !producer_.is_real()) return;
    if (spec_ != nullptr && spec_->send == ProducerSpec::Send::fire_and_forget)
      advice_.have(producer_, "look at each result", {"send"}, json_string("async"));
    if (spec_ == nullptr || !spec_->on_error.retries_without_end())
      advice_.have(producer_, "send what fails again", {"on_error"}, json_string("resend"));
  }

  AdviceBuilder& advice_;
  const Postmortem::Send send_;
  const Postmortem& run_ = advice_.run;
  const Postmortem::Producer& seen_ = run_.producers[send_.producer];
  Configurable& producer_ = advice_.producer(send_.producer);
  const ProducerSpec* spec_ = advice_.producer_spec(producer_);
};

}  // namespace

void make_room(AdviceBuilder& advice, Configurable& owner, std::string_view limit, int64_t size) {
  if (owner.settings.exists(limit) && owner.settings.integer(limit) < size)
    advice.raise(owner, limit, power_of_two_above(size));
}

int64_t largest_batch(const Scenario& scenario) {
  int64_t largest = 0;
  for (const ProducerSpec& producer : scenario.producers) largest = std::max(largest, largest_record(producer));
  return largest;
}

void get_through(AdviceBuilder& advice, check::SendId id) { FailedSend{advice, id}.cure(); }

void wait_out_faults(AdviceBuilder& advice, check::SendId id) { FailedSend{advice, id}.wait_out(); }

void outlive_process(AdviceBuilder& advice, const Evidence& evidence) {
  const Postmortem::Producer& seen = advice.run.producers[evidence.producer];
  const check::Fault& ending = advice.run.faults[seen.ending];
  Configurable& producer = advice.producer(evidence.producer);
  const ProducerSpec* spec = advice.producer_spec(producer);
  const check::FaultId dead_end = advice.run.dead_end_of(ending.host, advice.run.send(evidence.send).at, ending.from);
  if (dead_end != check::none && producer.is_real()) return leave_dead_end(advice, producer, dead_end);
  if (ending.kind == check::FaultKind::exited && !producer.is_real()) return prevent_exit(advice, seen.ending);
  if (spec == nullptr && !producer.is_real()) return start_again(advice, producer, seen.ending);
  const bool was_left_alone = ending.kind == check::FaultKind::finished || ending.kind == check::FaultKind::exited;
  if (spec == nullptr && (was_left_alone || ending.kind == check::FaultKind::stopped)) {
    const Postmortem::Send send = advice.run.send(evidence.send);
    if (!send.retried_for.empty()) {
      return advice.tell(fmt::format(
          "have {} retry for longer (delivery.timeout.ms; librdkafka: message.timeout.ms), and flush before it exits",
          producer.name));
    }
    return advice.tell(fmt::format("have {} {}flush before it exits, and send again what fails", producer.name,
                                   send.was_transmitted ? "" : "connect to $KAFKA_BOOTSTRAP_SERVERS, "));
  }
  if (spec != nullptr && spec->close == ProducerSpec::Close::exit) {
    advice.have(producer, "flush before it exits", {"close"}, json_string("flush"));
    wait_out_faults(advice, evidence.send);
    if (was_left_alone) return;
  }
  if (spec != nullptr && spec->wait) return advice.otherwise("Keep each record in an outbox until it is acked.");
  if (spec == nullptr || spec->send != ProducerSpec::Send::outbox)
    advice.have(producer, "keep each record in an outbox until it is acked", {"send"}, json_string("outbox"));
  if (ending.until == check::never && spec != nullptr) start_again(advice, producer, seen.ending);
}

void enlarge_buffer(AdviceBuilder& advice, Configurable& producer) {
  const ProducerSpec* spec = advice.producer_spec(producer);
  if (producer.is_real()) {
    return advice.tell(
        fmt::format("have {} wait while many sends are unanswered, or raise its buffer.memory "
                    "(librdkafka: queue.buffering.max.messages and queue.buffering.max.kbytes)",
                    producer.name));
  }
  const int64_t records = spec != nullptr ? spec->count : advice.verdict[check::Metric::sent];
  const int64_t bytes = records * (spec != nullptr ? largest_record(*spec) : largest_batch(advice.scenario));
  if (producer.is_librdkafka()) {
    if (producer.settings.integer("queue.buffering.max.messages") > 0)
      advice.raise(producer, "queue.buffering.max.messages", records);
    return advice.raise(producer, "queue.buffering.max.kbytes", power_of_two_above(bytes / 1024 + 1));
  }
  // Each batch takes batch.size, however little it holds.
  const int64_t batches = 16 * producer.settings.integer("batch.size");
  advice.raise(producer, "buffer.memory",
               power_of_two_above(std::max(bytes + batches, 2 * producer.settings.integer("buffer.memory"))));
}

void make_idempotent(AdviceBuilder& advice, Configurable& producer) {
  upgrade_for(advice, Rule::idempotence_and_transactions, producer.spec != nullptr ? producer.spec->cluster : "",
              &producer);
  // It brings its own defaults for the others, so only what is stated against it has to change.
  const auto is_stated = [&](std::string_view name) { return producer.settings.is_stated(name); };
  if (is_stated("acks")) advice.set(producer, "acks", "all");
  if (!is_stated("enable.idempotence")) producer.settings.set("enable.idempotence", "false");
  advice.set(producer, "enable.idempotence", "true");
  if (is_stated("retries") && producer.settings.integer("retries") == 0)
    advice.set(producer, "retries", std::to_string(INT32_MAX));
  if (is_stated(requests_in_flight))
    advice.lower(producer, requests_in_flight,
                 protocol::Rules{producer.settings.release()}.has(Rule::idempotence_allows_five_in_flight) ? 5 : 1);
}

void write_once(AdviceBuilder& advice, const Evidence& evidence) {
  Configurable& again = advice.producer(advice.run.copy(evidence.copy).producer);
  Configurable& first = advice.producer(advice.run.copy(evidence.other).producer);
  if (again.is_real()) {
    return advice.tell(
        fmt::format("give {} a stable transactional.id, and commit its offsets in the transaction that "
                    "writes the output",
                    again.name));
  }
  if (!again.settings.exists("transactional.id") ||
      !protocol::Rules{advice.scenario.kafka}.has(Rule::idempotence_and_transactions))
    return;
  if (again.settings.has_value("transactional.id") && first.settings.has_value("transactional.id")) {
    return upgrade_for(advice, Rule::generation_fences_transactional_commit, again.spec->cluster, &again);
  }
  for (Configurable* writer : {&first, &again}) {
    const ConsumerSpec* pipeline = advice.consumer_spec(*writer);
    if (writer->settings.has_value("transactional.id") || (pipeline != nullptr && pipeline->workers)) continue;
    if (pipeline != nullptr) {
      advice.set(*writer, "transactional.id", writer->name);
    } else {
      advice.have(*writer, "copy in transactions", {"transactional"}, "true");
    }
    if (writer->settings.is_stated("acks") || writer->settings.is_stated("enable.idempotence"))
      make_idempotent(advice, *writer);
    advice.explain("A transaction commits the output and the offsets as one.");
  }
}

void hash_keys(AdviceBuilder& advice, Configurable& producer) {
  using Kind = PartitionerSpec::Kind;
  const ProducerSpec* spec = advice.producer_spec(producer);
  const Kind kind = spec != nullptr ? spec->partitioner.kind : Kind::standard;
  if (producer.is_real()) {
    return advice.tell(fmt::format(
        "have {} hash keys with murmur2 (Java's default; librdkafka: partitioner=murmur2_random)", producer.name));
  }
  if (kind == Kind::murmur2) return;
  const bool has_class = producer.settings.is_stated("partitioner.class") &&
                         !producer.settings.text("partitioner.class").ends_with("DefaultPartitioner");
  if (spec != nullptr && (kind != Kind::standard || has_class))
    return advice.have(producer, "place each record by its key", {"partitioner"}, json_string("murmur2"));
  if (producer.is_librdkafka() && !producer.settings.text("partitioner").starts_with("murmur2"))
    advice.set(producer, "partitioner", "murmur2_random");
  advice.set(producer, "partitioner.ignore.keys", "false");
}

void give_keys(AdviceBuilder& advice, Configurable& producer, std::string_view deed) {
  const ProducerSpec* spec = advice.producer_spec(producer);
  if (!producer.is_real() && (spec == nullptr || !spec->records.empty()))
    return advice.otherwise(fmt::format("Have {} {}.", producer.name, deed));
  advice.have(producer, deed, {"keys"}, "[" + json_string(producer.name) + "]");
}

void own_transactional_id(AdviceBuilder& advice, Configurable& producer) {
  const auto shares_it = [&](const Postmortem::Producer& other) {
    const Configurable& rival = advice.producer(other.client);
    return &rival != &producer && rival.settings.text("transactional.id") == producer.settings.text("transactional.id");
  };
  if (!producer.settings.has_value("transactional.id") || std::ranges::none_of(advice.run.producers, shares_it)) return;
  advice.explain("Each producer needs a transactional.id of its own.");
  advice.set(producer, "transactional.id",
             fmt::format("{}-{}", producer.settings.text("transactional.id"), producer.name));
}

void allow_transactions(AdviceBuilder& advice, Configurable& producer, Configurable& brokers, int64_t millis) {
  advice.raise(producer, "transaction.timeout.ms", millis);
  advice.raise(brokers, "transaction.max.timeout.ms", millis);
}

void outlast_hold(AdviceBuilder& advice, Configurable& producer, Configurable& brokers) {
  const ProducerSpec* spec = advice.producer_spec(producer);
  if (spec == nullptr || !spec->transaction) return;
  const sim::Duration open = spec->transaction->hold + spec->every * spec->transaction->size;
  if (open < producer.settings.duration("transaction.timeout.ms")) return;
  allow_transactions(advice, producer, brokers, round_millis(2 * open));
}

void time_transactions_out(AdviceBuilder& advice, Configurable& producer, sim::Duration after) {
  const ProducerSpec* spec = advice.producer_spec(producer);
  if (spec != nullptr && spec->transaction)
    after =
        std::max(after, 2 * (spec->transaction->hold + spec->every * std::min(spec->transaction->size, spec->count)));
  const int64_t millis = round_millis(after);
  advice.lower(producer, "transaction.timeout.ms", millis);
  if (!producer.is_librdkafka() || advice.empty()) return;
  for (const std::string_view name : {"message.timeout.ms", "socket.timeout.ms"}) {
    if (producer.settings.is_stated(name)) advice.lower(producer, name, millis);
  }
}

}  // namespace klamm::scenarios
