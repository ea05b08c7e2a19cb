// Takes settings as Kafka does, which is stricter than a scenario file: no units, no quotes, no `yes`.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "audit/read/lines.h"
#include "protocol/security/security.h"
#include "protocol/settings/definitions.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

using protocol::Definition;
using protocol::Scope;

// It has every choice, and the widest ranges. The release that is audited checks the values again.
constexpr protocol::Release most_lenient{3, 9};

bool is_id_or_address(const Definition& definition) {
  return definition.type == Definition::Type::text ||
         is_listed(definition.name, "bootstrap.servers metadata.broker.list log.dirs");
}

// No reader would expect these to bear on the fate of a record.
bool is_plumbing(std::string_view name) {
  return names_a_secret(name) ||
         contains_any(name, {"ssl", "sasl", "secur", "auth", "listener", "serializer", "schema.", ".id", "voters",
                             "process.roles", "zookeeper.connect", "metric", "config.providers", "advertised."});
}

// librdkafka's settings go by the name of their Java twin, if they have one.
std::string_view kafka_name(Scope scope, const Definition& definition) {
  if (scope != Scope::librdkafka) return definition.name;
  for (const Scope java : {Scope::producer, Scope::consumer}) {
    for (const Definition* twin : protocol::definitions(java)) {
      if (protocol::find_definition(scope, twin->name) == &definition) return twin->name;
    }
  }
  return definition.name;
}

[[noreturn]] void refuse_value(const Line& line, const std::string& cause) {
  std::string hint;
  if (line.value.find('#') != std::string::npos) hint = "; a remark after a value is part of the value";
  if (line.value.starts_with('"') || line.value.starts_with('\'')) hint = "; the quotes are part of the value";
  if (line.value.find("\u00a0") != std::string::npos) hint = "; it holds a non-breaking space";
  throw BadInput(line.place, cause + hint);
}

std::optional<int64_t> plain_integer(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional{number} : std::nullopt;
}

std::string checked_value(Scope scope, const Definition& definition, const Line& line) {
  const auto refuse = [&](std::string_view cause) {
    refuse_value(line, fmt::format("{}: {} {}", line.name, in_quotes(line.value), cause));
  };
  const std::string lowered = lower_case(line.value);
  if (definition.type == Definition::Type::flag) {
    if (lowered == "true" || (scope == Scope::librdkafka && is_listed(lowered, "t 1"))) return "true";
    if (lowered == "false" || (scope == Scope::librdkafka && is_listed(lowered, "f 0"))) return "false";
    refuse("is neither true nor false");
  }
  const std::optional<int64_t> number = plain_integer(line.value);
  if (definition.type == Definition::Type::integer && !number) refuse("is not a whole number of at most 64 bits");
  if (lowered.starts_with("by_duration:")) refuse("is not supported yet");
  std::string value = protocol::canonical_value(
      definition, most_lenient, definition.type == Definition::Type::integer ? std::to_string(*number) : line.value);
  constexpr std::string_view in_any_case =
      "group.protocol metadata.recovery.strategy share.acquire.mode group.consumer.migration.policy";
  const bool ignores_case = scope == Scope::librdkafka || is_listed(definition.name, in_any_case);
  if (!ignores_case && value != line.value && equal_ignoring_case(value, line.value))
    refuse(fmt::format("is refused by Kafka, which takes only '{}'", value));
  return value;
}

// A line that is no setting may be the rest of a secret, so its text is shown only if it reads like a setting's name.
void warn_of_unknown(Statements& statements, Scope scope, const Line& line) {
  const bool is_name = line.name.find('.') != std::string::npos && !line.value.empty() &&
                       line.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz.-_") == std::string::npos;
  std::string cause = protocol::explain_unknown_setting(scope, line.name);
  if (!is_name) {
    const size_t guess = cause.rfind("; did you mean");
    cause = "this line names no setting" + (guess == std::string::npos ? "" : cause.substr(guess));
  }
  statements.warn(line.place, (scope == Scope::librdkafka ? "librdkafka would refuse this, and Klamm leaves it out: "
                                                          : "Kafka ignores this: ") +
                                  cause);
}

// Klamm does not model these, and yet with such a value they decide what is kept.
bool is_unmodelled_risk(const Line& line) {
  const std::string_view value = trim(line.value);
  if (line.name.ends_with("message.format.version")) return value.starts_with("0.") && !value.starts_with("0.11");
  return (line.name == "offsets.commit.required.acks" && value != "-1") ||
         (line.name.ends_with("placement.constraints") && !value.empty());
}

void take(Statements& statements, Scope scope, const Definition& definition, const Line& line, Config& config) {
  if (!line.unknown.empty()) return warn_of_placeholder(statements, line);
  try {
    config[std::string{kafka_name(scope, definition)}] = {checked_value(scope, definition, line), line.place,
                                                          line.frame};
  } catch (const protocol::BadSetting& error) {
    const bool names_class =
        line.name == "group.remote.assignor" ||
        (scope != Scope::librdkafka && is_listed(line.name, "partitioner.class partition.assignment.strategy"));
    if (!names_class) refuse_value(line, error.what());
    statements.warn(line.place, fmt::format("Klamm does not model this {}, and uses the default", line.name));
  }
}

// Empty if no variable fills it in.
std::string variable_in(std::string_view placeholder) {
  if (!placeholder.starts_with('$') || names_a_secret(placeholder.substr(0, placeholder.find('}')))) return "";
  const std::string_view name =
      placeholder.starts_with("${") ? placeholder.substr(2, placeholder.size() - 3) : placeholder.substr(1);
  if (name.find_first_of(": ${") != std::string_view::npos) return "";
  return name.find_first_of(".-") == std::string_view::npos ? std::string{name} : variable_name(name);
}

}  // namespace

bool is_known(Scope scope, std::string_view name) {
  return protocol::find_definition(scope, name) != nullptr || protocol::is_unmodelled(scope, name);
}

Config config_of(Statements& statements, Scope scope, const Lines& lines) {
  std::map<std::string_view, const Line*> winners;
  for (const Line& line : lines) {
    if (const Definition* definition = protocol::find_definition(scope, line.name)) winners[definition->name] = &line;
  }
  Config config;
  for (const Line& line : lines) {
    const Definition* definition = protocol::find_definition(scope, line.name);
    if (definition == nullptr) {
      if (!protocol::is_unmodelled(scope, line.name)) {
        warn_of_unknown(statements, scope, line);
      } else if (is_unmodelled_risk(line)) {
        statements.doubt(line.place, fmt::format("Klamm does not model {}, which can decide what is kept", line.name));
      } else if (!is_plumbing(line.name)) {
        statements.unmodelled.insert(line.name);
      }
    } else if (protocol::is_setting_of_logins(line.name)) {
      // The audit's clients are Klamm's own, which never log in.
      if (!is_plumbing(line.name)) statements.unmodelled.insert(line.name);
    } else if (is_listed(line.name, "eligible.leader.replicas.version transaction.version")) {
      statements.warn(line.place,
                      fmt::format("Kafka ignores this: {} is a feature, which kafka-features sets", line.name));
    } else if (winners.at(definition->name) == &line && !is_id_or_address(*definition)) {
      Line trimmed = line;
      trimmed.value = trim(line.value);
      take(statements, scope, *definition, trimmed, config);
    }
  }
  return config;
}

ClusterStatement broker_of(Statements& statements, const Source& source) {
  const Lines& lines = source.lines;
  ClusterStatement cluster{.place = source.place, .config = config_of(statements, Scope::broker, lines)};
  if (find_line(lines, "zookeeper.connect") != nullptr) cluster.zookeeper = true;
  if (find_line(lines, "process.roles") != nullptr) cluster.zookeeper = false;
  // Of one time in several units, the finest wins.
  for (const std::string stem : {"log.retention.", "log.roll.", "log.roll.jitter."}) {
    std::string winner;
    for (const char* unit : {"ms", "minutes", "hours"}) {
      const auto found = cluster.config.find(stem + unit);
      if (found == cluster.config.end()) continue;
      if (winner.empty()) {
        winner = found->first;
        continue;
      }
      statements.warn(found->second.place, fmt::format("Kafka ignores this: {} beats {}", winner, found->first));
      cluster.config.erase(found);
    }
  }
  const Line* roles = find_line(lines, "process.roles");
  if (roles != nullptr && !roles->unknown.empty()) warn_of_placeholder(statements, *roles);
  const bool is_controller = roles != nullptr && contains_any(roles->value, {"controller"});
  const bool is_broker = !is_controller || contains_any(roles->value, {"broker"});
  cluster.nodes = {{cluster.config, source.add, is_broker, is_controller}};
  if (!is_broker) cluster.controller = std::exchange(cluster.config, {});
  return cluster;
}

const Line* find_line(const Lines& lines, std::string_view name) {
  const auto found = std::find_if(lines.rbegin(), lines.rend(), [&](const Line& line) { return line.name == name; });
  return found == lines.rend() || (trim(found->value).empty() && found->unknown.empty()) ? nullptr : &*found;
}

void warn_of_placeholder(Statements& statements, const Line& line) {
  const std::string cause = fmt::format("{} depends on {}, which is unknown", line.name, in_quotes(line.unknown));
  if (!matters(line.name)) {
    statements.warn(line.place, cause);
    return statements.assume(fmt::format("In {}, {}. Klamm takes its default.", line.place.file, cause));
  }
  const std::string variable = variable_in(line.unknown);
  if (variable.empty()) return statements.doubt(line.place, cause + "; render the file, or put the value in");
  statements.wanted.insert(variable);
  statements.doubt(line.place, fmt::format("{}; --env {}=VALUE{} decides it", cause, variable,
                                           contains_any(line.name, {"profile"}) ? " or --profile" : ""));
}

std::optional<int32_t> count_in(Statements& statements, const Line& line, int32_t least) {
  if (!line.unknown.empty()) {
    warn_of_placeholder(statements, line);
    return std::nullopt;
  }
  constexpr int32_t most = 1'000'000;
  const std::optional<int64_t> count = plain_integer(trim(line.value));
  if (!count || *count < least || *count > most) {
    refuse_value(line, fmt::format("{}: expected a number from {} to the limit of {}, not {}", line.name, least, most,
                                   in_quotes(line.value)));
  }
  return static_cast<int32_t>(*count);
}

void state_replicas(Statements& statements, const Line& line, TopicStatement& topic) {
  topic.replicas = trim(line.value) == "-1" ? std::nullopt : count_in(statements, line, 1);
  topic.keys["replicas"] = {std::string{topic.replicas ? trim(line.value) : "-1"}, line.place, line.frame};
}

// Confluent 7.x is Kafka 3.x, and 8.x is 4.x; 6.0 is 2.6, and 5.x is 2.x.
std::string kafka_of_confluent(const std::string& version) {
  int major_number = 0;
  int minor_number = 0;
  const auto [dot, error] = std::from_chars(version.data(), version.data() + version.size(), major_number);
  if (error != std::errc{} || *dot != '.' || major_number < 4 || major_number > 9) return "Confluent " + version;
  std::from_chars(dot + 1, version.data() + version.size(), minor_number);
  if (major_number == 6) return fmt::format("2.{}", int64_t{minor_number} + 6);
  return fmt::format("{}.{}", major_number - (major_number > 6 ? 4 : 3), minor_number);
}

std::optional<protocol::Release> release_in(Statements& statements, const Place& place, std::string_view version) {
  const std::string_view number = version.substr(0, version.find_first_not_of("0123456789."));
  std::optional<protocol::Release> release = protocol::find_release(number);
  if (!release) release = protocol::find_release(number.substr(0, number.rfind('.')));
  if (!release) statements.warn(place, fmt::format("{} names no release that Klamm knows", in_quotes(version)));
  return release;
}

}  // namespace klamm::audit
