// How Spring Boot turns the keys under spring.kafka into the settings of clients.
#pragma once

#include "audit/read/spring/environment.h"

namespace klamm::audit {

// In Kafka's names, weakest first. A client's own lines lie over `common`.
struct KafkaProperties {
  Lines common;
  Lines producer;
  Lines consumer;
  Lines streams;

  [[nodiscard]] Lines of_producer() const;
  [[nodiscard]] Lines of_consumer(Statements& statements) const;
};

[[nodiscard]] KafkaProperties kafka_properties(Statements& statements, const SpringEnvironment& environment);

// Of a map that goes to Kafka, without the options that Spring's own serializers take from it.
[[nodiscard]] Lines settings_under(const SpringEnvironment& environment, const std::string& prefix);
// Those that a client of this kind has.
[[nodiscard]] Lines known_to(protocol::Scope scope, Lines lines);
// Adds the line, if there is one, as that setting.
void add_as(Lines& lines, const std::optional<Line>& line, const std::string& setting);

// The keys in a section, such as "producer", that stand for a setting.
[[nodiscard]] std::vector<std::string_view> named_keys_in(std::string_view section);
// "spring.kafka.producer.acks" of acks, and "spring.kafka.producer.properties.linger.ms" of linger.ms.
[[nodiscard]] std::string key_in(std::string_view section, std::string_view setting);
// Adds a setting under the key that `key_of` gives. A file cannot overrule such of `lines` as are in no file.
[[nodiscard]] Notation spring_notation(const SpringEnvironment& environment, const Lines& lines,
                                       const std::function<std::string(std::string_view setting)>& key_of);

}  // namespace klamm::audit
