// MirrorMaker 2. MirrorMakerConfig makes a worker and three connectors for each flow, out of the settings with no
// prefix, with a cluster's and with the flow's.
#include <fmt/core.h>

#include <algorithm>

#include "audit/read/frameworks/connect.h"
#include "audit/read/frameworks/frameworks.h"
#include "protocol/settings/definitions.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

constexpr size_t most_clusters = 16;
constexpr protocol::Release first_mirror_maker{2, 4, 0};
// Of the settings with no prefix, a connector gets only those that it declares. These are the ones that Klamm reads.
constexpr std::string_view shared_by_flows =
    "enabled replication.factor errors.tolerance emit.heartbeats.enabled emit.checkpoints.enabled "
    "emit.offset-syncs.enabled heartbeats.topic.replication.factor checkpoints.topic.replication.factor "
    "offset-syncs.topic.replication.factor";

bool is_about_storage(std::string_view name) {
  return starts_with_any(name, {"offset.storage.", "config.storage.", "status.storage."});
}

Lines lines_where(const Lines& lines, const std::function<bool(std::string_view name)>& is_wanted) {
  Lines found;
  std::ranges::copy_if(lines, std::back_inserter(found), [&](const Line& line) { return is_wanted(line.name); });
  return found;
}

// Here the settings with no prefix beat the cluster's.
Source worker_of_flow(const Source& file, std::string_view to) {
  Source worker = part_behind(file, fmt::format("{}.", to));
  worker.lines = overlaid(std::move(worker.lines), lines_where(file.lines, is_about_storage));
  return worker;
}

Source connector_of_flow(const Source& file, std::string_view from, std::string_view to) {
  Source connector = part_behind(file, fmt::format("{}->{}.", from, to));
  Lines shared = lines_where(file.lines, [](std::string_view name) { return is_listed(name, shared_by_flows); });
  for (const Line& line : lines_behind(file.lines, fmt::format("{}.consumer.", from)))
    shared.push_back(line.as("source.consumer." + line.name));
  connector.lines = overlaid(std::move(shared), connector.lines);
  connector.name = fmt::format("{}->{}", from, to);
  return connector;
}

// "east-to-west" of "east->west".
std::string stem_of_topics(std::string name) {
  if (const size_t arrow = name.find("->"); arrow != std::string::npos) name.replace(arrow, 2, "-to-");
  return name + '.';
}

bool is_client_setting(std::string_view name, protocol::Scope scope) {
  return protocol::find_definition(scope, name) != nullptr && name != "bootstrap.servers" && !name.ends_with(".id");
}

// Where a setting would have to be to reach the mirrored records; empty if it is there, or is no such setting.
std::string proper_place_of(std::string_view name, bool of_cluster, bool of_flow) {
  if (of_cluster && name == "replication.factor") return "SOURCE->TARGET.replication.factor";
  if (!of_cluster && name == "exactly.once.source.support") return "TARGET.exactly.once.source.support";
  if (of_flow && is_about_storage(name) && name.ends_with(".replication.factor")) return std::string{name};
  if (of_cluster ? starts_with_any(name, {"producer.", "consumer."}) && !contains_any(name, {".override."})
                 : of_flow && starts_with_any(name, {"producer.override.", "consumer.", "source.consumer."})) {
    return "";
  }
  for (const std::string_view prefix : {"source.", "target.", "cluster.", "producer.", "consumer.", "override."}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  const bool of_producer = is_client_setting(name, protocol::Scope::producer);
  if (of_producer == is_client_setting(name, protocol::Scope::consumer) ||
      is_listed(name, "session.timeout.ms heartbeat.interval.ms"))
    return "";
  return fmt::format("{}.{}", of_producer ? "TARGET.producer" : "SOURCE.consumer", name);
}

void warn_of_strays(Statements& statements, const Source& file, std::span<const std::string_view> clusters) {
  for (const Line& line : file.lines) {
    std::string_view name = line.name;
    const size_t arrow = name.find("->");
    if (arrow != std::string_view::npos) name.remove_prefix(arrow + 2);
    const auto cluster = std::ranges::find_if(clusters, [&](std::string_view alias) {
      return name.starts_with(alias) && name.substr(alias.size()).starts_with('.');
    });
    const bool has_alias = cluster != clusters.end();
    if (has_alias) name.remove_prefix(cluster->size() + 1);
    const bool of_flow = arrow != std::string_view::npos;
    if (of_flow && name.ends_with("enabled") &&
        (!has_alias || std::ranges::count(clusters, line.name.substr(0, arrow)) == 0))
      statements.warn(line.place, "MirrorMaker ignores this: 'clusters' does not list both ends of the flow");
    const std::string proper = proper_place_of(name, has_alias && !of_flow, of_flow);
    if (!proper.empty())
      statements.warn(line.place, "this does not reach the records that MirrorMaker copies; that takes " + proper);
  }
}

// With any other value than these two, the connectors of this flow fail and the other flows run.
bool is_flow_enabled(Statements& statements, const Source& connector) {
  const Line* line = find_line(connector.lines, "enabled");
  if (line == nullptr) return false;
  const std::string value = lower_case(trim(line->value));
  if (!line->unknown.empty()) {
    warn_of_placeholder(statements, line->as(connector.name + ".enabled"));
  } else if (!is_listed(value, "true false")) {
    statements.warn(line->place, "this flow copies nothing, as the value is neither true nor false");
  }
  return value == "true";
}

bool add_flow(Reading& reading, const Source& file, std::string_view from, std::string_view to) {
  Statements& statements = reading.statements;
  const Source connector = connector_of_flow(file, from, to);
  if (!is_flow_enabled(statements, connector)) return false;
  const Source worker = worker_of_flow(file, to);
  add_source_task(reading, worker, connector);
  ClientStatement& producer = statements.producers.back();
  producer.oldest = std::max(producer.oldest, first_mirror_maker);
  add_mirror_source(statements, connector);
  add_mirror_topic(statements, connector, "heartbeats");
  add_mirror_topic(statements, connector, "checkpoints");
  add_storage_topics(statements, worker, stem_of_topics(connector.name));
  return true;
}

}  // namespace

void add_mirror_topic(Statements& statements, const Source& connector, const std::string& kind) {
  if (equal_ignoring_case(known_value(connector.lines, "emit." + kind + ".enabled"), "false")) return;
  add_created_topic(statements, connector,
                    {stem_of_topics(connector.name) + kind, kind + ".topic.replication.factor", 3});
}

void add_mirror_source(Statements& statements, const Source& connector) {
  add_created_topic(statements, connector,
                    {.name = stem_of_topics(connector.name) + "copies",
                     .replicas_key = "replication.factor",
                     .replicas = 2,
                     .is_internal = false});
  add_mirror_topic(statements, connector, "offset-syncs");
  Source reader = part_behind(connector, "source.consumer.");
  reader.lines = overlaid(lines_behind(connector.lines, "consumer."), reader.lines);
  ClientStatement client{.place = connector.place,
                         .name = connector.name,
                         .oldest = first_mirror_maker,
                         .framework = "MirrorMaker 2",
                         .add = reader.add};
  overrule(statements, reader.lines, client.framework, "enable.auto.commit", "false");
  imply(client, {{"enable.auto.commit", "false"}, {"auto.offset.reset", "earliest"}});
  statements.assume(
      fmt::format("The mirror of {} keeps its position only once the copy is acknowledged, and creates "
                  "the topics of the copies, which have the brokers' min.insync.replicas.",
                  connector.place.file));
  add_consumer(statements, std::move(client), reader.lines);
}

void add_mirror_maker(Reading& reading, const Source& source) {
  Statements& statements = reading.statements;
  const Line* listed = find_line(source.lines, "clusters");
  if (listed == nullptr) throw BadInput(source.place, "MirrorMaker would not start: 'clusters' is missing");
  if (!listed->unknown.empty()) return warn_of_placeholder(statements, *listed);
  const std::vector<std::string_view> clusters = split(listed->value, ',');
  if (clusters.size() > most_clusters)
    throw BadInput(listed->place, fmt::format("these clusters are past the limit of {}", most_clusters));
  warn_of_strays(statements, source, clusters);
  bool has_flow = false;
  for (const std::string_view from : clusters) {
    for (const std::string_view to : clusters) has_flow |= from != to && add_flow(reading, source, from, to);
  }
  if (!has_flow && statements.doubts.empty())
    throw BadInput(listed->place,
                   "MirrorMaker would copy nothing: no SOURCE->TARGET.enabled of these clusters is true, with no "
                   "quotes and no remark behind it");
}

}  // namespace klamm::audit
