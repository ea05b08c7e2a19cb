#include "audit/read/containers/compose_service.h"

#include <fmt/core.h>

#include <algorithm>

#include "audit/read/containers/images.h"
#include "audit/read/containers/shell.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

namespace fs = std::filesystem;

bool has_tag(const Node& node, std::string_view tag) {
  return node.offset < node.source->text.size() &&
         std::string_view{node.source->text}.substr(node.offset).starts_with(tag);
}

Line scalar_line(const Node& node, const ServiceLayer& layer) {
  return filled_in({"", node.scalar, node.place()}, *layer.placeholders);
}

// A map, or a list of NAME=VALUE. A name alone passes on a variable of the caller's.
Lines variables_under(const Node& node, const ServiceLayer& layer) {
  Lines variables;
  for (size_t i = 0; i < node.items.size(); ++i) {
    const Node& item = node.items[i];
    const size_t sign = node.is_map() ? 0 : item.scalar.find('=');
    Line line = node.is_map() ? line_of(node.keys[i], item)
                              : Line{item.scalar.substr(0, sign), item.scalar.substr(sign + 1), item.place()};
    const char first = item.offset < item.source->text.size() ? item.source->text[item.offset] : '|';
    const std::string quote = first == '"' || first == '\'' ? std::string(1, first) : "";
    if (!node.is_map() && first != '|' && first != '>') line.frame = {quote + line.name + '=', quote};
    if (item.is_null() || sign == std::string::npos) {
      line.value = "${" + line.name + "}";
      if (!node.is_map()) line.frame = {};
    }
    if (has_tag(item, "!reset")) line.place.line = 0;
    variables.push_back(filled_in(std::move(line), *layer.placeholders));
  }
  return variables;
}

Notation variable_notation(const Node& service) {
  const Node* list = find_path(service, {"environment"});
  if (list == nullptr || !list->is_list() || list->items.empty()) return notation_under(service, {"environment"});
  const Node& last = list->items.back();
  const bool is_flow = list->is_flow;
  const size_t dash = is_flow ? std::string::npos : last.source->text.rfind('-', last.offset);
  Place place = last.place();
  if (dash != std::string::npos) place.column -= static_cast<int>(last.offset - dash);
  return [place, is_flow, is_quoted = last.is_quoted](std::string_view name, std::string_view value) {
    if (!is_flow) return Edit{Edit::Kind::insert_above, place, fmt::format("- {}={}", name, value)};
    return Edit{Edit::Kind::insert_before, place, fmt::format("{0}{1}={2}{0}, ", is_quoted ? "\"" : "", name, value)};
  };
}

Lines words_of_command(const Line& text) {
  return mapped(command_words(text.value),
                [&](const std::string& word) { return Line{"", word, text.place, text.unknown}; });
}

// What a Dockerfile makes of the image that it starts from.
struct Stage {
  Line image;
  Lines variables;
  std::vector<Mount> copies;
  Lines scripts;
  Lines entry_point;
  Lines command;
  std::string folder;
};

class DockerfileReader {
 public:
  DockerfileReader(fs::path context, Lines given) : context_(std::move(context)), given_(std::move(given)) {}

  Stage read(const Text& text, const std::string& target) {
    const std::vector<std::string_view> lines = split_lines(text.content());
    for (size_t at = 0; at < lines.size(); ++at) {
      const Place place = text.place(static_cast<int>(at + 1));
      std::string whole{trim(lines[at])};
      while (whole.ends_with('\\') && !whole.starts_with('#') && at + 1 < lines.size()) {
        if (!trim(lines[++at]).starts_with('#')) whole.replace(whole.size() - 1, 1, " " + std::string{trim(lines[at])});
      }
      const size_t blank = std::min(whole.find_first_of(" \t"), whole.size());
      const std::string instruction = lower_case(whole.substr(0, blank));
      if (instruction == "from" && !target.empty() && name_ == target) break;
      follow(instruction, {"", std::string{trim(std::string_view{whole}.substr(blank))}, place});
    }
    return std::move(stage_);
  }

 private:
  // A list in JSON, or else a line for a shell.
  static Lines program_of(const Line& text) {
    if (!text.value.starts_with('[')) return {{"", "sh", text.place}, {"", "-c", text.place}, text};
    Line list = text;
    for (size_t at = 0; at < list.value.size(); at = list.value[at] == '"' ? end_of_part(list.value, at) : at + 1) {
      if (contains_any("[],", {list.value.substr(at, 1)})) list.value[at] = ' ';
    }
    return words_of_command(list);
  }

  void follow(const std::string& instruction, const Line& text) {
    if (instruction == "run" && contains_any(text.value, {".properties", "/docker/", "kafka-storage", "kafka_"}))
      stage_.scripts.push_back(text);
    if (instruction == "entrypoint") stage_.entry_point = program_of(text);
    if (instruction == "cmd") stage_.command = program_of(text);
    if (!is_listed(instruction, "from arg env workdir copy add")) return;
    Lines words = text.value.starts_with('[') ? program_of(text) : words_of_command(text);
    const bool is_from_a_stage = contains_any(text.value, {"--from="});
    std::erase_if(words, [](const Line& word) { return word.value.starts_with("--"); });
    for (Line& word : words) word = filled_in(std::move(word), known_);
    if (words.empty()) return;
    if (instruction == "from") {
      stages_[name_] = std::move(stage_);
      stage_ = stages_.contains(words[0].value) ? stages_.at(words[0].value) : Stage{words[0]};
      name_ = words.size() > 2 ? words[2].value : "";
    } else if (instruction == "arg" || instruction == "env") {
      set(words, instruction == "env");
    } else if (instruction == "workdir") {
      stage_.folder = fs::path{"/"} / stage_.folder / words[0].value;
    } else if (!is_from_a_stage) {
      copy(words);
    }
  }

  void set(Lines words, bool is_kept) {
    if (is_kept && words.size() > 1 && !contains_any(words[0].value, {"="}))
      words = {{"", words[0].value + '=' + words[1].value, words[0].place, words[1].unknown}};
    for (const Line& word : words) {
      const size_t sign = word.value.find('=');
      const Line own{word.value.substr(0, sign), word.value.substr(sign + 1), word.place, word.unknown};
      const Line* given = is_kept ? nullptr : find_line(given_, own.name);
      if (given != nullptr || sign != std::string::npos) known_.push_back(given != nullptr ? *given : own);
      if (is_kept) stage_.variables.push_back(own);
    }
  }

  void copy(const Lines& words) {
    const fs::path target = fs::path{"/"} / stage_.folder / words.back().value;
    for (const Line& word : std::span{words}.first(words.size() - 1)) {
      const fs::path source = (context_ / fs::path{word.value}.relative_path()).lexically_normal();
      const bool is_pattern = contains_any(source.filename().string(), {"*"});
      const bool goes_inside = !is_pattern && source.has_extension() && !target.has_extension();
      stage_.copies.push_back(
          {word.place, goes_inside ? target / source.filename() : target, is_pattern ? source.parent_path() : source});
    }
  }

  fs::path context_;
  Lines given_;  // the build's arguments
  Lines known_;
  Stage stage_;
  std::string name_;
  std::map<std::string, Stage> stages_;
};

class ServiceReader {
 public:
  ServiceReader(Reading& reading, const Service& service, ProjectFiles& files)
      : reading_(reading), service_(service), files_(files) {}

  Container read() {
    const ServiceLayer& top = service_.layers.back();
    container_ = {
        .place = top.name->place(), .name = top.name->scalar, .image = service_.line({"image"}).value_or(Line{})};
    read_build();
    for_each("env_file", [&](const Node& node, const ServiceLayer& layer) { read_variable_files(node, layer); });
    container_.add_variable = variable_notation(*top.service);
    for_each("environment", [&](const Node& node, const ServiceLayer& layer) {
      std::ranges::move(variables_under(node, layer), std::back_inserter(container_.variables));
      container_.add_variable = variable_notation(*layer.service);
    });
    keep_the_last_of_each_variable();
    for (const char* key : {"volumes", "configs", "secrets"}) {
      for_each(key, [&](const Node& node, const ServiceLayer& layer) {
        for (const Node& item : node.items) add_mount(key, item, layer);
      });
    }
    read_command();
    read_storage();
    read_side_commands();
    if (const std::optional<Line> folder = service_.line({"working_dir"})) container_.working_folder = folder->value;
    read_copies();
    return std::move(container_);
  }

 private:
  // From the last layer on that is marked to replace the earlier ones.
  void for_each(std::string_view key, const std::function<void(const Node&, const ServiceLayer&)>& visit) const {
    std::vector<std::pair<const Node*, const ServiceLayer*>> found;
    for (const ServiceLayer& layer : service_.layers) {
      const Node* node = find_path(*layer.service, {key});
      if (node != nullptr && (has_tag(*node, "!reset") || has_tag(*node, "!override"))) found.clear();
      if (node != nullptr && !has_tag(*node, "!reset")) found.emplace_back(node, &layer);
    }
    for (const auto& [node, layer] : found) visit(*node, *layer);
  }

  void read_build() {
    Lines arguments;
    for_each("build", [&](const Node& node, const ServiceLayer& layer) {
      const Node* context = node.is_map() ? find_path(node, {"context"}) : &node;
      if (context != nullptr || container_.built_from.empty())
        container_.built_from = layer.folder / (context == nullptr ? "." : scalar_line(*context, layer).value);
      if (const Node* list = find_path(node, {"args"}))
        std::ranges::move(variables_under(*list, layer), std::back_inserter(arguments));
    });
    if (container_.built_from.empty()) return;
    const Text* file = reading_.find(container_.built_from /
                                     service_.line({"build", "dockerfile"}).value_or(Line{"", "Dockerfile"}).value);
    if (file == nullptr) return;
    built_ = DockerfileReader{container_.built_from, arguments}.read(
        *file, service_.line({"build", "target"}).value_or(Line{}).value);
    // Copies of wurstmeister's repository are often built in place.
    const Line* version = find_line(built_.variables, "KAFKA_VERSION");
    if (version != nullptr && !built_.command.empty() && built_.command.back().value == "start-kafka.sh")
      built_ = {{"", "wurstmeister/kafka:" + version->value, version->place}, built_.variables};
    // A stated image is only the name that the result is given, though that may tell more.
    const Container base{.image = built_.image};
    if (container_.image.value.empty() || image_of(base, {}).maker != Maker::unknown) container_.image = built_.image;
    container_.variables = built_.variables;
    container_.mounts = built_.copies;
    container_.built_with = built_.scripts;
    container_.working_folder = built_.folder;
    if (image_of(base, built_.variables).kind != ImageKind::application) files_.texts.push_back(file);
  }

  void read_variable_files(const Node& node, const ServiceLayer& layer) {
    for (const Node& item : node.list()) {
      const Node* path = item.is_map() ? find_path(item, {"path"}) : &item;
      if (path == nullptr) continue;
      const Line name = scalar_line(*path, layer);
      if (const Text* file = reading_.find(layer.folder / name.value)) {
        files_.texts.push_back(file);
        Lines variables = parse_variables(*file, *layer.placeholders);
        count_shared_variables(files_.shared_variables, variables.size(), name.place);
        std::ranges::move(variables, std::back_inserter(container_.variables));
      } else if (lower_case(text_at(item, {"required"})) != "false" || !name.unknown.empty()) {
        container_.unknown_variables.push_back(
            {"the env_file " + in_quotes(fs::path{name.value}.filename().native()), "", name.place});
      }
    }
  }

  // One that is reset has no line.
  void keep_the_last_of_each_variable() {
    std::set<std::string> seen;
    Lines kept;
    for (auto variable = container_.variables.rbegin(); variable != container_.variables.rend(); ++variable) {
      if (seen.insert(variable->name).second &&
          (variable->place.line > 0 || variable->place.file != service_.layers.back().name->place().file))
        kept.push_back(*variable);
    }
    container_.variables = {kept.rbegin(), kept.rend()};
  }

  void add_mount(const std::string& key, const Node& item, const ServiceLayer& layer) {
    const auto text_of = [&](std::string_view name) {
      return filled_in({"", text_at(item, {name})}, *layer.placeholders).value;
    };
    std::string source = item.is_map() ? text_of("source") : scalar_line(item, layer).value;
    std::string target = text_of("target");
    if (key != "volumes") {
      const auto known = files_.sources.find(key + '/' + source);
      const fs::path path = fs::path{key == "secrets" ? "/run/secrets" : "/"} / (target.empty() ? source : target);
      return container_.mounts.push_back(
          {item.place(), path, known == files_.sources.end() ? fs::path{"external " + source} : known->second});
    }
    if (const size_t colon = source.rfind(":/"); !item.is_map()) {
      target = colon == std::string::npos ? source : source.substr(colon + 1, source.find(':', colon + 1) - colon - 1);
      source.resize(colon == std::string::npos ? 0 : colon);
    }
    for (const std::string_view here : {"${PWD}", "$PWD"}) {
      if (source.starts_with(here)) source.replace(0, here.size(), ".");
    }
    std::ranges::replace(source, '\\', '/');
    const bool is_path = contains_any(source, {"/", "$"}) || source.starts_with('.') || text_of("type") == "bind";
    container_.mounts.push_back({item.place(), target, is_path ? layer.folder / source : "", is_path ? "" : source});
  }

  void read_command() {
    for (const char* key : {"entrypoint", "command"}) {
      Lines& words = key[0] == 'e' ? built_.entry_point : built_.command;
      for_each(key, [&](const Node& node, const ServiceLayer& layer) {
        if (node.is_null()) return;
        built_.command.clear();
        words = node.is_list() ? mapped(node.items, [&](const Node& item) { return scalar_line(item, layer); })
                               : words_of_command(scalar_line(node, layer));
      });
    }
    container_.command = built_.entry_point;
    container_.command.insert(container_.command.end(), built_.command.begin(), built_.command.end());
    std::erase_if(container_.command, [](const Line& word) { return word.value.empty(); });
  }

  // A container that stops keeps all its files but those in memory.
  void read_storage() {
    std::string folder = data_folder(container_, "");
    if (folder.empty()) folder = "/var/lib/kafka/data";
    const auto add = [&](const Node& item, const std::string& text) {
      const fs::path target = fs::path{text.substr(0, text.find(':'))} / "";
      if (!target.is_absolute() || !(folder + '/').starts_with(target.native())) return;
      container_.ephemeral = true;
      container_.keys["storage"] = {"ephemeral", item.place()};
    };
    for_each("tmpfs", [&](const Node& node, const ServiceLayer&) {
      for (const Node& item : node.list()) add(item, item.scalar);
    });
    for_each("volumes", [&](const Node& node, const ServiceLayer&) {
      for (const Node& item : node.items)
        add(item, text_at(item, {"type"}) == "tmpfs" ? text_at(item, {"target"}) : "");
    });
  }

  // Some teams have these create their topics.
  void read_side_commands() {
    const auto add = [&](const Node* node, const ServiceLayer& layer) {
      if (node == nullptr || !contains_any(text_at(*node, {}), {"--create", "--alter"})) return;
      Lines words = mapped(node->list(), [&](const Node& item) { return scalar_line(item, layer); });
      if (is_listed(words.front().value, "CMD CMD-SHELL")) words.erase(words.begin());
      if (words.size() == 1) words.insert(words.begin(), {{"", "sh", node->place()}, {"", "-c", node->place()}});
      container_.side_commands.push_back(std::move(words));
    };
    for_each("healthcheck",
             [&](const Node& node, const ServiceLayer& layer) { add(find_path(node, {"test"}), layer); });
    for_each("post_start", [&](const Node& node, const ServiceLayer& layer) {
      for (const Node& hook : node.items) add(find_path(hook, {"command"}), layer);
    });
  }

  void read_copies() {
    std::optional<Line> count = service_.line({"deploy", "replicas"});
    if (!count) count = service_.line({"scale"});
    const bool is_broker = image_of(container_, container_.variables).kind == ImageKind::broker;
    if (is_broker && service_.line({"deploy", "mode"}).value_or(Line{}).value == "global") {
      container_.copies.reset();
      reading_.statements.doubt(container_.place,
                                "with 'mode: global' the number of brokers is unknown; state deploy.replicas");
    }
    if (!count || (!is_broker && !count->unknown.empty())) return;
    container_.copies = count_in(reading_.statements, *count, 0);
    container_.keys["brokers"] = {count->value, count->place, count->frame};
  }

  Reading& reading_;
  const Service& service_;
  ProjectFiles& files_;
  Container container_;
  Stage built_;
};

}  // namespace

std::optional<Line> Service::line(std::initializer_list<std::string_view> keys) const {
  for (auto layer = layers.rbegin(); layer != layers.rend(); ++layer) {
    const Node* node = find_path(*layer->service, keys);
    if (node != nullptr)
      return has_tag(*node, "!reset") ? std::nullopt
                                      : std::optional{filled_in(*line_at(*layer->service, keys), *layer->placeholders)};
  }
  return std::nullopt;
}

Container container_of(Reading& reading, const Service& service, ProjectFiles& files) {
  return ServiceReader{reading, service, files}.read();
}

}  // namespace klamm::audit
