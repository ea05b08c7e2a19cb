#include "audit/read/spring/config_data.h"

#include <fmt/core.h>

#include <algorithm>

#include "audit/read/spring/import_tree.h"
#include "audit/read/spring/launch.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

constexpr int most_legacy_rounds = 10;
constexpr std::string_view platforms = "none cloud_foundry heroku sap nomad kubernetes azure_app_service";

bool mentions_kafka(const Lines& lines) {
  return std::ranges::any_of(lines, [](const Line& line) {
    return starts_with_any(uniform(line.name), {"spring.kafka.", "spring.cloud.stream."});
  });
}

class ConfigLoader {
 public:
  ConfigLoader(Reading& reading, const Application& application)
      : reading_(reading),
        statements_(reading.statements),
        application_(application),
        launch_layers_(launch_layers(statements_, application)),
        launch_(launch_layers_),
        locations_(reading, application, launch_) {}

  ConfigData load() {
    // Before Boot 2.4 a profile could include others, whose files are only then known to count.
    for (int round = 0; round == 0 || (is_legacy_ && gather_legacy_includes() && round < most_legacy_rounds); ++round) {
      tree_.emplace(statements_, locations_, launch_layers_);
      tree_->follow_imports();
      tree_->platform = platform();
      tree_->follow_imports();
      is_legacy_ = is_legacy_ || has_legacy_sign();
      tree_->profiles = choose_profiles();
      tree_->follow_imports();
      is_legacy_ = is_legacy_ || has_legacy_sign();
    }
    if (!is_legacy_) refuse_late_choices();
    std::vector<const Document*> documents = tree_->documents();
    if (is_legacy_) std::ranges::stable_sort(documents, std::greater{}, [&](auto* each) { return legacy_rank(*each); });
    ConfigData data{launch_layers_, locations_.services(), locations_.has_class_path()};
    for (const Document* document : documents) {
      if (tree_->is_active(*document)) data.layers.push_back(document->layer);
    }
    for (const Text* text : tree_->texts() | std::views::reverse) reading_.use(*text);
    report_what_is_left(documents, data);
    return data;
  }

 private:
  std::string platform() {
    std::string stated = choice_in(statements_, tree_->environment().find("spring.main.cloud-platform"), platforms);
    const std::vector<const Document*> documents = tree_->documents();
    const bool is_asked = std::ranges::any_of(documents, [](auto* each) { return each->on_platform.has_value(); });
    for (const Document* document : documents)
      static_cast<void>(choice_in(statements_, document->on_platform, platforms));
    if (!stated.empty()) return stated;
    std::string detected = detected_platform(reading_, application_);
    if (is_asked && detected == "none") {
      statements_.assume(
          fmt::format("The application of {} runs on no cloud platform; --env "
                      "SPRING_MAIN_CLOUDPLATFORM=NAME states one.",
                      application_.place.file));
    }
    return detected;
  }

  [[nodiscard]] bool has_legacy_sign() const {
    return std::ranges::any_of(tree_->documents(), &Document::has_legacy_condition) ||
           flag_in(statements_, tree_->environment().find("spring.config.use-legacy-processing"));
  }

  Profiles choose_profiles() {
    const SpringEnvironment early = tree_->environment();
    // From 3.5.1 on, Boot takes these from documents whose condition is not met too.
    Layers all = launch_layers_;
    for (const Document* document : tree_->documents()) {
      if (!is_legacy_ || tree_->is_active(*document)) all.push_back(document->layer);
    }
    const SpringEnvironment choices{std::move(all)};
    const auto chosen_by = [&](const std::string& key) { return early.items(choices.written_list(key)); };
    Profiles included;
    const auto include = [&](const SpringEnvironment& source) {
      std::ranges::move(profiles_in(statements_, early.items(source.written_list("spring.profiles.include"))),
                        std::back_inserter(included));
    };
    for (const auto& layer : launch_layers_) include(SpringEnvironment{{layer}});
    for (const Document* document : tree_->documents()) {
      if (tree_->is_active(*document)) include(*document->own);
    }
    const auto accepted = [&](Statements& notes, const Profiles& active) {
      Profiles chosen = included;
      chosen.insert(chosen.end(), active.begin(), active.end());
      if (chosen.empty()) chosen = profiles_in(notes, chosen_by("spring.profiles.default"));
      return with_groups(chosen.empty() ? Profiles{"default"} : chosen, application_.place,
                         [&](const std::string& profile) {
                           Profiles members = profiles_in(notes, chosen_by("spring.profiles.group." + profile));
                           std::ranges::copy(legacy_includes_[profile], std::back_inserter(members));
                           return members;
                         });
    };
    if (!reading_.options.profiles.empty()) return accepted(statements_, reading_.options.profiles);
    const Lines active = chosen_by("spring.profiles.active");
    Statements passed_over;
    const std::string lone = lone_profile(accepted(passed_over, profiles_in(passed_over, active)));
    if (!lone.empty()) return accepted(statements_, {lone});
    if (passed_over.doubts.empty() || may_depend_on_profiles())
      return accepted(statements_, profiles_in(statements_, active));
    statements_.assume(fmt::format("Nothing beside {} is for a profile, so the unknown one changes no setting.",
                                   application_.place.file));
    return accepted(passed_over, profiles_in(passed_over, active));
  }

  // What is imported or lies elsewhere may have files of profiles beside it.
  [[nodiscard]] bool may_depend_on_profiles() const {
    const SpringEnvironment environment = tree_->environment();
    for (const std::string key : {"import", "name", "location", "additional-location"}) {
      if (!environment.written_list("spring.config." + key).empty()) return true;
    }
    return locations_.may_have_profile_files() ||
           std::ranges::any_of(tree_->documents(), [](auto* each) { return !each->on_profile.empty(); });
  }

  // Who names the file of a profile means that profile, unless something else that was given chooses one.
  std::string lone_profile(const Profiles& otherwise) {
    if (!launch_.list("spring.profiles.active").empty()) return "";
    std::vector<ConfigFile> named = locations_.profile_files();
    std::erase_if(named, [&](const ConfigFile& file) {
      return reading_.is_found(file.text->place().file) || std::ranges::count(reading_.added(), file.text) == 0 ||
             std::ranges::count(application_.mounted, file.text) > 0 || tree_->has(*file.text);
    });
    const auto is_chosen = [&](const ConfigFile& file) { return std::ranges::count(otherwise, file.profile) > 0; };
    if (named.empty() || std::ranges::any_of(named, is_chosen)) return "";
    if (std::ranges::count(named, named.front().profile, &ConfigFile::profile) < std::ssize(named))
      throw BadInput(named.front().text->place(), "of these profiles none is active; choose one with --profile");
    statements_.assume(fmt::format("The active profile is {}, that of {}.", in_quotes(named.front().profile),
                                   named.front().text->place().file));
    return named.front().profile;
  }

  // Up to Boot 2.3, a document's strength is that of its profile. 0 is for none, and 1 for one that is negated.
  [[nodiscard]] size_t legacy_rank(const Document& document) const {
    const Profiles& profiles = *tree_->profiles;
    for (size_t i = profiles.size(); i-- > 0;) {
      const auto names_it = [&](const Line& line) {
        return matches_profiles(line, {profiles[i]}) && !matches_profiles(line, {});
      };
      if (document.file.profile == profiles[i] || std::ranges::any_of(document.on_profile, names_it)) return i + 2;
    }
    return document.on_profile.empty() ? 0 : 1;
  }

  // Whether any is new.
  bool gather_legacy_includes() {
    const SpringEnvironment environment = tree_->environment();
    bool is_any_new = false;
    for (const Document* document : tree_->documents()) {
      const size_t rank = legacy_rank(*document);
      if (rank < 2 || !tree_->is_active(*document)) continue;
      const Lines includes = environment.items(document->own->written_list("spring.profiles.include"));
      for (const std::string& profile : profiles_in(statements_, includes)) {
        if (std::ranges::count(*tree_->profiles, profile) > 0) continue;
        legacy_includes_[(*tree_->profiles)[rank - 2]].push_back(profile);
        is_any_new = true;
      }
    }
    return is_any_new;
  }

  void refuse_late_choices() const {
    for (const Document* document : tree_->documents()) {
      const bool is_conditional = !document->on_profile.empty() || !tree_->is_active(*document);
      if (document->file.profile.empty() && !(is_conditional && document->is_early)) continue;
      for (const std::string key : {"spring.profiles.active", "spring.profiles.include", "spring.profiles.default"}) {
        const Lines lines = document->own->written_list(key);
        if (lines.empty()) continue;
        if (document->file.profile.empty() && !key.ends_with("include")) {
          statements_.warn(
              lines.front().place,
              fmt::format(
                  "Spring Boot takes {} whatever this document's condition, and from 2.4 to 3.5.0 does not start",
                  key));
          continue;
        }
        throw BadInput(lines.front().place,
                       fmt::format("Spring Boot does not start with {} in a profile's own file or document; for a Boot "
                                   "before 2.4, add --env SPRING_CONFIG_USELEGACYPROCESSING=true",
                                   key));
      }
    }
  }

  void report_what_is_left(const std::vector<const Document*>& documents, ConfigData& data) {
    const auto leave_unread = [&](const Line& condition, bool is_about_kafka) {
      statements_.warn(condition.place,
                       fmt::format("profile {} is not active, so this is left unread; --profile chooses it",
                                   in_quotes(condition.value)));
      if (is_about_kafka) data.unused_profile = condition;
    };
    std::string held;
    for (const Document* document : documents) {
      held += fmt::format(" {} ", document->file.profile);
      for (const Line& condition : document->on_profile) held += condition.value + " ";
      if (!tree_->is_active(*document) && !document->on_profile.empty() && !document->on_platform)
        leave_unread(document->on_profile.front(), mentions_kafka(document->layer->lines));
    }
    for (const ConfigFile& file : locations_.profile_files()) {
      if (tree_->has(*file.text)) continue;
      leave_unread({"", file.profile, file.text->place()}, contains_any(file.text->content(), {"kafka"}));
      reading_.leave(*file.text, fmt::format("profile {} is not active", in_quotes(file.profile)));
    }
    for (const std::string& profile : *tree_->profiles) {
      if (profile == "default" || contains_any(held, {profile})) continue;
      statements_.assume(fmt::format("Nothing beside {} is for profile {}, so it changes no setting.",
                                     application_.place.file, in_quotes(profile)));
    }
  }

  Reading& reading_;
  Statements& statements_;
  const Application& application_;
  const Layers launch_layers_;
  const SpringEnvironment launch_;
  Locations locations_;
  std::optional<ImportTree> tree_;
  bool is_legacy_ = false;
  std::map<std::string, Profiles> legacy_includes_;
};

}  // namespace

ConfigData load_config_data(Reading& reading, const Application& application) {
  return ConfigLoader{reading, application}.load();
}

}  // namespace klamm::audit
