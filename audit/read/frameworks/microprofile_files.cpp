// Which files, variables and system properties a Quarkus or MicroProfile application has, and the ordinal of each.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "audit/read/frameworks/microprofile_config.h"
#include "audit/read/frameworks/parts.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

namespace fs = std::filesystem;

constexpr int64_t ordinal_of_microprofile_file = 100;
constexpr int64_t ordinal_in_class_path = 250;
constexpr int64_t ordinal_in_config_folder = 260;
constexpr int64_t ordinal_of_dot_env = 295;
constexpr int64_t ordinal_of_variables = 300;
constexpr int64_t ordinal_of_system_properties = 400;
constexpr size_t most_active_profiles = 32;

// A file that is loaded for its name, such as application-staging.yaml.
struct UsualFile {
  int64_t ordinal = ordinal_in_class_path;
  std::string profile;
};

std::optional<UsualFile> usual_file(const fs::path& path, bool is_mounted) {
  const std::string stem = path.stem().string();
  const bool is_yaml = is_listed(path.extension().string(), ".yaml .yml");
  if (!is_yaml && path.extension() != ".properties") return std::nullopt;
  const bool is_outside = is_mounted || path.parent_path().filename() == "config";
  for (const std::string name : {"application", "microprofile-config"}) {
    if (stem != name && !stem.starts_with(name + '-')) continue;
    const int64_t ordinal = name != "application" && !is_mounted
                                ? ordinal_of_microprofile_file + (is_yaml ? 10 : 0)
                                : (is_outside ? ordinal_in_config_folder : ordinal_in_class_path) + (is_yaml ? 5 : 0);
    return UsualFile{ordinal, stem.substr(std::min(stem.size(), name.size() + 1))};
  }
  return std::nullopt;
}

fs::path resources_of(const Text& file) {
  const fs::path folder = file.path().parent_path();
  return folder.filename() == "META-INF" || folder.filename() == "config" ? folder.parent_path() : folder;
}

fs::path project_of(const fs::path& resources) {
  const bool is_in_sources = resources.generic_string().ends_with("src/main/resources");
  return is_in_sources ? resources.parent_path().parent_path().parent_path() : resources;
}

// SmallRye puts a key that has a dot in quotes, so that it is one part of the name. `~` stands for the map's own name.
void flatten_with_quotes(const Node& map, const std::string& path, Lines& lines) {
  constexpr size_t longest_key = 1000;
  for (size_t i = 0; i < map.keys.size() && path.size() < longest_key; ++i) {
    const std::string& key = map.keys[i].scalar;
    const std::string part = key.find('.') == std::string::npos ? key : fmt::format("\"{}\"", key);
    const std::string name = key == "~" ? path : path.empty() ? part : fmt::format("{}.{}", path, part);
    if (map.items[i].is_map()) {
      flatten_with_quotes(map.items[i], name, lines);
    } else {
      lines.push_back(line_of(map.keys[i], map.items[i]).as(name));
    }
  }
}

Notation nesting_notation(const Node& document) {
  return [&document](std::string_view setting, std::string_view value) {
    std::vector<std::string> keys(1);
    bool is_quoted = false;
    for (const char letter : setting) {
      if (letter == '"') {
        is_quoted = !is_quoted;
      } else if (letter == '.' && !is_quoted) {
        keys.emplace_back();
      } else {
        keys.back() += letter;
      }
    }
    const std::string last = keys.back();
    keys.pop_back();
    return notation_under(document, keys)(last, value);
  };
}

// The -DNAME=VALUE of a command.
void add_system_properties(const Line& command, Lines& lines) {
  std::string words = command.value;
  std::ranges::replace_if(
      words, [](char letter) { return std::string_view{"\t\n\"'"}.find(letter) != std::string_view::npos; }, ' ');
  for (const std::string_view word : split(words, ' ')) {
    const size_t sign = word.find('=');
    if (word.starts_with("-D") && sign != std::string_view::npos)
      lines.push_back({std::string{word.substr(2, sign - 2)}, std::string{word.substr(sign + 1)}, command.place});
  }
}

class FileLoader {
 public:
  FileLoader(Reading& reading, const Application& application, MicroProfileApplication& loaded)
      : reading_(reading), application_(application), loaded_(loaded), config_(loaded.config) {}

  bool load() {
    find_files();
    for (const auto& [text, file] : files_) {
      if (file.profile.empty()) add_file(*text, file.ordinal);
    }
    add_variables();
    const std::vector<std::string> profiles = active_profiles();
    config_.activate(profiles);
    add_locations();
    for (const auto& [text, file] : files_) {
      if (file.profile.empty()) continue;
      const auto active = std::ranges::find(profiles, file.profile);
      if (active == profiles.end()) reading_.leave(*text, "its profile is not active");
      if (active != profiles.end()) add_file(*text, file.ordinal + 2 + (active - profiles.begin()));
    }
    config_.activate(profiles);
    if (config_.mentions_kafka()) report(profiles);
    return config_.mentions_kafka();
  }

 private:
  void note_file(const Text* text, bool is_mounted) {
    if (text == nullptr || !noted_.insert(text->path()).second) return;
    const UsualFile other{is_mounted ? ordinal_in_config_folder : ordinal_in_class_path};
    files_.emplace_back(text, usual_file(text->path(), is_mounted).value_or(other));
  }

  void find_files() {
    for (const Text* text : application_.files) note_file(text, false);
    loaded_.has_files = !application_.files.empty() || !application_.mounted.empty();
    if (!application_.files.empty() && usual_file(application_.files.front()->path(), false)) find_project();
    for (const Text* text : application_.mounted) note_file(text, true);
    const auto main = std::ranges::find_if(files_, [](const auto& file) { return file.second.profile.empty(); });
    if (!application_.files.empty() && main != files_.end()) loaded_.place = main->first->place();
  }

  void find_project() {
    resources_ = resources_of(*application_.files.front());
    project_ = project_of(resources_);
    for (const fs::path& folder : {resources_, resources_ / "META-INF", *project_ / "config"}) {
      for (const fs::path& path : reading_.list(folder)) {
        if (usual_file(path, false)) note_file(reading_.find(path), false);
      }
    }
    loaded_.build = build_of(reading_, *project_);
  }

  void add_file(const Text& text, int64_t ordinal) {
    reading_.use(text);
    // Helidon has a reader of its own, to which dots and nesting are the same.
    const bool quotes_dots = text.is_yaml() && !contains_any(text.content(), {"helidon-"});
    for (size_t index = 0; index < (text.is_yaml() ? text.nodes().size() : 1); ++index) {
      ConfigLayer layer{ordinal, {}, quotes_dots ? nesting_notation(text.nodes()[index]) : text.notation(index)};
      if (quotes_dots) {
        flatten_with_quotes(text.nodes()[index], "", layer.lines);
      } else {
        layer.lines = text.is_yaml() ? text.documents()[index] : text.source().lines;
      }
      if (text.has_bom() && !text.is_yaml() && !layer.lines.empty() && layer.lines.front().place.line == 1) {
        reading_.statements.warn(text.place(), "Java ignores this line, as the file begins with a byte order mark");
        layer.lines.erase(layer.lines.begin());
      }
      if (const Line* own = find_line(layer.lines, "config_ordinal")) {
        const std::string_view number = trim(own->value);
        std::from_chars(number.begin(), number.end(), layer.ordinal);
      }
      config_.add(std::move(layer));
    }
  }

  void add_variables() {
    // A container does not start in the project's folder.
    const Text* dot_env = project_ && application_.name.empty() ? reading_.open(*project_ / ".env") : nullptr;
    if (dot_env != nullptr) {
      config_.add({ordinal_of_dot_env, parse_variables(*dot_env, reading_.options.variables), nullptr, true});
      reading_.statements.assume(fmt::format("The application starts in the folder of {}.", dot_env->place().file));
    }
    config_.add(
        {ordinal_of_variables, application_.variables, renamed(application_.add_variable, variable_name), true});
    ConfigLayer properties{ordinal_of_system_properties};
    for (const char* name :
         {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "JAVA_OPTIONS", "JAVA_OPTS", "JAVA_OPTS_APPEND"}) {
      if (const Line* options = find_line(application_.variables, name))
        add_system_properties(*options, properties.lines);
    }
    add_system_properties({"", application_.command, application_.place}, properties.lines);
    config_.add(std::move(properties));
  }

  // Of the first of these keys that is set.
  std::vector<std::string> listed_under(std::initializer_list<std::string> keys) {
    for (const std::string& key : keys) {
      const std::optional<Line> line = config_.find(key);
      if (!line) continue;
      if (line->unknown.empty())
        return mapped(split(line->value, ','), [](std::string_view item) { return std::string{item}; });
      unknown_.push_back(*line);
      break;
    }
    return {};
  }

  // Each behind its own parents.
  void add_profiles(const std::vector<std::string>& names, std::vector<std::string>& profiles,
                    std::set<std::string>& seen) {
    for (const std::string& name : names) {
      if (!seen.insert(name).second) continue;
      if (seen.size() > most_active_profiles)
        throw BadInput(application_.place,
                       fmt::format("the active profiles are past the limit of {}", most_active_profiles));
      add_profiles(parents_under('%' + name + '.'), profiles, seen);
      profiles.push_back(name);
    }
  }

  std::vector<std::string> parents_under(const std::string& prefix) {
    return listed_under({prefix + "quarkus.config.profile.parent", prefix + "smallrye.config.profile.parent"});
  }

  // The file of a profile that is named alone is meant to be read.
  [[nodiscard]] std::vector<std::string> profile_of_lone_file() const {
    if (application_.files.size() != 1 || reading_.is_found(application_.place.file)) return {};
    const std::string& profile = files_.front().second.profile;
    return profile.empty() ? std::vector<std::string>{} : std::vector{profile};
  }

  std::vector<std::string> active_profiles() {
    std::vector<std::string> chosen = reading_.options.profiles;
    if (chosen.empty()) chosen = profile_of_lone_file();
    if (chosen.empty()) chosen = listed_under({"quarkus.profile", "smallrye.config.profile", "mp.config.profile"});
    if (chosen.empty()) chosen = {"prod"};
    std::vector<std::string> profiles;
    std::set<std::string> seen;
    add_profiles(parents_under(""), profiles, seen);
    add_profiles(chosen, profiles, seen);
    return profiles;
  }

  const Text* file_at(const fs::path& location) {
    const auto mounted = std::ranges::find(application_.mounted, location.filename().string(), &Text::file_name);
    if (mounted != application_.mounted.end()) return *mounted;
    if (!project_ || location.is_absolute()) return nullptr;
    const Text* packaged = reading_.find(resources_ / location);
    return packaged != nullptr ? packaged : reading_.find(*project_ / location);
  }

  // Each has the ordinal of the layer that names it.
  void add_locations() {
    for (const std::string key : {"quarkus.config.locations", "smallrye.config.locations"}) {
      const std::vector<std::string> locations = listed_under({key});
      if (locations.empty()) continue;
      const Place place = config_.find(key)->place;
      const int64_t ordinal = config_.ordinal_of(key);
      std::set<fs::path> added;
      for (const std::string& location : locations) {
        const Text* text = file_at(location.substr(location.starts_with("file:") ? location.find(':') + 1 : 0));
        if (text == nullptr) elsewhere_.push_back({key, "", place});
        if (text != nullptr && added.insert(text->path()).second) add_file(*text, ordinal);
      }
    }
  }

  // Only now is it known whether any of this has to do with Kafka.
  void report(const std::vector<std::string>& profiles) {
    Statements& statements = reading_.statements;
    for (const char* source : {"kubernetes-config", "spring-cloud-config", "consul-config"}) {
      const std::optional<Line> enabled = config_.find(fmt::format("quarkus.{}.enabled", source));
      if (enabled && is_switched_on(*enabled)) elsewhere_.push_back(*enabled);
    }
    const bool has_profiles = config_.has_keys_of_profiles() || std::ranges::any_of(files_, [](const auto& file) {
                                return !file.second.profile.empty();
                              });
    for (const Line& line : unknown_) {
      if (has_profiles || line.name.ends_with(".locations")) warn_of_placeholder(statements, line);
    }
    for (const Line& line : elsewhere_) {
      statements.doubt(line.place,
                       fmt::format("{} brings in settings that Klamm was not given; {}", line.name, give_the_log));
    }
    if (reading_.options.profiles.empty()) {
      statements.assume(fmt::format("The application of {} runs with the profile {}; --profile states another.",
                                    loaded_.place.file, fmt::join(mapped(profiles, in_quotes), " and ")));
    }
  }

  Reading& reading_;
  const Application& application_;
  MicroProfileApplication& loaded_;
  MicroProfileConfig& config_;
  std::vector<std::pair<const Text*, UsualFile>> files_;
  std::set<fs::path> noted_;
  fs::path resources_;
  std::optional<fs::path> project_;
  Lines unknown_;    // that choose profiles or files
  Lines elsewhere_;  // that name a source which is out of reach
};

}  // namespace

bool is_built_with_quarkus(Reading& reading, const Text& text) {
  return usual_file(text.path(), false) &&
         contains_any(build_of(reading, project_of(resources_of(text))), {"io.quarkus"});
}

bool load_microprofile(Reading& reading, const Application& application, MicroProfileApplication& loaded) {
  return FileLoader{reading, application, loaded}.load();
}

}  // namespace klamm::audit
