// Tells from its names whom a list of settings is for: a broker, a topic, or the clients of Java or librdkafka.
#include <fmt/core.h>

#include <algorithm>

#include "audit/read/lines.h"
#include "protocol/settings/definitions.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

using Library = ClientStatement::Library;
using protocol::Scope;

// The tables take all of `sasl.` and `ssl.` for either library, but each has names of its own there.
bool is_security_of_java(std::string_view name) {
  return starts_with_any(name, {"sasl.jaas.", "sasl.login.", "sasl.client.", "ssl.truststore."});
}

bool is_security_of_librdkafka(std::string_view name) {
  return starts_with_any(name, {"sasl.username", "sasl.password", "sasl.mechanisms", "ssl.ca.", "ssl.certificate."});
}

bool is_for_java(std::string_view name) {
  return (is_known(Scope::producer, name) || is_known(Scope::consumer, name)) && !is_security_of_librdkafka(name);
}

// librdkafka's tools let a topic's setting be written with this in front.
std::string without_topic_prefix(const std::string& name) {
  constexpr std::string_view prefix = "topic.";
  const bool has_prefix = name.starts_with(prefix) && !is_known(Scope::librdkafka, name) &&
                          is_known(Scope::librdkafka, name.substr(prefix.size()));
  return has_prefix ? name.substr(prefix.size()) : name;
}

bool is_for_librdkafka(const std::string& name) {
  return is_known(Scope::librdkafka, without_topic_prefix(name)) && !is_security_of_java(name) &&
         (!name.starts_with("log.") || !is_known(Scope::broker, name));
}

enum class Role : uint8_t { producer, consumer, either };

Role role_of(Library library, const std::string& name) {
  if (library == Library::librdkafka) {
    if (starts_with_any(name, {"request.", "message.send.", "message.timeout.", "queue.buffering.", "batch.", "sticky.",
                               "partitioner", "compression.", "max.in.flight", "enable.gapless.", "delivery."})) {
      return Role::producer;
    }
    if (starts_with_any(name, {"fetch.", "queued.", "enable.auto.", "enable.partition.", "auto.commit.", "offset."}))
      return Role::consumer;
  }
  const bool of_producer = is_known(Scope::producer, name);
  if (of_producer == is_known(Scope::consumer, name)) return Role::either;
  return of_producer ? Role::producer : Role::consumer;
}

// `is_taken` tells the lines that the file's role has a use for. A broker ignores the rest, and so does a Java client
// any setting of another role, once a name shows for sure which of them reads the file. But a client's program may not.
void doubt_the_rest(Statements& statements, const Lines& lines, const std::function<bool(const std::string&)>& is_taken,
                    std::string_view sure_names) {
  const bool is_sure = std::ranges::any_of(lines, [&](const Line& line) { return is_listed(line.name, sure_names); });
  for (const Line& line : lines) {
    if (is_taken(line.name)) continue;
    const bool is_of_a_role = is_for_java(line.name) || is_known(Scope::librdkafka, line.name) ||
                              is_known(Scope::broker, line.name) || is_known(Scope::topic, line.name);
    if (!is_of_a_role) {
      if (is_misplaced(line, Among::kafkas)) statements.doubt(line.place, misplaced_text(line));
      doubt_names(statements, names_within(line.value, line.place));
    } else if (!is_sure && hides_setting(line.name, Among::kafkas)) {
      statements.doubt(line.place,
                       fmt::format("{} is not for the same program as the other lines; give each its own file",
                                   in_quotes(line.name)));
    }
  }
}

// Only the last value of a name counts, which is wrong if [sections] give each to another client.
void doubt_sections(Statements& statements, const Lines& lines) {
  std::map<std::string_view, const Line*> sections;
  const Line* section = nullptr;
  for (const Line& line : lines) {
    if (line.name.starts_with('[') && line.name.ends_with(']')) section = &line;
    if (sections.emplace(line.name, section).first->second != section && hides_setting(line.name, Among::kafkas))
      statements.doubt(line.place, "Klamm does not tell the sections of an INI file apart; give each its own file");
  }
}

// No client has this setting, but many programs keep it in their client's file, for the topics that they create.
void take_topic_of_client(Statements& statements, Lines& lines) {
  const Line* replicas = find_line(lines, "replication.factor");
  if (replicas == nullptr) return;
  TopicStatement topic{.place = replicas->place, .name = "created"};
  state_replicas(statements, *replicas, topic);
  statements.assume(
      fmt::format("The program of {} creates its topics with that file's replication.factor.", topic.place.file));
  statements.topics.push_back(std::move(topic));
  std::erase_if(lines, [](const Line& line) { return is_listed(line.name, "replication.factor num.partitions"); });
}

}  // namespace

void add_clients(Statements& statements, ClientStatement client, const Lines& common, std::optional<Lines> producer,
                 std::optional<Lines> consumer) {
  Lines for_producer;
  Lines for_consumer;
  for (const Line& line : common) {
    const Role role = role_of(client.library, line.name);
    if (role != Role::consumer) for_producer.push_back(line);
    if (role != Role::producer) for_consumer.push_back(line);
    if (role == Role::producer && !producer) producer.emplace();
    if (role == Role::consumer && !consumer) consumer.emplace();
  }
  if (!producer && !consumer) producer = consumer = Lines{};
  if (producer) {
    for_producer.insert(for_producer.end(), producer->begin(), producer->end());
    add_producer(statements, client, for_producer);
  }
  if (!consumer) return;
  // A name that neither client knows gets one warning.
  if (producer && client.library == Library::java)
    std::erase_if(for_consumer, [](const Line& line) { return !is_known(Scope::consumer, line.name); });
  for_consumer.insert(for_consumer.end(), consumer->begin(), consumer->end());
  add_consumer(statements, std::move(client), for_consumer);
}

ClientStatement& add_producer(Statements& statements, ClientStatement client, const Lines& lines) {
  client.config = config_of(statements, client.library == Library::java ? Scope::producer : Scope::librdkafka, lines);
  client.transactional = client.transactional || find_line(lines, "transactional.id") != nullptr;
  return statements.producers.emplace_back(std::move(client));
}

ClientStatement& add_consumer(Statements& statements, ClientStatement client, const Lines& lines) {
  client.config = config_of(statements, client.library == Library::java ? Scope::consumer : Scope::librdkafka, lines);
  client.transactional = false;
  client.static_member = client.static_member || find_line(lines, "group.instance.id") != nullptr;
  return statements.consumers.emplace_back(std::move(client));
}

bool read_properties(Statements& statements, const Text& text, Source source, const ReadOptions& options) {
  Lines& lines = source.lines;
  int64_t java = 0;
  int64_t librdkafka = 0;
  int64_t broker = 0;
  int64_t topic = 0;
  bool is_of_kafka = false;
  for (const Line& line : lines) {
    const bool known[] = {is_for_java(line.name), is_for_librdkafka(line.name), is_known(Scope::broker, line.name),
                          is_known(Scope::topic, line.name)};
    java += known[0];
    librdkafka += known[1];
    broker += known[2];
    topic += known[3];
    // Any program may have a `port` or a `debug`.
    is_of_kafka =
        is_of_kafka || protocol::find_definition(Scope::producer, line.name) != nullptr ||
        (std::count(std::begin(known), std::end(known), true) > 0 && line.name.find('.') != std::string::npos &&
         !starts_with_any(line.name, {"ssl.", "https.", "log.level", "log.file"}));
  }
  if (!is_of_kafka) return false;

  const Place place = source.place;
  const int64_t best = std::max({java, librdkafka, broker, topic});
  const bool is_librdkafka = librdkafka == best && (options.librdkafka || (java < best && broker < best));
  if (text.has_bom() && !text.is_yaml() && !is_librdkafka && lines.front().place.line == 1) {
    statements.warn(lines.front().place, "Java ignores this line, as the file begins with a byte order mark");
    lines.erase(lines.begin());
  }
  doubt_sections(statements, lines);
  if (is_librdkafka || java == best) take_topic_of_client(statements, lines);
  if (is_librdkafka) {
    for (Line& line : lines) line.name = without_topic_prefix(line.name);
    doubt_the_rest(statements, lines, is_for_librdkafka, "");
    add_clients(statements, {.place = place, .library = Library::librdkafka, .add = source.add}, lines, {}, {});
  } else if (java == best) {
    doubt_the_rest(statements, lines, is_for_java,
                   "key.serializer value.serializer key.deserializer value.deserializer");
    add_clients(statements, {.place = place, .add = source.add}, lines, {}, {});
  } else if (broker == best) {
    doubt_the_rest(
        statements, lines, [](const std::string& name) { return is_known(Scope::broker, name); },
        "process.roles node.id broker.id listeners log.dirs");
    statements.clusters.push_back(broker_of(statements, source));
  } else {
    doubt_the_rest(statements, lines, [](const std::string& name) { return is_known(Scope::topic, name); }, "");
    statements.topics.push_back({.place = place,
                                 .name = text.path().stem().string(),
                                 .config = config_of(statements, Scope::topic, lines),
                                 .add = source.add});
  }
  return true;
}

}  // namespace klamm::audit
