#include "audit/read/frameworks/parts.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/text/words.h"

namespace klamm::audit {
namespace {

// It may be made of a connector's name, which can be any text.
std::string legal_topic_name(std::string name) {
  constexpr size_t longest = 200;
  const auto is_illegal = [](unsigned char letter) {
    return std::isalnum(letter) == 0 && letter != '.' && letter != '_';
  };
  name.resize(std::min(name.size(), longest));
  std::ranges::replace_if(name, is_illegal, '-');
  return name;
}

}  // namespace

Lines lines_behind(const Lines& lines, std::string_view prefix) {
  Lines found;
  for (const Line& line : lines) {
    if (line.name.size() > prefix.size() && line.name.starts_with(prefix))
      found.push_back(line.as(line.name.substr(prefix.size())));
  }
  return found;
}

Source part_behind(const Source& source, const std::string& prefix) {
  return {source.place, source.name, lines_behind(source.lines, prefix), prefixed(source.add, prefix)};
}

Lines without_interceptors(Lines lines) {
  std::erase_if(lines, [](const Line& line) { return line.name.starts_with("confluent."); });
  return lines;
}

Lines overlaid(Lines weaker, const Lines& stronger) {
  weaker.insert(weaker.end(), stronger.begin(), stronger.end());
  return weaker;
}

std::string known_value(const Lines& lines, std::string_view name) {
  const Line* line = find_line(lines, name);
  return line == nullptr || !line->unknown.empty() ? "" : std::string{trim(line->value)};
}

std::string choice_among(Statements& statements, const Lines& lines, std::string_view name, std::string_view choices) {
  const std::vector<std::string_view> all = split(choices, ' ');
  const Line* line = find_line(lines, name);
  if (line != nullptr && !line->unknown.empty()) warn_of_placeholder(statements, *line);
  if (line == nullptr || !line->unknown.empty()) return std::string{all.front()};
  std::string value = lower_case(trim(line->value));
  if (is_listed(value, choices)) return value;
  throw BadInput(line->place, fmt::format("{}: expected {}, not {}", name, alternatives(all), in_quotes(line->value)));
}

void overrule(Statements& statements, Lines& lines, std::string_view framework, std::string_view name,
              std::string_view forced) {
  const Line* line = find_line(lines, name);
  if (line != nullptr && !equal_ignoring_case(trim(line->value), forced))
    statements.warn(line->place, fmt::format("{} ignores this, and sets {} itself", framework, name));
  std::erase_if(lines, [&](const Line& each) { return each.name == name; });
}

void imply(ClientStatement& client, Defaults defaults) {
  for (const auto& [name, value] : defaults) client.implied[std::string{name}] = {std::string{value}, client.place};
}

TopicStatement& add_created_topic(Statements& statements, const Source& source, const CreatedTopic& created) {
  TopicStatement topic{.place = source.place,
                       .name = legal_topic_name(created.name),
                       .replicas = created.replicas,
                       .is_internal = created.is_internal};
  if (const Line* line = find_line(source.lines, created.replicas_key)) {
    topic.place = line->place;
    state_replicas(statements, *line, topic);
  }
  if (!created.settings_prefix.empty()) {
    Lines settings = lines_behind(source.lines, created.settings_prefix);
    std::erase_if(settings, [](const Line& line) { return !is_known(protocol::Scope::topic, line.name); });
    topic.config = config_of(statements, protocol::Scope::topic, settings);
  }
  topic.add = [add = source.add ? source.add : notation_elsewhere(topic.place), place = topic.place, created](
                  std::string_view setting, std::string_view value) {
    if (setting == "replicas") return add(created.replicas_key, value);
    if (created.settings_prefix.empty()) return notation_elsewhere(place)(setting, value);
    return add(created.settings_prefix + std::string{setting}, value);
  };
  return statements.topics.emplace_back(std::move(topic));
}

std::string_view build_of(Reading& reading, const std::filesystem::path& project) {
  for (const char* name : {"pom.xml", "build.gradle", "build.gradle.kts"}) {
    if (const Text* build = reading.find(project / name)) return build->content();
  }
  return {};
}

}  // namespace klamm::audit
