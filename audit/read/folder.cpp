#include "audit/read/folder.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <filesystem>

#include "audit/read/lines.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view of_others = "node_modules site-packages __pycache__ klamm-out";
// Each beside the file that shows it to be a build's, or another project's.
constexpr std::pair<std::string_view, std::string_view> built[] = {
    {"target", "pom.xml build.sbt Cargo.toml"},
    {"build", "build.gradle build.gradle.kts CMakeLists.txt package.json pyproject.toml setup.py"},
    {"bin", "build.gradle build.gradle.kts pom.xml"},
    {"out", "build.gradle build.gradle.kts pom.xml"},
    {"dist", "package.json pyproject.toml setup.py"},
    {"vendor", "go.mod composer.json Gemfile"}};
constexpr std::string_view of_tests =
    "test tests __tests__ testdata test-data testFixtures integrationTest integration-test integration-tests it e2e";
constexpr std::string_view of_settings =
    ".properties .props .yml .yaml .json .conf .config .cfg .ini .env .txt .log .out .jsonl .ndjson .tf .tfvars .hcl";
// Klamm reads none of these on its own, and most that name Kafka only depend on it.
constexpr std::string_view of_wrappings = ".toml .xml .sh .j2 .tpl .tmpl .template";
constexpr std::string_view of_code =
    ".java .kt .scala .groovy .clj .py .go .js .mjs .ts .cs .rs .rb .php .ex .exs .c .cpp";

// Any encoding's bytes are characters of Latin-1.
bool has_match(std::string_view text, const RE2& pattern) {
  return RE2::PartialMatch(re2::StringPiece{text.data(), text.size()}, pattern);
}

bool is_about_kafka(std::string_view text) {
  static const RE2 pattern{
      "(?i)kafka|(spring|quarkus)_(profile|config|application)|mp_messaging|bootstrap.?servers|mp\\.messaging|("
      "incoming|outgoing):|PartitionCount:|FinalizedVersionLevel|"
      "synonyms=\\{|Config values:|connector\\.class|->\\w+\\.enabled|process\\.roles|broker\\.id|zookeeper\\.connect|"
      "processing\\.guarantee|metadata\\.broker\\.list|required-?acks|(^|\\n)[ \\t]*(acks|group\\.id)[ \\t]*[=:]|"
      "insync.?replicas|enable.idempotence|enable.auto.commit|auto.offset.reset|replication\\.factor|unclean.leader",
      RE2::Latin1};
  return has_match(text, pattern);
}

// A report or a scenario of an earlier audit, or a scenario that someone wrote.
bool is_klamms_own(std::string_view text) {
  static const RE2 written{
      R"(\A(# Written by Klamm |\{\s*"format": \d+,\s*"klamm": |<\?xml[^>]*>\s*<testsuites name="klamm"))",
      RE2::Latin1};
  static const RE2 clients{"(?m)^(producers|consumers|programs):", RE2::Latin1};
  static const RE2 plan{"(?m)^(steps|faults|expect):", RE2::Latin1};
  return has_match(text, written) || (has_match(text, clients) && has_match(text, plan));
}

bool is_passed_over(const fs::path& folder) {
  const std::string name = folder.filename().string();
  const auto exists = [](const fs::path& path) {
    std::error_code ignored;
    return fs::exists(path, ignored);
  };
  if (name.starts_with('.') || is_listed(name, of_others)) return true;
  return std::ranges::any_of(built, [&](const auto& rule) {
    return name == rule.first && std::ranges::any_of(split(rule.second, ' '), [&](std::string_view sign) {
             return exists(folder.parent_path() / sign);
           });
  });
}

bool is_a_tests_name(const fs::path& file) {
  const std::string stem = file.stem().string();
  return stem.starts_with("test_") || stem.ends_with("_test") || stem.ends_with(".test") || stem.ends_with(".spec");
}

struct FoundFiles {
  std::vector<File> files;
  std::vector<LeftFile> left;
  std::vector<std::string> code;  // that gives clients their settings
};

class Search {
 public:
  FoundFiles found;

  void walk(const fs::path& folder, bool is_of_tests) {
    std::vector<fs::directory_entry> entries;
    std::error_code error;
    for (fs::directory_iterator entry{folder, error}; entry != fs::directory_iterator{}; entry.increment(error))
      entries.push_back(*entry);
    if (error) return found.left.push_back({folder, "cannot read the folder: " + error.message(), true});
    std::ranges::sort(entries, {}, [](const fs::directory_entry& entry) -> auto& { return entry.path().native(); });
    for (const fs::directory_entry& entry : entries) {
      if (entry.is_regular_file(error)) {
        look_at(entry.path(), is_of_tests);
      } else if (entry.is_directory(error) && !entry.is_symlink(error) && !is_passed_over(entry.path())) {
        walk(entry.path(), is_of_tests || is_listed(entry.path().filename().string(), of_tests));
      }
    }
  }

 private:
  enum class Kind : uint8_t { settings, wrapping, code };

  void look_at(const fs::path& path, bool is_of_tests) {
    const std::string name = lower_case(path.filename().string());
    const std::string extension = lower_case(path.extension().string());
    Kind kind = Kind::settings;
    if (is_listed(extension, of_code)) {
      if (is_of_tests || is_a_tests_name(path)) return;
      kind = Kind::code;
    } else if (is_listed(extension, of_wrappings) || name.starts_with("dockerfile")) {
      kind = Kind::wrapping;
    } else if (!is_listed(extension, of_settings) && !name.starts_with(".env")) {
      return;
    }
    const std::string shown = path.lexically_normal();
    const bool is_example = contains_any(name, {".example", ".sample"});
    try {
      take(load_file(shown), kind, is_of_tests ? "it belongs to tests" : is_example ? "it is an example" : "");
    } catch (const BadInput& error) {
      found.left.push_back({shown, error.what(), true});
    }
  }

  void take(File file, Kind kind, const std::string& reason_to_leave) {
    const bool is_utf16 = starts_with_any(file.bytes, {"\xff\xfe", "\xfe\xff"});
    const std::string decoded = is_utf16 ? std::string{Text{file}.content()} : "";
    const std::string_view text = is_utf16 ? decoded : file.bytes;
    if (!is_about_kafka(text) || text.find('\0') != std::string_view::npos) return;
    if ((kind != Kind::settings && !sets_what_matters(text)) || is_klamms_own(text)) return;
    if (!reason_to_leave.empty()) {
      found.left.push_back({file.name, reason_to_leave});
    } else if (kind == Kind::code) {
      found.code.push_back(file.name);
    } else if (file.more) {
      found.left.push_back({file.name,
                            fmt::format("it has over {} MiB; if it is a log, name it", most_file_bytes >> 20),
                            sets_what_matters(text)});
    } else {
      file.is_found = true;
      found.files.push_back(std::move(file));
    }
  }
};

}  // namespace

bool sets_what_matters(std::string_view text) {
  static const RE2 pattern{
      "(?i)(\\b|_|required)acks(\\b|_)|idempoten(ce|t\\W*[=:])|auto.?commit|offset.?reset|in.?sync.?replicas|"
      "replication.?factor|unclean.?leader|processing.?guarantee|delivery.?timeout|ack.?mode|"
      "KAFKA_(CFG_)?(PROCESS_ROLES|ZOOKEEPER_CONNECT)|strimzi\\.io/",
      RE2::Latin1};
  return has_match(text, pattern);
}

Statements read_paths(const std::vector<std::string>& paths, const ReadOptions& options) {
  Search search;
  bool is_search = false;
  std::vector<File> files;  // those that are named come first, and so count as named
  for (const std::string& path : paths) {
    std::error_code ignored;
    if (path != "-" && fs::is_directory(path, ignored)) {
      search.walk(path, false);
      is_search = true;
    } else {
      files.push_back(load_file(path));
    }
  }
  std::ranges::move(search.found.files, std::back_inserter(files));
  Statements statements = read_files(files, options);
  statements.is_search = is_search;

  const std::set<std::string> taken{statements.files.begin(), statements.files.end()};
  std::ranges::copy_if(search.found.left, std::back_inserter(statements.left),
                       [&](const LeftFile& left) { return !taken.contains(left.name); });
  // Only a log shows a release, and with it what the code has done.
  const auto is_from_a_log = [](const ClientStatement& client) { return client.release.has_value(); };
  const bool has_log = std::ranges::any_of(statements.producers, is_from_a_log) ||
                       std::ranges::any_of(statements.consumers, is_from_a_log);
  for (const std::string& file : search.found.code)
    statements.left.push_back(
        {file, fmt::format("Klamm does not read the settings in code; {}", give_the_log), !has_log});
  return statements;
}

}  // namespace klamm::audit
