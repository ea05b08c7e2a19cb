// Tells a Quarkus or MicroProfile application, and has its channels and its Kafka Streams read.
#include <fmt/core.h>

#include <algorithm>

#include "audit/read/frameworks/frameworks.h"
#include "audit/read/frameworks/microprofile_config.h"
#include "audit/read/frameworks/parts.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

// What the keys of an application say of its framework.
struct Signs {
  bool of_microprofile = false;
  bool hint_at_microprofile = false;  // though another framework could have such a key
  bool of_spring = false;
  bool of_spring_kafka = false;

  void add(const Lines& lines) {
    for (const Line& line : lines) {
      const std::string_view key = without_profiles(line.name);
      const std::string start = variable_name(key.substr(0, 16));
      of_microprofile = of_microprofile || starts_with_any(start, {"QUARKUS_", "MP_MESSAGING_"});
      hint_at_microprofile = hint_at_microprofile || key.starts_with("kafka-streams.") ||
                             (key.size() < line.name.size() && key.starts_with("kafka."));
      of_spring = of_spring || start.starts_with("SPRING_");
      of_spring_kafka = of_spring_kafka || starts_with_any(start, {"SPRING_KAFKA_", "SPRING_CLOUD_"});
    }
  }

  void add(const Text& text) try {
    hint_at_microprofile = hint_at_microprofile || text.file_name().starts_with("microprofile-config");
    for (const Lines& lines : text.documents()) add(lines);
  } catch (const BadInput&) {
    // Its reader says what is wrong with it.
    return;
  }
};

bool is_for_channels_or_streams(std::string_view key) {
  return starts_with_any(key, {"mp.messaging.", "kafka.", "kafka-streams.", "quarkus.kafka-streams."});
}

// A key of YAML that has a dot becomes one name in quotes, which nothing asks for. Only a channel may have such a name.
std::optional<Line> warn_of_quoted_keys(Statements& statements, const MicroProfileConfig& config) {
  std::optional<Line> first;
  for (const std::string& key : config.keys()) {
    std::string bare = key;
    std::erase(bare, '"');
    const bool names_channel = starts_with_any(key, {"mp.messaging.incoming.\"", "mp.messaging.outgoing.\""});
    if (key.size() - bare.size() <= (names_channel ? 2 : 0) || !is_for_channels_or_streams(without_profiles(bare)))
      continue;
    const std::optional<Line> line = config.find(key);
    if (!line) continue;
    statements.warn(line->place, "SmallRye Config ignores this: in YAML, each part of a name needs a level of its own");
    if (!first) first = line;
  }
  return first;
}

// `shared` is kafka.*, which Quarkus gives Streams as well.
bool add_quarkus_streams(Reading& reading, const MicroProfileApplication& application, const Lines& shared) {
  const MicroProfileConfig& config = application.config;
  // Quarkus looks for this prefix among the names, and no variable has a dash.
  const Lines own = overlaid(config.behind("quarkus.kafka-streams."), config.behind("kafka-streams.", false));
  if (own.empty()) return false;
  Source source{own.front().place, "", overlaid(shared, own), config.notation("kafka-streams.", application.place)};
  if (const std::optional<Line> id = config.find("quarkus.kafka-streams.application-id"))
    source.lines.push_back(id->as("application.id"));
  add_streams(reading, source);
  return true;
}

// The code may hand any other key to a client of its own, unless that key only fills in an expression. Of the variables
// only the container's own are looked at: those of --env and .env may be meant for other files.
void doubt_other_keys(Statements& statements, const MicroProfileConfig& config, std::span<const Line> variables,
                      bool has_streams) {
  std::vector<std::string> names{config.keys().begin(), config.keys().end()};
  for (const Line& variable : variables) {
    if (config.variables().contains(variable.name)) names.push_back(variable.name);
  }
  Lines others;
  for (const std::string& name : names) {
    const std::string words = dotted(name);
    const std::string rest = words.starts_with("kafka.") ? words.substr(words.find('.') + 1) : "";
    const bool is_of_streams = starts_with_any(rest, {"producer.", "consumer.", "main.consumer."}) ||
                               is_listed(rest, "processing.guarantee replication.factor");
    const bool is_taken = starts_with_any(words, {"mp.messaging.", "quarkus."}) || name.starts_with("kafka-streams.") ||
                          is_known(protocol::Scope::producer, rest) || is_known(protocol::Scope::consumer, rest) ||
                          (has_streams && is_of_streams);
    if (is_taken || contains_any(name, {"\""}) || config.is_referred_to(name)) continue;
    if (const std::optional<Line> line = config.find(name)) others.push_back(*line);
  }
  doubt_names(statements, others);
}

}  // namespace

bool is_microprofile(const Application& application) {
  Signs signs;
  for (const auto* texts : {&application.files, &application.mounted}) {
    for (const Text* text : *texts) signs.add(*text);
  }
  // The variables of --env go to every application.
  if (signs.of_spring && !signs.of_microprofile) return false;
  if (signs.of_microprofile || signs.hint_at_microprofile) return !signs.of_spring_kafka;
  signs.add(application.variables);
  return (signs.of_microprofile || contains_any(application.command, {"-Dquarkus.", "-Dmp.messaging."})) &&
         !signs.of_spring;
}

bool read_microprofile(Reading& reading, const Application& application) {
  Statements& statements = reading.statements;
  for (const Text* text : application.files) refuse_unsupported(text->source().lines, Markers::certain);
  MicroProfileApplication loaded{.place = application.place};
  if (!load_microprofile(reading, application, loaded)) return false;
  const MicroProfileConfig& config = loaded.config;
  const std::optional<Line> quoted = warn_of_quoted_keys(statements, config);
  const Lines shared = config.behind("kafka.");
  const bool has_streams = add_quarkus_streams(reading, loaded, shared);
  const bool has_clients =
      add_channels(statements, loaded, shared) || has_streams || add_unnamed_clients(statements, loaded, shared);
  const size_t own_variables = application.variables.size() - reading.options.variables.size();
  doubt_other_keys(statements, config, std::span{application.variables}.first(own_variables), has_streams);
  if (!has_clients && quoted) {
    throw BadInput(quoted->place,
                   "SmallRye Config would find no setting for Kafka here: in YAML, each part of a name "
                   "needs a level of its own");
  }
  return has_clients;
}

}  // namespace klamm::audit
