#include "scenarios/real/prepared.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>

#include "scenarios/file/reader.h"
#include "scenarios/real/installed.h"
#include "scenarios/real/java.h"
#include "scenarios/real/properties.h"
#include "scenarios/run/run.h"
#include "sim/disk.h"
#include "sim/guest/cache.h"
#include "sim/text/words.h"

namespace klamm::real {
namespace {

namespace fs = std::filesystem;
using scenarios::RealKafka;

constexpr std::string_view unfinished_mark = "unfinished";
// Before it, only a commercial JVM could archive an application's classes.
constexpr int first_java_with_archives = 11;
// The tool wants an id in this form. The nodes get the cluster's own.
constexpr std::string_view any_cluster_id = "S2xhbW0tZm9ybWF0dGluZw";

// What most runs have their nodes do.
constexpr std::string_view warm_up = R"(
cluster: {{brokers: 2, mode: {}, {} config: {{offsets.topic.num.partitions: 2, transaction.state.log.num.partitions: 2}}}}
topics: {{orders: {{partitions: 2, replicas: 2}}}}
producers:
  shop: {{topic: orders, count: 100, every: 100ms, transaction: {{size: 5, abort_every: 5}}}}
  till: {{topic: orders, count: 100, every: 100ms}}
consumers: {{billing: {{topics: [orders], config: {{auto.offset.reset: earliest}}}}}}
steps: [{{at: 5s, stop: broker-2, for: 2s}}]
)";

std::string text_of(const fs::path& file) {
  std::string text(fs::file_size(file), '\0');
  std::ifstream{file, std::ios::binary}.read(text.data(), std::ssize(text));
  return text;
}

void save(const fs::path& file, std::string_view text) {
  fs::create_directories(file.parent_path());
  std::ofstream stream{file, std::ios::binary};
  if (!(stream << text << std::flush)) throw std::runtime_error{"cannot write " + file.string()};
}

uint64_t hash_of(std::string_view text, uint64_t before = 0) {
  return XXH3_64bits_withSeed(text.data(), text.size(), before);
}

// The JVM ignores an archive that another build of it has made.
uint64_t identity_of(const RealKafka& kafka) {
  uint64_t hash = hash_of(
      fmt::format("{} {} {}", KLAMM_VERSION, kafka.java, fs::last_write_time(kafka.java).time_since_epoch().count()));
  for (const std::string& jar : kafka.jars) hash = hash_of(text_of(fs::path{kafka.folder} / jar), hash_of(jar, hash));
  return hash;
}

std::string classes_loaded_by(const RealKafka& kafka, bool has_zookeeper) {
  const std::string text =
      fmt::format(warm_up, has_zookeeper ? "zookeeper" : "kraft", has_zookeeper ? "" : "controllers: combined,");
  scenarios::Scenario scenario =
      scenarios::read_scenario(text, "warm-up.yaml", {.kafka = release_of(kafka).name()}).scenario;
  scenario.clusters.front().real = kafka;
  std::string classes;
  std::set<std::string, std::less<>> known;
  const auto gather = [&](const check::History& history, const scenarios::RunResult& /*result*/) {
    for (const auto& host : history.world().hosts()) {
      for (const auto& disk : host->disks()) {
        for (const std::string& path : disk->inspect_paths(class_list)) {
          for (std::string_view line : split_lines(sim::as_text(disk->inspect(path)))) {
            // Each JVM numbers them in its own order.
            line = line.substr(0, line.find(" id: "));
            if (known.emplace(line).second) classes.append(line).append("\n");
          }
        }
      }
    }
  };
  try {
    static_cast<void>(scenarios::run_scenario(scenario, {.on_end = gather}));
  } catch (const scenarios::BadInput& failure) {
    // Its place is in no file of the user's.
    const std::string_view words = failure.what();
    throw std::runtime_error{std::string{words.substr(words.find(": ") + 2)}};
  }
  return classes;
}

void archive_classes(const RealKafka& kafka, bool has_zookeeper) {
  const sim::guest::FileSystem::Image list{
      {std::string{class_list}, S_IFREG | 0644, classes_loaded_by(kafka, has_zookeeper)}};
  for (const auto& file : run_tool(kafka, list,
                                   {"-Xshare:dump", "-XX:SharedClassListFile=" + absolute(class_list),
                                    "-XX:SharedArchiveFile=" + absolute(class_archive)})) {
    if (file.path == class_archive) save(fs::path{kafka.folder} / class_archive, file.text);
  }
}

void format_metadata(const scenarios::ClusterSpec& cluster, const RealKafka& kafka, const fs::path& into) {
  const scenarios::ClusterSpec plain{.settings = protocol::Settings{}, .rules = cluster.rules, .real = kafka};
  const NodeRole voter{"controller", 1, false, true};
  std::vector<std::string> arguments{"kafka.tools.StorageTool", "format",       "--config",
                                     "server.properties",       "--cluster-id", std::string{any_cluster_id}};
  std::ranges::copy(feature_arguments(cluster), std::back_inserter(arguments));
  for (const auto& file :
       run_tool(kafka, {{"server.properties", S_IFREG | 0644, server_properties(plain, voter, {voter})}}, arguments)) {
    if (S_ISREG(file.mode) && sim::guest::is_within(file.path, metadata_folder) &&
        !file.path.ends_with("/meta.properties"))
      save(into / file.path, file.text);
  }
}

}  // namespace

bool is_being_prepared(const RealKafka& kafka) { return fs::exists(fs::path{kafka.folder} / unfinished_mark); }

RealKafka prepare(const scenarios::ClusterSpec& cluster) {
  const RealKafka& given = cluster.real.value();
  if (is_being_prepared(given)) return given;
  RealKafka kafka = given;
  const std::string name = fmt::format("kafka-{}-{}-{:016x}", release_of(given).name(),
                                       cluster.has_real_zookeeper() ? "zookeeper" : "kraft", identity_of(given));
  kafka.folder = sim::guest::made_once(sim::guest::cache_folder() / name, [&](const fs::path& folder) {
    // A program sees one real folder at a path that is the same everywhere, so the archive lies beside copies of the
    // jars.
    for (const std::string& jar : given.jars) {
      fs::copy_file(fs::path{given.folder} / jar, folder / jar);
      // The archive has the date that its JVM saw, and a JVM that is starting sees the true one.
      const std::chrono::sys_seconds date{std::chrono::seconds{sim::guest::date_of_real_files}};
      fs::last_write_time(folder / jar, std::chrono::file_clock::from_sys(date));
    }
    if (given.java_version < first_java_with_archives) return;
    kafka.folder = folder;
    save(folder / unfinished_mark, "");
    archive_classes(kafka, cluster.has_real_zookeeper());
    fs::remove(folder / unfinished_mark);
  });
  return kafka;
}

sim::guest::FileSystem::Image bootstrap_files(const scenarios::ClusterSpec& cluster, const RealKafka& kafka) {
  const std::string name =
      fmt::format("formatted-{:016x}", hash_of(fmt::to_string(fmt::join(feature_arguments(cluster), " "))));
  const fs::path folder = sim::guest::made_once(fs::path{kafka.folder} / name,
                                                [&](const fs::path& fresh) { format_metadata(cluster, kafka, fresh); });
  std::set<fs::path> paths;
  for (const auto& entry : fs::recursive_directory_iterator{folder}) {
    if (entry.is_regular_file()) paths.insert(entry.path());
  }
  sim::guest::FileSystem::Image files;
  for (const fs::path& path : paths) files.push_back({path.lexically_relative(folder), S_IFREG | 0644, text_of(path)});
  return files;
}

}  // namespace klamm::real
