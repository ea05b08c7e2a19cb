#include "scenarios/audit/read/spring_environment.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "protocol/settings/words.h"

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

}  // namespace

std::string relaxed(std::string_view name) {
  std::string result = protocol::lower_case(name);
  std::erase_if(result, [](char letter) { return letter == '-' || letter == '_'; });
  return result;
}

SpringEnvironment::SpringEnvironment(Statements& statements, const std::vector<const SpringFile*>& files,
                                     const ReadOptions& options)
    : statements_(statements) {
  std::vector<const SpringFile*> ordered;
  std::vector<const SpringFile*> overlays;
  for (const SpringFile* file : files) (profile_of(*file).empty() ? ordered : overlays).push_back(file);
  for (const SpringFile* file : ordered) {
    for (const Lines& document : file->documents) {
      if (condition_of(document) == nullptr) lay(document);
    }
  }
  choose_profiles(overlays, options);

  const auto leave_unread = [&](const Place& place, const std::string& profile) {
    statements_.warn(place, fmt::format("profile {} is not active, so this is left unread; --profile chooses it",
                                        protocol::in_quotes(profile)));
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

void SpringEnvironment::choose_profiles(const std::vector<const SpringFile*>& overlays, const ReadOptions& options) {
  const auto add_listed = [&](const std::string& key) {
    const auto found = latest_.find(relaxed(key));
    if (found == latest_.end()) return;
    const Line line = resolved(lines_[found->second]);
    if (!line.unknown.empty()) return warn_of_placeholder(statements_, line);
    for (const std::string_view profile : protocol::split(line.value, ',')) {
      if (std::ranges::count(profiles_, profile) == 0 && std::ssize(profiles_) < most_placeholders)
        profiles_.emplace_back(profile);
    }
  };
  const auto is_chosen = [&](const SpringFile* file) { return std::ranges::count(profiles_, profile_of(*file)) > 0; };
  profiles_ = options.profiles;
  if (profiles_.empty()) add_listed("spring.profiles.active");
  if (options.profiles.empty() && !overlays.empty() && std::ranges::none_of(overlays, is_chosen)) {
    if (overlays.size() > 1)
      throw BadInput({overlays.front()->name, 1, 1}, "of these profiles none is active; choose one with --profile");
    profiles_ = {profile_of(*overlays.front())};
    statements_.assume(fmt::format("The active profile is that of {}.", overlays.front()->name));
  }
  if (profiles_.empty()) profiles_ = {"default"};
  add_listed("spring.profiles.include");
  // NOLINTNEXTLINE(modernize-loop-convert): a group adds to the list.
  for (size_t i = 0; i < profiles_.size(); ++i) add_listed("spring.profiles.group." + profiles_[i]);
}

bool SpringEnvironment::is_active(const Line& expression) const {
  if (expression.value.find('(') != std::string::npos)
    throw BadInput(expression.place, "brackets in a profile expression are not supported yet");
  std::string text = expression.value;
  std::ranges::replace(text, '|', ',');
  return std::ranges::any_of(protocol::split(text, ','), [&](std::string_view alternative) {
    return std::ranges::all_of(protocol::split(alternative, '&'), [&](std::string_view term) {
      const bool negated = term.starts_with('!');
      return (std::ranges::count(profiles_, protocol::trim(term.substr(negated ? 1 : 0))) > 0) != negated;
    });
  });
}

Line SpringEnvironment::resolved(Line line) const {
  int budget = most_placeholders;
  line.value = protocol::trim(expand(line.value, line, budget));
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
    const auto found = protocol::names_a_secret(key) ? latest_.end() : latest_.find(relaxed(key));
    if (found != latest_.end()) {
      result += expand(lines_[found->second].value, line, budget);
    } else if (colon < inside.size() && !protocol::names_a_secret(key)) {
      result += expand(inside.substr(colon + 1), line, budget);
    } else {
      line.unknown = "${" + key + "}";
    }
  }
  return {};
}

}  // namespace klamm::audit
