// The output of kafka-configs --describe. A line's synonyms list where its value is set, strongest first.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "audit/read/printed/brokers.h"
#include "audit/read/printed/printed_text.h"
#include "audit/read/printed/tool_reader.h"
#include "protocol/settings/definitions.h"
#include "sim/text/shell_word.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

using protocol::Scope;

struct Heading {
  std::string extent;  // "All", "Dynamic" or "Default"; none before 2.5
  std::string type;
  std::string name;
  std::string list;  // as --zookeeper prints the settings
};

std::optional<Heading> heading_in(std::string_view line) {
  static const RE2 pattern{
      R"((?:(All|Dynamic|Default) c|C|(?:Quota|SCRAM credential) c)onfigs? for ([a-z-]+)[ :]+'?(.*?)'? are(?::|\s|$)\s*(.*))",
      RE2::Latin1};
  Heading heading;
  if (!has_part(line.substr(0, 40), " for ")) return std::nullopt;
  const re2::StringPiece text{line.data(), line.size()};
  if (!RE2::FullMatch(text, pattern, &heading.extent, &heading.type, &heading.name, &heading.list)) return std::nullopt;
  return heading;
}

struct Synonym {
  std::string_view source;
  std::string_view name;
  std::string_view value;
};

// "STATIC_BROKER_CONFIG:a=x,y, DEFAULT_CONFIG:a=x". None if the list has lost its end.
std::vector<Synonym> synonyms_in(std::string_view line) {
  constexpr std::string_view label = "synonyms={";
  const size_t open = line.find(label);
  if (open == std::string_view::npos || !line.ends_with('}')) return {};
  std::string_view rest = line.substr(open + label.size(), line.size() - open - label.size() - 1);
  std::vector<Synonym> synonyms;
  while (!rest.empty()) {
    const std::string_view item = rest.substr(0, rest.find(", "));
    rest.remove_prefix(std::min(item.size() + 2, rest.size()));
    const size_t colon = item.find("_CONFIG:");
    const size_t equals = item.find('=');
    if (colon == std::string_view::npos || equals == std::string_view::npos || equals < colon) continue;
    synonyms.push_back({item.substr(0, colon), item.substr(colon + 8, equals - colon - 8), item.substr(equals + 1)});
  }
  return synonyms;
}

bool is_some_default(const protocol::Definition& definition, std::string_view value) {
  return value == definition.first_default || value == definition.later_default.value;
}

Lines lines_of(const std::map<std::string, Line>& by_name) {
  return mapped(by_name, [](const auto& each) { return each.second; });
}

}  // namespace

bool is_heading(std::string_view line) {
  const std::optional<Heading> heading = heading_in(line);
  return heading && starts_with_any(heading->type, {"topic", "broker"});
}

bool ToolReader::read_heading(std::string_view line, const Place& place) {
  const std::optional<Heading> heading = heading_in(line);
  if (!heading) return false;
  const bool is_of_brokers = is_listed(heading->type, "broker brokers");
  const bool is_default = heading->extent == "Default" || heading->name == "<default>";
  // Asked for no broker by name, the tool prints each and then their defaults.
  if (is_of_brokers && is_default && is_adjacent_ && section_.kind == Entity::Kind::broker) lists_all_brokers_ = true;
  end_section();
  section_ = {.kind = is_listed(heading->type, "topic topics") ? Entity::Kind::topic
                      : !is_of_brokers                         ? Entity::Kind::other
                      : is_default                             ? Entity::Kind::defaults
                                                               : Entity::Kind::broker,
              .name = heading->name,
              .place = place,
              .is_all = heading->extent == "All"};
  if (section_.kind == Entity::Kind::other || heading->list.empty()) return true;
  if (has_part(heading->list, " sensitive="))
    throw BadInput(place, "the lines of this output have been joined; give it as the tool printed it");
  is_adjacent_ = true;
  for (const Line& listed : listed_configs(heading->list, place)) read_config(listed.name + "=" + listed.value, place);
  follows_topic_ = true;
  return true;
}

bool ToolReader::read_config(std::string_view line, const Place& place) {
  const size_t equals = line.find('=');
  if (equals == std::string_view::npos || line.substr(0, equals).find_first_of(" \t#:") != std::string_view::npos)
    return false;
  const size_t end = line.find(" sensitive=");
  const bool is_marked = end != std::string_view::npos && end > equals;
  // Only the list of an old tool, or output that someone has tidied, is without.
  if (!is_marked &&
      (section_.kind == Entity::Kind::none || section_.has_synonyms || !is_adjacent_ || has_part(line, " ")))
    return false;
  if (section_.kind == Entity::Kind::none) {
    section_ = {.kind = Entity::Kind::other};
    statements_.doubt(place,
                      "the line that names this broker or topic is missing; give it all that kafka-configs printed");
  }
  section_.has_synonyms = is_marked;
  ++section_.entries;
  const std::string name{line.substr(0, equals)};
  std::string value{trim(line.substr(equals + 1, end - equals - 1))};
  if (section_.kind == Entity::Kind::other || has_part(line, " sensitive=true") || value == "null") return true;

  const std::vector<Synonym> synonyms = synonyms_in(line);
  const bool is_topics = section_.kind == Entity::Kind::topic;
  const auto found = is_topics ? synonyms.begin() : std::ranges::find(synonyms, name, &Synonym::name);
  const Synonym origin = found == synonyms.end() ? Synonym{} : *found;
  const bool is_own = !section_.is_all || is_listed(origin.source, "DYNAMIC_TOPIC DYNAMIC_BROKER");
  const bool is_stated = is_own || (!origin.source.empty() && origin.source != "DEFAULT");
  // Its default is the brokers' release.
  if (name == "inter.broker.protocol.version" && !synonyms.empty() && synonyms.back().source == "DEFAULT")
    section_.release = synonyms.back().value.substr(0, synonyms.back().value.find('-'));

  const protocol::Definition* definition = protocol::find_definition(is_topics ? Scope::topic : Scope::broker, name);
  if (is_topics && section_.is_all && origin.source != "DYNAMIC_TOPIC") {
    if (definition == nullptr) return true;
    // A time that the brokers state in hours comes without synonyms.
    const bool is_explained = origin.value == value && is_known(Scope::broker, origin.name);
    const bool is_deciding = is_listed(name, deciding_in_a_broker);
    if (is_explained && (is_stated || is_deciding)) {
      inherited_.lines[std::string{origin.name}] = {std::string{origin.name}, value, place};
      inherited_.stated.emplace(origin.name);
    }
    section_.stated.insert(name);
    if (is_explained || (is_some_default(*definition, value) && !is_deciding)) return true;
  }
  // A broker with a dynamic time in milliseconds prints the default for its hours.
  if (!is_topics && is_stated && definition != nullptr && !origin.value.empty()) value = origin.value;
  const bool is_of_use = is_topics ? definition != nullptr || contains_any(name, {"format.version", "placement"})
                                   : is_of_use_in_a_broker(name);
  if (!is_of_use && !(is_stated && is_known(is_topics ? Scope::topic : Scope::broker, name))) return true;
  if (!value.empty() && (!is_of_use || name == "zookeeper.connect")) value = "set";
  section_.lines[name] = {name, value, place};
  if (is_stated) section_.stated.insert(name);
  if (is_own) section_.own.insert(name);
  return true;
}

void ToolReader::end_section() {
  if (section_.kind == Entity::Kind::topic) end_topic();
  if (section_.kind == Entity::Kind::broker || section_.kind == Entity::Kind::defaults) {
    const std::string_view missing = section_.is_all ? first_missing(lines_of(section_.lines)) : "";
    if (!missing.empty()) note_lack(missing);
    Entity& known = section_.kind == Entity::Kind::broker ? brokers_[section_.name] : defaults_;
    // A later answer has the last word, but one without --all does not undo one with it.
    if (known.is_all && !section_.is_all) {
      section_.lines.merge(known.lines);
      section_.stated.merge(known.stated);
      section_.release = known.release;
      section_.is_all = true;
    }
    known = std::move(section_);
  }
  section_ = {};
}

void ToolReader::note_lack(std::string_view missing) {
  if (section_.entries > 0 && section_.entries < fewest_in_a_printed_list)
    return assume_defaults(statements_, section_.place);
  statements_.doubt(
      section_.place,
      fmt::format("this list is cut short, and lacks {}; give it all that kafka-configs printed", missing));
}

void ToolReader::end_topic() {
  for (const std::string name : {"min.insync.replicas", "unclean.leader.election.enable"}) {
    if (section_.is_all && !section_.stated.contains(name) && !section_.lines.contains(name)) note_lack(name);
  }
  Lines lines = lines_of(section_.lines);
  std::erase_if(lines, [](const Line& line) { return line.value.empty(); });
  TopicStatement& topic = topic_named(section_.name, section_.place);
  if (section_.is_all) topic.config.clear();
  put_in_effect(topic.config, config_of(statements_, Scope::topic, lines));
}

// Advice for the whole cluster is given once.
void ToolReader::add_broker(Entity broker, bool is_first) {
  for (const Entity* weaker : {&defaults_, &inherited_}) {
    broker.lines.insert(weaker->lines.begin(), weaker->lines.end());
    broker.stated.insert(weaker->stated.begin(), weaker->stated.end());
  }
  Source source{.place = broker.place, .lines = lines_of(broker.lines)};
  if (is_first || !broker.own.empty()) {
    source.add = [place = broker.place, id = broker.name, own = broker.own](std::string_view setting,
                                                                            std::string_view value) {
      if (!protocol::is_dynamic(setting)) return notation_elsewhere(place)(setting, value);
      const bool is_own = own.contains(std::string{setting});
      return alter_command(place, is_own ? "brokers --entity-name " + shell_word(id) : "brokers --entity-default",
                           setting, value);
    };
  }
  const std::optional<protocol::Release> release =
      features_.kafka ? features_.kafka : printed_release(statements_, broker.place, broker.release);
  ClusterStatement cluster = printed_broker(statements_, std::move(source), broker.stated, release);
  Config& config = cluster.controller ? *cluster.controller : cluster.config;
  put_in_effect(config, std::exchange(config, {}));
  statements_.clusters.push_back(std::move(cluster));
}

void ToolReader::add_brokers() {
  const size_t first = statements_.clusters.size();
  const bool shows_all = std::ranges::any_of(brokers_, [](const auto& each) { return each.second.is_all; });
  size_t listed = 0;
  for (const auto& [id, broker] : brokers_) {
    const bool tells = broker.is_all || (!shows_all && !broker.lines.empty());
    if (tells) add_broker(broker, statements_.clusters.size() == first);
    if (tells && statements_.clusters.back().controller) continue;
    ids_.insert(id);
    ++listed;
  }
  if (statements_.clusters.size() == first && !(defaults_.lines.empty() && inherited_.lines.empty()))
    add_broker({.place = text_.place()}, true);
  if (!shows_all && (!brokers_.empty() || defaults_.kind != Entity::Kind::none)) {
    statements_.assume(
        fmt::format("{} shows only the brokers' dynamic settings, so those that no file gives are Kafka's defaults; "
                    "--all shows them.",
                    text_.place().file));
  }
  if (ids_.empty()) return;
  // Two commands can also have printed a broker and then the defaults.
  const auto needs_more = [&](const ClusterStatement& cluster) {
    return std::ranges::any_of(cluster.config, [&](const auto& each) {
      return each.first.ends_with("replication.factor") && !each.first.starts_with("transaction.") &&
             std::stoul(each.second.text) > listed;
    });
  };
  const bool are_all = shows_all && lists_all_brokers_ && listed == ids_.size() &&
                       std::ranges::none_of(std::span{statements_.clusters}.subspan(first), needs_more);
  statements_.clusters.push_back(
      {.place = text_.place(), .brokers = static_cast<int32_t>(ids_.size()), .has_more_brokers = !are_all});
}

}  // namespace klamm::audit
