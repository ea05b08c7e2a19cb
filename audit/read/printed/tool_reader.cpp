#include "audit/read/printed/tool_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "audit/read/printed/printed_text.h"
#include "protocol/settings/definitions.h"
#include "protocol/settings/features.h"
#include "sim/text/shell_word.h"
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

// A tool that is older than the brokers prints "UNKNOWN 33". Null if Klamm is older too.
const protocol::MetadataVersion* metadata_version_at(std::string_view line, std::string_view label) {
  std::string text = field(line, label).value_or("");
  // Confluent Server's "CP-8.1-IV1A" is Kafka's 4.1, at the last version of that.
  if (text.starts_with("CP-")) text = kafka_of_confluent(text.substr(3));
  if (text == "UNKNOWN") text = field(*after_label(line, label), "UNKNOWN").value_or("");
  for (const protocol::Release release : {protocol::release_lines().back(), protocol::Release{3, 9}}) {
    if (const protocol::MetadataVersion* version = protocol::find_metadata_version(text, release)) return version;
  }
  return nullptr;
}

// An init container's output comes with the name of its service in front.
std::string tools_line(std::string_view raw) {
  const std::string plain = unescaped(raw);
  std::string_view line = trim(plain);
  const std::string_view origin = origin_of(line);
  if (!origin.empty() && line.starts_with(origin)) line = trim(line.substr(origin.size()));
  return std::string{trim(line.substr(!origin.empty() && line.starts_with('|') ? 1 : 0))};
}

bool is_topic_line(std::string_view line) { return line.starts_with("Topic:") && field(line, "PartitionCount:"); }

bool is_partition_line(std::string_view line) {
  return line.starts_with("Topic:") && field(line, "Partition:") && field(line, "Replicas:");
}

bool is_feature_line(std::string_view line) {
  return line.starts_with("Feature:") && field(line, "FinalizedVersionLevel:");
}

}  // namespace

bool is_of_a_tool(std::string_view raw) {
  const std::string line = tools_line(raw);
  const bool is_config = line.find(' ') == line.find(" sensitive=") && has_part(line, " synonyms={");
  return is_topic_line(line) || is_partition_line(line) || is_feature_line(line) || is_heading(line) || is_config;
}

Edit alter_command(const Place& place, const std::string& entity, std::string_view setting, std::string_view value) {
  const std::string entry =
      has_part(value, ",") ? fmt::format("{}=[{}]", setting, value) : fmt::format("{}={}", setting, value);
  return {Edit::Kind::run, place,
          fmt::format("kafka-configs --bootstrap-server HOST:PORT --alter --entity-type {} --add-config {}", entity,
                      shell_word(entry))};
}

Lines listed_configs(std::string_view list, const Place& place) {
  Lines lines;
  for (const std::string_view piece : split(list, ',')) {
    const size_t equals = piece.find('=');
    if (equals != std::string_view::npos) {
      lines.push_back({std::string{trim(piece.substr(0, equals))}, std::string{piece.substr(equals + 1)}, place});
    } else if (!lines.empty()) {
      lines.back().value.append(",").append(piece);
    } else {
      throw BadInput(place, "expected a list of NAME=VALUE");
    }
  }
  // A vendor's brokers have settings of their own, and have checked them.
  std::erase_if(lines, [](const Line& line) {
    return line.value.empty() ||
           (!is_known(protocol::Scope::topic, line.name) && !is_known(protocol::Scope::broker, line.name));
  });
  return lines;
}

void ToolReader::scan(const std::string& run, int64_t first_line) {
  // A long log is passed over quickly.
  const auto has_label = [&](std::string_view label) { return has_part(run, label); };
  if (!text_.is_whole() && std::ranges::none_of(labels_of_tools, has_label)) return;
  for (const std::string_view raw : split_lines(run)) {
    const std::string line = tools_line(raw);
    if (!line.empty()) read_line(line, place_at(text_, first_line));
    ++first_line;
  }
}

void ToolReader::read_line(std::string_view line, const Place& place) {
  const bool is_bare = has_part(line, "=") && !has_part(line, " ");
  if (std::exchange(follows_topic_, false) && is_bare && place.line == last_line_ + 1)
    throw BadInput(place, "this looks like the rest of the line above, wrapped by a terminal; join the two");
  last_line_ = place.line;
  if (read_heading(line, place) || read_config(line, place)) {
    has_output_ = is_adjacent_ = true;
    return;
  }
  is_adjacent_ = false;
  if (has_part(line, "kafka-configs")) end_section();
  if (read_topic(line, place)) {
    has_output_ = true;
  } else if (is_feature_line(line)) {
    read_feature(line, place);
    has_output_ = true;
  } else if (const std::string name{trim(line.substr(0, line.find('=')))};
             name.size() < line.size() && !has_part(name, " ") && !name.starts_with('#') && !has_part(line, " = ")) {
    // Someone's own line, as against a command or a line of a log.
    doubt_names(statements_, {{name, "", place}});
  }
}

TopicStatement& ToolReader::topic_named(const std::string& name, const Place& place) {
  const auto [position, is_new] = positions_.emplace(name, statements_.topics.size());
  if (!is_new) return statements_.topics[position->second];
  const Notation add = [place, name](std::string_view setting, std::string_view value) {
    if (setting != "replicas") return alter_command(place, "topics --entity-name " + shell_word(name), setting, value);
    return Edit{Edit::Kind::elsewhere, place,
                fmt::format("give each partition {} replicas, with kafka-reassign-partitions", value)};
  };
  return statements_.topics.emplace_back(TopicStatement{.place = place, .name = name, .add = add, .exists = true});
}

bool ToolReader::read_topic(std::string_view line, const Place& place) {
  const bool is_topic = is_topic_line(line);
  const std::string name = is_topic || is_partition_line(line) ? *field(line, "Topic:") : "";
  if (name.empty()) return false;
  end_section();
  const auto line_of_field = [&](std::string_view label) {
    return Line{std::string{label.substr(0, label.size() - 1)}, field(line, label).value_or(""), place};
  };
  if (!is_topic && !positions_.contains(name))
    statements_.doubt(place, "this topic has no line with its 'Configs:', so its settings are unknown");
  TopicStatement& topic = topic_named(name, place);
  if (is_topic) {
    const std::string_view configs = after_label(line, "Configs:").value_or("");
    topic.partitions = count_in(statements_, line_of_field("PartitionCount:"), 1);
    state_replicas(statements_, line_of_field("ReplicationFactor:"), topic);
    put_in_effect(topic.config,
                  config_of(statements_, protocol::Scope::topic,
                            listed_configs(configs.substr(0, configs.find("MarkedForDeletion:")), place)));
    follows_topic_ = true;
    return true;
  }
  const std::string listed = *field(line, "Replicas:");
  const std::vector<std::string_view> replicas = split(listed, ',');
  for (const std::string_view id : replicas) ids_.emplace(id);
  topic.partitions = std::max(topic.partitions.value_or(0), *count_in(statements_, line_of_field("Partition:"), 0) + 1);
  if (!topic.replicas && !replicas.empty()) topic.replicas = static_cast<int32_t>(replicas.size());
  return true;
}

void ToolReader::read_feature(std::string_view line, const Place& place) {
  end_section();
  const std::string name = *field(line, "Feature:");
  if (name != protocol::metadata_version_feature && name != "confluent.metadata.version") {
    const protocol::Feature* feature = protocol::find_feature(name);
    if (feature == nullptr || !feature->is_modelled()) return;
    const std::string level = *field(line, "FinalizedVersionLevel:");
    const int32_t number = level == "-" ? 0 : *count_in(statements_, {name, level, place}, 0);
    features_.features[name] = {std::to_string(number), place, {}, true};
    return;
  }
  const protocol::MetadataVersion* newest = metadata_version_at(line, "SupportedMaxVersion:");
  const protocol::MetadataVersion* finalized = metadata_version_at(line, "FinalizedVersionLevel:");
  if (newest != nullptr) features_.kafka = protocol::find_release(newest->line());
  // None is finalized with ZooKeeper, or where Confluent's own stands in.
  if (finalized == nullptr &&
      (is_listed(*field(line, "FinalizedVersionLevel:"), "- 0") || has_part(line, "Level: UNKNOWN 0")))
    return;
  if (finalized == nullptr)
    return statements_.doubt(place, "Klamm does not know this metadata.version; leave the line out, and give --kafka");
  features_.zookeeper = false;
  features_.features[std::string{protocol::metadata_version_feature}] = {std::string{finalized->name}, place, {}, true};
}

bool ToolReader::finish() {
  end_section();
  if (features_.kafka || !features_.features.empty()) {
    features_.place = text_.place();
    features_.has_more_brokers = true;
    statements_.clusters.push_back(features_);
  }
  add_brokers();
  return has_output_;
}

void put_in_effect(Config& into, Config printed) {
  for (auto& [name, value] : printed) {
    value.is_in_effect = true;
    into[name] = std::move(value);
  }
}

}  // namespace klamm::audit
