#include "audit/read/spring/stray_keys.h"

#include <fmt/core.h>

#include <algorithm>

#include "audit/read/spring/kafka_properties.h"
#include "protocol/settings/definitions.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

// The rest of a dotted name behind its first `count` parts.
std::string_view behind(std::string_view name, int count) {
  for (; count > 0; --count) name.remove_prefix(std::min(name.find('.'), name.size() - 1) + 1);
  return name;
}

// Also of a variable, in which an underscore may stand for a dash.
std::string run_together(std::string_view name) {
  std::string letters = uniform(name);
  std::erase(letters, '.');
  return letters;
}

void warn_of_invented(Statements& statements, std::string_view section, std::string_view key, const Place& place) {
  if (starts_with_any(run_together(key),
                      {"bootstrapservers", "clientid", "groupid", "keyserializer", "valueserializer", "keydeserializer",
                       "valuedeserializer", "ssl", "security", "properties", "transactionidprefix"}))
    return;
  std::string meant{nearest(key, named_keys_in(section), 2)};
  const protocol::Scope scope = section == "producer" ? protocol::Scope::producer : protocol::Scope::consumer;
  const auto settings = scenarios::words_of(protocol::definitions(scope), &protocol::Definition::name);
  if (const std::string_view setting = nearest(key, settings, 6); meant.empty() && !setting.empty())
    meant = fmt::format("properties.{}", setting);
  statements.warn(place, fmt::format("Spring Boot ignores {}, though the application's code may read it{}",
                                     in_quotes(fmt::format("{}.{}", section, key)),
                                     meant.empty() ? "" : fmt::format("; did you mean '{}.{}'?", section, meant)));
}

// Whether it is in one of Spring's own sections.
bool warn_if_springs(Statements& statements, const Line& line) {
  const std::string name = uniform(line.name);
  if (name.starts_with("spring.cloud.stream.")) {
    if (hides_setting(line.name, Among::any) && !contains_any(name, {".dlqproducerproperties.", ".rabbit."}))
      statements.warn(line.place, fmt::format("no binding to Kafka takes {}", in_quotes(behind(line.name, 3))));
    return true;
  }
  if (!name.starts_with("spring.kafka.")) return false;
  const std::string_view rest = behind(name, 2);
  const std::string_view section = rest.substr(0, rest.find('.'));
  if (is_listed(section, "producer consumer")) {
    if (section != rest) warn_of_invented(statements, section, behind(line.name, 3), line.place);
    return true;
  }
  if (!is_listed(section, "listener retry template streams"))
    return is_listed(section, "admin bootstrapservers clientid jaas properties security ssl");
  if (hides_setting(line.name, Among::any) && !name.ends_with(".ackmode"))
    statements.warn(line.place, fmt::format("Spring Boot ignores {}", in_quotes(behind(line.name, 2))));
  return true;
}

// What such a key has of Kafka is only the name of a logger, a meter or a guarded call.
bool is_of_another_library(std::string_view name) {
  return is_listed(name.substr(0, name.find('.')),
                   "logging management resilience4j hystrix otel springdoc springwolf sentry");
}

// They say when and how fast the code reads, or whether it does.
bool is_harmless_to_records(const std::string& name) {
  const std::string words = dotted(name);
  return contains_any(words, {"startup", "auto.start", "poll.timeout", "poll.duration", "idle", "health", "batch.size",
                              "disable", "count", "trusted", "observation", "monitor"});
}

}  // namespace

void report_stray_keys(Reading& reading, const SpringEnvironment& environment) {
  for (const char* prefix : {"spring.kafka", "spring.cloud.stream"}) environment.follow_placeholders(prefix);
  std::set<std::string_view> given;
  for (const Line& variable : reading.options.variables) given.insert(variable.name);
  Lines strays;
  for (const SpringEnvironment::Property& property : environment.unasked()) {
    const Line line = property.line->as(property.name);
    const bool is_variable = environment.layer_of(property).is_of_variables;
    const std::string name = uniform(line.name);
    if (warn_if_springs(reading.statements, line) || is_of_another_library(name)) continue;
    // What --env gives may be meant for another file.
    if (is_variable && given.contains(property.line->name) && !name.starts_with("spring.")) continue;
    strays.push_back(*property.line);
    const bool may_be_anything = is_variable || is_harmless_to_records(line.name) ||
                                 (name.starts_with("spring.") && !name.starts_with("spring.kafka."));
    if (may_be_anything ? hides_setting(line.name, Among::any) : is_misplaced(line, Among::any))
      reading.statements.doubt(line.place, misplaced_text(*property.line));
  }
  refuse_unsupported(strays, Markers::certain);
}

}  // namespace klamm::audit
