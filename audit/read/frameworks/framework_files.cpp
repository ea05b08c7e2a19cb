// Tells the files of Streams, Connect and MirrorMaker from those of brokers and plain clients.
#include <fmt/core.h>

#include <algorithm>

#include "audit/read/frameworks/frameworks.h"
#include "audit/read/frameworks/microprofile_config.h"
#include "audit/read/frameworks/parts.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

constexpr std::string_view only_of_brokers = "process.roles node.id broker.id log.dirs log.dir";
constexpr std::string_view only_of_workers =
    "offset.storage.topic config.storage.topic status.storage.topic offset.storage.file.filename "
    "offset.storage.replication.factor config.storage.replication.factor status.storage.replication.factor "
    "offset.flush.interval.ms exactly.once.source.support connector.client.config.override.policy";
constexpr std::string_view only_of_streams =
    "processing.guarantee num.stream.threads num.standby.replicas default.key.serde default.value.serde "
    "default.timestamp.extractor cache.max.bytes.buffering statestore.cache.max.bytes topology.optimization "
    "default.deserialization.exception.handler deserialization.exception.handler processing.exception.handler "
    "default.production.exception.handler production.exception.handler";
// These tell Streams only beside application.id.
constexpr std::string_view usual_in_streams = "replication.factor commit.interval.ms state.dir key.serde value.serde";
// Streams sets these itself. Serializers tell nothing: such a file often serves a producer beside it.
constexpr std::string_view of_plain_consumers = "key.deserializer value.deserializer group.id";

bool has_any_of(const Lines& lines, std::string_view names) {
  return std::ranges::any_of(lines, [&](const Line& line) { return is_listed(line.name, names); });
}

bool is_of_a_client(std::string_view name) {
  return is_known(protocol::Scope::producer, name) || is_known(protocol::Scope::consumer, name);
}

bool has_streams_prefix(std::string_view name) {
  return starts_with_any(
             name, {"producer.", "consumer.", "main.consumer.", "restore.consumer.", "global.consumer.", "admin."}) ||
         (name.starts_with("topic.") && is_known(protocol::Scope::topic, name.substr(name.find('.') + 1)));
}

bool is_streams_file(const Text& text, const Lines& lines) {
  if (has_any_of(lines, only_of_streams)) return true;
  if (!has_any_of(lines, "application.id")) return false;
  const bool is_about_kafka = std::ranges::any_of(lines, [](const Line& line) {
    const std::string_view rest = std::string_view{line.name}.substr(line.name.find('.') + 1);
    return (is_of_a_client(line.name) && !starts_with_any(line.name, {"ssl.", "client.id"})) ||
           line.name == "replication.factor" || (has_streams_prefix(line.name) && is_of_a_client(rest));
  });
  return is_about_kafka &&
         (has_any_of(lines, usual_in_streams) || contains_any(lower_case(text.file_name()), {"streams"}) ||
          !has_any_of(lines, of_plain_consumers));
}

bool is_mirror_file(const Lines& lines) {
  const bool has_clusters = has_any_of(lines, "clusters");
  return std::ranges::any_of(lines, [&](const Line& line) {
    const bool is_of_flow =
        contains_any(line.name, {"->"}) && (line.name.ends_with(".enabled") || line.name.ends_with(".topics"));
    return is_of_flow || (has_clusters && line.name.ends_with(".bootstrap.servers"));
  });
}

bool is_worker_file(const Lines& lines) {
  return has_any_of(lines, only_of_workers) ||
         (has_any_of(lines, "key.converter value.converter plugin.path") && has_any_of(lines, "bootstrap.servers"));
}

// Whether the line gives the replicas of a topic that the file names, as `input.topic.replication.factor` does beside
// `input.topic.name`. If so, the topic is added.
bool add_topic_of_code(Statements& statements, const Source& source, const Line& line,
                       const std::map<std::string_view, const Line*>& by_name) {
  constexpr std::string_view ending = "replication.factor";
  if (!line.name.ends_with(fmt::format(".topic.{}", ending))) return false;
  const auto name = by_name.find(line.name.substr(0, line.name.size() - ending.size()) + "name");
  if (name == by_name.end()) return false;
  const std::string known = known_value({*name->second}, name->first);
  statements.assume(fmt::format("The code creates the topics that {} gives a name and replicas.", source.place.file));
  add_created_topic(statements, {line.place, "", {line}, source.add},
                    {.name = known.empty() ? line.name : known, .replicas_key = line.name, .is_internal = false});
  return true;
}

// The application's code may hand Kafka anything else in the file.
void read_beside_streams(Statements& statements, const Source& source) {
  std::map<std::string_view, const Line*> by_name;
  for (const Line& line : source.lines) by_name[line.name] = &line;
  for (const auto& [name, line] : by_name) {
    const bool is_taken = is_of_a_client(name) || has_streams_prefix(name) || is_listed(name, only_of_streams) ||
                          is_listed(name, usual_in_streams) || name == "min.insync.replicas" ||
                          add_topic_of_code(statements, source, *line, by_name);
    if (!is_taken && is_misplaced(*line, Among::kafkas)) statements.doubt(line->place, misplaced_text(*line));
  }
}

// A connector as the REST API takes or gives it.
struct PostedConnector {
  const Node* wrapper;
  const Node* config;
};

bool collect_connector(const Node& node, std::vector<PostedConnector>& found, bool may_be_bare) {
  const Node* info = find_path(node, {"info"});
  const Node* wrapper = info != nullptr ? info : &node;
  const Node* config = find_path(*wrapper, {"config"});
  if (config == nullptr || !config->is_map()) config = may_be_bare ? wrapper : nullptr;
  if (config == nullptr || find_path(*config, {"connector.class"}) == nullptr) return false;
  found.push_back({wrapper, config});
  return true;
}

// Whether it holds nothing else: one, a list of them, or such under names.
bool collect_connectors(const Node& node, std::vector<PostedConnector>& found, bool is_top = true) {
  if (collect_connector(node, found, is_top)) return true;
  return !node.items.empty() && (is_top || node.is_list()) && std::ranges::all_of(node.items, [&](const Node& item) {
    return node.is_list() ? collect_connector(item, found, true) : collect_connectors(item, found, false);
  });
}

bool read_posted_connectors(Reading& reading, const Text& text, const Lines& filled) {
  std::vector<PostedConnector> posted;
  const auto holds_connectors = [&](const Node& document) { return collect_connectors(document, posted); };
  if (!std::ranges::all_of(text.nodes(), holds_connectors) || posted.empty()) return false;
  std::map<std::pair<int, int>, const Line*> by_place;
  for (const Line& line : filled) by_place[{line.place.line, line.place.column}] = &line;
  for (const auto& [wrapper, config] : posted) {
    Source connector{.place = wrapper->place(), .add = notation_under(*config)};
    Lines lines = flattened(*config);
    if (const std::optional<Line> name = line_at(*wrapper, {"name"})) lines.push_back(*name);
    for (const Line& line : lines) {
      const auto own = text.has_exact_places() ? by_place.find({line.place.line, line.place.column}) : by_place.end();
      connector.lines.push_back(own == by_place.end() ? filled_in(line, reading.options.variables)
                                                      : own->second->as(line.name));
    }
    reading.connectors.push_back(std::move(connector));
  }
  return true;
}

Source as_java_loads_it(Statements& statements, const Text& text, Source source) {
  if (text.has_bom() && !text.is_yaml() && source.lines.front().place.line == 1) {
    statements.warn(source.lines.front().place, "Java ignores this line, as the file begins with a byte order mark");
    source.lines.erase(source.lines.begin());
  }
  return source;
}

}  // namespace

bool read_framework(Reading& reading, const Text& text, const Source& source) {
  if (is_built_with_quarkus(reading, text))
    return read_microprofile(reading,
                             {.place = text.place(), .files = {&text}, .variables = reading.options.variables});
  const Lines& lines = source.lines;
  const auto loaded = [&] { return as_java_loads_it(reading.statements, text, source); };
  const Line* connector = find_line(lines, "connector.class");
  if (connector != nullptr && has_any_of(lines, "offset.storage offset.storage.file.filename"))
    refuse_form(connector->place, "Debezium's embedded engine", give_the_log);
  if (read_posted_connectors(reading, text, lines)) return true;
  if (connector != nullptr) {
    reading.connectors.push_back(loaded());
  } else if (is_mirror_file(lines)) {
    add_mirror_maker(reading, loaded());
  } else if (has_any_of(lines, only_of_brokers) || !(is_worker_file(lines) || is_streams_file(text, lines))) {
    return false;
  } else if (is_worker_file(lines)) {
    reading.connect_workers.push_back(loaded());
  } else {
    refuse_unsupported(lines, Markers::all);
    read_beside_streams(reading.statements, source);
    add_streams(reading, loaded());
  }
  return true;
}

}  // namespace klamm::audit
