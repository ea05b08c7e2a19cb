// Spring Boot: how the keys under spring.kafka become the settings of a producer and a consumer.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "audit/read/spring/spring_environment.h"
#include "protocol/settings/definitions.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

using protocol::Scope;

enum class Binding : uint8_t { text, flag, size, duration, enumeration };

struct NamedKey {
  Scope scope;
  std::string_view key;
  std::string_view setting;
  Binding binding = Binding::text;
};

constexpr NamedKey named_keys[] = {
    {Scope::producer, "acks", "acks"},
    {Scope::producer, "retries", "retries"},
    {Scope::producer, "batch-size", "batch.size", Binding::size},
    {Scope::producer, "buffer-memory", "buffer.memory", Binding::size},
    {Scope::producer, "compression-type", "compression.type"},
    {Scope::producer, "transaction-id-prefix", "transactional.id"},
    {Scope::consumer, "enable-auto-commit", "enable.auto.commit", Binding::flag},
    {Scope::consumer, "auto-offset-reset", "auto.offset.reset"},
    {Scope::consumer, "isolation-level", "isolation.level", Binding::enumeration},
    {Scope::consumer, "max-poll-records", "max.poll.records"},
    {Scope::consumer, "fetch-min-size", "fetch.min.bytes", Binding::size},
    {Scope::consumer, "auto-commit-interval", "auto.commit.interval.ms", Binding::duration},
    {Scope::consumer, "heartbeat-interval", "heartbeat.interval.ms", Binding::duration},
    {Scope::consumer, "fetch-max-wait", "fetch.max.wait.ms", Binding::duration},
    {Scope::consumer, "max-poll-interval", "max.poll.interval.ms", Binding::duration},
};

constexpr std::string_view keys_without_effect[] = {
    "bootstrapservers", "clientid",          "groupid", "keyserializer", "valueserializer",
    "keydeserializer",  "valuedeserializer", "ssl",     "security"};

// Takes the first part off a dotted key, and returns it relaxed.
std::string take_part(std::string_view& key) {
  const size_t end = std::min(key.find_first_of(".["), key.size());
  std::string part = relaxed(key.substr(0, end));
  key.remove_prefix(end + (key.substr(end).starts_with('.') ? 1 : 0));
  return part;
}

// What follows spring.kafka.
std::optional<std::string_view> kafka_part(std::string_view key) {
  return take_part(key) == "spring" && take_part(key) == "kafka" ? std::optional{key} : std::nullopt;
}

// As Kafka takes it.
std::string bound_value(Binding binding, const std::string& value) {
  std::string text = lower_case(value);
  switch (binding) {
    case Binding::flag: return text == "1" || (text != "0" && parse_flag(text)) ? "true" : "false";
    case Binding::enumeration: return relaxed(text).starts_with("read") ? "read_" + relaxed(text).substr(4) : value;
    case Binding::size:
      // Spring's KB is 1024 bytes.
      if (text.size() > 2 && text.ends_with('b') && has_unit(text.substr(0, text.size() - 1)))
        text.insert(text.size() - 1, "i");
      return std::to_string(parse_size(text));
    case Binding::duration:
      if (!has_unit(text)) return value;
      if (text.starts_with('p')) std::erase_if(text, [](char letter) { return letter == 'p' || letter == 't'; });
      return std::to_string(std::chrono::floor<std::chrono::milliseconds>(parse_duration(text)).count());
    case Binding::text: break;
  }
  return value;
}

class Binder {
 public:
  Binder(Statements& statements, const SpringEnvironment& environment, const Place& place)
      : statements_(statements),
        environment_(environment),
        client_{.place = place,
                .oldest = {2, 3, 0},
                .framework = "Spring Kafka",
                .conduct = {.failure = Conduct::Failure::skip, .attempts = 10}} {}

  // Whether there was anything under spring.kafka.
  bool bind() {
    refuse_unsupported(environment_.lines(), Markers::certain);
    bool found = false;
    for (const Line& line : environment_.lines()) {
      const std::optional<std::string_view> key = kafka_part(line.name);
      if (!key || !bind_key(*key, line)) unbound_.push_back(&line);
      found = found || key;
    }
    if (!found) return false;
    refuse_switches();
    std::optional<Lines> sides[2];
    for (size_t i = 0; i < 2; ++i) {
      if (!is_used_[i]) continue;
      sides[i].emplace();
      for (const auto& [named, line] : named_) {
        if (named_keys[named].scope == scopes[i]) add_named(named_keys[named], line, *sides[i]);
      }
      sides[i]->insert(sides[i]->end(), own_[i].begin(), own_[i].end());
    }
    add_clients(statements_, client_, common_, sides[0], sides[1]);
    if (statements_.consumers.size() > 0)
      statements_.consumers.back().implied["enable.auto.commit"] = {"false", client_.place};
    if (sides[1]) check_listener(statements_.consumers.back());
    for (const Line* line : unbound_) {
      if (!environment_.is_referred_to(*line) && is_misplaced(*line, Among::any))
        statements_.doubt(line->place, misplaced_text(*line));
    }
    return true;
  }

 private:
  static constexpr Scope scopes[] = {Scope::producer, Scope::consumer};

  // Whether Spring Boot has the key's section.
  bool bind_key(std::string_view key, const Line& line) {
    const std::string section = take_part(key);
    if (section == "properties") {
      add_property(key, line, common_);
    } else if (section == "producer" || section == "consumer") {
      bind_client(section, key, line);
    } else if (section == "listener" && relaxed(key) == "ackmode") {
      bind_ack_mode(line);
    } else if (section == "listener" || section == "retry" || section == "template") {
      is_used_[1] = is_used_[1] || section == "listener";
      switches_[section + "." + relaxed(key)] = &line;
    } else {
      return is_listed(section, "admin bootstrapservers clientid jaas security ssl");
    }
    return true;
  }

  void bind_client(const std::string& section, std::string_view key, const Line& line) {
    const size_t side = section == "consumer" ? 1 : 0;
    is_used_[side] = true;
    const std::string_view whole = key;
    const std::string first = take_part(key);
    if (first == "properties") return add_property(key, line, own_[side]);
    if (std::ranges::count(keys_without_effect, first) > 0) return;
    for (size_t i = 0; i < std::size(named_keys); ++i) {
      if (named_keys[i].scope != scopes[side] || relaxed(named_keys[i].key) != relaxed(whole)) continue;
      named_[i] = line;
      return;
    }
    warn_of_invented(section, scopes[side], whole, line.place);
  }

  void warn_of_invented(const std::string& section, Scope scope, std::string_view key, const Place& place) {
    std::vector<std::string_view> names;
    for (const NamedKey& named : named_keys) {
      if (named.scope == scope) names.push_back(named.key);
    }
    std::string meant{nearest(key, names, 2)};
    names = scenarios::words_of(protocol::definitions(scope), &protocol::Definition::name);
    if (const std::string_view setting = nearest(key, names, 6); meant.empty() && !setting.empty())
      meant = fmt::format("properties.{}", setting);
    statements_.warn(place, fmt::format("Spring Boot ignores {}, though the application's code may read it{}",
                                        in_quotes(fmt::format("{}.{}", section, key)),
                                        meant.empty() ? "" : fmt::format("; did you mean '{}.{}'?", section, meant)));
  }

  // Each changes when offsets are committed or what becomes of a record that throws, in a way that no run has.
  void refuse_switches() const {
    constexpr std::pair<std::string_view, std::string_view> unmodelled[] = {
        {"listener.type", "a batch listener"},
        {"listener.asyncacks", "acknowledgements out of order"},
        {"listener.immediatestop", "a listener that stops in the middle of a batch"},
        {"listener.ackonerror", "a listener that commits after an error"},
        {"retry.topic.enabled", "Spring Kafka's retry topics"},
        {"template.transactionidprefix", "a template with transactions of its own"}};
    for (const auto& [key, what] : unmodelled) {
      const auto found = switches_.find(std::string{key});
      if (found == switches_.end()) continue;
      const Line line = environment_.resolved(*found->second);
      if (line.unknown.empty() && (line.value.empty() || is_listed(relaxed(line.value), "single false off no 0")))
        continue;
      throw BadInput(line.place, fmt::format("{}: the audit does not model {}", line.name, what));
    }
  }

  void check_listener(const ClientStatement& consumer) const {
    const auto automatic = consumer.config.find("enable.auto.commit");
    if (manual_acks_ && automatic != consumer.config.end() && automatic->second.text == "true")
      throw BadInput(*manual_acks_, "Spring Kafka does not start with a manual ack-mode and enable-auto-commit");
  }

  void bind_ack_mode(const Line& written) {
    is_used_[1] = true;
    const Line line = environment_.resolved({"listener.ack-mode", written.value, written.place});
    if (!line.unknown.empty()) return warn_of_placeholder(statements_, line);
    constexpr std::string_view modes[] = {"batch",  "record",          "time", "count", "count_time",
                                          "manual", "manual_immediate"};
    const auto* mode = std::ranges::find(modes, relaxed(line.value), relaxed);
    if (mode == std::end(modes)) {
      throw BadInput(line.place,
                     fmt::format("unknown ack-mode {}{}", in_quotes(line.value), suggestion(line.value, modes)));
    }
    manual_acks_ = mode->starts_with("manual") ? std::optional{line.place} : std::nullopt;
    if (*mode == "record") client_.conduct.commit = Conduct::Commit::after_record;
    if (*mode != "record" && *mode != "batch") {
      statements_.assume(
          fmt::format("With ack-mode {}, {} commits each batch once it is finished.", *mode, line.place.file));
    }
  }

  void add_property(std::string_view key, const Line& written, Lines& lines) {
    std::string name;
    for (const char letter : key) {
      if (letter == '[' && !name.empty() && name.back() != '.') name += '.';
      if (letter != '[' && letter != ']') name += letter;
    }
    // Spring's own serializers take their options from these maps too.
    if (name.empty() || name.starts_with("spring.")) return;
    if (&lines == &common_ && name == "isolation.level") {
      return statements_.warn(written.place, "this has no effect, as consumer.isolation-level always has a value");
    }
    lines.push_back(environment_.resolved({name, written.value, written.place}));
  }

  void add_named(const NamedKey& named, const Line& written, Lines& lines) {
    Line line = environment_.resolved({std::string{named.setting}, written.value, written.place});
    if (line.unknown.empty() && line.value.empty()) return;
    try {
      if (line.unknown.empty()) line.value = bound_value(named.binding, line.value);
    } catch (const BadValue& error) {
      throw BadInput(line.place, fmt::format("{}: {}", named.key, error.what()));
    }
    lines.push_back(std::move(line));
  }

  Statements& statements_;
  const SpringEnvironment& environment_;
  ClientStatement client_;
  // Weakest first: the map of both clients, the named keys, and each client's own map.
  Lines common_;
  std::map<size_t, Line> named_;
  Lines own_[2];
  bool is_used_[2] = {};
  std::optional<Place> manual_acks_;
  std::map<std::string, const Line*> switches_;  // by relaxed key
  std::vector<const Line*> unbound_;
};

}  // namespace

bool is_application(const std::string& file) {
  return std::filesystem::path{file}.filename().string().starts_with("application");
}

bool is_spring(const Application& application) {
  return std::ranges::any_of(application.files, [](const Text* text) {
    return std::ranges::any_of(text->source().lines, [](const Line& line) {
      const std::string name = relaxed(line.name);
      return name.starts_with("spring.") && !starts_with_any(name, {"spring.json.", "spring.deserializer."});
    });
  });
}

bool read_spring(Reading& reading, const Application& application) {
  const auto files =
      mapped(application.files, [](const Text* text) { return SpringFile{text->place().file, text->documents()}; });
  const SpringEnvironment environment{reading.statements, mapped(files, [](const SpringFile& file) { return &file; }),
                                      reading.options};
  for (const Text* text : application.files) reading.use(*text);
  return Binder{reading.statements, environment, application.place}.bind();
}

}  // namespace klamm::audit
