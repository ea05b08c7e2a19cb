#include "scenarios/real/java.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "sim/guest/process.h"
#include "sim/text/words.h"

namespace klamm::real {
namespace {

using sim::guest::home_path;

// A start computes for seconds between two calls, and longer on a busy machine.
constexpr sim::Duration java_watchdog = 2min;
// Some fifty threads of a node poll several times a second.
constexpr sim::Duration timer_slack = 30ms;
constexpr size_t longest_complaint = 400;

constexpr std::string_view log4j_settings = R"(log4j.rootLogger=INFO, out
log4j.appender.out=org.apache.log4j.ConsoleAppender
log4j.appender.out.layout=org.apache.log4j.PatternLayout
log4j.appender.out.layout.ConversionPattern=%p %c{1} - %m%n
)";

constexpr std::string_view log4j2_settings = R"(rootLogger.level=INFO
rootLogger.appenderRef.out.ref=out
appender.out.type=Console
appender.out.name=out
appender.out.layout.type=PatternLayout
appender.out.layout.pattern=%p %c{1} - %m%n
)";

}  // namespace

sim::guest::Launch launch_java(const scenarios::RealKafka& kafka, sim::guest::FileSystem& files,
                               const std::vector<std::string>& arguments) {
  files.write("log4j.properties", log4j_settings);
  files.write("log4j2.properties", log4j2_settings);
  std::vector<std::string> all{kafka.java,
                               "-XX:+UseSerialGC",
                               "-Xms64m",
                               "-Xmx1g",
                               "-XX:-BytecodeVerificationRemote",
                               "-XX:-PrintWarnings",
                               fmt::format("-Dlog4j.configuration=file:{}/log4j.properties", home_path),
                               fmt::format("-Dlog4j2.configurationFile={}/log4j2.properties", home_path),
                               "-Dlog4j2.disableJmx=true",
                               "-Dorg.slf4j.simpleLogger.showThreadName=false",
                               "-Dorg.slf4j.simpleLogger.showShortLogName=true",
                               "-cp",
                               fmt::to_string(fmt::join(mapped(kafka.jars, sim::guest::seen_path), ":"))};
  if (std::filesystem::exists(std::filesystem::path{kafka.folder} / class_archive))
    all.push_back("-XX:SharedArchiveFile=" + sim::guest::seen_path(std::string{class_archive}));
  all.insert(all.end(), arguments.begin(), arguments.end());
  return {.arguments = std::move(all),
          .folder = kafka.folder,
          .user = "kafka",
          .watchdog = java_watchdog,
          .sleeps_through_skips = true,
          .timer_slack = timer_slack,
          .is_quoted = false};
}

bool has_logger(const scenarios::RealKafka& kafka) {
  return std::ranges::any_of(kafka.jars, [](const std::string& jar) {
    return starts_with_any(jar, {"slf4j-simple", "slf4j-reload4j", "slf4j-log4j12", "log4j-slf4j"});
  });
}

void Complaint::hear(std::string_view line) {
  if (trim(line).empty() || starts_with_any(line, {"\tat ", "\t... ", "SLF4J"})) return;
  last_line_ = trim(line).substr(0, longest_complaint);
  if (starts_with_any(line, {"ERROR ", "FATAL ", "Error", "Exception in thread "})) {
    // A logger's line has its level and its class first.
    const size_t dash = starts_with_any(line, {"ERROR ", "FATAL "}) ? last_line_.find(" - ") : std::string::npos;
    error_ = trim(std::string_view{last_line_}.substr(dash == std::string::npos ? 0 : dash + 3));
    if (constexpr std::string_view marker = "FATAL "; error_.starts_with(marker)) error_.erase(0, marker.size());
    cause_.clear();
    takes_cause_ = true;
  } else if (starts_with_any(line, {"INFO ", "WARN "})) {
    takes_cause_ = false;
  } else if (constexpr std::string_view mark = "Caused by: ";
             takes_cause_ && (cause_.empty() || line.starts_with(mark))) {
    cause_ = last_line_.substr(line.starts_with(mark) ? mark.size() : 0);
  }
}

std::string Complaint::text() const {
  if (error_.empty()) return last_line_;
  return cause_.empty() ? error_ : fmt::format("{} ({})", error_, cause_);
}

sim::guest::FileSystem::Image run_tool(const scenarios::RealKafka& kafka, const sim::guest::FileSystem::Image& files,
                                       const std::vector<std::string>& arguments) {
  constexpr sim::Duration limit = 10min;
  sim::World world{1};
  std::optional<sim::guest::FileSystem> folder;
  std::string failure = "it does not end";
  sim::Host& host = world.add_host("tool", [&](sim::Host& self) {
    Complaint complaint;
    const sim::guest::Hooks hooks{.on_line = [&](sim::guest::Stream, std::string_view line) { complaint.hear(line); }};
    try {
      const int status = sim::guest::Process{world, self, *folder, launch_java(kafka, *folder, arguments), hooks}.run();
      failure = status == 0 ? "" : fmt::format("{} (status {})", complaint.text(), status);
    } catch (const std::runtime_error& error) {
      failure = fmt::format("java {}", error.what());
    }
  });
  folder.emplace(world, host).load(files);
  host.start();
  world.run_until([&] { return !host.running(); }, limit);
  world.shut_down();
  if (!failure.empty()) throw std::runtime_error{failure};
  return folder->save();
}

}  // namespace klamm::real
