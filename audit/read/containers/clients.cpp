// Containers and .env files whose programs are clients: Connect, MirrorMaker, and applications.
#include <fmt/core.h>

#include <algorithm>

#include "audit/read/containers/programs.h"
#include "audit/read/frameworks/frameworks.h"
#include "audit/read/spring/spring.h"
#include "protocol/settings/definitions.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

// What Kafka's own connect-distributed.properties has, and Connect's defaults do not.
Lines shipped_worker_file(const Place& place) {
  Lines lines{{"offset.flush.interval.ms", "10000", place}};
  for (const char* topic : {"config", "offset", "status"})
    lines.push_back({fmt::format("{}.storage.replication.factor", topic), "1", place});
  return lines;
}

Source file_of_worker(Reading& reading, const Started& started, const Word& path) {
  const Content content = started.startup.files.read(path);
  Source source = properties_in(reading, content, started.startup.variables, give_the_log);
  if (content.front().kind == Piece::Kind::images_own && path.program() == "connect-distributed.properties") {
    const Lines shipped = shipped_worker_file(started.container->place);
    source.lines.insert(source.lines.begin(), shipped.begin(), shipped.end());
  } else if (content.front().kind == Piece::Kind::images_own) {
    reading.statements.doubt(path.place(),
                             fmt::format("Klamm was not given {}; {}", in_quotes(path.text), give_the_log));
  }
  source.name = started.container->name;
  source.place = content.front().file != nullptr ? content.front().file->place() : started.container->place;
  if (!source.add) source.add = notation_elsewhere(source.place);
  return source;
}

Source variables_of_worker(Reading& reading, const Started& started) {
  const Container& container = *started.container;
  const bool is_debezium = started.image.maker == Maker::debezium;
  doubt_unknown_variables(reading.statements, container);
  Source source =
      is_debezium ? file_of_worker(reading, started, {"/kafka/config/connect-distributed.properties", container.place})
                  : Source{container.place, container.name};
  // Strimzi's image takes the whole file from one variable.
  if (const Line* file = find_line(started.startup.variables, "KAFKA_CONNECT_CONFIGURATION"))
    return {container.place, container.name,
            properties_in(reading, {{Piece::Kind::written, {file->value, file->place}}}, {}, give_the_log).lines,
            notation_elsewhere(file->place)};
  for (const Line& variable : started.startup.variables) {
    if (variable.name.starts_with("CONNECT_") && !variable.name.starts_with("CONNECT_LOG4J"))
      source.lines.push_back(variable.as(setting_name(std::string_view{variable.name}.substr(8))));
  }
  // Debezium's image has shorter names for these, and overwrites the long ones.
  const std::string_view short_names = is_debezium
                                           ? "BOOTSTRAP_SERVERS GROUP_ID CONFIG_STORAGE_TOPIC OFFSET_STORAGE_TOPIC "
                                             "STATUS_STORAGE_TOPIC OFFSET_FLUSH_INTERVAL_MS OFFSET_FLUSH_TIMEOUT_MS"
                                           : "";
  if (is_debezium) std::erase_if(source.lines, [](const Line& line) { return line.name.starts_with("offset.flush."); });
  for (const std::string_view name : split(short_names, ' ')) {
    if (const Line* variable = find_line(started.startup.variables, name))
      source.lines.push_back(variable->as(setting_name(name)));
  }
  source.add = renamed(container.add_variable, [short_names](std::string_view setting) {
    return (is_listed(variable_name(setting), short_names) ? "" : "CONNECT_") + variable_name(setting);
  });
  return source;
}

// JSON, or @FILE.
const Word* body_for_connect(const Call& call) {
  const auto is_address = [](const Word& word) { return contains_any(word.text, {"/connectors"}); };
  if (call.program != "curl" || std::ranges::none_of(call.arguments, is_address)) return nullptr;
  const auto body = std::ranges::find_if(call.arguments,
                                         [](const Word& word) { return starts_with_any(trim(word.text), {"{", "@"}); });
  return body == call.arguments.end() ? nullptr : &*body;
}

bool is_json(const Text& text) try { return !text.nodes().empty(); } catch (const BadInput&) {
  return false;
}

bool mentions_kafka(const Line& variable) {
  return contains_any(lower_case(variable.name),
                      {"kafka", "mp_messaging", "mp.messaging", "cloud_stream", "cloud.stream"});
}

std::vector<const Text*> mounted_application_files(Reading& reading, const Started& started,
                                                   const Application& application) {
  std::string locations = application.command;
  for (const Line& variable : application.variables) {
    if (contains_any(lower_case(variable.name + variable.value),
                     {"spring_config", "spring.config", "config_locations"}))
      locations += ' ' + variable.value;
  }
  std::vector<const Text*> files;
  for (const Mount& mount : started.container->mounts) {
    std::vector<std::string> paths{mount.target};
    if (!std::filesystem::path{mount.target}.has_extension()) paths = started.startup.files.mounted_in(mount.target);
    for (const std::filesystem::path path : paths) {
      const bool is_meant = starts_with_any(path.filename().string(), {"application", "microprofile-config"}) ||
                            (contains_any(locations, {"config"}) && contains_any(locations, {path.native()}));
      if (!is_meant || !is_listed(path.extension().string(), ".yml .yaml .properties")) continue;
      const Text* file = started.startup.files.read({path, mount.place}).front().file;
      if (file != nullptr && std::ranges::count(files, file) == 0) files.push_back(file);
      if (file != nullptr) continue;
      const std::string cause = fmt::format("the file that is mounted at {} is not there", in_quotes(path.native()));
      if (std::ranges::any_of(application.variables, mentions_kafka)) {
        reading.statements.doubt(mount.place, fmt::format("{}; {}", cause, give_the_log));
      } else {
        reading.statements.warn(mount.place, cause + ", and is taken to have no settings for Kafka");
      }
    }
  }
  return files;
}

// Whether a text that was given beside the file has a placeholder for one of its variables.
bool fills_in_another(const Reading& reading, const Lines& variables) {
  std::set<std::string_view> wanted;
  for (const Text* text : reading.added()) {
    const std::string_view content = text->file_name().starts_with("application") ? text->content() : "";
    for (size_t at = content.find("${"); at != std::string_view::npos; at = content.find("${", at + 2))
      wanted.insert(content.substr(at + 2, content.substr(at + 2, 200).find_first_of(":}")));
  }
  return std::ranges::any_of(variables, [&](const Line& variable) { return wanted.contains(variable.name); });
}

}  // namespace

bool add_worker(Reading& reading, const Started& started) {
  const Startup& startup = started.startup;
  const Call* call = startup.call_of("connect-distributed connect-standalone connect-mirror-maker");
  Words files = call == nullptr ? Words{} : call->arguments;
  std::erase_if(files, [](const Word& word) { return !contains_any(word.text, {".", "/"}); });
  const bool only_creates_topics =
      startup.call_of("kafka-topics") != nullptr && startup.call_of("run launch start") == nullptr;
  const bool starts_by_itself = started.image.kind == ImageKind::worker && !only_creates_topics;
  if (call == nullptr && !starts_by_itself && startup.call_of("kafka_connect_run") == nullptr) return false;
  if (call != nullptr && call->program == "connect-mirror-maker" && !files.empty()) {
    add_mirror_maker(reading, file_of_worker(reading, started, files.front()));
    return true;
  }
  const bool has_file = !files.empty() && !(files.front().text.ends_with("/kafka-connect.properties") &&
                                            startup.files.read(files.front()).front().kind == Piece::Kind::images_own);
  reading.connect_workers.push_back(has_file ? file_of_worker(reading, started, files.front())
                                             : variables_of_worker(reading, started));
  for (size_t i = 1; i < files.size(); ++i) {
    const Text* file = startup.files.read(files[i]).front().file;
    // One in JSON is read by its form, if it was given.
    if (file == nullptr || !file->is_yaml()) reading.connectors.push_back(file_of_worker(reading, started, files[i]));
  }
  return true;
}

bool add_connectors(Reading& reading, const Started& started) {
  const size_t before = reading.connectors.size();
  for (const Call& call : started.startup.calls) {
    const Word* body = body_for_connect(call);
    if (body == nullptr) continue;
    const Place& place = body->origin;
    const scenarios::SourceText outer{place.file};
    const Node value{.source = &outer, .line = place.line, .column = place.column, .scalar = body->text};
    const Text* text =
        body->text.starts_with('@')
            ? started.startup.files.read({body->text.substr(1)}).front().file
            : &reading.provide(fmt::format("{}/connector-{}.json", place.file, reading.connectors.size()), value);
    if (text == nullptr) {
      reading.statements.assume(fmt::format(
          "The connectors that {} sends to Connect, and Klamm was not given, have no settings for their clients.",
          in_quotes(started.container->name)));
    } else if (!reading.is_used(*text) && is_json(*text) && read_framework(reading, *text, text->source())) {
      reading.use(*text);
    } else if (!reading.is_used(*text)) {
      doubt_names(reading.statements, names_within(text->content(), text->place()));
    }
  }
  return reading.connectors.size() > before;
}

std::string other_commands(const Started& started) {
  std::string words;
  for (const Call& call : started.startup.calls) {
    if (is_kafka_tool(call.program) || body_for_connect(call) != nullptr) continue;
    words += (words.empty() ? "" : " ") + call.path.text;
    for (const Word& word : call.arguments) words += ' ' + word.text;
  }
  return words;
}

bool add_application(Reading& reading, const Started& started, Lines variables) {
  const Container& container = *started.container;
  Application application{.place = container.place,
                          .name = container.name,
                          .variables = std::move(variables),
                          .add_variable = container.add_variable,
                          .built_from = container.built_from};
  application.command = other_commands(started);
  application.mounted = mounted_application_files(reading, started, application);
  const auto has_settings = [](const Text* file) { return contains_any(file->content(), {"kafka"}); };
  const bool is_for_kafka = have_client_settings(application.variables) ||
                            have_client_settings(names_within(application.command, container.place)) ||
                            std::ranges::any_of(application.mounted, has_settings);
  for (const Line& source : is_for_kafka ? container.unknown_variables : Lines{}) {
    reading.statements.assume(
        fmt::format("What {} takes from {} has no settings for Kafka.", in_quotes(container.name), source.name));
  }
  reading.applications.push_back(std::move(application));
  return is_for_kafka;
}

bool have_client_settings(const Lines& variables) {
  return std::ranges::any_of(variables, [](const Line& variable) {
    const std::string name = dotted(variable.name);
    return hides_setting(variable.name, Among::any) || convention_of(variable, false).has_value() ||
           starts_with_any(name, {"spring.kafka.", "spring.cloud.stream.", "mp.messaging.", "quarkus.kafka."}) ||
           std::ranges::any_of(names_within(variable.value, variable.place),
                               [](const Line& inner) { return hides_setting(inner.name, Among::any); });
  });
}

bool read_variables_file(Reading& reading, const Text& text) {
  Container container{.place = text.place(), .name = text.path().stem()};
  container.variables = parse_variables(text, reading.options.variables);
  if (container.variables.empty()) return false;
  container.add_variable =
      (text.has_exact_places() ? properties_notation : notation_elsewhere)(container.variables.back().place);
  if (image_of(container, container.variables).kind == ImageKind::worker)
    return read_containers(reading, text.place().file, {container});

  // One file may serve a broker and its clients.
  Application application{.place = container.place, .add_variable = container.add_variable};
  Lines of_broker;
  for (const Line& variable : container.variables)
    (broker_setting_of(variable).empty() ? application.variables : of_broker).push_back(variable);
  const bool has_broker = std::ranges::any_of(mapped(of_broker, broker_setting_of), [](const std::string& setting) {
    return is_listed(setting, "process.roles node.id broker.id") ||
           (setting != "num.partitions" && protocol::find_definition(protocol::Scope::broker, setting) != nullptr &&
            !contains_any(setting, {"listeners", "connect"}));
  });
  if (has_broker) {
    const bool has_cfg =
        std::ranges::any_of(of_broker, [](const Line& each) { return each.name.starts_with("KAFKA_CFG_"); });
    const Maker maker = has_cfg ? Maker::bitnami : Maker::apache;
    const Notation add =
        renamed(container.add_variable, [maker](std::string_view setting) { return broker_variable(setting, maker); });
    reading.statements.assume(fmt::format("The variables in {} are those of a broker in {} image.",
                                          container.place.file, has_cfg ? "Bitnami's" : "Apache's or Confluent's"));
    ClusterStatement& cluster = reading.statements.clusters.emplace_back(broker_of(
        reading.statements, {container.place, "", broker_settings_of(reading.statements, of_broker, maker), add}));
    for (const std::string_view setting : split(has_cfg ? lowered_by_shipped_file : "", ' '))
      cluster.implied[std::string{setting}] = {"1", container.place};
  }
  const bool is_named = !reading.is_found(text.place().file);
  const bool is_framework = is_spring(application) || is_microprofile(application);
  const bool joins_files =
      is_named && reading.added().size() > 1 && (is_framework || fills_in_another(reading, application.variables));
  if (!joins_files && !(is_framework && have_client_settings(application.variables)))
    return read_plain_variables(reading, application) || has_broker;
  if (!is_framework) application.built_from = text.path().parent_path() / ".";
  reading.applications.push_back(std::move(application));
  return true;
}

}  // namespace klamm::audit
