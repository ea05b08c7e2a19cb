#include "audit/read/spring/kafka_properties.h"

#include <fmt/core.h>

#include <algorithm>

#include "audit/read/frameworks/parts.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

using protocol::Scope;

enum class Conversion : uint8_t { none, flag, size, duration, isolation };

struct NamedKey {
  std::string_view section;
  std::string_view key;
  std::string_view setting;
  Conversion conversion = Conversion::none;
};

constexpr NamedKey named_keys[] = {
    {"producer", "acks", "acks"},
    {"producer", "retries", "retries"},
    {"producer", "batch-size", "batch.size", Conversion::size},
    {"producer", "buffer-memory", "buffer.memory", Conversion::size},
    {"producer", "compression-type", "compression.type"},
    {"consumer", "enable-auto-commit", "enable.auto.commit", Conversion::flag},
    {"consumer", "auto-offset-reset", "auto.offset.reset"},
    {"consumer", "isolation-level", "isolation.level", Conversion::isolation},
    {"consumer", "max-poll-records", "max.poll.records"},
    {"consumer", "fetch-min-size", "fetch.min.bytes", Conversion::size},
    {"consumer", "auto-commit-interval", "auto.commit.interval.ms", Conversion::duration},
    {"consumer", "heartbeat-interval", "heartbeat.interval.ms", Conversion::duration},
    {"consumer", "fetch-max-wait", "fetch.max.wait.ms", Conversion::duration},
    {"consumer", "max-poll-interval", "max.poll.interval.ms", Conversion::duration},
    {"streams", "application-id", "application.id"},
    {"streams", "replication-factor", "replication.factor"},
};

// As Kafka takes it.
std::string converted(Statements& statements, Conversion conversion, const Line& line) {
  std::string text = lower_case(line.value);
  switch (conversion) {
    case Conversion::flag: return flag_in(statements, line) ? "true" : "false";
    case Conversion::isolation: return choice_in(statements, line, "read_committed read_uncommitted");
    case Conversion::size:
      // Spring's KB is 1024 bytes.
      if (text.size() > 2 && text.ends_with('b') && has_unit(text.substr(0, text.size() - 1)))
        text.insert(text.size() - 1, "i");
      return std::to_string(parse_size(text));
    case Conversion::duration:
      if (!has_unit(text)) break;
      if (text.starts_with('p')) std::erase_if(text, [](char letter) { return letter == 'p' || letter == 't'; });
      return std::to_string(std::chrono::floor<std::chrono::milliseconds>(parse_duration(text)).count());
    case Conversion::none: break;
  }
  return line.value;
}

Lines section_of(Statements& statements, const SpringEnvironment& environment, std::string_view section) {
  Lines lines;
  for (const NamedKey& named : named_keys) {
    if (named.section != section) continue;
    std::optional<Line> line = environment.find(fmt::format("spring.kafka.{}.{}", section, named.key));
    try {
      if (line && line->unknown.empty()) line->value = converted(statements, named.conversion, *line);
    } catch (const BadValue& error) {
      throw BadInput(line->place, fmt::format("{}: {}", named.key, error.what()));
    }
    add_as(lines, line, std::string{named.setting});
  }
  return overlaid(std::move(lines), settings_under(environment, fmt::format("spring.kafka.{}.properties", section)));
}

}  // namespace

Lines KafkaProperties::of_producer() const {
  Lines lines = common;
  // A name that neither client knows stays, for its warning.
  std::erase_if(lines, [](const Line& line) {
    return !is_known(Scope::producer, line.name) && is_known(Scope::consumer, line.name);
  });
  return overlaid(std::move(lines), producer);
}

Lines KafkaProperties::of_consumer(Statements& statements) const {
  Lines lines = known_to(Scope::consumer, common);
  std::erase_if(lines, [&](const Line& line) {
    if (line.name != "isolation.level") return false;
    statements.warn(line.place, "this has no effect, as consumer.isolation-level always has a value");
    return true;
  });
  return overlaid(std::move(lines), consumer);
}

KafkaProperties kafka_properties(Statements& statements, const SpringEnvironment& environment) {
  return {settings_under(environment, "spring.kafka.properties"), section_of(statements, environment, "producer"),
          section_of(statements, environment, "consumer"), section_of(statements, environment, "streams")};
}

Lines settings_under(const SpringEnvironment& environment, const std::string& prefix) {
  Lines lines = environment.entries(prefix);
  std::erase_if(lines, [](const Line& line) { return line.name.starts_with("spring."); });
  return lines;
}

Lines known_to(Scope scope, Lines lines) {
  std::erase_if(lines, [&](const Line& line) { return !is_known(scope, line.name); });
  return lines;
}

void add_as(Lines& lines, const std::optional<Line>& line, const std::string& setting) {
  if (line) lines.push_back(line->as(setting));
}

std::vector<std::string_view> named_keys_in(std::string_view section) {
  std::vector<std::string_view> keys;
  for (const NamedKey& named : named_keys) {
    if (named.section == section) keys.push_back(named.key);
  }
  return keys;
}

std::string key_in(std::string_view section, std::string_view setting) {
  for (const NamedKey& named : named_keys) {
    if (named.section == section && named.setting == setting)
      return fmt::format("spring.kafka.{}.{}", section, named.key);
  }
  return fmt::format("spring.kafka.{}.properties.{}", section, setting);
}

Notation spring_notation(const SpringEnvironment& environment, const Lines& lines,
                         const std::function<std::string(std::string_view setting)>& key_of) {
  std::map<std::string, Place, std::less<>> in_no_file;
  for (const Line& line : lines) {
    if (line.frame.before.empty()) in_no_file[line.name] = line.place;
  }
  return [in_no_file, key_of, add = environment.notation_near(key_of("any"))](std::string_view setting,
                                                                              std::string_view value) {
    const auto stated = in_no_file.find(setting);
    return (stated == in_no_file.end() ? add : notation_elsewhere(stated->second))(key_of(setting), value);
  };
}

}  // namespace klamm::audit
