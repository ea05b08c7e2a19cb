#include "audit/read/spring/spring_environment.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "sim/text/words.h"

namespace klamm::audit {
namespace {

constexpr int most_placeholders = 100;  // in one value, with all that it refers to
constexpr size_t longest_value = 1 << 16;

// "prod" of application-prod.yml.
std::string profile_of(const SpringFile& file) {
  constexpr std::string_view prefix = "application-";
  const std::string stem = std::filesystem::path{file.name}.stem().string();
  return stem.starts_with(prefix) ? stem.substr(prefix.size()) : "";
}

const Line* condition_of(const Lines& document) {
  for (const Line& line : document) {
    const std::string name = relaxed(line.name);
    if (name == "spring.config.activate.onprofile" || name == "spring.profiles") return &line;
  }
  return nullptr;
}

// What these bring in wins over the files that Klamm has.
void refuse_other_sources(const Lines& document, bool is_of_a_profile) {
  for (const Line& line : document) {
    const std::string whole = relaxed(line.name);
    const std::string name = whole.substr(0, whole.find('['));
    if (trim(line.value).empty()) continue;
    if (is_listed(name,
                  "spring.config.import spring.config.location spring.config.additionallocation "
                  "spring.config.activate.oncloudplatform spring.cloud.config.uri")) {
      throw BadInput(
          line.place,
          fmt::format("Klamm does not follow {}; give it the settings in effect as one file, without this line",
                      line.name));
    }
    if (is_of_a_profile && name == "spring.profiles.include")
      throw BadInput(line.place,
                     fmt::format("Klamm does not follow {} inside a profile; remove it, and list them all in --profile",
                                 line.name));
  }
}

}  // namespace

std::string relaxed(std::string_view name) {
  std::string result = lower_case(name);
  std::erase_if(result, [](char letter) { return letter == '-' || letter == '_'; });
  return result;
}

SpringEnvironment::SpringEnvironment(Statements& statements, const std::vector<const SpringFile*>& files,
                                     const ReadOptions& options)
    : statements_(statements) {
  std::vector<const SpringFile*> ordered;
  std::vector<const SpringFile*> overlays;
  // In one folder, properties win over .yml, and that over .yaml.
  std::vector<const SpringFile*> weakest_first = files;
  std::ranges::stable_sort(weakest_first, {}, [](const SpringFile* file) {
    return file->name.ends_with(".yaml") ? 0 : file->name.ends_with(".properties") ? 2 : 1;
  });
  for (const SpringFile* file : weakest_first) (profile_of(*file).empty() ? ordered : overlays).push_back(file);
  for (const SpringFile* file : ordered) {
    for (const Lines& document : file->documents) {
      if (condition_of(document) == nullptr) lay(document);
    }
  }
  choose_profiles(overlays, options);
  refuse_missing_files(files, options);

  const auto leave_unread = [&](const Place& place, const std::string& profile) {
    statements_.warn(place, fmt::format("profile {} is not active, so this is left unread; --profile chooses it",
                                        in_quotes(profile)));
  };
  for (const std::string& profile : profiles_) {
    std::ranges::copy_if(overlays, std::back_inserter(ordered),
                         [&](auto* file) { return profile_of(*file) == profile; });
  }
  for (const SpringFile* file : overlays) {
    if (std::ranges::count(ordered, file) == 0) leave_unread({file->name, 1, 1}, profile_of(*file));
  }
  lines_.clear();
  latest_.clear();
  for (const SpringFile* file : ordered) {
    for (const Lines& document : file->documents) {
      const Line* condition = condition_of(document);
      if (condition == nullptr || is_active(*condition)) {
        refuse_other_sources(document, condition != nullptr || !profile_of(*file).empty());
        lay(document);
      } else {
        leave_unread(condition->place, condition->value);
      }
    }
  }
}

void SpringEnvironment::lay(const Lines& document) {
  for (const Line& line : document) {
    latest_[relaxed(line.name)] = lines_.size();
    lines_.push_back(line);
  }
}

std::vector<std::string> SpringEnvironment::profiles_under(const std::string& key) const {
  std::vector<std::string> profiles;
  for (int index = -1; index < most_placeholders; ++index) {
    const auto found = latest_.find(relaxed(index < 0 ? key : fmt::format("{}[{}]", key, index)));
    if (found == latest_.end()) continue;
    const Line line = resolved(lines_[found->second]);
    if (!line.unknown.empty()) {
      warn_of_placeholder(statements_, line);
      continue;
    }
    for (const std::string_view profile : split(line.value, ',')) profiles.emplace_back(profile);
  }
  return profiles;
}

void SpringEnvironment::choose_profiles(const std::vector<const SpringFile*>& overlays, const ReadOptions& options) {
  // Weakest first: the included ones, the active ones, and behind each the members of its group.
  const auto expand_groups = [&](std::vector<std::string> waiting) {
    profiles_.clear();
    for (size_t i = 0; i < waiting.size() && std::ssize(profiles_) < most_placeholders; ++i) {
      if (std::ranges::count(profiles_, waiting[i]) > 0) continue;
      profiles_.push_back(waiting[i]);
      const std::vector<std::string> members = profiles_under("spring.profiles.group." + waiting[i]);
      waiting.insert(waiting.begin() + static_cast<ptrdiff_t>(i) + 1, members.begin(), members.end());
    }
  };
  std::vector<std::string> chosen = profiles_under("spring.profiles.include");
  std::ranges::copy(options.profiles.empty() ? profiles_under("spring.profiles.active") : options.profiles,
                    std::back_inserter(chosen));
  if (chosen.empty()) chosen = profiles_under("spring.profiles.default");
  if (chosen.empty()) chosen = {"default"};
  expand_groups(chosen);

  const auto is_chosen = [&](const SpringFile* file) { return std::ranges::count(profiles_, profile_of(*file)) > 0; };
  if (!options.profiles.empty() || overlays.empty() || std::ranges::any_of(overlays, is_chosen)) return;
  if (overlays.size() > 1)
    throw BadInput({overlays.front()->name, 1, 1}, "of these profiles none is active; choose one with --profile");
  statements_.assume(fmt::format("The active profile is that of {}.", overlays.front()->name));
  chosen = profiles_under("spring.profiles.include");
  chosen.push_back(profile_of(*overlays.front()));
  expand_groups(chosen);
}

void SpringEnvironment::refuse_missing_files(const std::vector<const SpringFile*>& files,
                                             const ReadOptions& options) const {
  namespace fs = std::filesystem;
  const std::string& first = files.front()->name;
  std::vector<std::string> stems{"application"};
  for (const std::string& profile : profiles_) stems.push_back("application-" + profile);
  for (const std::string& stem : is_application(first) ? stems : std::vector<std::string>{}) {
    for (const char* extension : {".properties", ".yml", ".yaml"}) {
      const fs::path path = (fs::path{first}.parent_path() / (stem + extension)).lexically_normal();
      const auto is_it = [&](const SpringFile* file) { return fs::path{file->name}.lexically_normal() == path; };
      if (std::ranges::none_of(files, is_it) && options.follows_paths && fs::exists(path))
        throw BadInput({first, 1, 1}, fmt::format("Spring Boot also reads {}; name that file too", path.string()));
    }
  }
  // A profile is included only for what it holds.
  for (const std::string& profile : profiles_under("spring.profiles.include")) {
    const auto holds_it = [&](const SpringFile* file) {
      return profile_of(*file) == profile || std::ranges::any_of(file->documents, [&](const Lines& document) {
               return condition_of(document) != nullptr && contains_any(condition_of(document)->value, {profile});
             });
    };
    if (std::ranges::none_of(files, holds_it)) {
      throw BadInput({first, 1, 1},
                     fmt::format("spring.profiles.include names {}, which none of these files holds; name its file too",
                                 in_quotes(profile)));
    }
  }
}

bool SpringEnvironment::is_active(const Line& expression) const {
  if (expression.value.find('(') != std::string::npos)
    throw BadInput(expression.place, "brackets in a profile expression are not supported yet");
  std::string text = expression.value;
  std::ranges::replace(text, '|', ',');
  return std::ranges::any_of(split(text, ','), [&](std::string_view alternative) {
    return std::ranges::all_of(split(alternative, '&'), [&](std::string_view term) {
      const bool negated = term.starts_with('!');
      return (std::ranges::count(profiles_, trim(term.substr(negated ? 1 : 0))) > 0) != negated;
    });
  });
}

Line SpringEnvironment::resolved(Line line) const {
  int budget = most_placeholders;
  line.value = trim(expand(line.value, line, budget));
  // What Maven was to fill in.
  if (line.value.starts_with('$') || (line.value.starts_with('@') && line.value.ends_with('@')))
    line.unknown = line.value;
  return line;
}

std::string SpringEnvironment::expand(std::string_view text, Line& line, int& budget) const {
  std::string result;
  while (line.unknown.empty()) {
    const size_t open = text.find("${");
    const size_t close = open == std::string_view::npos ? open : closing_brace(text, open + 1);
    if (close == std::string_view::npos) return result.append(text);
    if (--budget < 0 || result.size() > longest_value)
      throw BadInput(line.place, "these placeholders refer to each other in a circle, or expand past the limit");
    result += text.substr(0, open);
    const std::string_view inside = text.substr(open + 2, close - open - 2);
    text.remove_prefix(close + 1);
    size_t colon = 0;
    while (colon < inside.size() && inside[colon] != ':')
      colon = inside[colon] == '{' ? closing_brace(inside, colon) + 1 : colon + 1;
    const std::string key = expand(inside.substr(0, colon), line, budget);
    if (!line.unknown.empty()) break;
    // A secret's value could end up in a message about this line.
    const auto found = names_a_secret(key) ? latest_.end() : latest_.find(relaxed(key));
    if (found != latest_.end()) {
      referred_.insert(found->first);
      result += expand(lines_[found->second].value, line, budget);
    } else if (colon < inside.size() && !names_a_secret(key)) {
      result += expand(inside.substr(colon + 1), line, budget);
    } else {
      line.unknown = "${" + key + "}";
    }
  }
  return {};
}

}  // namespace klamm::audit
