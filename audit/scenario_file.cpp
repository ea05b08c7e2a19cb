#include "audit/scenario_file.h"

#include <algorithm>

#include "scenarios/file/read/node.h"

namespace klamm::audit {
namespace {

using scenarios::Yaml;

// A script has its steps as text.
Yaml step_of(const std::string& text) { return Yaml{scenarios::parse_document(scenarios::SourceText{"audit", text})}; }

Yaml cluster_section(const Setup& setup) {
  Yaml cluster = Yaml{}.add("brokers", setup.brokers);
  if (setup.zookeeper) cluster.add("mode", *setup.zookeeper ? "zookeeper" : "kraft");
  cluster.add("config", setup.broker);
  if (setup.controller) cluster.set("controller_config", *setup.controller);
  return cluster
      .add("features", std::vector<std::pair<std::string, std::string>>{setup.features.begin(), setup.features.end()})
      .in_lines();
}

Yaml topic_section(const Setup& setup, const std::string& name, const Script& script) {
  std::vector<std::vector<int32_t>> assignment(1);
  for (int32_t id = 1; id <= setup.replicas; ++id) assignment.front().push_back(id);
  Yaml topics =
      Yaml{}.set(Yaml{name}.quoted(), Yaml{}.add("assignment", assignment).add("config", setup.topic).in_lines());
  if (script.has_consumer && setup.consumer.conduct.failure == Conduct::Failure::dead_letter)
    topics.set(Yaml{name + ".DLT"}.quoted(), Yaml{}.add("replicas", setup.replicas));
  return topics.in_lines();
}

Yaml client_section(std::string_view name, Yaml keys, const Client& client) {
  return Yaml{}.add(name, keys.add("client", client.library()).add("config", client.settings).in_lines()).in_lines();
}

// Without a committed offset it would miss what comes before its start, with no fault at all.
bool consumer_starts_first(const Setup& setup, const Script& script) {
  return script.has_consumer && setup.consumer.conduct.commit == Conduct::Commit::never;
}

Yaml producer_section(const Setup& setup, const Yaml& topic, const Script& script) {
  const Producer& producer = setup.producer;
  const int64_t count = script.sending / script.every + 1;
  // With a key of its own for each record, compaction hides no loss.
  Yaml keys = Yaml{}.add("topic", topic).add("count", count).add("every", script.every).add("keys", count);
  if (consumer_starts_first(setup, script))
    keys.add("start", setup.broker.duration("group.initial.rebalance.delay.ms") + std::chrono::seconds{2});
  if (producer.has_outbox) keys.add("send", "outbox");
  if (producer.transactional) keys.add("transaction", Yaml{}.add("size", 5));
  return client_section("producer", keys, producer);
}

Yaml consumer_section(Consumer consumer, const Yaml& topic, const Script& script) {
  using enum Conduct::Commit;
  constexpr const char* commits[] = {"after-batch", "after-record", "before", "external", "none"};
  Conduct& conduct = consumer.conduct;
  if (conduct.whole_batch && conduct.commit == after_record) conduct.commit = after_batch;
  if (conduct.commit == before_work || conduct.commit == never) consumer.settings.set("enable.auto.commit", "false");
  Yaml keys = Yaml{}.add("topics", std::vector<Yaml>{topic}).add("start", conduct.commit == never ? "0s" : "2s");
  keys.add("commit",
           consumer.settings.flag("enable.auto.commit") ? "auto" : commits[static_cast<size_t>(conduct.commit)]);
  if (conduct.failure != Conduct::Failure::restart) {
    const char* then = conduct.failure == Conduct::Failure::skip ? "skip" : "dead-letter";
    keys.add("on_error", Yaml{}
                             .add("do", "retry")
                             .add("attempts", conduct.attempts)
                             .add("then", then)
                             .unless("whole_batch", conduct.whole_batch, false));
  }
  const scenarios::SourceText more{"audit", script.consumer_keys};
  for (const scenarios::Node& document : scenarios::parse_documents(more)) {
    for (const auto& [key, value] : document.entries()) keys.add(key.scalar, Yaml{value});
  }
  return client_section("consumer", keys, consumer);
}

}  // namespace

Sections sections_of(const Setup& setup, const BatteryFault& fault, sim::Duration outage) {
  Script script = fault.script(setup, outage, fault.verb);
  const std::string name = topic_name(setup);
  const Yaml topic = Yaml{name}.quoted();
  Sections sections{{"kafka", Yaml{setup.broker.release().name()}.quoted()},
                    {"cluster", cluster_section(setup)},
                    {"topics", topic_section(setup, name, script)},
                    {"producers", producer_section(setup, topic, script)}};
  if (script.has_consumer) {
    sections.emplace_back("consumers", consumer_section(setup.consumer, topic, script));
    // The group is not a new one: it has committed before, if it ever does.
    if (!consumer_starts_first(setup, script))
      script.steps.insert(script.steps.begin(), "{reset_offsets: {group: consumer, to: 0}, optional: true}");
  }
  sections.emplace_back("steps", Yaml{script.steps, step_of}.in_lines());
  return sections;
}

Sections::value_type fix_between(const Sections& before, const Sections& after) {
  Sections changed = after;
  std::erase_if(changed, [&](const auto& section) { return std::ranges::count(before, section) > 0; });
  return {"fix", Yaml{changed}.in_lines()};
}

std::string yaml_of(const Sections& sections) { return Yaml{sections}.in_lines().emit(); }

}  // namespace klamm::audit
