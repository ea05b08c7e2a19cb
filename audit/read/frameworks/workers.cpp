// Connect's workers, and which of them runs each connector.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "audit/read/frameworks/connect.h"
#include "audit/read/frameworks/frameworks.h"
#include "protocol/settings/definitions.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

namespace fs = std::filesystem;

// That one connector is tried on.
constexpr size_t most_workers = 8;

// Workers that give their tasks the same settings.
struct Fleet {
  Source worker;  // the first, with only those settings
  bool has_source = false;
  bool has_sink = false;
};

bool is_standalone(const Source& worker) {
  return find_line(worker.lines, "offset.storage.file.filename") != nullptr &&
         find_line(worker.lines, "config.storage.topic") == nullptr;
}

Source as_tasks_see_it(const Source& worker) {
  Source seen{worker.place, worker.name, {}, worker.add};
  const bool has_transactions = !is_standalone(worker);
  std::ranges::copy_if(worker.lines, std::back_inserter(seen.lines), [&](const Line& line) {
    return starts_with_any(line.name, {"producer.", "consumer.", "connector.client.config.override."}) ||
           line.name == "topic.creation.enable" || (has_transactions && line.name == "exactly.once.source.support");
  });
  return seen;
}

// The worker's own group has a session and heartbeats, and all its clients have the settings of a connection.
void warn_of_unprefixed(Statements& statements, const Source& worker) {
  for (const Line& line : worker.lines) {
    const bool of_producer = protocol::find_definition(protocol::Scope::producer, line.name) != nullptr;
    const bool of_consumer = protocol::find_definition(protocol::Scope::consumer, line.name) != nullptr;
    if (of_producer == of_consumer || is_listed(line.name, "group.id session.timeout.ms heartbeat.interval.ms"))
      continue;
    statements.warn(line.place, fmt::format("Connect's tasks ignore this: they take {}.{}",
                                            of_producer ? "producer" : "consumer", line.name));
  }
}

// The file already counts as taken, so in a folder any failure has to rule out a pass.
bool attempt_late(Reading& reading, const Place& place, const std::function<void()>& read) {
  return reading.attempt(place.file, [&] {
    try {
      read();
    } catch (const BadInput& error) {
      if (!reading.is_found(place.file)) throw;
      reading.statements.doubts.add(error.what());
    }
    return true;
  });
}

// Innermost first, and ending in an empty one that holds every file.
std::vector<fs::path> folders_above(const std::string& file) {
  std::vector<fs::path> folders;
  for (fs::path folder = fs::path{file}.lexically_normal().parent_path(); folder.has_relative_path();
       folder = folder.parent_path())
    folders.push_back(folder);
  folders.emplace_back();
  return folders;
}

class Fleets {
 public:
  void add(const Source& worker) {
    const Source seen = as_tasks_see_it(worker);
    std::string key = worker.place.file + '\n' + worker.name;
    for (const Line& line : seen.lines) key += fmt::format("\n{}={}", line.name, line.value);
    if (!keys_.insert(key).second) return;
    by_name_[worker.name].push_back(all.size());
    for (const fs::path& folder : folders_above(worker.place.file)) by_folder_[folder].push_back(all.size());
    all.push_back({seen});
  }

  // Those of its name, or without one the nearest among the folders.
  [[nodiscard]] std::span<const size_t> running(const Source& connector) const {
    if (!connector.name.empty()) {
      const auto named = by_name_.find(connector.name);
      return named == by_name_.end() ? std::span<const size_t>{} : named->second;
    }
    for (const fs::path& folder : folders_above(connector.place.file)) {
      if (const auto near = by_folder_.find(folder); near != by_folder_.end()) return near->second;
    }
    return {};
  }

  std::vector<Fleet> all;

 private:
  std::set<std::string> keys_;
  std::map<std::string, std::vector<size_t>> by_name_;
  std::map<fs::path, std::vector<size_t>> by_folder_;
};

void read_connector(Reading& reading, Fleets& fleets, Source connector) {
  const std::span<const size_t> running = fleets.running(connector);
  connector.name = known_value(connector.lines, "name");
  if (connector.name.empty()) connector.name = fs::path{connector.place.file}.stem().string();
  if (running.size() > most_workers) {
    throw BadInput(connector.place,
                   "Klamm cannot tell which of the workers runs this connector; give it the two together");
  }
  if (running.empty()) {
    reading.statements.assume(fmt::format("The worker that runs {} has Connect's defaults.", connector.place.file));
    add_connector(reading, {}, connector);
  }
  for (const size_t index : running) {
    Fleet& fleet = fleets.all[index];
    if (fleet.worker.place.file != connector.place.file)
      reading.statements.assume(
          fmt::format("The worker of {} runs {}.", fleet.worker.place.file, connector.place.file));
    (is_sink(connector) ? fleet.has_sink : fleet.has_source) = true;
    add_connector(reading, fleet.worker, connector);
  }
}

// A worker's settings for a kind of task count even if no such connector is given.
void add_other_tasks(Reading& reading, const Fleet& fleet) {
  const Source any{fleet.worker.place, fleet.worker.name};
  const auto is_wanted = [&](bool has_own, std::string_view prefix) {
    return !has_own && (!(fleet.has_source || fleet.has_sink) || !lines_behind(fleet.worker.lines, prefix).empty());
  };
  if (is_wanted(fleet.has_source, "producer.")) add_source_task(reading, fleet.worker, any);
  if (is_wanted(fleet.has_sink, "consumer.")) add_sink_task(reading, fleet.worker, any);
}

}  // namespace

void add_storage_topics(Statements& statements, const Source& worker, const std::string& stem) {
  for (const auto& [kind, usual] : Defaults{{"offset", "offsets"}, {"config", "configs"}, {"status", "status"}}) {
    const std::string prefix = fmt::format("{}.storage.", kind);
    const std::string name = known_value(worker.lines, prefix + "topic");
    Source own = worker;
    overrule(statements, own.lines, "Kafka Connect", prefix + "cleanup.policy", "compact");
    add_created_topic(statements, own,
                      {name.empty() ? stem + std::string{usual} : name, prefix + "replication.factor", 3, prefix});
  }
}

void read_connect(Reading& reading) {
  Fleets fleets;
  for (const Source& worker : std::exchange(reading.connect_workers, {})) {
    const auto read = [&] {
      warn_of_unprefixed(reading.statements, worker);
      if (!is_standalone(worker))
        add_storage_topics(reading.statements, worker, worker.name.empty() ? "connect-" : worker.name + '-');
    };
    if (attempt_late(reading, worker.place, read)) fleets.add(worker);
  }
  for (const Source& connector : std::exchange(reading.connectors, {}))
    attempt_late(reading, connector.place, [&] { read_connector(reading, fleets, connector); });
  for (const Fleet& fleet : fleets.all)
    attempt_late(reading, fleet.worker.place, [&] { add_other_tasks(reading, fleet); });
}

}  // namespace klamm::audit
