// Why a record never reached a log. Kafka promises nothing for a send that it did not acknowledge.
#include <fmt/core.h>

#include "check/explain/inquiry.h"
#include "check/explain/words.h"
#include "check/judges/judges.h"
#include "protocol/events/outside.h"

namespace klamm::check {
namespace {

using events::SendFailure;

class Drop {
 public:
  Drop(const Trial& trial, RecordId record)
      : facts_(trial.facts),
        say_(trial.say),
        record_(record),
        send_(facts_.sends[facts_.records[record].last_send]),
        producer_(facts_.producers[send_.producer]) {}

  // A mechanism's name, and the member that explains it.
  std::pair<std::string_view, Explanation (Drop::*)() const> mechanism() const {
    if (send_.answer == Answer::acked) return {"transaction-unfinished", &Drop::transaction_ended};
    const bool gave_up =
        send_.answer == Answer::none ? producer_.ending == none : send_.failure == SendFailure::expired;
    if (gave_up && events::is_outside(producer_.settings))
      return {send_.transmissions == 0 ? "never-transmitted" : "given-up", &Drop::given_up};
    if (send_.answer == Answer::none) {
      return producer_.ending != none ? std::pair{"producer-ended", &Drop::producer_ended}
                                      : std::pair{"unanswered", &Drop::unanswered};
    }
    const bool waited = send_.failure == SendFailure::expired || send_.failure == SendFailure::no_metadata;
    if (waited && full_disk() != nullptr) return {"disk-full", &Drop::disk_full};
    switch (send_.failure) {
      case SendFailure::expired:
        if (was_retried_for("OUT_OF_ORDER_SEQUENCE_NUMBER")) return {"first-batch-overtaken", &Drop::overtaken};
        if (was_retried_for("MESSAGE_TOO_LARGE")) return {"batch-too-large", &Drop::batch_too_large};
        return {"expired", &Drop::expired};
      case SendFailure::refused:
        if (say_.name(send_.error) == "MESSAGE_TOO_LARGE") return {"batch-too-large", &Drop::batch_too_large};
        if (say_.name(send_.error) == "SERIALIZATION") return {"not-serialised", &Drop::not_serialised};
        return {say_.name(send_.error), &Drop::refused};
      case SendFailure::no_metadata: return {"no-metadata", &Drop::no_metadata};
      case SendFailure::buffer_full: return {"buffer-full", &Drop::buffer_full};
      case SendFailure::too_large: return {"record-too-large", &Drop::too_large};
      case SendFailure::closed: return {"producer-closed", &Drop::closed};
      case SendFailure::transaction_ended: break;
    }
    return {"transaction-unfinished", &Drop::transaction_ended};
  }

 private:
  bool was_retried_for(std::string_view error) const { return say_.name(send_.retried_for) == error; }
  const std::string& client() const { return say_.name(producer_.client); }
  const std::string& topic() const { return say_.name(facts_.records[record_].topic); }
  std::string sent() const { return fmt::format("{}, sent at {},", say_.record(record_), say_.at(send_.at)); }
  std::string failed_at() const { return say_.at(send_.answered_at); }

  std::string because() const {
    const Term* term = send_.partition == none ? nullptr : facts_.partitions[send_.partition].term_at(send_.at);
    return say_.because(send_.at, send_.answered_at, {term != nullptr ? term->leader : sim::no_host, producer_.host});
  }

  // A record that never left the producer may have been meant for any partition of its topic.
  std::vector<const PartitionFacts*> destinations() const {
    if (send_.partition != none) return {&facts_.partitions[send_.partition]};
    std::vector<const PartitionFacts*> partitions;
    if (const auto topic = facts_.topics.find(facts_.records[record_].topic); topic != facts_.topics.end()) {
      for (const PartitionId id : topic->second.partitions) partitions.push_back(&facts_.partitions[id]);
    }
    return partitions;
  }

  const RoleChange* full_disk() const {
    if (facts_.tally.find(sim::Name::none)->at(static_cast<size_t>(Metric::offline_directories)) == 0) return nullptr;
    for (const PartitionFacts* partition : destinations()) {
      if (const RoleChange* full = find_full_disk(facts_, *partition, send_.answered_at)) return full;
    }
    return nullptr;
  }

  Explanation disk_full() const {
    const Explanation why = explain_full_disk(facts_, *full_disk());
    return {fmt::format("{} found no leader and failed at {}: {}", sent(), failed_at(), why.cause), why.advice};
  }

  Explanation expired() const {
    const events::ProducerStarted& settings = producer_.settings;
    const std::string last_error =
        send_.retried_for == sim::Name::none ? "" : " after an attempt met " + say_.name(send_.retried_for);
    for (const PartitionFacts* partition : destinations()) {
      if (was_retried_for("NOT_ENOUGH_REPLICAS") && partition->min_isr > std::ssize(partition->assigned)) {
        return {fmt::format("{} expired at {}{}: min.insync.replicas is {}, and {} has only {}", sent(), failed_at(),
                            last_error, partition->min_isr, say_.name(partition->name),
                            counted(std::ssize(partition->assigned), "replica")),
                fmt::format("Give {} more replicas than min.insync.replicas.", topic())};
      }
      if (const auto why = explain_missing_election(facts_, *partition, send_.at, send_.answered_at)) {
        return {fmt::format("{} expired at {}{}", sent(), failed_at(), why->cause), why->advice};
      }
    }
    if (settings.delivery_timeout_ms >= 0) {
      return {fmt::format("{} expired at {}{}: delivery.timeout.ms is {}{}", sent(), failed_at(), last_error,
                          span_text(sim::millis(settings.delivery_timeout_ms)), because()),
              fmt::format("Raise delivery.timeout.ms on {} beyond the longest outage, or keep each record in an outbox "
                          "until it is acked.",
                          client())};
    }
    return {
        fmt::format("{} expired in the producer's queue at {}{}: before 2.1 a queued batch fails after "
                    "request.timeout.ms ({}), whatever retries are left{}",
                    sent(), failed_at(), last_error, span_text(sim::millis(settings.request_timeout_ms)), because()),
        "Use a producer of 2.1 or later with delivery.timeout.ms beyond the longest outage, or keep each record in an "
        "outbox until it is acked."};
  }

  // Of a real client, whose settings the wire does not show.
  Explanation given_up() const {
    const std::string advice = fmt::format(
        "Raise the delivery timeout and retries of {} beyond the longest outage, or keep each record in an outbox "
        "until "
        "it is acked.",
        client());
    if (send_.transmissions == 0) return {fmt::format("no request ever carried {}", say_.record(record_)), advice};
    return {
        fmt::format("{} was given up after {}{}{}", sent(), counted(send_.transmissions, "attempt"),
                    send_.retried_for == sim::Name::none ? "" : ", one of which met " + say_.name(send_.retried_for),
                    because()),
        advice};
  }

  Explanation overtaken() const {
    return {
        fmt::format("{} was overtaken by a later batch that the leader accepted as the producer's first, so every "
                    "retry met OUT_OF_ORDER_SEQUENCE_NUMBER until it expired at {} (KAFKA-15591, open in Kafka 4.2)",
                    sent(), failed_at()),
        fmt::format("Set max.in.flight.requests.per.connection=1 on {}, or send failed records again.", client())};
  }

  Explanation batch_too_large() const {
    return {fmt::format("{} was in a batch that the leader refused as MESSAGE_TOO_LARGE{}, and failed at {}", sent(),
                        send_.transmissions > 1 ? fmt::format(" {} times", send_.transmissions) : "", failed_at()),
            fmt::format("Keep batch.size on {}, and each record, below max.message.bytes of {}.", client(), topic())};
  }

  Explanation refused() const {
    const std::string& error = say_.name(send_.error);
    const bool retries_spent = send_.transmissions > producer_.settings.retries;
    std::string advice = fmt::format("A producer does not retry after {}: {} has to act on it.", error, client());
    if (error == "INVALID_TIMESTAMP") {
      advice = fmt::format(
          "Set the clock or the timestamps of {} right, or widen message.timestamp.before.max.ms and "
          "message.timestamp.after.max.ms of {}.",
          client(), topic());
    } else if (facts_.records[record_].key == none && send_.partition != none &&
               facts_.partitions[send_.partition].compacted &&
               (error == "INVALID_RECORD" || error == "CORRUPT_MESSAGE")) {
      advice = fmt::format("Give each record a key: {} is compacted.", topic());
    } else if (retries_spent) {
      advice =
          fmt::format("Raise retries on {} and turn on enable.idempotence, or send failed records again.", client());
    }
    return {
        fmt::format("{} failed with {} at {}{}{}", sent(), error, failed_at(),
                    retries_spent ? fmt::format(", with no retry left (retries={})", producer_.settings.retries) : "",
                    because()),
        advice};
  }

  Explanation not_serialised() const {
    return {fmt::format("{} failed in the serializer at {}: the registry refused its schema, or did not answer", sent(),
                        failed_at()),
            fmt::format("Give {} a schema that is compatible with the topic's latest, and keep the registry reachable.",
                        client())};
  }

  Explanation no_metadata() const {
    const FaultId fault = say_.fault_during(send_.at, send_.answered_at, {producer_.host});
    const bool is_cut_off = fault != none && facts_.faults[fault].host == producer_.host;
    return {fmt::format("send() waited {} for the metadata of {} and gave up on {} at {}{}",
                        span_text(send_.answered_at - send_.at), topic(), say_.record(record_), failed_at(), because()),
            facts_.topics.contains(facts_.records[record_].topic)
                ? fmt::format("{}, and send failed records again.",
                              is_cut_off ? "Fetch the metadata when the application starts"
                                         : "List several brokers in bootstrap.servers")
                : fmt::format("Create {} before producing to it.", topic())};
  }

  Explanation buffer_full() const {
    const std::optional<protocol::Rules>& release = facts_.hosts[producer_.host].release;
    const bool is_librdkafka = release && release->has(protocol::Rule::librdkafka);
    return {fmt::format("{} found the producer's buffer full and was refused at {}{}", sent(), failed_at(), because()),
            fmt::format("Make {} wait while many sends are unanswered, or raise {}.", client(),
                        is_librdkafka ? "queue.buffering.max.messages and queue.buffering.max.kbytes"
                                      : "buffer.memory and max.block.ms")};
  }

  Explanation too_large() const {
    return {fmt::format("{} is larger than the producer allows, and never left it", sent()),
            fmt::format("Send smaller records, or raise max.request.size on {} along with max.message.bytes of {}.",
                        client(), topic())};
  }

  Explanation closed() const {
    return {fmt::format("{} was still waiting when the producer was closed at {}{}", sent(), failed_at(), because()),
            "Give close() the time to deliver what is buffered, or keep each record in an outbox until it is acked."};
  }

  Explanation transaction_ended() const {
    return {fmt::format("{} was part of a transaction that never committed{}", sent(),
                        send_.error == sim::Name::none ? "" : " (" + say_.name(send_.error) + ")"),
            "Send the records of a failed transaction again in a new one."};
  }

  Explanation producer_ended() const {
    const Fault& ending = facts_.faults[producer_.ending];
    const bool died = ending.trouble == Trouble::killed || ending.trouble == Trouble::powered_off;
    if (!died && events::is_outside(producer_.settings) && send_.transmissions == 0) {
      return {fmt::format("{} was in no request yet when {}", sent(), say_.fault(producer_.ending)),
              fmt::format("See that {} connects to $KAFKA_BOOTSTRAP_SERVERS, and flushes before it exits.", client())};
    }
    if (!died && events::is_outside(producer_.settings)) {
      return {fmt::format("{} had no acknowledgement when {}", sent(), say_.fault(producer_.ending)),
              fmt::format("Have {} flush before it exits, and send again what fails or times out.", client())};
    }
    return {
        fmt::format("{} was still {} when {}", sent(),
                    send_.transmissions > 0 ? "unanswered" : "in the producer's buffer", say_.fault(producer_.ending)),
        died ? "A buffer dies with its process. Keep each record in an outbox until it is acked, or wait for each send."
             : fmt::format("Have {} call flush() or close() before it exits.", client())};
  }

  Explanation unanswered() const {
    if (was_retried_for("MESSAGE_TOO_LARGE")) {
      return {fmt::format("{} is in a batch that was refused as MESSAGE_TOO_LARGE and split {} times, each time into "
                          "pieces of batch.size, which is still too large",
                          sent(), send_.transmissions),
              fmt::format("Keep batch.size on {} below max.message.bytes of {}.", client(), topic())};
    }
    return {
        fmt::format("{} still has no answer at the end, after {}{}", sent(), counted(send_.transmissions, "attempt"),
                    send_.retried_for == sim::Name::none ? "" : "; the last met " + say_.name(send_.retried_for)),
        "Remove what keeps the leader from accepting it; delivery.timeout.ms bounds how long a producer tries."};
  }

  const Facts& facts_;
  const Narrator& say_;
  RecordId record_;
  const Send& send_;
  const ProducerFacts& producer_;
};

}  // namespace

void file_dropped(const Trial& trial, RecordId id) {
  const Record& record = trial.facts.records[id];
  const Scopes scopes{.client = record.client, .topic = record.topic};
  const Drop drop{trial, id};
  const auto mechanism = drop.mechanism();
  trial.book.file(Metric::dropped, {mechanism.first}, scopes, {id}, [&] {
    Explanation why = (drop.*mechanism.second)();
    if (!record.noticed && record.reported == Answer::failed)
      why.advice += " Look at the result of each send: nothing else tells of a failure.";
    return why;
  });
  if (!record.noticed) file_unnoticed(trial, id, scopes);
}

}  // namespace klamm::check
