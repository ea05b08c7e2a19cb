// The settings that a broker or a controller starts with: from variables, files and options, as its image has it.
#include <fmt/core.h>

#include <algorithm>

#include "audit/read/containers/programs.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

void append(Lines& lines, const Lines& more) { lines.insert(lines.end(), more.begin(), more.end()); }

bool is_images_own(const Content& content) { return content.front().kind == Piece::Kind::images_own; }

// The call of the script that turns the image's variables into settings.
const Call* images_start(const Startup& startup) {
  const auto found = std::ranges::find_if(startup.calls, [](const Call& call) {
    return contains_any(call.path.text, {"docker/run", "docker/configure", "docker/launch", "scripts/kafka/run.sh",
                                         "scripts/kafka/setup.sh"}) ||
           is_listed(call.path.text, "/run.sh start") || call.program == "start-kafka" ||
           (call.program == "docker-entrypoint" && !call.arguments.empty() && call.arguments.front().text == "start");
  });
  return found == startup.calls.end() ? nullptr : &*found;
}

class BrokerReader {
 public:
  BrokerReader(Reading& reading, const Started& started)
      : reading_(reading),
        statements_(reading.statements),
        container_(*started.container),
        image_(started.image),
        startup_(started.startup) {}

  // Whether it runs a broker.
  bool read() {
    const Call* script = images_start(startup_);
    const Call* server = startup_.call_of("kafka-server-start");
    // This image passes its arguments on to Kafka.
    const bool has_arguments = image_.maker == Maker::ubuntu && !startup_.calls.empty() &&
                               startup_.calls.front().path.text.ends_with(".properties");
    if (server == nullptr &&
        (image_.kind != ImageKind::broker || (script == nullptr && !has_arguments && !starts_by_itself())))
      return false;
    release = release_of(statements_, container_, image_);
    if (has_arguments) {
      start_with_file(startup_.calls.front().path);
      add_overrides(startup_.calls.front().arguments);
    } else if (server != nullptr && (script == nullptr || image_.kind != ImageKind::broker)) {
      start_by_hand(*server);
    } else {
      start_as_image_does();
      if (script != nullptr && script->program != "run") add_later_edits();
      for (const Call* call : {script, server}) add_overrides(call == nullptr ? Words{} : call->arguments);
    }
    doubt_scripts();
    return true;
  }

  Source source;
  bool has_shipped_file = false;
  std::optional<protocol::Release> release;

 private:
  [[nodiscard]] bool has_settings_in_variables() const {
    return std::ranges::any_of(startup_.variables, [](const Line& each) { return !broker_setting_of(each).empty(); }) ||
           !container_.unknown_variables.empty();
  }

  // The same image also serves to run tools, or to wait for a user.
  bool starts_by_itself() {
    if (container_.command.empty())
      return image_.maker != Maker::strimzi && (image_.maker != Maker::confluent || has_settings_in_variables());
    const bool has_other_work = std::ranges::any_of(startup_.calls, [](const Call& call) {
      return starts_with_any(call.program, {"kafka-", "kafka_", "connect-", "zookeeper-"}) ||
             is_listed(call.program, "sleep tail cub");
    });
    const bool runs_anything = !startup_.calls.empty() || !startup_.unread_scripts.empty();
    if (has_other_work || !runs_anything || !has_settings_in_variables()) return false;
    // Confluent's examples give this to a container that only runs tools.
    const Line* zookeeper = find_line(startup_.variables, "KAFKA_ZOOKEEPER_CONNECT");
    if (zookeeper != nullptr && zookeeper->value == "ignored") return false;
    doubt_command(container_.command.back().place);
    return true;
  }

  void doubt_command(const Place& place) {
    statements_.doubt(
        place, fmt::format("Klamm cannot tell which settings this command gives the broker; {}", ask_the_cluster));
  }

  void doubt_scripts() {
    for (const Word& script : startup_.unread_scripts) {
      if (script.program() == "update_run") {
        statements_.assume(
            fmt::format("The update_run.sh of {} is Confluent's, which changes no setting.", container_.place.file));
      } else {
        doubt_command(script.place());
      }
    }
  }

  Content content_at(const std::string& path) const { return startup_.files.read({path, container_.place}); }

  void add_file(const Content& content) {
    const Source file = properties_in(reading_, content, startup_.variables, ask_the_cluster);
    append(source.lines, file.lines);
    if (file.add) source.add = file.add;
    has_shipped_file = is_images_own(content);
  }

  void add_variables(const Lines& settings) {
    doubt_unknown_variables(statements_, container_);
    append(source.lines, settings);
    source.add = renamed(container_.add_variable,
                         [maker = image_.maker](std::string_view setting) { return broker_variable(setting, maker); });
  }

  // `is_sure`: that the image does ignore them.
  void pass_over_variables(std::string_view cause, bool is_sure) {
    for (const Line& variable : startup_.variables) {
      const std::string setting = broker_setting_of(variable);
      if (!hides_setting(setting, Among::kafkas) || startup_.used_variables.contains(variable.name)) continue;
      const Line* taken = find_line(source.lines, setting);
      if (taken != nullptr && trim(taken->value) == variable.value) continue;
      if (is_sure) {
        statements_.warn(variable.place, fmt::format("{} has no effect, as {}", variable.name, cause));
      } else {
        statements_.doubt(variable.place, fmt::format("Klamm cannot tell whether {} has an effect, as {}; {}",
                                                      variable.name, cause, ask_the_cluster));
      }
    }
  }

  void start_with_file(const Word& path) {
    const Content content = startup_.files.read(path);
    add_file(content);
    if (!has_shipped_file) return;
    const std::filesystem::path own = content.front().word.text;
    const bool is_shipped =
        starts_with_any(own.filename().string(), {"server.properties", "broker.properties", "controller.properties"}) &&
        is_listed(own.parent_path().filename().string(), "config kraft kafka docker");
    if (!is_shipped) {
      statements_.doubt(path.place(), fmt::format("the broker starts with {}, which Klamm was not given; {}",
                                                  in_quotes(path.text), ask_the_cluster));
    } else if (image_.maker == Maker::unknown && container_.built_with.empty()) {
      statements_.assume(fmt::format("The image of {} has no settings of its own in {}.", in_quotes(container_.name),
                                     in_quotes(path.text)));
      has_shipped_file = false;
    }
    if (own.stem() != "server") source.lines.insert(source.lines.begin(), {"process.roles", own.stem(), path.place()});
    if (own.stem() == "server" && own.parent_path().filename() == "kraft")
      source.lines.insert(source.lines.begin(), {"process.roles", "broker,controller", path.place()});
  }

  void start_by_hand(const Call& server) {
    const auto file = std::ranges::find_if(server.arguments, [](const Word& word) { return word.text != "-daemon"; });
    if (file == server.arguments.end()) return doubt_command(server.path.place());
    start_with_file(*file);
    add_overrides(server.arguments);
    pass_over_variables("the command starts the broker with a file, and not with its variables",
                        image_.maker != Maker::unknown);
  }

  void add_overrides(const Words& arguments) {
    for (size_t at = 0; at < arguments.size(); ++at) {
      const Word& word = arguments[at];
      const std::string_view text = word.text;
      if (text.starts_with("KAFKA_"))
        append(source.lines, broker_settings_of(statements_, {word.setting()}, image_.maker));
      if (at > 0 && !word.unknown().empty() && text == word.unknown() && !text.starts_with("${"))
        doubt_command(word.place());
      if (text != "--override" && !text.starts_with("--override=")) continue;
      const Word setting = text == "--override" && at + 1 < arguments.size()
                               ? arguments[++at]
                               : word.part(text.substr(std::min<size_t>(11, text.size())));
      if (!contains_any(setting.text, {"="}) && setting.unknown().empty())
        throw BadInput(word.place(), "expected --override NAME=VALUE");
      source.lines.push_back(setting.setting());
      if (!Word{source.lines.back().name}.unknown().empty()) doubt_command(word.place());
      if (word.marks.empty() || word.marks.front().before != "--override ") continue;
      source.add = [place = word.place()](std::string_view name, std::string_view value) {
        return Edit{Edit::Kind::insert_before, place, fmt::format("--override {}={} ", name, value)};
      };
    }
  }

  // Those of a command that has the image write the file, and then starts the broker itself.
  void add_later_edits() {
    for (const char* path : {"/etc/kafka/kafka.properties", "/opt/bitnami/kafka/config/server.properties"}) {
      const Content content = content_at(path);
      if (is_images_own(content))
        append(source.lines, properties_in(reading_, content, startup_.variables, ask_the_cluster).lines);
    }
  }

  void start_as_image_does() {
    const Lines settings = broker_settings_of(statements_, startup_.variables, image_.maker);
    if (image_.is_guessed) {
      statements_.assume(fmt::format(
          "The brokers' image in {} turns variables into settings as {}.", container_.place.file,
          image_.maker == Maker::bitnami ? "Bitnami's does" : "Apache's does, and has no defaults of its own"));
    }
    switch (image_.maker) {
      case Maker::apache: return start_apache(settings);
      case Maker::bitnami: return start_bitnami(settings);
      case Maker::debezium: return start_debezium(settings);
      case Maker::confluent:
      case Maker::confluent_local: return start_confluent(settings);
      case Maker::wurstmeister:
        add_file(content_at("/opt/kafka/config/server.properties"));
        return add_variables(settings);
      case Maker::ubuntu:
        add_file(content_at("/etc/kafka/server.properties"));
        if (has_shipped_file) statements_.assume("Ubuntu's image has the server.properties that Kafka ships.");
        source.lines.insert(source.lines.begin(),
                            {"zookeeper.connect", address_in("ZOOKEEPER_HOST"), container_.place});
        return pass_over_variables("this image takes its settings from a file", true);
      case Maker::strimzi:
      case Maker::unknown: return start_unknown(settings);
    }
  }

  [[nodiscard]] std::string address_in(std::string_view variable) const {
    const Line* address = find_line(startup_.variables, variable);
    return address == nullptr ? "zookeeper" : address->value;
  }

  void warn_of_unread_mount(const std::string& path, std::string_view instead) {
    const Piece piece = content_at(path).front();
    if (piece.kind != Piece::Kind::file) return;
    reading_.use(*piece.file);
    statements_.warn(piece.word.place(),
                     fmt::format("this image does not start with {}; it takes {}", in_quotes(path), instead));
  }

  void start_apache(const Lines& settings) {
    const Content mounted = content_at("/mnt/shared/config/server.properties");
    warn_of_unread_mount("/opt/kafka/config/server.properties", "/mnt/shared/config/server.properties");
    if (!is_images_own(mounted)) add_file(mounted);
    // Bitnami's spelling names no setting here, and still takes the file's place.
    const auto is_bitnamis = [](const Line& variable) { return variable.name.starts_with("KAFKA_CFG_"); };
    const bool has_any = !source.lines.empty() || !settings.empty() || !container_.unknown_variables.empty() ||
                         std::ranges::any_of(startup_.variables, is_bitnamis);
    if (has_any || !is_images_own(mounted)) return add_variables(settings);
    // A single variable would take the place of this whole file.
    source.lines.push_back({"process.roles", "broker,controller", container_.place});
    source.add = notation_elsewhere(container_.place);
    add_file(content_at("/etc/kafka/docker/server.properties"));
  }

  void start_confluent(const Lines& settings) {
    for (const char* path : {"/etc/kafka/server.properties", "/etc/kafka/kafka.properties"})
      warn_of_unread_mount(path, "its variables");
    const Content rule = content_at("/etc/confluent/docker/kafka.properties.template");
    if (!is_images_own(rule) || rule.size() > 1) doubt_command(rule.back().word.place());
    has_shipped_file = image_.maker == Maker::confluent_local;
    if (has_shipped_file) source.lines.push_back({"process.roles", "broker,controller", container_.place});
    add_variables(settings);
  }

  void start_bitnami(const Lines& settings) {
    Content file = content_at("/bitnami/kafka/config/server.properties");
    if (is_images_own(file)) file = content_at("/opt/bitnami/kafka/conf/server.properties");
    // Its scripts came to leave a file in this place alone with 3.5, and those of 3.2 to 3.4 followed.
    const Content direct = content_at("/opt/bitnami/kafka/config/server.properties");
    const bool is_old = release && *release < protocol::Release{3, 2, 0};
    const bool is_direct = !is_images_own(direct) && (!is_old || is_images_own(file));
    add_file(is_direct ? direct : file);
    if (has_shipped_file || (is_direct && is_old)) {
      add_variables(settings);
    } else {
      pass_over_variables("this image skips its variables when a server.properties is mounted",
                          !is_direct || !release || *release >= protocol::Release{3, 6, 0});
    }
    if (const Line* flags = find_line(startup_.variables, "KAFKA_EXTRA_FLAGS"))
      add_overrides(
          mapped(command_words(flags->value), [&](const std::string& word) { return Word{word, flags->place}; }));
  }

  void start_debezium(const Lines& settings) {
    const bool has_choice = release && *release < protocol::Release{4, 0, 0};
    const bool has_id = find_line(startup_.variables, "CLUSTER_ID") != nullptr;
    const bool is_kraft = has_id || (!has_choice && find_line(startup_.variables, "ZOOKEEPER_CONNECT") == nullptr);
    const Line* role = find_line(startup_.variables, "NODE_ROLE");
    const std::string file =
        is_kraft && role != nullptr && is_listed(role->value, "broker controller") ? role->value : "server";
    source.lines.push_back(is_kraft
                               ? Line{"process.roles", file == "server" ? "broker,controller" : file, container_.place}
                               : Line{"zookeeper.connect", address_in("ZOOKEEPER_CONNECT"), container_.place});
    add_file(content_at(fmt::format("/kafka/config/{}{}.properties", is_kraft && has_choice ? "kraft/" : "", file)));
    add_variables(settings);
  }

  void start_unknown(const Lines& settings) {
    for (const Mount& mount : container_.mounts) {
      const std::string name = std::filesystem::path{mount.target}.filename();
      const bool is_file = is_listed(name, "server.properties kafka.properties broker.properties");
      const Content content = content_at(is_file ? mount.target : mount.target + "/server.properties");
      if (!is_file && content.front().kind != Piece::Kind::file && !mount.target.ends_with("kafka/config")) continue;
      if (is_images_own(content)) continue;
      statements_.assume(fmt::format("The image of {} starts with the {} that it is given.", in_quotes(container_.name),
                                     is_file ? name : "server.properties"));
      add_file(content);
      pass_over_variables("the image is unknown and is also given a file", false);
    }
    add_variables(settings);
  }

  Reading& reading_;
  Statements& statements_;
  const Container& container_;
  const Image& image_;
  const Startup& startup_;
};

}  // namespace

std::optional<Server> server_of(Reading& reading, const Started& started) {
  BrokerReader reader{reading, started};
  if (!reader.read()) return std::nullopt;
  const Container& container = *started.container;
  reader.source.place = container.place;
  if (!reader.source.add) reader.source.add = notation_elsewhere(container.place);
  Server server{&started, broker_of(reading.statements, reader.source), std::move(reader.source.lines)};
  server.alone.kafka = reader.release;
  for (const std::string_view setting : split(reader.has_shipped_file ? lowered_by_shipped_file : "", ' '))
    server.alone.implied[std::string{setting}] = {"1", container.place};
  return server;
}

void doubt_unknown_variables(Statements& statements, const Container& container) {
  for (const Line& source : container.unknown_variables) {
    statements.doubt(source.place, fmt::format("{} takes variables from {}, which Klamm was not given",
                                               in_quotes(container.name), source.name));
  }
}

}  // namespace klamm::audit
