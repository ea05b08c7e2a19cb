// Docker Compose: which files make up a project, and which of its services run.
#include <fmt/format.h>

#include <algorithm>

#include "audit/read/containers/compose_service.h"
#include "audit/read/containers/programs.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

namespace fs = std::filesystem;

using Texts = std::vector<const Text*>;

constexpr size_t most_references = 1000;  // by `include` and `extends`
constexpr int deepest_reference = 16;
constexpr std::string_view keys_of_a_service =
    "image build extends environment env_file volumes command entrypoint deploy ports profiles scale";

bool is_service(const Node& node) {
  return find_path(node, {"image"}) != nullptr || find_path(node, {"build"}) != nullptr ||
         find_path(node, {"extends"}) != nullptr;
}

// The first format had them at the top.
std::vector<Node::Entry> services_in(const Text& text) {
  std::vector<Node::Entry> services;
  for (const Node& document : text.nodes()) {
    const Node* map = find_path(document, {"services"});
    const Node& holder = map == nullptr ? document : *map;
    for (size_t i = 0; i < holder.keys.size(); ++i) {
      const bool is_one = map == nullptr ? is_service(holder.items[i]) : holder.items[i].is_map();
      if (is_one && !holder.keys[i].scalar.starts_with("x-")) services.push_back({holder.keys[i], holder.items[i]});
    }
  }
  return services;
}

bool has_default_name(const Text& text) { return is_listed(text.path().stem().string(), "compose docker-compose"); }

bool stands_alone(const Text& text) {
  return !text.path().stem().string().ends_with(".override") &&
         std::ranges::all_of(services_in(text), [](const Node::Entry& entry) { return is_service(entry.value); });
}

// A `path`, or a list of them, alone or under that key.
std::vector<fs::path> paths_in(const Node& node, std::string_view key, const fs::path& folder,
                               const Lines& placeholders) {
  const Node* list = node.is_map() ? find_path(node, {key}) : key == "path" ? &node : nullptr;
  if (list == nullptr || list->is_map()) return {};
  return mapped(list->list(), [&](const Node& item) {
    return (folder / filled_in({"", item.scalar}, placeholders).value).lexically_normal();
  });
}

std::span<const Node> includes_of(const Text& text) {
  const Node* list = text.nodes().empty() ? nullptr : find_path(text.nodes().front(), {"include"});
  return list == nullptr ? std::span<const Node>{} : list->items;
}

class Project {
 public:
  // `named` are the files of variables that the user has named.
  Project(Reading& reading, const Texts& named) : reading_(reading), named_(named) {}

  void read(const std::string& deployment, const Texts& texts) {
    const fs::path folder = texts.front()->path().parent_path();
    std::vector<fs::path> variable_files{folder / ".env"};
    // As with --env-file.
    for (const Text* other : named_) {
      if (!contains_any(texts.front()->content(), {other->file_name()})) variable_files.push_back(other->path());
    }
    const Lines& placeholders = placeholders_of(variable_files, reading_.options.variables);
    for (const Text* text : texts) add_file(*text, folder, placeholders, 0);
    std::vector<Container> containers;
    containers.reserve(names_.size());
    for (const std::string& name : names_) containers.push_back(container_of(reading_, services_.at(name), files_));
    leave_out_other_profiles(containers, find_line(placeholders, "COMPOSE_PROFILES"));
    if (!read_containers(reading_, deployment, containers) && reading_.statements.doubts.empty()) return;
    for (const Text* text : files_.texts) reading_.use(*text);
    for (const Text* text : variable_texts_) use_variables(*text);
  }

 private:
  const Lines& placeholders_of(const std::vector<fs::path>& paths, const Lines& stronger) {
    Lines& lines = placeholders_.emplace_back();
    for (const fs::path& path : paths) {
      const Text* text = reading_.find(path);
      if (text == nullptr) continue;
      variable_texts_.push_back(text);
      std::ranges::move(parse_variables(*text, stronger), std::back_inserter(lines));
    }
    lines.insert(lines.end(), stronger.begin(), stronger.end());
    return lines;
  }

  // What the project does not ask for may be meant for a program that runs beside it.
  void use_variables(const Text& text) {
    if (reading_.is_used(text)) return;
    std::set<std::string> asked;
    for (const Text* file : files_.texts) {
      std::string words{file->content()};
      std::ranges::replace_if(
          words, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, ' ');
      for (const std::string_view word : split(words, ' ')) asked.emplace(word);
    }
    Lines rest = parse_variables(text, reading_.options.variables);
    if (std::erase_if(rest, [&](const Line& variable) { return asked.contains(variable.name); }) == 0) return;
    reading_.use(text);
    std::erase_if(rest, [](const Line& variable) { return !broker_setting_of(variable).empty(); });
    if ((reading_.is_found(text.place().file) || std::ranges::count(named_, &text) > 0) && have_client_settings(rest))
      reading_.applications.push_back(
          {.place = text.place(), .variables = rest, .add_variable = properties_notation(rest.back().place)});
  }

  const Text* referred_to(const Node& node, const fs::path& path, std::string_view key, int depth) {
    if (depth > deepest_reference || ++references_ > most_references)
      node.fail(fmt::format("'{}' leads in a circle, or past the limit of {} files", key, most_references));
    const Text* text = reading_.find(path);
    if (text != nullptr) files_.texts.push_back(text);
    if (text == nullptr)
      reading_.statements.doubt(
          node.place(),
          fmt::format("the file of '{}' is not there; give Klamm the output of 'docker compose config'", key));
    return text;
  }

  void add_file(const Text& text, const fs::path& folder, const Lines& placeholders, int depth) {
    files_.texts.push_back(&text);
    for (const Node& item : includes_of(text)) add_included(item, folder, placeholders, depth);
    for (const Node& document : text.nodes()) add_sources(text, document, folder, placeholders);
    for (const auto& [name, service] : services_in(text)) {
      const auto [known, is_new] = services_.try_emplace(name.scalar);
      if (is_new) names_.push_back(name.scalar);
      add_layers(known->second, text, {&name, &service, folder, &placeholders}, 0);
      for (const Node& key : service.keys) {
        if (is_listed(key.scalar, "replicas brokers env config resources persistence") ||
            (key.scalar != lower_case(key.scalar) && is_listed(lower_case(key.scalar), keys_of_a_service)))
          key.fail(
              fmt::format("Docker Compose has no key '{}' here; if these are Helm values, the audit does not read them",
                          key.scalar));
      }
    }
  }

  void add_included(const Node& item, const fs::path& folder, const Lines& outer, int depth) {
    const std::vector<fs::path> paths = paths_in(item, "path", folder, outer);
    if (paths.empty()) return;
    const std::vector<fs::path> own_folder = paths_in(item, "project_directory", folder, outer);
    const fs::path base = own_folder.empty() ? paths.front().parent_path() : own_folder.front();
    const std::vector<fs::path> variable_files = paths_in(item, "env_file", folder, outer);
    const Lines& placeholders =
        placeholders_of(variable_files.empty() ? std::vector{base / ".env"} : variable_files, outer);
    for (const fs::path& path : paths) {
      if (const Text* text = referred_to(item, path, "include", depth)) add_file(*text, base, placeholders, depth + 1);
    }
  }

  void add_sources(const Text& text, const Node& document, const fs::path& folder, const Lines& placeholders) {
    for (const char* key : {"configs", "secrets"}) {
      const Node* map = find_path(document, {key});
      for (size_t i = 0; map != nullptr && i < map->keys.size(); ++i) {
        const std::string name = fmt::format("{}/{}", key, map->keys[i].scalar);
        for (const fs::path& path : paths_in(map->items[i], "file", folder, placeholders)) files_.sources[name] = path;
        const Node* content = find_path(map->items[i], {"content"});
        if (content == nullptr) continue;
        Node filled = *content;
        filled.scalar = filled_in({"", content->scalar}, placeholders).value;
        const Text& inner = reading_.provide(text.path() / name, filled);
        files_.sources[name] = inner.path();
      }
    }
  }

  void add_layers(Service& service, const Text& text, const ServiceLayer& layer, int depth) {
    if (const Node* base = find_path(*layer.service, {"extends"})) {
      const std::vector<fs::path> file = paths_in(*base, "file", layer.folder, *layer.placeholders);
      const Text* other = referred_to(*base, file.empty() ? text.path() : file.front(), "extends", depth);
      const std::string name =
          filled_in({"", base->is_map() ? text_at(*base, {"service"}) : base->scalar}, *layer.placeholders).value;
      const size_t before = service.layers.size();
      for (const auto& [key, value] : other == nullptr ? std::vector<Node::Entry>{} : services_in(*other)) {
        if (key.scalar == name)
          add_layers(service, *other,
                     {&key, &value, file.empty() ? layer.folder : file.front().parent_path(), layer.placeholders},
                     depth + 1);
      }
      if (other != nullptr && service.layers.size() == before)
        base->fail(fmt::format("there is no service {} to extend", in_quotes(name)));
    }
    service.layers.push_back(layer);
  }

  // Where no profile is chosen, all count but those that would start another set of brokers.
  void leave_out_other_profiles(std::vector<Container>& containers, const Line* chosen) {
    std::map<std::string, std::vector<std::string>> profiles;
    std::map<std::string, size_t> brokers_in;
    size_t brokers = 0;
    for (const Container& container : containers) {
      const std::string list = services_.at(container.name).line({"profiles"}).value_or(Line{}).value;
      std::vector<std::string>& own = profiles[container.name];
      for (const std::string_view profile : split(list, ',')) own.emplace_back(profile);
      const bool runs_tools = std::ranges::any_of(
          container.command, [](const Line& word) { return contains_any(word.value, {"kafka-topics", "topic"}); });
      if (runs_tools || image_of(container, container.variables).kind != ImageKind::broker) continue;
      ++brokers;
      for (const std::string& profile : own.empty() ? std::vector<std::string>{""} : own) ++brokers_in[profile];
    }
    const bool has_own_brokers = brokers_in.erase("") > 0;
    const auto is_on = [&](const std::string& profile) {
      if (chosen != nullptr) return chosen->value == "*" || std::ranges::count(split(chosen->value, ','), profile) > 0;
      return !brokers_in.contains(profile) || brokers_in.at(profile) == brokers;
    };
    const std::vector<std::string> names = mapped(brokers_in, [](const auto& entry) { return entry.first; });
    const Place place = containers.empty() ? Place{} : containers.front().place;
    if (chosen == nullptr && !names.empty() && std::ranges::none_of(names, is_on)) {
      if (has_own_brokers) {
        reading_.statements.assume(
            fmt::format("The brokers of {} that have a profile do not run; --env COMPOSE_PROFILES={} starts them.",
                        place.file, names.front()));
      } else {
        reading_.statements.wanted.insert("COMPOSE_PROFILES");
        reading_.statements.doubt(
            place, fmt::format("which brokers run depends on the profile; --env COMPOSE_PROFILES={} decides it",
                               fmt::join(names, " or ")));
      }
    }
    std::erase_if(containers, [&](const Container& container) {
      return !profiles.at(container.name).empty() && std::ranges::none_of(profiles.at(container.name), is_on);
    });
  }

  Reading& reading_;
  const Texts& named_;
  std::list<Lines> placeholders_;
  Texts variable_texts_;
  std::vector<std::string> names_;  // in order
  std::map<std::string, Service> services_;
  ProjectFiles files_;
  size_t references_ = 0;
};

// Those that are a part of another, and so no project.
std::set<fs::path> parts_among(const Texts& texts) {
  std::set<fs::path> parts;
  for (const Text* text : texts) {
    const fs::path folder = text->path().parent_path();
    std::vector<fs::path> paths;
    for (const Node& item : includes_of(*text))
      std::ranges::move(paths_in(item, "path", folder, {}), std::back_inserter(paths));
    for (const auto& [name, service] : services_in(*text)) {
      const Node* base = find_path(service, {"extends"});
      for (const fs::path& path : base == nullptr ? std::vector<fs::path>{} : paths_in(*base, "file", folder, {})) {
        if (!is_listed(path.stem().string(), "compose docker-compose")) paths.push_back(path);
      }
    }
    // Of two that refer to each other, one stays.
    if (!parts.contains(text->path()) ||
        std::ranges::none_of(paths, [&](const fs::path& path) { return path < text->path(); }))
      parts.insert(paths.begin(), paths.end());
    if (std::ranges::count(paths, text->path()) > 0) parts.erase(text->path());
  }
  return parts;
}

// The file that Compose takes if it is given none, or the one that it lays over that.
const Text* usual_file(Reading& reading, const fs::path& folder, std::string_view ending) {
  for (const char* stem : {"compose", "docker-compose"}) {
    for (const char* extension : {".yaml", ".yml"}) {
      if (const Text* text = reading.find(folder / fmt::format("{}{}{}", stem, ending, extension))) return text;
    }
  }
  return nullptr;
}

// Of files that lie in one folder.
std::vector<Texts> projects_among(const Reading& reading, const Texts& texts) {
  std::vector<Texts> projects;
  Texts named;
  for (const bool is_base : {true, false}) {
    for (const Text* text : texts) {
      if (stands_alone(*text) == is_base)
        (reading.is_found(text->place().file) ? projects.emplace_back() : named).push_back(text);
    }
  }
  if (!named.empty()) projects.push_back(named);
  const auto is_override = [](const Texts& project) {
    return project.size() == 1 && project.front()->path().stem().string().ends_with("compose.override");
  };
  if (std::ranges::any_of(
          projects, [](const Texts& project) { return project.size() == 1 && has_default_name(*project.front()); }))
    std::erase_if(projects, is_override);
  return projects;
}

}  // namespace

bool is_compose(const Text& text) {
  if (text.nodes().empty()) return false;
  const Node& document = text.nodes().front();
  const auto has_keys_of_a_service = [](const Node::Entry& entry) {
    const Node* image = find_path(entry.value, {"image"});
    return (image == nullptr || !image->is_map()) && std::ranges::any_of(entry.value.keys, [](const Node& key) {
             return is_listed(key.scalar, keys_of_a_service);
           });
  };
  const std::vector<Node::Entry> services = services_in(text);
  if (find_path(document, {"services"}) != nullptr)
    return std::ranges::any_of(services, has_keys_of_a_service) || !includes_of(text).empty();
  if (!includes_of(text).empty()) return contains_any(text.file_name(), {"compose"});
  const auto extensions =
      std::ranges::count_if(document.keys, [](const Node& key) { return key.scalar.starts_with("x-"); });
  return !services.empty() && std::ssize(services) + extensions == std::ssize(document.keys) &&
         std::ranges::all_of(services, has_keys_of_a_service) && !contains_any(text.file_name(), {"values"});
}

void read_compose(Reading& reading, const std::vector<const Text*>& texts) {
  const std::set<fs::path> parts = parts_among(texts);
  Texts named = texts.empty() ? Texts{} : reading.added();
  std::erase_if(named, [&](const Text* text) {
    return reading.is_found(text->place().file) || !text->is_whole() || !holds_variables(*text);
  });
  std::map<fs::path, Texts> folders;
  for (const Text* text : texts) {
    if (!parts.contains(text->path())) folders[text->path().parent_path()].push_back(text);
  }
  for (const auto& [folder, files] : folders) {
    for (Texts& project : projects_among(reading, files)) {
      const std::string file = project.front()->place().file;
      // Its applications are kept even if it has nothing for Kafka, since their own files may.
      reading.attempt(file, [&] {
        const Text* other = usual_file(reading, folder, stands_alone(*project.front()) ? ".override" : "");
        if (other != nullptr && std::ranges::count(project, other) == 0) {
          if (!stands_alone(*project.front()))
            project.insert(project.begin(), other);
          else if (project.size() == 1 && has_default_name(*project.front()))
            project.push_back(other);
        }
        Project{reading, named}.read(file, project);
        return true;
      });
    }
  }
}

}  // namespace klamm::audit
