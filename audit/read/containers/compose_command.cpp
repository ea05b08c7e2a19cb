#include "audit/read/containers/compose_command.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "sim/text/words.h"

namespace klamm::audit {
namespace {

using Words = std::span<const std::string>;

// With `--option=value` as two words.
std::vector<std::string> words_in(std::string text) {
  std::erase_if(text, [](char letter) { return letter == '"' || letter == '\'' || letter == '\\'; });
  std::ranges::replace_if(text, [](char letter) { return contains_any("\t\r\n;&|()", {{&letter, 1}}); }, ' ');
  std::vector<std::string> words;
  for (const std::string_view word : split(text, ' ')) {
    const size_t equals = word.starts_with("--") ? word.find('=') : std::string_view::npos;
    words.emplace_back(word.substr(0, equals));
    if (equals != std::string_view::npos) words.emplace_back(word.substr(equals + 1));
  }
  return words;
}

std::string program_of(const std::string& word) { return std::filesystem::path{word}.stem().string(); }

Line setting_after(const std::string& option, const std::string& word, const Place& place) {
  const size_t equals = word.find('=');
  if (equals == std::string::npos) throw BadInput(place, fmt::format("expected {} NAME=VALUE", option));
  return filled_in({word.substr(0, equals), word.substr(equals + 1), place}, {});
}

// Returns how many of the words behind kafka-topics are its options.
size_t read_topic_options(Statements& statements, Words words, const Place& place) {
  TopicStatement topic{.place = place};
  Lines config;
  bool creates = false;
  size_t at = 0;
  for (; at < words.size() && words[at].starts_with('-'); ++at) {
    // Its options may be cut short, or have one dash.
    const std::string option = words[at].substr(std::min(words[at].find_first_not_of('-'), words[at].size()));
    creates = creates || option == "create";
    if (is_listed(option, "alter replica-assignment"))
      statements.doubt(place, fmt::format("Klamm does not read kafka-topics --{}", option));
    if (at + 1 == words.size() || (words[at + 1].starts_with('-') && words[at + 1] != "-1")) continue;
    const Line value = filled_in({option, words[++at], place}, {});
    if (option == "topic") topic.name = value.unknown.empty() ? value.value : words[at];
    if (option == "config") config.push_back(setting_after("--config", words[at], place));
    if (value.value == "-1") continue;
    if (option.starts_with("partition"))
      topic.partitions = count_in(statements, {"partitions", value.value, place, value.unknown}, 1);
    if (option.starts_with("replicat")) topic.replicas = count_in(statements, value, 1);
  }
  if (!creates) return at;
  if (topic.name.empty()) {
    statements.doubt(place, "Klamm cannot tell which topic this command creates");
    return at;
  }
  topic.config = config_of(statements, protocol::Scope::topic, config);
  statements.topics.push_back(std::move(topic));
  return at;
}

}  // namespace

Command read_command(Statements& statements, const Node& service) {
  Command command{.place = service.place()};
  for (const char* key : {"entrypoint", "command"}) {
    const Node* node = find_path(service, {key});
    if (node == nullptr) continue;
    command.place = node->place();
    command.text.append(" ").append(node->scalar);
    for (const Node& item : node->items) command.text.append(" ").append(item.scalar);
  }
  command.text = std::string{trim(command.text)};
  const std::vector<std::string> words = words_in(command.text);
  for (size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    const std::string program = program_of(word);
    const std::string next = at + 1 < words.size() ? words[at + 1] : "";
    if (program == "kafka-topics") {
      at += read_topic_options(statements, Words{words}.subspan(at + 1), command.place);
    } else if (program == "kafka-server-start") {
      command.properties_file = next;
    } else if (word == "--override") {
      command.overrides.push_back(setting_after(word, next, command.place));
      ++at;
    } else if (is_listed(word, "--replication-factor --add-config-file") ||
               is_listed(program, "kafka-features kafka-reassign-partitions")) {
      statements.doubt(command.place, fmt::format("Klamm does not read {} here", in_quotes(word)));
    } else if (word.ends_with(".sh") && !contains_any(program, {"kafka-", "zookeeper-", "start-kafka", "wait"}) &&
               !word.starts_with("/opt/bitnami/scripts/")) {
      command.runs_unknown_script = true;
    } else {
      doubt_names(statements, names_within(word, command.place));
    }
  }
  return command;
}

}  // namespace klamm::audit
