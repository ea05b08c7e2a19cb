// Kafka's settings in places where no reader takes them: behind a prefix, in another spelling, or inside a text.
#include <fmt/core.h>

#include <algorithm>

#include "audit/read/lines.h"
#include "protocol/settings/definitions.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

// Whatever stands before these, they are Kafka's.
constexpr std::string_view unmistakable =
    "acks enable.idempotence enable.auto.commit auto.offset.reset min.insync.replicas default.replication.factor "
    "offsets.topic.replication.factor unclean.leader.election.enable max.in.flight.requests.per.connection "
    "processing.guarantee";
// What other libraries and people call settings that matter.
constexpr std::string_view other_names =
    "ack ack.mode acknowledgements idempotence idempotent auto.commit autocommit offset.reset replicas replication "
    "replication.factor min.isr in.sync.replicas transactional.id transaction.id.prefix";
// A key with one of these says where, who or how many at once, not what becomes of a record.
constexpr std::string_view words_of_plumbing =
    "topic topics group id name names server servers host hosts port url uri address addresses bootstrap broker "
    "brokers serializer deserializer ssl sasl security jaas password username user secret key schema registry "
    "partition partitions concurrency threads logging log4j logger management metrics version enabled enable";
constexpr std::string_view words_of_conduct = "commit delivery guarantee semantics retry transaction sync async";

bool has_word(std::string_view name, std::string_view words) {
  return std::ranges::any_of(split(name, '.'), [&](std::string_view word) { return is_listed(word, words); });
}

bool is_modelled(std::string_view name) {
  using protocol::Scope;
  return std::ranges::any_of(
      std::array{Scope::producer, Scope::consumer, Scope::librdkafka, Scope::broker, Scope::topic},
      [&](Scope scope) { return protocol::find_definition(scope, name) != nullptr; });
}

// "c", "b.c" and "a.b.c", up to the length of the longest setting.
std::vector<std::string_view> endings_of(std::string_view name) {
  constexpr size_t most_words = 7;
  std::vector<std::string_view> endings;
  for (size_t at = name.size(); at-- > 0 && endings.size() < most_words;) {
    if (at == 0 || name[at - 1] == '.') endings.push_back(name.substr(at));
  }
  return endings;
}

bool is_number_or_flag(std::string_view value) {
  value = trim(value);
  if (value.starts_with('-')) value.remove_prefix(1);
  return !value.empty() &&
         (std::isdigit(static_cast<unsigned char>(value.front())) != 0 || is_listed(lower_case(value), "true false"));
}

}  // namespace

std::string dotted(std::string_view name) {
  std::string words;
  unsigned char last = '.';
  for (const unsigned char letter : name) {
    const bool starts_word = std::isalnum(last) == 0 || (std::isupper(letter) != 0 && std::islower(last) != 0);
    if (std::isalnum(letter) != 0 && starts_word && !words.empty()) words += '.';
    if (std::isalnum(letter) != 0) words += static_cast<char>(std::tolower(letter));
    last = letter;
  }
  return words;
}

bool matters(std::string_view setting) {
  return !contains_any(setting, {"flush.", "compression.", "fetch.", "batch.", "linger.", "buffer", "partitioner",
                                 "partitions", "segment.bytes", "reconnect.", "auto.create.topics"}) &&
         !is_listed(setting,
                    "max.poll.records max.request.size message.max.bytes max.message.bytes delete.topic.enable "
                    "group.initial.rebalance.delay.ms bootstrap.servers metadata.broker.list client.id group.id "
                    "client.rack log.dir log.dirs");
}

bool hides_setting(std::string_view name, Among among) {
  const std::string words = dotted(name);
  const bool is_kafkas = words.find("kafka") != std::string::npos ||
                         (among == Among::kafkas && has_word(words, "producer consumer topic topics broker"));
  return std::ranges::any_of(endings_of(words), [&](std::string_view ending) {
    if (is_listed(ending, unmistakable)) return true;
    const bool is_whole = ending.size() == words.size() &&
                          (among == Among::kafkas || (name == words && words.find('.') != std::string::npos));
    return (is_kafkas || is_whole) && (is_listed(ending, other_names) || (is_modelled(ending) && matters(ending)));
  });
}

bool is_misplaced(const Line& line, Among among) {
  if (hides_setting(line.name, among)) return true;
  const std::string words = dotted(line.name);
  if (words.find("kafka") == std::string::npos || has_word(words, words_of_plumbing)) return false;
  return std::ranges::none_of(endings_of(words), is_modelled) &&
         (is_number_or_flag(line.value) || has_word(words, words_of_conduct));
}

Lines names_within(std::string_view text, const Place& place) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
  Lines names;
  for (size_t at = text.find_first_of(letters); at != std::string_view::npos;) {
    const size_t end = std::min(text.find_first_not_of(letters, at), text.size());
    const size_t sign = text.find_first_not_of(" \t\"'\\]", end);
    const bool has_value = sign != std::string_view::npos && (text[sign] == '=' || text[sign] == ':');
    // ${NAME:default} asks for a value, and gives none.
    const bool is_placeholder = at >= 2 && text.substr(at - 2, 2) == "${";
    const std::string_view name = text.substr(at, end - at);
    if (has_value && !is_placeholder)
      names.push_back({std::string{name.substr(name.starts_with("-D") ? 2 : 0)}, "", place});
    at = text.find_first_of(letters, end);
  }
  return names;
}

std::string misplaced_text(const Line& line) {
  return fmt::format(
      "{} looks like a setting for Kafka, but Klamm cannot tell what takes it; give it under Kafka's "
      "own name, or {}",
      in_quotes(line.name), give_the_log);
}

void doubt_names(Statements& statements, const Lines& names) {
  refuse_unsupported(names, Markers::certain);
  for (const Line& line : names) {
    if (hides_setting(line.name, Among::any)) statements.doubt(line.place, misplaced_text(line));
  }
}

}  // namespace klamm::audit
