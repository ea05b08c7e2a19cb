#include "audit/read/spring/launch.h"

#include <fmt/core.h>

#include <algorithm>

#include "audit/read/kubernetes/manifests.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

constexpr std::string_view word_ends = " \t\r\n\"'";

// Takes an option's value off the front of `rest`.
std::string_view take_option_value(std::string_view& rest) {
  const bool is_quoted = rest.starts_with('"') || rest.starts_with('\'');
  size_t end = is_quoted ? rest.find(rest.front(), 1) : rest.find_first_of(word_ends);
  if (rest.starts_with('{')) end = std::min(closing_brace(rest, 0), rest.size() - 1) + 1;
  const std::string_view value = rest.substr(0, end);
  rest.remove_prefix(value.size());
  return value.substr(is_quoted ? 1 : 0);
}

// Each NAME=VALUE behind `sign`, also inside the quotes of `sh -c`.
Lines options_in(std::string_view words, std::string_view sign, const Place& place) {
  Lines lines;
  for (size_t at = 0; (at = words.find_first_not_of(word_ends)) != std::string_view::npos;) {
    words.remove_prefix(at);
    const std::string_view word = words.substr(0, words.find_first_of(word_ends));
    const size_t equals = word.starts_with(sign) ? word.find('=') : std::string_view::npos;
    words.remove_prefix(equals == std::string_view::npos ? word.size() : equals + 1);
    if (equals == std::string_view::npos) continue;
    lines.push_back(
        {std::string{word.substr(sign.size(), equals - sign.size())}, std::string{take_option_value(words)}, place});
  }
  return lines;
}

Lines system_properties(Statements& statements, const Application& application) {
  Lines lines;
  const auto add_those_of = [&](std::string_view name) {
    const Line* variable = find_line(application.variables, name);
    if (variable == nullptr) return;
    const Lines options = options_in(variable->value, "-D", variable->place);
    lines.insert(lines.end(), options.begin(), options.end());
    if (name == "JAVA_OPTS" && contains_any(variable->value, {"-Dspring."}))
      statements.assume(fmt::format("The image in {} hands JAVA_OPTS on to Java.", variable->place.file));
  };
  for (const char* name : {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "JAVA_OPTS"}) add_those_of(name);
  const std::string_view command = application.command;
  const size_t jar = std::min(command.find(".jar", command.find("-jar ")), command.size());
  std::ranges::move(options_in(command.substr(0, jar), "-D", application.place), std::back_inserter(lines));
  if (contains_any(command.substr(jar), {" -Dspring."}))
    statements.warn(application.place, "Java ignores a -D option that stands behind the name of the jar");
  add_those_of("_JAVA_OPTIONS");
  return lines;
}

// One that is given twice is a list.
Lines arguments_of(const Application& application) {
  std::map<std::string, Line> arguments;
  for (const Line& line : options_in(application.command, "--", application.place)) {
    const auto [argument, is_new] = arguments.emplace(line.name, line);
    if (!is_new) argument->second.value += "," + line.value;
  }
  return mapped(arguments, [](const auto& argument) { return argument.second; });
}

Layer json_layer(Statements& statements, const Line& json) {
  Layer layer{.place = json.place};
  try {
    const Text text{File{"json.yaml", json.value}};
    if (trim(json.value).starts_with('{')) {
      for (const Line& line : text.source().lines) layer.lines.push_back({line.name, line.value, json.place});
      return layer;
    }
  } catch (const BadInput&) {
    // The parser's message could quote a secret.
    layer.lines.clear();
  }
  if (json.unknown.empty()) throw BadInput(json.place, "SPRING_APPLICATION_JSON is no JSON object");
  warn_of_placeholder(statements, json);
  return layer;
}

bool is_in_manifest(Reading& reading, const Place& place) {
  const Text* text = reading.find(place.file);
  return text != nullptr && is_manifest(*text);
}

}  // namespace

Layers launch_layers(Statements& statements, const Application& application) {
  const Lines& variables = application.variables;
  const Place place = variables.empty() ? application.place : variables.front().place;
  // With an underscore for a dash, a map's key would be lost.
  const Notation add = renamed(application.add_variable, [](std::string_view key) {
    std::string name{key};
    std::erase(name, '-');
    return variable_name(name);
  });
  Layers layers{std::make_shared<Layer>(Layer{application.place, arguments_of(application)}),
                std::make_shared<Layer>(Layer{place, system_properties(statements, application)}),
                std::make_shared<Layer>(Layer{place, variables, add, true})};
  for (const auto& layer : layers) {
    const Line* json = find_line(layer->lines, "spring.application.json");
    if (json == nullptr) json = find_line(layer->lines, "SPRING_APPLICATION_JSON");
    if (json == nullptr) continue;
    layers.insert(layers.begin() + 1, std::make_shared<Layer>(json_layer(statements, *json)));
    break;
  }
  return layers;
}

bool is_launched_as_spring(const Application& application) {
  return contains_any(application.command, {"-Dspring.", "--spring."}) ||
         std::ranges::any_of(application.variables, [](const Line& variable) {
           return starts_with_any(lower_case(variable.name), {"spring_", "spring."}) ||
                  contains_any(variable.value, {"-Dspring."});
         });
}

std::string detected_platform(Reading& reading, const Application& application) {
  constexpr std::pair<std::string_view, std::string_view> signs[] = {
      {"cloud_foundry", "VCAP_APPLICATION"},
      {"cloud_foundry", "VCAP_SERVICES"},
      {"heroku", "DYNO"},
      {"sap", "HC_LANDSCAPE"},
      {"nomad", "NOMAD_ALLOC_ID"},
      {"kubernetes", "KUBERNETES_SERVICE_HOST KUBERNETES_SERVICE_PORT"},
      {"azure_app_service", "WEBSITE_SITE_NAME WEBSITE_INSTANCE_ID WEBSITE_RESOURCE_GROUP WEBSITE_SKU"}};
  const auto is_set = [&](std::string_view name) { return find_line(application.variables, name) != nullptr; };
  for (const auto& [platform, names] : signs) {
    if (std::ranges::all_of(split(names, ' '), is_set)) return std::string{platform};
  }
  const bool is_pod = is_in_manifest(reading, application.place) ||
                      (application.add_variable && is_in_manifest(reading, application.add_variable("A", "").place));
  return is_pod ? "kubernetes" : "none";
}

}  // namespace klamm::audit
