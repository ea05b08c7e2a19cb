#include "audit/scenario_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/text/units.h"

namespace klamm::audit {
namespace {

// Values are in Kafka's own form by now, of which only a list's commas mean something to YAML.
std::string config_line(const protocol::Settings& settings) {
  std::string pairs;
  for (const auto& [name, value] : settings.stated()) {
    const char* quote = value.find(',') == std::string::npos ? "" : "\"";
    pairs += fmt::format("{}{}: {}{}{}", pairs.empty() ? "" : ", ", name, quote, value, quote);
  }
  return pairs.empty() ? "" : "config: {" + pairs + "}";
}

// Each on a line of its own, one level in.
std::string indented(const std::vector<std::string>& entries) {
  std::string text;
  for (const std::string& entry : entries) {
    if (!entry.empty()) text += "\n  ";
    for (const char letter : entry) text += letter == '\n' ? std::string{"\n  "} : std::string{letter};
  }
  return text;
}

std::string named(const std::string& name, const std::vector<std::string>& entries) {
  return indented({name + ":" + indented(entries)});
}

std::string cluster_section(const Subject& subject) {
  const std::string mode = subject.zookeeper ? (*subject.zookeeper ? "mode: zookeeper" : "mode: kraft") : "";
  return indented({fmt::format("brokers: {}", subject.brokers), mode, config_line(subject.broker)});
}

std::string topic_section(const Subject& subject, const std::string& topic) {
  std::string replicas = "1";
  for (int32_t id = 2; id <= subject.replicas; ++id) replicas += fmt::format(", {}", id);
  return named(topic, {"assignment: [[" + replicas + "]]", config_line(subject.topic)});
}

std::string producer_section(const Producer& producer, const std::string& topic, const Script& script) {
  const int64_t count = script.sending / script.every + 1;
  // With a key of its own for each record, compaction hides no loss.
  return named("producer", {"topic: " + topic, fmt::format("count: {}", count), "every: " + duration_text(script.every),
                            fmt::format("keys: {}", count), producer.has_outbox ? "send: outbox" : "",
                            producer.transactional ? "transaction: {size: 5}" : "", "client: " + producer.library(),
                            config_line(producer.settings)});
}

std::string consumer_section(const Consumer& consumer, const std::string& topic, const Script& script) {
  const std::string on_error =
      consumer.once_failed.empty() ? "" : "on_error: {do: retry, attempts: 10, then: " + consumer.once_failed + "}";
  return named("consumer", {"topics: [" + topic + "]", "start: 2s", "commit: " + consumer.commit, on_error,
                            script.consumer_keys, "client: " + consumer.library(), config_line(consumer.settings)});
}

}  // namespace

Sections sections_of(const Subject& subject, const Fault& fault, sim::Duration outage) {
  const Script script = fault.script(subject, outage);
  const std::string name = topic_name(subject);
  const std::string topic = "\"" + name + "\"";
  std::string topics = topic_section(subject, topic);
  if (script.has_consumer && subject.consumer.once_failed == "dead-letter")
    topics += indented({fmt::format("\"{}.DLT\": {{replicas: {}}}", name, subject.replicas)});
  Sections sections{{"kafka", " \"" + subject.broker.release().name() + "\""},
                    {"cluster", cluster_section(subject)},
                    {"topics", topics},
                    {"producers", producer_section(subject.producer, topic, script)}};
  std::vector<std::string> steps;
  if (script.has_consumer) {
    sections.emplace_back("consumers", consumer_section(subject.consumer, topic, script));
    // The group is not a new one: it has committed before.
    steps.emplace_back("- {reset_offsets: {group: consumer, to: 0}, optional: true}");
  }
  for (const std::string& step : script.steps) steps.push_back("- " + step);
  sections.emplace_back("steps", indented(steps));
  return sections;
}

Sections::value_type fix_between(const Sections& before, const Sections& after) {
  Sections changed;
  for (const auto& section : after) {
    if (std::ranges::count(before, section) == 0) changed.push_back(section);
  }
  return {"fix", indented({yaml_of(changed)})};
}

std::string yaml_of(const Sections& sections) {
  std::string text;
  for (const auto& [key, value] : sections) text.append(text.empty() ? "" : "\n").append(key).append(":").append(value);
  return text;
}

}  // namespace klamm::audit
