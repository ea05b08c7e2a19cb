#include "scenarios/file/schema.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "check/counts.h"
#include "protocol/api_key.h"
#include "protocol/settings/by_duration.h"
#include "protocol/settings/definitions.h"
#include "protocol/settings/features.h"
#include "protocol/settings/names.h"
#include "scenarios/file/shapes.h"
#include "sim/defect.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

using Json = nlohmann::json;
using protocol::Definition;
using protocol::Scope;

// In a `fix` no key is required, and each may be `unset`. Its definitions have this before their names.
constexpr std::string_view in_fix = "fix.";

Json reference(std::string_view name) { return {{"$ref", fmt::format("#/definitions/{}", name)}}; }
Json any_of(const std::vector<Json>& choices) {
  return choices.size() == 1 ? choices.front() : Json{{"anyOf", choices}};
}
Json typed(const std::vector<std::string>& types) { return {{"type", types}}; }
Json matching(std::string_view pattern) { return {{"type", "string"}, {"pattern", pattern}}; }
Json one_word(std::string_view word) { return {{"const", word}}; }
Json list_of(const Json& item) { return any_of({item, {{"type", {"array", "null"}}, {"items", item}}}); }
Json map_of(const Json& value) { return {{"type", {"object", "null"}}, {"additionalProperties", value}}; }
Json or_unset(const Json& value, bool is_fix) { return is_fix ? any_of({value, one_word("unset")}) : value; }

// Draft 7 ignores whatever stands beside a $ref.
Json described(Json schema, std::string_view help) {
  if (schema.contains("$ref")) schema = {{"allOf", Json::array({schema})}};
  schema["description"] = help;
  return schema;
}

template <class Words, class Word>
Json words(const Words& all, Word word_of) {
  Json list = Json::array();
  for (const auto& each : all) list.push_back(std::invoke(word_of, each));
  return {{"enum", list}};
}

template <class Value, size_t count>
Json words(const Spelling<Value> (&all)[count]) {
  return words(all, &Spelling<Value>::word);
}

Json setting_schema(const Definition& definition) {
  Json choices = Json::array();
  for (const std::string_view choice : split(definition.choices, '|')) {
    for (const std::string_view word : split(choice.substr(0, choice.find('@')), '=')) {
      choices.push_back(word);
      if (const Json number = Json::parse(word, nullptr, false); number.is_number()) choices.push_back(number);
    }
  }
  switch (definition.type) {
    case Definition::Type::flag: return reference("flag");
    case Definition::Type::integer:
    case Definition::Type::fraction: return reference("amount");
    case Definition::Type::choice:
      if (definition.choices.find(protocol::by_duration_prefix) == std::string_view::npos) return {{"enum", choices}};
      return any_of({Json{{"enum", choices}}, matching("^by_duration:P")});
    case Definition::Type::list:
      return choices.empty() ? list_of(reference("text")) : any_of({list_of({{"enum", choices}}), matching(",|^$")});
    default: return reference("text");
  }
}

// A client's `config` may be for Java or for librdkafka.
Json config_schema(std::initializer_list<Scope> scopes, bool is_fix) {
  std::map<std::string_view, std::vector<Json>> shapes;
  std::map<std::string_view, std::string> helps;
  Json schema = map_of(false);
  for (const Scope scope : scopes) {
    std::vector<std::string_view> names = protocol::alias_names(scope);
    for (const Definition* definition : protocol::definitions(scope)) names.push_back(definition->name);
    for (const std::string_view name : names) {
      const Definition& definition = *protocol::find_definition(scope, name);
      if (const Json shape = setting_schema(definition); std::ranges::count(shapes[name], shape) == 0)
        shapes[name].push_back(shape);
      const std::string_view value = definition.default_in(protocol::default_release);
      helps[name] +=
          fmt::format("{}{}: {}.", helps[name].empty() ? "" : " ",
                      scope == Scope::librdkafka ? "Default of librdkafka" : "Default", value.empty() ? "none" : value);
    }
    for (const std::string_view name : protocol::unmodelled_names(scope)) {
      std::string pattern = "^";
      for (const char letter : name) pattern += letter == '.' ? std::string{"\\."} : std::string{letter};
      schema["patternProperties"][pattern + (name.ends_with('.') ? "" : "$")] = Json::object();
    }
  }
  for (const auto& [name, choices] : shapes)
    schema["properties"][std::string{name}] = described(or_unset(any_of(choices), is_fix), helps[name]);
  return schema;
}

Json expectations_schema() {
  Json schema = map_of(false);
  const Json bound = typed({"integer", "string"});
  const std::vector<std::string_view> names = words_of(check::all_metrics(), &check::MetricInfo::name);
  for (const std::string_view name : names) schema["properties"][std::string{name}] = bound;
  schema["patternProperties"] = {{fmt::format("\\.({})$", fmt::join(names, "|")), bound},
                                 {"(^|\\.)errors\\.[A-Z_]+$", bound}};
  return schema;
}

Json bugs_schema(bool is_fix) {
  Json schema = map_of(false);
  for (const protocol::Bug& bug : protocol::known_bugs())
    schema["properties"][std::string{bug.id}] = described(or_unset(reference("flag"), is_fix), bug.summary);
  return schema;
}

Json features_schema(bool is_fix) {
  Json schema = map_of(false);
  schema["properties"][std::string{protocol::metadata_version_feature}] =
      described(or_unset(reference("text"), is_fix), "As 3.9-IV0 or 3.9; it gives the others their defaults");
  for (const protocol::Feature& feature : protocol::known_features()) {
    schema["properties"][std::string{feature.name}] =
        described(or_unset(reference("integer"), is_fix), fmt::format("From 0 to {}", feature.top_level));
  }
  return schema;
}

Json feature_change_schema() {
  Json schema = features_schema(false);
  schema["properties"][std::string{protocol::metadata_version_feature}] =
      described(reference("text"), "As 3.9-IV0 or 3.9");
  schema["properties"]["cluster"] = described(reference("text"), "Whose, where there are several clusters");
  return schema;
}

// The kinds of value that keys.h names.
Json value_definitions() {
  const auto release_name = [](protocol::Release line) { return line.name(); };
  const auto api_name = [](protocol::ApiKey api) { return protocol::api_info(api).name; };
  std::vector<std::string_view> errors = broker_error_names();
  errors.emplace_back("NOT_LEADER_FOR_PARTITION");
  return {
      {"anything", Json::object()},
      {"nothing", typed({"null"})},
      {"text", typed({"string", "number", "boolean"})},
      {"flag", any_of({typed({"boolean"}), {{"enum", {"true", "false", "yes", "no", "on", "off"}}}})},
      {"integer", any_of({typed({"integer"}), matching("^[0-9][0-9_]*$")})},
      {"amount", any_of({typed({"number"}), matching("^[-+]?[0-9.]")})},
      {"size", any_of({typed({"integer"}), matching("^[0-9][0-9_.]* *[A-Za-z]*$")})},
      {"duration", any_of({{{"const", 0}}, matching("^(0|[-+]?([0-9][0-9_.]* *[A-Za-zµ]+ *)+)$")})},
      {"release", any_of({words(protocol::release_lines(), release_name), typed({"number"}),
                          matching("^[0-9]+(\\.[0-9]+){2,3}$")})},
      {"client", any_of({{{"enum", {"java", "librdkafka"}}}, matching("^java [0-9.]+$")})},
      {"broker", any_of({typed({"integer"}), matching("^(.*/)?(broker-)?[0-9]+$")})},
      {"target", any_of({words(spellings::host_groups), typed({"string"})})},
      {"api", words(protocol::all_apis(), api_name)},
      {"error", words(errors, std::identity{})},
      {"expectations", expectations_schema()},
      {"verb", words(all_verbs(), &VerbRow::name)},
      {"send", words(spellings::sends)},
      {"close", words(spellings::closes)},
      {"producer_reaction", words(spellings::producer_reactions)},
      {"consumer_reaction", words(spellings::consumer_reactions)},
      {"built_in_partitioner", words(spellings::partitioners)},
      {"commit", words(spellings::commits)},
      {"failure_place", words(spellings::failure_places)},
      {"worker_commit", words(spellings::worker_commits)},
      {"compatibility", words(spellings::compatibilities)},
      {"restart", words(spellings::restarts)},
      {"stop_signal", words(spellings::stop_signals)},
      {"database_kind", words(spellings::database_kinds)},
      {"drop", words(spellings::drops)},
      {"offset_reset", words(spellings::offset_resets)},
      {"fix", reference(fmt::format("{}scenario", in_fix))},
  };
}

class Generator {
 public:
  Json schema() {
    Json schema = table_schema(keys::scenario, false);
    static_cast<void>(definition_of("scenario", true));
    schema["$schema"] = "http://json-schema.org/draft-07/schema#";
    schema["$comment"] = "Written by Klamm " KLAMM_VERSION;
    schema["title"] = "Klamm scenario";
    schema["patternProperties"]["^x-"] = Json::object();
    schema["definitions"] = definitions_;
    return schema;
  }

 private:
  Json shape_schema(std::string_view shape, bool is_fix) {
    std::vector<Json> choices;
    for (const std::string_view choice : split(shape, '|')) {
      const std::string_view inner = choice.substr(1, choice.size() - 2);
      // A fix replaces a list as a whole.
      if (choice.starts_with('[')) {
        choices.push_back(list_of(shape_schema(inner, false)));
      } else if (choice.starts_with('{')) {
        choices.push_back(map_of(or_unset(shape_schema(inner, is_fix), is_fix)));
      } else {
        choices.push_back(choice.starts_with('=') ? one_word(choice.substr(1)) : definition_of(choice, is_fix));
      }
    }
    return any_of(choices);
  }

  Json table_schema(std::span<const Key> keys, bool is_fix) {
    Json schema = map_of(false);
    for (const Key& key : keys) {
      if (is_fix && key.shape == "fix") continue;
      schema["properties"][std::string{key.name}] =
          described(or_unset(shape_schema(key.shape, is_fix), is_fix), key.help);
      if (key.need == Key::Need::required && !is_fix) schema["required"].push_back(key.name);
    }
    return schema;
  }

  Json map_schema(std::string_view name, bool is_fix) {
    if (name == "bugs") return bugs_schema(is_fix);
    if (name == "features") return features_schema(is_fix);
    if (name == "user") return shape_schema("text|hashed_user", is_fix);
    if (name == "set_features") return feature_change_schema();
    if (name == "broker_config") return config_schema({Scope::broker}, is_fix);
    if (name == "topic_config") return config_schema({Scope::topic}, is_fix);
    if (name == "group_config") return config_schema({Scope::group}, is_fix);
    if (name == "producer_config") return config_schema({Scope::producer, Scope::librdkafka}, is_fix);
    if (name == "consumer_config") return config_schema({Scope::consumer, Scope::librdkafka}, is_fix);
    if (name == "step") return table_schema(keys::step(), is_fix);
    for (const keys::Table& table : keys::tables) {
      if (table.name == name) return table_schema(table.keys, is_fix);
    }
    for (const VerbRow& verb : all_verbs()) {
      if (verb.shape.map.name == name) return table_schema(verb.shape.map.keys, is_fix);
    }
    throw sim::Defect{fmt::format("no shape is called {}", name)};
  }

  // A reference to it. A map is defined when it is first needed.
  Json definition_of(std::string_view name, bool is_fix) {
    if (values_.contains(name)) return reference(name);
    const std::string full = fmt::format("{}{}", is_fix ? in_fix : "", name);
    if (!definitions_.contains(full)) {
      Json schema = map_schema(name, is_fix);
      definitions_[full] = std::move(schema);
    }
    return reference(full);
  }

  const Json values_ = value_definitions();
  Json definitions_ = values_;
};

}  // namespace

std::string scenario_schema() { return Generator{}.schema().dump(1) + "\n"; }

}  // namespace klamm::scenarios
