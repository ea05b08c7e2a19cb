// The output of kafka-topics --describe. It goes by the labels, since releases and pasting change all else.
#include <algorithm>
#include <utility>

#include "audit/read/printed/printed.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

// All that follows a label.
std::optional<std::string_view> after_label(std::string_view line, std::string_view label) {
  for (size_t at = line.find(label); at != std::string_view::npos; at = line.find(label, at + 1)) {
    if (at == 0 || line[at - 1] == ' ' || line[at - 1] == '\t') return trim(line.substr(at + label.size()));
  }
  return std::nullopt;
}

// The field behind a label. Where it is empty, the next label follows.
std::optional<std::string> field(std::string_view line, std::string_view label) {
  const std::optional<std::string_view> rest = after_label(line, label);
  if (!rest) return std::nullopt;
  size_t end = rest->find_first_of(" \t");
  while (end != std::string_view::npos && end > 0 && (*rest)[end - 1] == ',') end = rest->find_first_of(" \t", end + 1);
  const std::string_view word = rest->substr(0, end);
  return word.find(':') == std::string_view::npos ? std::string{word} : "";
}

Lines configs_in(std::string_view line, const Place& place) {
  std::string_view rest = after_label(line, "Configs:").value_or("");
  rest = rest.substr(0, rest.find("MarkedForDeletion:"));
  Lines lines;
  for (const std::string_view piece : split(rest, ',')) {
    const size_t equals = piece.find('=');
    if (equals != std::string_view::npos) {
      lines.push_back({std::string{trim(piece.substr(0, equals))}, std::string{piece.substr(equals + 1)}, place});
    } else if (!lines.empty()) {
      lines.back().value.append(",").append(piece);
    } else {
      throw BadInput(place, "expected NAME=VALUE after 'Configs:'");
    }
  }
  return lines;
}

}  // namespace

bool is_printed(const Text& text) { return contains_any(text.content(), {"PartitionCount:", "Replicas: "}); }

bool read_printed(Reading& reading, const Text& whole) {
  Statements& statements = reading.statements;
  const std::string file = whole.place().file;
  const std::string_view text = whole.content();
  std::map<std::string, size_t> positions;
  std::set<std::string> brokers;
  Place place{file, 0, 1};
  bool follows_topic = false;
  Lines others;
  for (const std::string_view raw : split_lines(text)) {
    ++place.line;
    std::string line{trim(raw)};
    // Pasting through a web page leaves these for tabs.
    for (size_t at = line.find("\u00a0"); at != std::string::npos; at = line.find("\u00a0", at))
      line.replace(at, 2, "  ");
    const std::string name = trim(line).starts_with("Topic:") ? *field(line, "Topic:") : "";
    const bool is_topic = !name.empty() && field(line, "PartitionCount:");
    const bool is_partition = !name.empty() && field(line, "Partition:") && field(line, "Replicas:");
    if (std::exchange(follows_topic, is_topic) && !is_topic && !is_partition && line.find('=') != std::string::npos &&
        line.find(' ') == std::string::npos) {
      throw BadInput(place, "this looks like the rest of the line above, wrapped by a terminal; join the two");
    }
    if (!is_topic && !is_partition) {
      if (!line.starts_with('#') && !line.starts_with('['))
        std::ranges::move(names_within(line, place), std::back_inserter(others));
      continue;
    }

    const auto count = [&](std::string_view label, int32_t least) {
      const std::string title{label.substr(0, label.size() - 1)};
      return count_in(statements, {title, field(line, label).value_or(""), place}, least);
    };
    const auto [position, is_new] = positions.emplace(name, statements.topics.size());
    if (is_new) statements.topics.push_back({.place = place, .name = name});
    TopicStatement& topic = statements.topics[position->second];
    if (is_topic) {
      topic.partitions = count("PartitionCount:", 1);
      topic.replicas = count("ReplicationFactor:", 1);
      topic.config = config_of(statements, protocol::Scope::topic, configs_in(line, place));
      continue;
    }
    if (is_new) statements.doubt(place, "this topic has no line with its 'Configs:', so its settings are unknown");
    const std::string listed = *field(line, "Replicas:");
    const std::vector<std::string_view> replicas = split(listed, ',');
    for (const std::string_view id : replicas) brokers.emplace(id);
    topic.partitions = std::max(topic.partitions.value_or(0), *count("Partition:", 0) + 1);
    if (!topic.replicas && !replicas.empty()) topic.replicas = static_cast<int32_t>(replicas.size());
  }
  if (!brokers.empty()) {
    statements.clusters.push_back(
        {.place = {file, 1, 1}, .brokers = static_cast<int32_t>(brokers.size()), .has_more_brokers = true});
  }
  if (!positions.empty()) doubt_names(statements, others);
  return !positions.empty();
}

}  // namespace klamm::audit
