#include "audit/read/kubernetes/config_maps.h"

#include <fmt/core.h>

#include <algorithm>

#include "audit/read/applications.h"
#include "audit/read/containers/images.h"
#include "audit/read/folder.h"
#include "audit/read/kubernetes/manifests.h"
#include "audit/read/kubernetes/pods.h"
#include "audit/read/kubernetes/unread.h"
#include "protocol/settings/definitions.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

constexpr std::string_view endings_that_are_read =
    ".properties .props .yml .yaml .json .env .conf .config .cfg .ini .txt";
constexpr std::string_view endings_of_other_files =
    ".sh .bash .py .js .groovy .sql .xml .toml .hcl .tf .tpl .tmpl .j2 .template .md .html";

std::string ending_of(const std::string& key) { return lower_case(key.substr(std::min(key.rfind('.'), key.size()))); }

bool is_file_name(const std::string& key) { return !is_listed(key, ". ..") && key.find('/') == std::string::npos; }

bool is_file_entry(const Node::Entry& entry) {
  const std::string_view content = trim(entry.value.scalar);
  const std::string ending = ending_of(entry.key.scalar);
  // sasl.jaas.config is a setting, and server.config a file.
  if (is_listed(ending, ".properties .yml .yaml .json .env") || is_listed(ending, endings_of_other_files)) return true;
  if (entry.key.scalar == variable_name(entry.key.scalar)) return false;
  return contains_any(content, {"\n"}) || content.starts_with("{\"") ||
         (is_listed(ending, endings_that_are_read) && contains_any(content.substr(0, content.find(' ')), {"="}));
}

// Such a file may name any setting, and sets none.
bool is_for_watching(const Text& entry) {
  if (contains_any(lower_case(entry.file_name()), {"log4j", "logback"}) || ending_of(entry.file_name()) == ".md")
    return true;
  return ending_of(entry.file_name()) != ".properties" &&
         contains_any(entry.content(), {" expr:", "\"expr\"", "\"panels\"", "- pattern:", "- pattern :",
                                        "lowercaseOutputName", "scrape_configs", "ObjectNames"});
}

bool shows_a_program_of_kafkas(const std::string& name) {
  return is_listed(name,
                   "key.serializer value.serializer key.deserializer value.deserializer process.roles broker.id "
                   "zookeeper.connect offset.storage.topic offset.storage.file.filename application.id") ||
         name.ends_with("connector.class") || (contains_any(name, {"->"}) && name.ends_with(".enabled"));
}

bool is_a_modelled_choice(const std::string& name) {
  using protocol::Scope;
  if (!contains_any(name, {"."}) ||
      is_listed(name, "bootstrap.servers metadata.broker.list client.id log.dir log.dirs"))
    return false;
  return std::ranges::any_of(
      std::array{Scope::producer, Scope::consumer, Scope::librdkafka, Scope::broker, Scope::topic},
      [&](Scope scope) { return protocol::find_definition(scope, name) != nullptr; });
}

bool is_a_brokers_choice(const Line& variable) {
  const std::string setting = broker_setting_of(variable);
  return setting == "process.roles" || (!setting.empty() && hides_setting(setting, Among::kafkas) &&
                                        !contains_any(setting, {"listeners", "connect"}));
}

// Any program may have a `batch.size`, so such a name counts only where there is talk of Kafka.
bool has_kafkas_settings(const Lines& lines, const std::string& context) {
  const bool speaks_of_kafka = sets_what_matters(context) ||
                               contains_any(lower_case(context), {"kafka", "bootstrap.servers", "connect", "broker",
                                                                  "producer", "consumer", "server.properties", "->"});
  return speaks_of_kafka && std::ranges::any_of(lines, [](const Line& line) {
           return shows_a_program_of_kafkas(line.name) || is_a_modelled_choice(line.name) ||
                  hides_setting(line.name, Among::any);
         });
}

bool is_for_an_applications_clients(const Text& text, const std::string& context) {
  return contains_any(lower_case(context), {"kafka", "messaging", "stream"}) && is_of_an_application(text);
}

// Empty if it is one that a reader takes.
std::string_view unread_form_of(const Text& entry) try {
  const std::string ending = ending_of(entry.file_name());
  if (entry.content().starts_with("#!") || is_listed(ending, ".sh .bash")) return "a script";
  const auto is_a_directive = [](std::string_view line) { return starts_with_any(trim(line), {"{{", "{%", "<%"}); };
  if (std::ranges::any_of(split_lines(entry.content()), is_a_directive)) return "a template";
  if (is_listed(ending, endings_of_other_files)) return "a file of another syntax";
  if (is_manifest(entry) || is_compose(entry)) return "a deployment";
  return entry.documents().empty() ? "an empty file" : "";
} catch (const BadInput&) {
  return "a template or broken YAML";
}

class ConfigMapReader {
 public:
  explicit ConfigMapReader(Manifests& manifests) : manifests_(manifests), reading_(manifests.reading) {
    for (const Application& application : reading_.applications) {
      for (const Text* text : application.mounted) of_containers_.insert(text->path());
    }
  }

  void read(const Resource& config_map) {
    const Node* data = find_path(*config_map.node, {"data"});
    if (data == nullptr || !data->is_map()) return;
    // It only repeats the Kafka.
    if (config_map.is_made_by_strimzi() && !manifests_.nearest(config_map, "Kafka", config_map.owner()).empty()) return;
    // Cruise Control is told of the brokers' settings, and sets none.
    if (find_path(*data, {"cruisecontrol.properties"}) != nullptr) return;
    std::vector<const Text*> files;
    Node settings = *data;
    settings.keys.clear();
    settings.items.clear();
    Container container{.place = config_map.node->place(), .copies = std::nullopt};
    container.add_variable = notation_under(*data);
    for (const Node::Entry& entry : data->entries()) {
      if (!is_file_name(entry.key.scalar) || entry.value.is_map()) continue;
      if (is_file_entry(entry)) {
        files.push_back(reading_.find(folder_of_entries(config_map) / entry.key.scalar));
      } else if (entry.key.scalar == variable_name(entry.key.scalar)) {
        container.variables.push_back(variable_of(reading_, line_of(entry.key, entry.value), {}));
      } else {
        // This becomes the text's content, in which the readers look for the signs of their forms.
        settings.scalar.append(entry.key.scalar).append(":\n");
        settings.keys.push_back(entry.key);
        settings.items.push_back(entry.value);
      }
    }
    read_files_of(config_map, files);
    if (manifests_.sources_of_variables.contains(config_map.number)) return;
    if (!settings.keys.empty()) read_settings(config_map, settings);
    if (!container.variables.empty())
      manifests_.attempt(config_map, [&] { return read_variables(config_map, container); });
  }

 private:
  // They may serve a broker and its clients, which are then two containers.
  bool read_variables(const Resource& config_map, Container clients) {
    std::vector<Container> containers;
    if (std::ranges::any_of(clients.variables, is_a_brokers_choice)) {
      Container& broker = containers.emplace_back(clients);
      broker.name = "kafka";
      std::erase_if(broker.variables, [](const Line& each) { return broker_setting_of(each).empty(); });
      std::erase_if(clients.variables, [](const Line& each) { return !broker_setting_of(each).empty(); });
    }
    clients.name = fmt::format("ConfigMap {}", config_map.name);
    const bool is_linked = manifests_.packaged.link(reading_.statements, clients);
    containers.push_back(std::move(clients));
    return read_containers(reading_, manifests_.unique_name(config_map), containers) || is_linked;
  }

  void read_files_of(const Resource& config_map, const std::vector<const Text*>& files) {
    std::vector<const Text*> of_application;
    bool has_clients = false;
    for (const Text* file : files) {
      if (reading_.is_used(*file) || is_for_watching(*file)) continue;
      const std::string context = fmt::format("{} {} {}", config_map.name, file->file_name(), file->content());
      if (const std::string_view form = unread_form_of(*file); !form.empty()) {
        if (!mentions_a_setting(file->content())) continue;
        refuse_resource(manifests_, config_map, file->place(),
                        fmt::format("{} in the ConfigMap's {}", form, in_quotes(file->file_name())),
                        fmt::format("for clients, {}; for brokers and topics, {}", give_the_log, ask_the_cluster));
      } else if (is_of_an_application(*file) && of_containers_.contains(file->path())) {
        continue;
      } else if (file->file_name().starts_with("application") && is_of_an_application(*file)) {
        // One may only choose the profile of another.
        of_application.push_back(file);
        has_clients = has_clients || is_for_an_applications_clients(*file, context);
      } else if (is_for_an_applications_clients(*file, context) || has_kafkas_settings(file->source().lines, context)) {
        reading_.add(*file);
      }
    }
    if (!has_clients) return;
    for (const Text* file : of_application) reading_.add(*file);
  }

  void read_settings(const Resource& config_map, const Node& settings) {
    const std::string name = is_file_name(config_map.name) && !config_map.name.empty() ? config_map.name : "data";
    const Text& text = reading_.provide(folder_of_entries(config_map).concat("-keys") / (name + ".yaml"), settings);
    const std::string context = fmt::format("{} {}", config_map.name, text.content());
    if (is_for_an_applications_clients(text, context) || has_kafkas_settings(text.source().lines, context))
      reading_.add(text);
  }

  Manifests& manifests_;
  Reading& reading_;
  std::set<std::filesystem::path> of_containers_;  // the entries that are read with an application's variables
};

}  // namespace

std::filesystem::path folder_of_entries(const Resource& config_map) {
  return config_map.text->path() / std::to_string(config_map.number);
}

void provide_entries(Manifests& manifests) {
  for (const Resource* config_map : manifests.of_kind("ConfigMap")) {
    for (const auto& [key, value] : entries_at(*config_map->node, {"data"})) {
      if (is_file_name(key.scalar)) manifests.reading.provide(folder_of_entries(*config_map) / key.scalar, value);
    }
  }
}

void read_config_maps(Manifests& manifests, size_t given) {
  ConfigMapReader reader{manifests};
  for (const Resource* config_map : manifests.of_kind("ConfigMap")) {
    if (config_map->number < given) reader.read(*config_map);
  }
}

}  // namespace klamm::audit
