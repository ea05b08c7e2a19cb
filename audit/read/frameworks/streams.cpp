// Kafka Streams, as StreamsConfig makes its producer, its main consumer and its internal topics.
#include <fmt/core.h>

#include <algorithm>

#include "audit/read/frameworks/frameworks.h"
#include "audit/read/frameworks/parts.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

using protocol::Release;
using protocol::Scope;

constexpr std::string_view kafka_streams = "Kafka Streams";
// Before these, Streams has its own number of retries, and no limit on the time between polls.
constexpr Release first_with_producers_retries{2, 1, 0};
constexpr Release first_with_poll_interval{2, 3, 0};
// Before it, internal topics have one replica unless told otherwise.
constexpr Release first_with_brokers_replicas{3, 0};
constexpr std::string_view streams_transaction_timeout = "10000";

struct Guarantee {
  std::string_view name;
  Release first;
  Release last{99, 0};
};

constexpr Guarantee guarantees[] = {{"at_least_once", {0, 10, 0}},
                                    {"exactly_once_v2", {3, 0, 0}},
                                    {"exactly_once", {0, 11, 0}, {3, 9}},
                                    {"exactly_once_beta", {2, 6, 0}, {3, 9}}};

const Guarantee& guarantee_of(Statements& statements, const Lines& lines) {
  const Line* line = find_line(lines, "processing.guarantee");
  if (line != nullptr && !line->unknown.empty()) warn_of_placeholder(statements, *line);
  if (line == nullptr || !line->unknown.empty()) return guarantees[0];
  const auto* found = std::ranges::find(guarantees, trim(line->value), &Guarantee::name);
  if (found != std::end(guarantees)) return *found;
  throw BadInput(line->place, fmt::format("processing.guarantee: Kafka Streams takes only {}, not {}",
                                          alternatives(mapped(guarantees, &Guarantee::name)), in_quotes(line->value)));
}

// The name without `default.` is the newer, and wins. Null if the handler is one of Kafka's that fail.
const Line* lenient_handler(const Lines& lines, const std::string& stage) {
  const Line* line = find_line(lines, stage + ".exception.handler");
  if (line == nullptr) line = find_line(lines, "default." + stage + ".exception.handler");
  return line == nullptr || contains_any(line->value, {"LogAndFail", "DefaultProductionExceptionHandler"}) ? nullptr
                                                                                                           : line;
}

Conduct::Failure streams_failure(const Lines& lines) {
  const Line* handler = lenient_handler(lines, "processing");
  if (handler == nullptr) handler = lenient_handler(lines, "deserialization");
  if (handler == nullptr) return Conduct::Failure::restart;
  const bool parks = !is_listed(known_value(lines, "errors.dead.letter.queue.topic.name") + ".", ". null.") ||
                     contains_any(lower_case(handler->value), {"recovering", "deadletter", "dlq"});
  return parks ? Conduct::Failure::dead_letter : Conduct::Failure::skip;
}

// Those without a prefix that this client has, and then those with its prefix.
Lines lines_for_client(const Lines& lines, Scope scope, std::string_view prefix) {
  Lines own;
  std::ranges::copy_if(lines, std::back_inserter(own), [&](const Line& line) { return is_known(scope, line.name); });
  return overlaid(std::move(own), without_interceptors(lines_behind(lines, prefix)));
}

// Only the prefixed timeout counts here, although the producer would take the other too.
void check_commit_interval(const Lines& lines) {
  const Line* stated = find_line(lines, "producer.transaction.timeout.ms");
  const std::string interval = known_value(lines, "commit.interval.ms");
  const std::string timeout{stated == nullptr ? streams_transaction_timeout : trim(stated->value)};
  const bool are_numbers = (interval + timeout).find_first_not_of("0123456789") == std::string::npos;
  if (!are_numbers || std::pair{interval.size(), interval} <= std::pair{timeout.size(), timeout}) return;
  throw BadInput(find_line(lines, "commit.interval.ms")->place,
                 fmt::format("Kafka Streams would not start: with exactly-once, commit.interval.ms may not be above "
                             "producer.transaction.timeout.ms, which is {}",
                             in_quotes(timeout)));
}

void add_streams_producer(Statements& statements, const Source& source, ClientStatement client) {
  Lines lines = lines_for_client(source.lines, Scope::producer, "producer.");
  client.add = prefixed(source.add, "producer.");
  imply(client, {{"linger.ms", "100"}});
  if (client.transactional) {
    overrule(statements, lines, kafka_streams, "enable.idempotence", "true");
    overrule(statements, lines, kafka_streams, "transactional.id", "");
    imply(client, {{"acks", "all"},
                   {"enable.idempotence", "true"},
                   {"delivery.timeout.ms", "2147483647"},
                   {"transaction.timeout.ms", streams_transaction_timeout}});
  } else if (const Line* id = find_line(lines, "transactional.id")) {
    throw BadInput(id->place,
                   "Kafka Streams begins no transaction for this id, and so cannot send; it takes "
                   "processing.guarantee=exactly_once_v2");
  }
  add_producer(statements, std::move(client), lines);
}

void add_streams_consumer(Statements& statements, const Source& source, ClientStatement client) {
  Lines lines = lines_for_client(source.lines, Scope::consumer, "consumer.");
  client.add = prefixed(source.add, "consumer.");
  imply(client, {{"enable.auto.commit", "false"}, {"auto.offset.reset", "earliest"}, {"max.poll.records", "1000"}});
  if (client.transactional) {
    overrule(statements, lines, kafka_streams, "isolation.level", "read_committed");
    imply(client, {{"isolation.level", "read_committed"}});
  }
  // These escape the check above.
  lines = overlaid(std::move(lines), lines_behind(source.lines, "main.consumer."));
  if (equal_ignoring_case(known_value(source.lines, "group.protocol"), "streams")) {
    statements.assume(fmt::format("The group of {} rebalances as a classic one does.", source.place.file));
    std::erase_if(lines, [](const Line& line) { return line.name == "group.protocol"; });
  }
  overrule(statements, lines, kafka_streams, "enable.auto.commit", "false");
  overrule(statements, lines, kafka_streams, "group.protocol", "classic");
  overrule(statements, lines, kafka_streams, "partition.assignment.strategy", "");
  overrule(statements, lines, kafka_streams, "allow.auto.create.topics", "false");
  add_consumer(statements, std::move(client), lines);
}

}  // namespace

ClientStatement streams_client(Statements& statements, const Source& source) {
  const Guarantee& guarantee = guarantee_of(statements, source.lines);
  const bool is_exactly_once = guarantee.name != "at_least_once";
  ClientStatement client{.place = source.place,
                         .name = source.name,
                         .oldest = std::max(guarantee.first, first_with_poll_interval),
                         .framework = std::string{kafka_streams},
                         .transactional = is_exactly_once,
                         .resends = lenient_handler(source.lines, "production") == nullptr,
                         .conduct = {is_exactly_once ? Conduct::Commit::with_work : Conduct::Commit::after_batch,
                                     streams_failure(source.lines)}};
  constexpr const char* failures[] = {"is restarted when a record throws", "passes over a record that throws",
                                      "sends a record that throws to a dead-letter topic"};
  statements.assume(fmt::format(
      "The Streams application of {} commits its input {}, {}, and {}.", source.place.file,
      is_exactly_once ? "in one transaction with its output" : "after its output",
      client.resends ? "makes an output again if it could not be sent" : "has a handler that drops what it cannot send",
      failures[static_cast<size_t>(client.conduct.failure)]));
  return client;
}

void add_streams_topics(Reading& reading, const Source& source) {
  const bool is_old = reading.options.java && *reading.options.java < first_with_brokers_replicas;
  const std::string id = known_value(source.lines, "application.id");
  reading.statements.assume(
      fmt::format("The Streams application of {} has changelog or repartition topics.", source.place.file));
  add_created_topic(reading.statements, source,
                    {(id.empty() ? "streams" : id) + "-changelog", "replication.factor",
                     is_old ? std::optional{1} : std::nullopt, "topic."});
  if (const Line* line = find_line(source.lines, "min.insync.replicas"))
    reading.statements.warn(line->place, "Kafka Streams ignores this: its topics take topic.min.insync.replicas");
}

void add_streams(Reading& reading, const Source& source) {
  Statements& statements = reading.statements;
  const Guarantee& guarantee = guarantee_of(statements, source.lines);
  const std::optional<Release> java = reading.options.java;
  if (java && (*java < guarantee.first || *java > guarantee.last)) {
    throw BadInput(find_line(source.lines, "processing.guarantee")->place,
                   fmt::format("Kafka Streams {} has no processing.guarantee={}", java->name(), guarantee.name));
  }
  const ClientStatement client = streams_client(statements, source);
  // The older spellings may be for a release that does not check this.
  if (guarantee.name == "exactly_once_v2") check_commit_interval(source.lines);
  add_streams_producer(statements, source, client);
  if (java && *java < first_with_producers_retries)
    imply(statements.producers.back(), {{"retries", client.transactional ? "2147483647" : "10"}});
  add_streams_consumer(statements, source, client);
  if (java && *java < first_with_poll_interval)
    imply(statements.consumers.back(), {{"max.poll.interval.ms", "2147483647"}});
  add_streams_topics(reading, source);
}

}  // namespace klamm::audit
