// Which files Spring Boot's locations stand for, as far as the team's folders show it.
#pragma once

#include "audit/read/reading.h"
#include "audit/read/spring/profiles.h"

namespace klamm::audit {

struct ConfigFile {
  const Text* text;
  std::string extension;  // which tells its syntax; empty for a file of a config tree, which is one value
  std::string profile{};  // that its name ends in
  // What it imports is relative to this, which may end in `*`; or else to the working folder.
  std::optional<std::filesystem::path> folder = text->path().parent_path();
  std::string key{};  // in a config tree
};

// Gives files, weakest first. It is asked without profiles, and again once they are known.
using Finder = std::function<std::vector<ConfigFile>(const std::optional<Profiles>&)>;

// "prod" of application-prod.yml, "" of application.yml, and nothing of a file that Boot does not look for.
[[nodiscard]] std::optional<std::string> profile_in_name(const std::filesystem::path& path);

class Locations {
 public:
  Locations(Reading& reading, const Application& application, const SpringEnvironment& launch);

  // Where Boot starts, strongest first.
  [[nodiscard]] std::vector<Finder> starts();
  // Of a list of locations in a file of that folder, or in a variable or an option.
  [[nodiscard]] Finder finder_of(const Lines& locations, const std::optional<std::filesystem::path>& importer);
  // The files of every profile, active or not, where Boot starts.
  [[nodiscard]] std::vector<ConfigFile> profile_files() const;
  [[nodiscard]] bool may_have_profile_files() const;
  [[nodiscard]] bool has_class_path() const { return class_path_.has_value(); }
  // The imports that are no files, each named by its kind, such as "configserver".
  [[nodiscard]] const Lines& services() const { return services_; }

 private:
  struct Target;

  [[nodiscard]] std::optional<Target> target_of(const Line& line, std::string_view location,
                                                const std::optional<std::filesystem::path>& importer);
  [[nodiscard]] std::vector<ConfigFile> files_at(const std::vector<Target>& group,
                                                 const std::optional<Profiles>& profiles);
  void add_files(const Target& target, const std::string& profile, std::vector<ConfigFile>& files);
  void add_tree(const std::filesystem::path& folder, const std::string& prefix, std::vector<ConfigFile>& files);
  [[nodiscard]] const Text* namesake_of(const std::filesystem::path& path, bool is_needed);
  void report_missing(const Target& target);
  [[nodiscard]] Finder finder_of(std::vector<Target> group);
  [[nodiscard]] Finder mounted_files() const;

  Reading& reading_;
  const Application& application_;
  const SpringEnvironment& launch_;
  std::vector<std::string> names_;
  const Text* lone_file_ = nullptr;  // of another name, which stands for application.yml
  std::optional<std::filesystem::path> class_path_;
  std::optional<std::filesystem::path> working_folder_;
  Lines services_;
};

}  // namespace klamm::audit
