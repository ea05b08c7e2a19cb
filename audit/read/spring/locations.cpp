#include "audit/read/spring/locations.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/text/words.h"

namespace klamm::audit {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view extensions[] = {".yaml", ".yml", ".xml", ".properties"};  // weakest first
constexpr int deepest_tree = 8;

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

ptrdiff_t strength_of_extension(const fs::path& path) {
  return std::ranges::find(extensions, path.extension().string()) - std::begin(extensions);
}

// Maven's and Gradle's src/main/resources.
bool is_resources(const fs::path& folder) {
  const fs::path whole = fs::absolute(folder / "any").lexically_normal().parent_path();
  return whole.filename() == "resources" && whole.parent_path().parent_path().filename() == "src";
}

// The folder itself, or with a `*` at its end each of those in it.
std::vector<fs::path> folders_of(const Reading& reading, const fs::path& folder) {
  if (folder.filename() != "*") return {folder};
  std::vector<fs::path> folders = reading.list(folder.parent_path());
  std::erase_if(folders, [](const fs::path& each) { return each.filename().string().starts_with(".."); });
  return folders;
}

}  // namespace

struct Locations::Target {
  enum class Kind : uint8_t { folder, file, tree };

  Kind kind = Kind::folder;
  std::optional<fs::path> folder;  // nothing if it is beyond the team's files
  std::vector<std::string> stems;
  std::string ending{};     // of a file's name, behind its profile
  std::string extension{};  // that, or its hint
  bool is_optional = true;
  bool passes_folder_on = true;  // to the relative imports in its files
  std::optional<Line> stated{};  // unless it is one of Boot's own
};

std::optional<std::string> profile_in_name(const fs::path& path) {
  const std::string stem = path.stem().string();
  std::string_view rest = stem;
  if (strength_of_extension(path) == std::ssize(extensions) || !take_prefix(rest, "application")) return std::nullopt;
  return rest.empty() || take_prefix(rest, "-") ? std::optional{std::string{rest}} : std::nullopt;
}

Locations::Locations(Reading& reading, const Application& application, const SpringEnvironment& launch)
    : reading_(reading), application_(application), launch_(launch) {
  names_ = mapped(launch.list("spring.config.name"), &Line::value);
  if (names_.empty()) names_ = {"application"};
  if (application.files.empty()) {
    const fs::path resources = application.built_from / "src/main/resources";
    if (!application.built_from.empty() && !reading.list(resources).empty()) class_path_ = resources;
    return;
  }
  const auto usual = std::ranges::find_if(application.files,
                                          [](const Text* text) { return profile_in_name(text->path()).has_value(); });
  if (usual == application.files.end()) lone_file_ = application.files.front();
  fs::path folder = (lone_file_ != nullptr ? lone_file_ : *usual)->path().parent_path();
  if (lone_file_ == nullptr && folder.filename() == "config") folder = folder.parent_path();
  class_path_ = folder;
  // A container has its own.
  if (!application.add_variable)
    working_folder_ = is_resources(folder) ? (folder / "../../../any").lexically_normal().parent_path() : folder;
}

std::vector<Finder> Locations::starts() {
  std::vector<Finder> finders{finder_of(launch_.list("spring.config.import"), std::nullopt)};
  const auto add_each = [&](const Lines& locations) {
    for (const Line& location : locations | std::views::reverse) finders.push_back(finder_of({location}, std::nullopt));
  };
  add_each(launch_.list("spring.config.additional-location"));
  finders.push_back(mounted_files());
  const Lines instead = launch_.list("spring.config.location");
  add_each(instead);
  if (!instead.empty() || !class_path_) return finders;
  if (lone_file_ != nullptr) {
    const fs::path& path = lone_file_->path();
    finders.push_back(finder_of({{Target::Kind::file,
                                  class_path_,
                                  {path.stem()},
                                  path.extension(),
                                  lone_file_->is_yaml() ? ".yaml" : ".properties"}}));
    return finders;
  }
  const auto folder = [&](const fs::path& path) { return Target{.folder = path, .stems = names_}; };
  if (working_folder_) {
    const fs::path& here = *working_folder_;
    finders.push_back(finder_of({folder(here), folder(here / "config"), folder(here / "config/*")}));
  }
  finders.push_back(finder_of({folder(*class_path_), folder(*class_path_ / "config")}));
  // Spring Cloud's, from before spring.config.import.
  finders.push_back(finder_of({{.folder = class_path_, .stems = {"bootstrap"}}}));
  return finders;
}

Finder Locations::finder_of(std::vector<Target> group) {
  return
      [this, group = std::move(group)](const std::optional<Profiles>& profiles) { return files_at(group, profiles); };
}

Finder Locations::finder_of(const Lines& locations, const std::optional<fs::path>& importer) {
  std::vector<Finder> finders;
  for (const Line& line : locations) {
    if (!line.unknown.empty()) {
      // Such as one in ${user.home}, which is no more in reach than any absolute path.
      if (starts_with_any(line.value, {"optional:file:", "optional:configtree:"}) && !contains_any(line.value, {","})) {
        report_missing({.kind = Target::Kind::file, .stated = Line{line.name, line.unknown, line.place}});
      } else {
        warn_of_placeholder(reading_.statements, line);
      }
      continue;
    }
    std::vector<Target> group;
    for (const std::string_view location : split(line.value, ';')) {
      if (std::optional<Target> target = target_of(line, location, importer)) group.push_back(std::move(*target));
    }
    finders.push_back(finder_of(std::move(group)));
  }
  return [finders = std::move(finders)](const std::optional<Profiles>& profiles) {
    std::vector<ConfigFile> files;
    for (const Finder& finder : finders) std::ranges::move(finder(profiles), std::back_inserter(files));
    return files;
  };
}

std::optional<Locations::Target> Locations::target_of(const Line& line, std::string_view location,
                                                      const std::optional<fs::path>& importer) {
  Target target{.stems = names_};
  target.is_optional = take_prefix(location, "optional:") || line.value.starts_with("optional:") ||
                       equal_ignoring_case(launch_.text("spring.config.on-not-found"), "ignore");
  take_prefix(location, "resource:");
  std::optional<fs::path> base = working_folder_;
  if (take_prefix(location, "classpath:")) {
    base = class_path_;
    // Boot keeps a location up to its last slash, and so may lose this prefix.
    target.passes_folder_on = location.find('/') != std::string_view::npos;
    take_prefix(location, "/");
  } else if (take_prefix(location, "configtree:")) {
    target.kind = Target::Kind::tree;
  } else if (!take_prefix(location, "file:")) {
    if (const size_t colon = location.find(':'); colon != std::string_view::npos) {
      // The rest may hold a password.
      services_.push_back({std::string{location.substr(0, colon)}, "", line.place});
      return std::nullopt;
    }
    if (importer) base = importer;
  }
  target.stated = {line.name, std::string{location}, line.place};
  const fs::path path{location};
  // An absolute path is one where the application runs, and not here.
  if (base && !path.is_absolute()) target.folder = (*base / path).lexically_normal().parent_path();
  if (target.folder && std::ranges::count(target.folder->parent_path(), "*") > 0)
    throw BadInput(line.place, "Spring Boot takes a * only as the last folder of a location");
  if (target.kind == Target::Kind::tree || !path.has_filename()) return target;

  target.kind = Target::Kind::file;
  const std::string name = path.filename();
  const size_t hint = name.ends_with(']') ? name.rfind("[.") : std::string::npos;
  const size_t end = std::min({hint, hint == std::string::npos ? name.rfind('.') : hint, name.size()});
  target.stems = {name.substr(0, end)};
  target.ending = hint == std::string::npos ? name.substr(end) : "";
  target.extension =
      lower_case(hint == std::string::npos ? target.ending : name.substr(end + 1, name.size() - end - 2));
  if (std::ranges::count(extensions, target.extension) > 0) return target;
  if (target.is_optional) return std::nullopt;
  throw BadInput(line.place, fmt::format("Spring Boot refuses {}, as it has no known extension and no / at its end",
                                         in_quotes(location)));
}

std::vector<ConfigFile> Locations::files_at(const std::vector<Target>& group, const std::optional<Profiles>& profiles) {
  std::vector<ConfigFile> files;
  std::vector<const Target*> missing;
  for (const Target& target : group) {
    const size_t before = files.size();
    add_files(target, "", files);
    if (files.size() == before && target.stated) missing.push_back(&target);
  }
  if (!profiles) return files;
  for (const std::string& profile : *profiles) {
    for (const Target& target : group) add_files(target, profile, files);
  }
  for (const Target* target : missing) {
    const bool is_there = target->kind != Target::Kind::file &&
                          (!files.empty() || (target->folder && !reading_.list(*target->folder).empty()));
    if (!is_there) report_missing(*target);
  }
  return files;
}

void Locations::add_files(const Target& target, const std::string& profile, std::vector<ConfigFile>& files) {
  const std::vector<fs::path> folders = target.folder ? folders_of(reading_, *target.folder) : std::vector<fs::path>{};
  const size_t before = files.size();
  const auto add = [&](const std::string& name, std::string_view extension) {
    for (const fs::path& folder : folders) {
      const Text* text = reading_.find(folder / name);
      if (text == nullptr) continue;
      files.push_back({text, std::string{extension}, profile, target.passes_folder_on ? target.folder : std::nullopt});
      if (!target.stated && folder != class_path_ && working_folder_ != class_path_ && !is_resources(folder / ".."))
        reading_.statements.assume(fmt::format("The application is started where it finds {}.", text->place().file));
    }
  };
  const std::string suffix = profile.empty() ? "" : "-" + profile;
  if (target.kind == Target::Kind::folder) {
    for (const std::string& stem : target.stems) {
      for (const std::string_view extension : extensions)
        add(fmt::format("{}{}{}", stem, suffix, extension), extension);
    }
  } else if (target.kind == Target::Kind::file) {
    const std::string name = target.stems.front() + suffix + target.ending;
    add(name, target.extension);
    const Text* other = files.size() == before && profile.empty() ? namesake_of(name, !target.is_optional) : nullptr;
    if (other != nullptr) files.push_back({other, target.extension});
  } else if (profile.empty()) {
    for (const fs::path& folder : folders) add_tree(folder, "", files);
  }
}

void Locations::add_tree(const fs::path& folder, const std::string& prefix, std::vector<ConfigFile>& files) {
  if (std::ranges::count(prefix, '.') > deepest_tree) return;
  for (const fs::path& path : reading_.list(folder)) {
    const std::string key = prefix + path.filename().string();
    std::error_code ignored;
    if (key.find("..") != std::string::npos || names_a_secret(key)) continue;
    if (fs::is_directory(fs::symlink_status(path, ignored))) add_tree(path, key + ".", files);
    try {
      if (const Text* text = reading_.find(path)) files.push_back({.text = text, .key = key});
    } catch (const BadInput&) {
      continue;  // such as a key store
    }
  }
}

// A file of another module, or one that is put in its place when the application is deployed.
const Text* Locations::namesake_of(const fs::path& path, bool is_needed) {
  const auto has_name = [&](const Text* text) { return text->path().filename() == path; };
  if (const auto mounted = std::ranges::find_if(application_.mounted, has_name); mounted != application_.mounted.end())
    return *mounted;
  if (profile_in_name(path) == "" || std::ranges::count_if(reading_.added(), has_name) != 1) return nullptr;
  const Text* text = *std::ranges::find_if(reading_.added(), has_name);
  if (!is_needed && reading_.is_found(text->place().file)) return nullptr;
  reading_.statements.assume(fmt::format("The {} that {} imports is {}.", in_quotes(path.string()),
                                         application_.place.file, text->place().file));
  return text;
}

void Locations::report_missing(const Target& target) {
  const Line& line = *target.stated;
  if (target.kind == Target::Kind::folder && !target.folder && !application_.mounted.empty()) return;
  if (target.is_optional) {
    return reading_.statements.assume(fmt::format("Where the application of {} runs, {} has no settings for Kafka.",
                                                  line.place.file, in_quotes(line.value)));
  }
  reading_.statements.doubt(line.place, fmt::format("{} needs {}, which Klamm cannot find; name that file too, or {}",
                                                    line.name, in_quotes(line.value), give_the_log));
}

Finder Locations::mounted_files() const {
  std::vector<const Text*> mounted = application_.mounted;
  std::ranges::stable_sort(mounted, [](const Text* one, const Text* other) {
    return strength_of_extension(one->path()) < strength_of_extension(other->path());
  });
  return [this, mounted](const std::optional<Profiles>& profiles) {
    Profiles wanted = profiles.value_or(Profiles{});
    wanted.insert(wanted.begin(), "");
    std::vector<ConfigFile> files;
    for (const std::string& profile : wanted) {
      for (const Text* text : mounted) {
        if (profile_in_name(text->path()).value_or("") == profile)
          files.push_back({text, text->is_yaml() ? ".yaml" : ".properties", profile});
      }
    }
    // It would not be mounted for nothing, and may have another name in the container.
    if (profiles && files.empty() && mounted.size() == 1) {
      reading_.statements.assume(
          fmt::format("In its container, {} is read whatever the profile.", mounted.front()->place().file));
      files.push_back({mounted.front(), mounted.front()->is_yaml() ? ".yaml" : ".properties"});
    }
    return files;
  };
}

bool Locations::may_have_profile_files() const {
  const auto is_of_a_profile = [](const fs::path& path) { return !profile_in_name(path).value_or("").empty(); };
  return !profile_files().empty() ||
         (working_folder_ && (std::ranges::any_of(reading_.list(*working_folder_), is_of_a_profile) ||
                              !reading_.list(*working_folder_ / "config").empty()));
}

std::vector<ConfigFile> Locations::profile_files() const {
  std::vector<fs::path> paths = mapped(application_.mounted, &Text::path);
  if (class_path_ && lone_file_ == nullptr) {
    for (const fs::path& folder : {*class_path_, *class_path_ / "config"})
      std::ranges::move(reading_.list(folder), std::back_inserter(paths));
  }
  std::vector<ConfigFile> files;
  for (const fs::path& path : paths) {
    const std::string profile = profile_in_name(path).value_or("");
    const Text* text = profile.empty() || path.extension() == ".xml" ? nullptr : reading_.find(path);
    if (text != nullptr) files.push_back({text, path.extension(), profile});
  }
  return files;
}

}  // namespace klamm::audit
