#include "scenarios/real/installed.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>

#include "scenarios/model/place.h"
#include "sim/guest/executable.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

constexpr protocol::Release oldest_real_release{2, 8, 0};
constexpr std::string_view jar_extension = ".jar";

[[noreturn]] void refuse_real_kafka(const std::string& cause) { throw BadInput{{"--real-kafka"}, cause}; }

// As Kafka's own scripts choose them.
bool is_code_jar(std::string_view name) {
  constexpr std::string_view others[] = {"-sources.jar", "-src.jar",     "-test.jar",
                                         "-tests.jar",   "-javadoc.jar", "-scaladoc.jar"};
  return name.ends_with(jar_extension) && !name.starts_with('.') &&
         std::ranges::none_of(others, [&](std::string_view end) { return name.ends_with(end); });
}

std::vector<std::string> code_jars_in(const std::filesystem::path& folder) {
  std::vector<std::string> jars;
  std::error_code error;
  std::error_code ignored;
  for (std::filesystem::directory_iterator entry{folder, error}; entry != std::filesystem::directory_iterator{};
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (is_code_jar(name) && entry->is_regular_file(ignored)) jars.push_back(name);
  }
  if (error) refuse_real_kafka(fmt::format("cannot read {}: {}", folder.string(), error.message()));
  std::ranges::sort(jars);
  return jars;
}

// "3.6.1.acme-2" of kafka_2.13-3.6.1.acme-2.jar. Empty for any other jar.
std::string build_of_broker_jar(std::string_view jar) {
  constexpr std::string_view start = "kafka_2.";
  const size_t dash = jar.find_first_not_of("0123456789", start.size());
  if (!jar.starts_with(start) || jar[dash] != '-') return {};
  jar.remove_suffix(jar_extension.size());
  return std::string{jar.substr(dash + 1)};
}

std::vector<std::string> broker_jars_among(std::vector<std::string> jars) {
  std::erase_if(jars, [](const std::string& jar) { return build_of_broker_jar(jar).empty(); });
  return jars;
}

// Without a vendor's suffix.
std::string version_of_build(std::string_view build) {
  constexpr size_t numbers_in_a_version = 3;
  const std::vector<std::string_view> numbers = split(build.substr(0, build.find_first_not_of("0123456789.")), '.');
  if (numbers.size() < numbers_in_a_version) return {};
  return fmt::format("{}.{}.{}", numbers[0], numbers[1], numbers[2]);
}

// A vendor may have made more patches than Apache did.
std::optional<protocol::Release> release_of_version(std::string_view version) {
  const std::optional<protocol::Release> exact = protocol::find_release(version);
  return exact ? exact : protocol::find_release(version.substr(0, version.rfind('.')));
}

std::filesystem::path folder_of_jars(const std::string& given) {
  std::error_code error;
  std::filesystem::path folder = std::filesystem::canonical(given, error);
  if (error) refuse_real_kafka(fmt::format("cannot read {}: {}", given, error.message()));
  if (!std::filesystem::is_directory(folder, error)) {
    refuse_real_kafka(fmt::format("{} is a file; {}", given,
                                  folder.extension() == jar_extension ? "name the folder that holds all of Kafka's jars"
                                                                      : "unpack the release, and name its folder"));
  }
  if (broker_jars_among(code_jars_in(folder)).empty() && std::filesystem::is_directory(folder / "libs", error))
    return std::filesystem::canonical(folder / "libs", error);
  return folder;
}

void check_class_path(const RealKafka& kafka) {
  for (const std::string& jar : kafka.jars) {
    const std::string path = kafka.folder + "/" + jar;
    if (path.find(':') != std::string::npos)
      refuse_real_kafka(fmt::format("Java's class path cannot hold {}, because of its ':'; rename it", path));
    if (access(path.c_str(), R_OK) != 0) refuse_real_kafka(fmt::format("{} cannot be read", path));
  }
}

// Of an unpacked release too.
std::filesystem::path shelf_of(const RealKafka& kafka) {
  const std::filesystem::path folder = kafka.folder;
  return (folder.filename() == "libs" ? folder.parent_path() : folder).parent_path();
}

// Whoever names a folder of jars consents to run their owner's, and no stranger's.
bool has_same_owner(const std::filesystem::path& one, const std::filesystem::path& other) {
  struct stat first{};
  struct stat second{};
  return stat(one.c_str(), &first) == 0 && stat(other.c_str(), &second) == 0 && first.st_uid == second.st_uid;
}

std::optional<protocol::Release> release_in(const std::filesystem::path& folder) {
  std::error_code error;
  if (!std::filesystem::is_directory(folder, error) || access(folder.c_str(), R_OK | X_OK) != 0) return std::nullopt;
  const std::vector<std::string> brokers = broker_jars_among(code_jars_in(folder));
  return brokers.empty() ? std::nullopt : release_of_version(version_of_build(build_of_broker_jar(brokers.front())));
}

std::string version_of_jars(const RealKafka& kafka) {
  const std::vector<std::string> brokers = broker_jars_among(kafka.jars);
  if (brokers.empty()) {
    refuse_real_kafka(
        fmt::format("{} is not Apache Kafka: it has no broker's jar, such as kafka_2.13-4.2.1.jar; name "
                    "an unpacked binary release, or a folder of its jars",
                    kafka.folder));
  }
  if (brokers.size() > 1)
    refuse_real_kafka(fmt::format("{} has both {} and {}; keep one release", kafka.folder, brokers[0], brokers[1]));
  const std::string build = build_of_broker_jar(brokers.front());
  std::string version = version_of_build(build);
  const std::optional<protocol::Release> release = release_of_version(version);
  if (!release || *release < oldest_real_release) {
    const bool is_confluents = build.ends_with("-ccs") || build.ends_with("-ce");
    refuse_real_kafka(fmt::format("{} holds Kafka {}, and Klamm runs Apache Kafka 2.8 to {}{}", kafka.folder, build,
                                  protocol::release_lines().back().name(),
                                  is_confluents ? "; Confluent numbers its builds otherwise, so take Apache's" : ""));
  }
  const std::string clients = fmt::format("kafka-clients-{}.jar", build);
  if (std::ranges::count(kafka.jars, clients) == 0)
    refuse_real_kafka(fmt::format("{} lacks {}, which the broker needs", kafka.folder, clients));
  for (const std::string& jar : kafka.jars) {
    if (jar.starts_with("kafka-clients-") && jar != clients)
      refuse_real_kafka(fmt::format("{} has both {} and {}; keep one release", kafka.folder, clients, jar));
  }
  return version;
}

int least_java_for(const RealKafka& kafka) { return release_of(kafka).major_number >= 4 ? 17 : 8; }

std::filesystem::path find_java(const RealKafka& kafka) {
  const char* home = std::getenv("JAVA_HOME");
  const bool has_home = home != nullptr && *home != '\0';
  std::error_code error;
  std::filesystem::path java = std::filesystem::canonical(
      has_home ? std::filesystem::path{home} / "bin/java" : std::filesystem::path{sim::guest::find_in_path("java")},
      error);
  if (!error && std::filesystem::is_regular_file(java, error) && access(java.c_str(), X_OK) == 0) return java;
  refuse_real_kafka(fmt::format("there is no Java: {}. {}",
                                has_home ? fmt::format("JAVA_HOME is {}, which has no bin/java to run", home)
                                         : "JAVA_HOME is not set, and 'java' is not in $PATH",
                                java_advice(kafka)));
}

// "17.0.15" or "1.8.0_452"; empty if it does not say.
std::string stated_version_of(const std::filesystem::path& java) {
  constexpr std::string_view key = "JAVA_VERSION=";
  std::filesystem::path home = java.parent_path().parent_path();
  std::error_code ignored;
  // Java 8 has its runtime inside its kit.
  if (home.filename() == "jre" && !std::filesystem::exists(home / "release", ignored)) home = home.parent_path();
  std::ifstream release{home / "release"};
  for (std::string line; std::getline(release, line);) {
    std::erase(line, '"');
    if (line.starts_with(key)) return std::string{trim(std::string_view{line}.substr(key.size()))};
  }
  return {};
}

int feature_number_of(const std::string& version) {
  return static_cast<int>(std::strtol(version.c_str() + (version.starts_with("1.") ? 2 : 0), nullptr, 10));
}

}  // namespace

RealKafka find_real_kafka(const std::string& folder) {
  RealKafka kafka{.folder = folder_of_jars(folder)};
  kafka.jars = code_jars_in(kafka.folder);
  kafka.version = version_of_jars(kafka);
  check_class_path(kafka);
  kafka.java = find_java(kafka);
  const std::string java_version = stated_version_of(kafka.java);
  kafka.java_version = feature_number_of(java_version);
  if (kafka.java_version != 0 && kafka.java_version < least_java_for(kafka)) {
    refuse_real_kafka(
        fmt::format("{} is too old: it calls itself Java {}. {}", kafka.java, java_version, java_advice(kafka)));
  }
  return kafka;
}

std::optional<RealKafka> find_kafka_beside(const RealKafka& given, protocol::Release release) {
  const auto fits = [&](protocol::Release found) {
    return found == release || protocol::Release{found.major_number, found.minor_number} == release;
  };
  if (fits(release_of(given))) return given;
  std::set<std::pair<protocol::Release, std::string>> fitting;
  std::error_code error;
  for (std::filesystem::directory_iterator entry{shelf_of(given), error};
       entry != std::filesystem::directory_iterator{}; entry.increment(error)) {
    for (const std::filesystem::path& folder : {entry->path(), entry->path() / "libs"}) {
      const auto found = has_same_owner(folder, given.folder) ? release_in(folder) : std::nullopt;
      if (found && fits(*found)) fitting.emplace(*found, folder.string());
    }
  }
  return fitting.empty() ? std::nullopt : std::optional{find_real_kafka(fitting.rbegin()->second)};
}

std::string missing_beside(const RealKafka& given, protocol::Release release) {
  return fmt::format("real brokers need the jars of Kafka {} for this; put their folder in {}, beside that of {}",
                     release.name(), shelf_of(given).string(), given.version);
}

protocol::Release release_of(const RealKafka& kafka) { return release_of_version(kafka.version).value(); }

std::string java_advice(const RealKafka& kafka) {
  return fmt::format("Kafka {} needs Java {} or later; set JAVA_HOME to the folder of one", kafka.version,
                     least_java_for(kafka));
}

}  // namespace klamm::scenarios
