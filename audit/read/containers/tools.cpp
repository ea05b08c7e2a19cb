// kafka-topics, kafka-configs, kafka-features and kafka-storage, as a container runs them.
#include <fmt/core.h>

#include <algorithm>

#include "audit/read/containers/programs.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

constexpr std::string_view flags_of_tools =
    "create alter delete describe list if-not-exists if-exists entity-default broker-defaults ignore-formatted "
    "standalone no-initial-controllers execute dry-run unsafe all";
constexpr std::string_view modelled_features =
    "metadata.version eligible.leader.replicas.version transaction.version group.version";

// NAME=VALUE,NAME=[A,B]
Lines settings_in_list(const Word& list) {
  Lines settings;
  const std::string_view text = list.text;
  for (size_t start = 0, end = 0; start < text.size(); start = ++end) {
    while (end < text.size() && text[end] != ',')
      end = text[end] == '[' ? std::min(text.find(']', end), text.size()) : end + 1;
    Line& line = settings.emplace_back(list.part(trim(text.substr(start, end - start))).setting());
    if (line.value.starts_with('['))
      line = {line.name, line.value.substr(1, line.value.size() - 2), line.place, line.unknown};
  }
  return settings;
}

// In front of an option that has its value behind it in the file, and so is no item of a list.
Notation option_notation(const Words& arguments, const Place& fallback) {
  const auto is_spot = [](const Word& word) {
    return !word.marks.empty() && word.marks.front().before == word.text + ' ';
  };
  const auto spot = std::ranges::find_if(arguments, is_spot);
  const Edit where =
      spot == arguments.end() ? Edit{Edit::Kind::elsewhere, fallback} : Edit{Edit::Kind::insert_before, spot->place()};
  return [where](std::string_view setting, std::string_view value) {
    return Edit{where.kind, where.place,
                setting == "replicas" ? fmt::format("--replication-factor {} ", value)
                                      : fmt::format("--config {}={} ", setting, value)};
  };
}

void doubt_tool(Statements& statements, const Place& place, std::string_view what) {
  statements.doubt(place, fmt::format("Klamm cannot tell {}; {}", what, ask_the_cluster));
}

}  // namespace

class Administration::Options {
 public:
  struct Option {
    std::string name;
    Word word;
    Word value;

    [[nodiscard]] Line line(std::string setting) const { return word.line(std::move(setting), value); }
  };

  explicit Options(const Words& arguments) {
    for (size_t at = 0; at < arguments.size(); ++at) {
      const Word& word = arguments[at];
      const std::string_view text = word.text;
      if (!text.starts_with('-')) {
        loose.push_back(word);
        continue;
      }
      const size_t start = std::min(text.find_first_not_of('-'), text.size());
      const size_t sign = std::min(text.find('='), text.size());
      Option option{std::string{text.substr(start, sign - start)}, word,
                    word.part(text.substr(std::min(sign + 1, text.size())))};
      const bool has_next =
          at + 1 < arguments.size() && (!arguments[at + 1].text.starts_with('-') || arguments[at + 1].text == "-1");
      if (sign == text.size() && has_next && !is_listed(option.name, flags_of_tools)) option.value = arguments[++at];
      // They may be cut short.
      if (option.name.starts_with("partition")) option.name = "partitions";
      if (option.name.starts_with("replicat")) option.name = "replication-factor";
      all.push_back(std::move(option));
    }
  }

  // The last of any of these names.
  [[nodiscard]] const Option* find(std::string_view names) const {
    const auto found =
        std::find_if(all.rbegin(), all.rend(), [&](const Option& each) { return is_listed(each.name, names); });
    return found == all.rend() ? nullptr : &*found;
  }

  [[nodiscard]] Lines settings(std::string_view names) const {
    Lines lines;
    for (const Option& option : all) {
      if (!is_listed(option.name, names)) continue;
      if (!contains_any(option.value.text, {"="}) && option.value.unknown().empty())
        throw BadInput(option.word.place(), fmt::format("expected --{} NAME=VALUE", option.name));
      std::ranges::move(option.name == "add-config" ? settings_in_list(option.value) : Lines{option.value.setting()},
                        std::back_inserter(lines));
    }
    return lines;
  }

  // Whether a word that is unknown may be a setting. One for the connection is not.
  [[nodiscard]] bool may_have_more(const Lines& settings) const {
    const auto may_be_setting = [&](const Word& word) {
      const std::string name = lower_case(word.unknown());
      return !name.empty() &&
             !contains_any(name, {"command", "client", "auth", "ssl", "sasl", "secur", "bootstrap", "connect"});
    };
    return std::ranges::any_of(loose, may_be_setting) ||
           std::ranges::any_of(settings, [](const Line& line) { return !Word{line.name}.unknown().empty(); });
  }

  std::vector<Option> all;
  Words loose;
};

std::string Administration::name_of(const Word* topic) {
  const bool is_name = topic != nullptr && !topic->text.empty() && topic->unknown().empty() &&
                       !contains_any(topic->text, {"{", "%", " ", "\n", "="});
  return is_name ? topic->text : fmt::format("unnamed-{}", topics_.size() + changes_.size() + 1);
}

void Administration::add_topic(TopicStatement topic, bool is_sure) {
  if (cluster_ != nullptr) topic.cluster = cluster_->name;
  // To create a topic again changes nothing.
  if (positions_.emplace(topic.name, topics_.size()).second || !is_sure) topics_.push_back(std::move(topic));
}

void Administration::create_topic(const Options& options, const Call& call) {
  Statements& statements = reading_->statements;
  const Options::Option* name = options.find("topic");
  const Place& place = options.find("create")->word.place();
  TopicStatement topic{.place = place,
                       .name = name_of(name == nullptr ? nullptr : &name->value),
                       .add = option_notation(call.arguments, place)};
  if (const auto* count = options.find("partitions"); count != nullptr && count->value.text != "-1")
    topic.partitions = count_in(statements, count->line("partitions"), 1);
  if (const auto* count = options.find("replication-factor"))
    state_replicas(statements, count->line("replication-factor"), topic);
  if (const auto* brokers = options.find("replica-assignment")) {
    const std::string& text = brokers->value.text;
    const Word count{std::to_string(split(text.substr(0, text.find(',')), ':').size())};
    state_replicas(statements, {"replica-assignment", count.text, brokers->word.place(), brokers->value.unknown()},
                   topic);
    topic.add = notation_elsewhere(place);
  }
  const Lines settings = options.settings("config");
  // A quote that is left open takes the options into the name.
  if (options.may_have_more(settings) || (name != nullptr && contains_any(name->value.text, {" --"})))
    doubt_tool(statements, place, "which settings this command gives the topic");
  topic.config = config_of(statements, protocol::Scope::topic, settings);
  add_topic(std::move(topic), call.is_sure);
}

void Administration::alter(const Options& options, const Started& started, const Call& call) {
  Statements& statements = reading_->statements;
  const Options::Option* type = options.find("entity-type");
  const bool is_topic = options.find("topic") != nullptr || (type != nullptr && type->value.text.starts_with("topic"));
  const bool is_broker =
      options.find("broker broker-defaults") != nullptr || (type != nullptr && type->value.text == "brokers");
  if (!is_topic && !is_broker) return;
  Change change{.place = options.find("alter")->word.place(), .added = options.settings("add-config config")};
  if (const auto* file = options.find("add-config-file")) {
    const Content content = started.startup.files.read(file->value);
    if (content.front().kind == Piece::Kind::images_own)
      doubt_tool(statements, change.place, "what the file of --add-config-file holds");
    change.added = properties_in(*reading_, content, {}, ask_the_cluster).lines;
  }
  if (const auto* names = options.find("delete-config")) {
    for (const std::string_view name : split(names->value.text, ',')) change.deleted.emplace_back(name);
  }
  if (options.may_have_more(change.added) || options.find("replica-assignment") != nullptr)
    doubt_tool(statements, change.place, "what this command changes");
  if (change.added.empty() && change.deleted.empty()) return;
  const Options::Option* name = options.find("topic entity-name broker");
  const bool can_matter = !change.deleted.empty() || std::ranges::any_of(change.added, [](const Line& line) {
    return hides_setting(line.name, Among::kafkas);
  });
  const bool is_for_one_of_many = is_broker && name != nullptr && (cluster_ == nullptr || cluster_->brokers != 1);
  if (is_for_one_of_many || (is_topic && (name == nullptr || !name->value.unknown().empty()))) {
    if (can_matter)
      doubt_tool(statements, change.place,
                 fmt::format("which {} this command changes", is_topic ? "topics" : "brokers"));
    return;
  }
  if (!call.is_sure && can_matter)
    statements.assume(
        fmt::format("The condition for the change at {}:{} holds.", change.place.file, change.place.line));
  if (is_topic) change.topic = name_of(&name->value);
  changes_.push_back(std::move(change));
}

void Administration::set_features(const Options& options, const Call& call) {
  const std::string verb = options.loose.empty() ? "" : options.loose.front().text;
  if (!is_listed(verb, "format upgrade downgrade disable") || options.find("dry-run") != nullptr) return;
  Lines levels;
  if (const auto* version = options.find("release-version metadata r"))
    levels.push_back(version->line("metadata.version"));
  for (const Options::Option& option : options.all) {
    if (is_listed(option.name, "feature f"))
      levels.push_back(verb == "disable" ? Line{option.value.text, "0", option.word.place()} : option.value.setting());
  }
  for (const Line& level : levels) {
    if (!is_listed(level.name, modelled_features)) continue;
    if (!level.unknown.empty()) {
      warn_of_placeholder(reading_->statements, level);
    } else if (cluster_ == nullptr || level.value.find_first_not_of("0123456789.-IV") != std::string::npos ||
               (level.name == "metadata.version" && !contains_any(level.value, {"."}))) {
      doubt_tool(reading_->statements, level.place, fmt::format("what {} makes of {}", call.program, level.name));
    } else if (verb != "format" || !cluster_->features.contains(level.name)) {
      cluster_->features[level.name] = {level.value, level.place, level.frame};
    }
  }
}

void Administration::apply(const Started& started, const Call& call) {
  const Options options{call.arguments};
  if (call.program == "kafka-topics" && std::ranges::count(call.arguments, "--create", &Word::text) > 1) {
    doubt_tool(reading_->statements, call.path.place(), "what several commands do that no shell parts");
  } else if (call.program == "kafka-topics" && options.find("create") != nullptr) {
    create_topic(options, call);
  } else if (is_listed(call.program, "kafka-topics kafka-configs") && options.find("alter") != nullptr) {
    alter(options, started, call);
  } else if (const auto* name = options.find("topic"); name != nullptr && options.find("delete") != nullptr) {
    positions_.erase(name->value.text);
  } else if (is_listed(call.program, "kafka-storage kafka-features")) {
    set_features(options, call);
  } else if (call.program == "kafka-reassign-partitions" && options.find("execute") != nullptr) {
    doubt_tool(reading_->statements, call.path.place(), "how many replicas kafka-reassign-partitions leaves");
  } else if (options.find("add-config replication-factor") != nullptr) {
    doubt_tool(reading_->statements, call.path.place(), "what this command does");
  }
}

// name:partitions:replicas[:policy], ...
void Administration::create_listed(const Started& broker) {
  Statements& statements = reading_->statements;
  const Lines& variables = broker.startup.variables;
  const Maker maker = broker.image.maker;
  const Line* list = find_line(variables, maker == Maker::debezium ? "CREATE_TOPICS" : "KAFKA_CREATE_TOPICS");
  if (list == nullptr) return;
  if (maker != Maker::wurstmeister && maker != Maker::debezium && maker != Maker::unknown)
    return statements.warn(list->place, "this image ignores KAFKA_CREATE_TOPICS");
  const Line* own = find_line(variables, "KAFKA_CREATE_TOPICS_SEPARATOR");
  const char separator = own == nullptr ? ',' : contains_any(own->value, {"\\n"}) ? '\n' : own->value.front();
  for (const std::string_view item : split(list->value, separator)) {
    const std::vector<std::string_view> parts = split(item, ':');
    const auto part = [&](const char* name, size_t index) {
      return Word{"", list->place}.line(name, {std::string{parts[index].substr(0, parts[index].find_first_of(" \n"))}});
    };
    if (parts.size() < 3 && !list->unknown.empty()) return warn_of_placeholder(statements, *list);
    if (parts.size() < 3) {
      statements.warn(list->place, "the image fails to create a topic that is not given as name:partitions:replicas");
      continue;
    }
    const Word name{std::string{parts[0]}};
    TopicStatement topic{list->place, name_of(&name), count_in(statements, part("partitions", 1), 1)};
    state_replicas(statements, part("replicas", 2), topic);
    topic.add = [place = list->place, start = fmt::format("{}:{}", topic.name, topic.partitions.value_or(1))](
                    std::string_view setting, std::string_view value) {
      return Edit{Edit::Kind::elsewhere, place,
                  setting == "replicas" ? fmt::format("{}:{}", start, value) : fmt::format("{}={}", setting, value)};
    };
    if (parts.size() > 3) topic.config = config_of(statements, protocol::Scope::topic, {part("cleanup.policy", 3)});
    add_topic(std::move(topic), true);
  }
}

bool Administration::finish() {
  Statements& statements = reading_->statements;
  for (const Change& change : changes_) {
    const Config added =
        config_of(statements, change.topic ? protocol::Scope::topic : protocol::Scope::broker, change.added);
    std::vector<Config*> targets;
    if (change.topic) {
      add_topic({.place = change.place, .name = *change.topic, .add = notation_elsewhere(change.place)}, true);
      targets = {&topics_[positions_.at(*change.topic)].config};
      for (const std::string& name : change.deleted) targets.front()->erase(name);
    } else if (cluster_ == nullptr) {
      statements.clusters.push_back({.place = change.place, .has_more_brokers = true, .config = added});
    } else {
      // Such a default lies over the files of all, the controllers' too.
      targets = {&cluster_->config};
      if (cluster_->controller) targets.push_back(&*cluster_->controller);
      for (NodeStatement& node : cluster_->nodes) targets.push_back(&node.config);
    }
    for (Config* config : targets) {
      for (const auto& [name, value] : added) (*config)[name] = value;
    }
  }
  statements.topics.insert(statements.topics.end(), topics_.begin(), topics_.end());
  return !topics_.empty() || !changes_.empty();
}

std::string address_of(const Call& call) {
  for (size_t at = 0; at < call.arguments.size(); ++at) {
    const std::string& text = call.arguments[at].text;
    if (!starts_with_any(text, {"--bootstrap-", "--zookeeper"})) continue;
    if (contains_any(text, {"="})) return text.substr(text.find('=') + 1);
    if (at + 1 < call.arguments.size()) return call.arguments[at + 1].text;
  }
  return "";
}

}  // namespace klamm::audit
