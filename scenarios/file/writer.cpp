#include "scenarios/file/writer.h"

#include <fmt/core.h>
#include <yaml-cpp/emitter.h>

#include "protocol/api_key.h"
#include "protocol/errors.h"
#include "scenarios/model/spellings.h"
#include "sim/text/units.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

// A user's text as a YAML value that is safe inside [ ] and { }.
std::string scalar(std::string_view text) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./- ";
  const bool needs_quotes = text.empty() || text.find_first_not_of(plain) != std::string_view::npos ||
                            trim(text) != text || text == "-" || text.starts_with("- ") ||
                            equal_ignoring_case(text, "null");
  if (!needs_quotes) return std::string{text};
  YAML::Emitter emitter;
  emitter << YAML::DoubleQuoted << std::string{text};
  return emitter.c_str();
}

template <class Items, class Write>
std::string list(const Items& items, Write write) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : ", ") + write(item);
  return "[" + text + "]";
}

std::string texts(const std::vector<std::string>& items) { return list(items, scalar); }

std::string numbers(const std::vector<int32_t>& items) {
  return list(items, [](int32_t number) { return std::to_string(number); });
}

// Collects KEY: VALUE pairs, leaving out what is at its default.
class Map {
 public:
  Map& yaml(std::string_view key, std::string_view value) {
    pairs_.push_back(fmt::format("{}: {}", scalar(key), value));
    return *this;
  }
  Map& add(std::string_view key, std::string_view text) { return yaml(key, scalar(text)); }
  Map& add(std::string_view key, int64_t number) { return yaml(key, std::to_string(number)); }
  Map& add(std::string_view key, sim::Duration duration) { return yaml(key, duration_text(duration)); }
  Map& add(std::string_view key, const Map& map) { return map.empty() ? *this : yaml(key, map.flow()); }
  template <class Value>
  Map& add(std::string_view key, const std::optional<Value>& value) {
    return value ? add(key, *value) : *this;
  }
  template <class Value>
  Map& unless(std::string_view key, const Value& value, const std::type_identity_t<Value>& standard) {
    return value == standard ? *this : add(key, value);
  }
  template <class Value, size_t count>
  Map& unless(std::string_view key, Value value, Value standard, const Spelling<Value> (&spellings)[count]) {
    return value == standard ? *this : add(key, spelling_of(value, spellings));
  }
  Map& flag(std::string_view key, bool on) { return on ? yaml(key, "true") : *this; }
  Map& times(std::string_view key, std::optional<int64_t> count) {
    return count ? unless(key, *count, 1) : yaml(key, "always");
  }

  [[nodiscard]] bool empty() const { return pairs_.empty(); }
  [[nodiscard]] std::string flow() const {
    const std::string text = list(pairs_, [](const std::string& pair) { return pair; });
    return "{" + text.substr(1, text.size() - 2) + "}";
  }
  [[nodiscard]] std::string lines(std::string_view indent) const {
    std::string text;
    for (const std::string& pair : pairs_) text += fmt::format("{}{}\n", indent, pair);
    return text;
  }

 private:
  std::vector<std::string> pairs_;
};

Map config(const protocol::Settings& settings) {
  Map map;
  for (const auto& [name, value] : settings.stated()) map.add(name, value);
  return map;
}

Map headers(const Headers& all) {
  Map map;
  for (const auto& [name, value] : all) map.add(name, value);
  return map;
}

std::string targets(const Targets& all) {
  const auto one = [](const Target& target) { return scalar(target.text()); };
  return all.size() == 1 ? one(all.front()) : list(all, one);
}

Map cluster_map(const ClusterSpec& cluster, protocol::Release release) {
  Map map;
  map.add("brokers", cluster.brokers);
  if (cluster.combined) map.add("controllers", "combined");
  if (!cluster.combined) map.unless("controllers", cluster.controllers, 1);
  if (const bool zookeeper = cluster.rules.has(protocol::Rule::zookeeper);
      zookeeper != protocol::Rules{release}.has(protocol::Rule::zookeeper)) {
    map.add("mode", zookeeper ? "zookeeper" : "kraft");
  }
  return map.add("disk", Map{}.add("size", cluster.disk_size).add("latency", cluster.disk_latency))
      .add("config", config(cluster.settings));
}

Map& add_topic(Map& map, const TopicSpec& topic) {
  map.add("partitions", topic.partitions).add("replicas", topic.replicas);
  if (!topic.assignment.empty()) map.yaml("assignment", list(topic.assignment, numbers));
  return map.add("config", config(topic.settings));
}

Map& add_client(Map& map, const ClientSpec& client, protocol::Release release) {
  if (client.start) map.unless("start", *client.start, {});
  if (!client.start) map.add("start", "manual");
  if (client.rules.has(protocol::Rule::librdkafka)) {
    map.add("client", "librdkafka");
  } else if (client.settings.release() != release) {
    map.add("client", "java " + client.settings.release().name());
  }
  return map.add("config", config(client.settings));
}

template <size_t count>
void add_on_error(Map& map, const OnError& on_error, const OnError& standard,
                  const Spelling<OnError::Action> (&words)[count]) {
  Map details;
  details.add("do", spelling_of(on_error.action, words))
      .add("attempts", on_error.attempts)
      .unless("backoff", on_error.backoff, {});
  details.unless("then", on_error.then, standard.then, words).unless("topic", on_error.topic, {});
  if (on_error != standard) map.add("on_error", details);
}

std::string record_text(const RecordSpec& record) {
  Map map;
  map.add("key", record.key).add("value", record.value);
  if (record.tombstone) map.yaml("value", "null");
  return map.add("size", record.size)
      .add("partition", record.partition)
      .add("timestamp", record.timestamp)
      .add("headers", headers(record.headers))
      .flow();
}

void add_partitioner(Map& map, const PartitionerSpec& partitioner) {
  using Kind = PartitionerSpec::Kind;
  Map pins;
  for (const auto& [key, partition] : partitioner.pinned) pins.add(key, partition);
  if (partitioner.kind == Kind::pin) {
    map.add("partitioner", Map{}.yaml("pin", pins.flow()));
  } else if (partitioner.kind == Kind::spread) {
    map.add("partitioner", Map{}.yaml("spread", texts(partitioner.spread)));
  } else {
    map.unless("partitioner", partitioner.kind, Kind::standard, spellings::partitioners);
  }
}

Map producer_map(const ProducerSpec& producer, protocol::Release release) {
  const ProducerSpec standard;
  Map map;
  map.add("topic", producer.topic);
  if (producer.records.empty()) map.add("count", producer.count);
  if (!producer.records.empty()) map.yaml("records", list(producer.records, record_text));
  map.add("every", producer.every).unless("size", producer.size, standard.size).unless("keys", producer.key_count, 0);
  if (!producer.keys.empty()) map.yaml("keys", texts(producer.keys));
  map.add("timestamp", producer.timestamp).add("headers", headers(producer.headers));
  map.unless("send", producer.send, standard.send, spellings::sends)
      .add("wait", producer.wait)
      .add("max_pending", producer.max_pending);
  map.flag("prefetch_metadata", producer.prefetch_metadata)
      .unless("close", producer.close, standard.close, spellings::closes);
  add_on_error(map, producer.on_error, standard.on_error, spellings::producer_reactions);
  if (const auto& transaction = producer.transaction) {
    map.add("transaction", Map{}
                               .add("size", transaction->size)
                               .unless("abort_every", transaction->abort_every, 0)
                               .unless("hold", transaction->hold, {}));
  }
  add_partitioner(map, producer.partitioner);
  if (producer.schema) map.add("schema", producer.schema->avro);
  return add_client(map, producer, release);
}

std::string record_names(const std::vector<RecordName>& names) {
  return list(names, [](const RecordName& name) { return scalar(fmt::format("{}-{}", name.producer, name.number)); });
}

Map consumer_map(const ConsumerSpec& consumer, protocol::Release release) {
  const ConsumerSpec standard;
  Map map;
  if (consumer.assign.empty()) map.yaml("topics", texts(consumer.topics));
  if (!consumer.assign.empty())
    map.yaml("assign", list(consumer.assign, [](const PartitionName& one) { return scalar(one.text()); }));
  map.unless("instances", consumer.instances, 1).unless("poll", consumer.poll, standard.poll);
  if (consumer.process_batch.count() == 0) map.unless("process", consumer.process_record, {});
  if (consumer.process_batch.count() != 0)
    map.add("process", Map{}.add("batch", consumer.process_batch).add("record", consumer.process_record));
  map.add("rate", consumer.rate)
      .unless("commit", consumer.commit, standard.commit, spellings::commits)
      .flag("deduplicate", consumer.deduplicate);
  if (const auto& fail = consumer.fail) {
    Map which = fail->every > 0 ? Map{}.add("every", fail->every) : Map{}.yaml("records", record_names(fail->records));
    map.add("fail",
            which.times("times", fail->times).unless("in", fail->in, FailSpec::In::process, spellings::failure_places));
  }
  if (const auto& slow = consumer.slow)
    map.add("slow", Map{}.yaml("records", record_names(slow->records)).add("process", slow->process));
  add_on_error(map, consumer.on_error, standard.on_error, spellings::consumer_reactions);
  if (const auto& workers = consumer.workers) {
    map.add("workers", Map{}
                           .add("count", workers->count)
                           .add("queue", workers->queue)
                           .add("commit", spelling_of(workers->commit, spellings::worker_commits)));
  }
  if (consumer.schema) map.add("schema", consumer.schema->avro);
  if (const auto& output = consumer.output) {
    map.add("output", Map{}
                          .add("topic", output->topic)
                          .unless("drop_every", output->drop_every, 0)
                          .add("config", config(output->settings)));
  }
  return add_client(map, consumer, release);
}

Map mirror_map(const MirrorSpec& mirror, protocol::Release release) {
  Map map;
  map.add("from", mirror.cluster)
      .add("to", mirror.to)
      .yaml("topics", texts(mirror.topics))
      .flag("transactional", mirror.transactional);
  map.add("output", Map{}.add("config", config(mirror.producer_settings)));
  return add_client(map, mirror, release);
}

Map program_map(const ProgramSpec& program) {
  Map variables;
  for (const auto& [name, value] : program.env) variables.add(name, value);
  Map map;
  map.yaml("run", texts(program.run)).add("env", variables).add("folder", program.folder);
  if (const auto& input = program.input)
    map.add("input", Map{}.add("count", input->count).add("every", input->every).unless("size", input->size, 0));
  map.unless("cluster", program.cluster, {}).unless("group", program.group, {}).unless("output", program.output, {});
  if (!program.topics.empty()) map.yaml("topics", texts(program.topics));
  map.unless("watchdog", program.watchdog, ProgramSpec{}.watchdog);
  return add_client(map, program, program.settings.release());
}

Map topic_fields(const OfTopic& of) { return Map{}.add("topic", of.topic).add("partition", of.partition); }

// What stands after a step's verb.
struct ArgumentsText {
  const Step& step;

  [[nodiscard]] Map on_host() const { return Map{}.yaml("host", targets(step.targets)); }

  std::string operator()(std::monostate) const { return targets(step.targets); }
  std::string operator()(const OtherSide& other) const {
    if (step.verb == Verb::partition) return fmt::format("[{}, {}]", targets(step.targets), targets(other.targets));
    return Map{}.yaml("from", targets(step.targets)).yaml("to", targets(other.targets)).flow();
  }
  std::string operator()(const SlowLink& link) const {
    Map map = on_host().add("latency", link.latency).unless("jitter", link.jitter, {});
    if (link.loss > 0) map.yaml("loss", fmt::format("{}", link.loss));
    return map.add("bandwidth", link.bandwidth).flow();
  }
  std::string operator()(const Intercept& intercept) const {
    Map map = Map{}.add("api", protocol::api_info(intercept.api).name);
    if (!intercept.from.empty()) map.yaml("from", targets(intercept.from));
    if (!intercept.to.empty()) map.yaml("to", targets(intercept.to));
    map.unless("nth", intercept.nth, 1).times("times", intercept.times);
    switch (intercept.action) {
      case Intercept::Action::delay: return map.add("do", Map{}.add("delay", intercept.delay)).flow();
      case Intercept::Action::delay_response: return map.add("do", Map{}.add("delay-response", intercept.delay)).flow();
      case Intercept::Action::error:
        return map.add("do", Map{}.add("error", protocol::error_name(intercept.error))).flow();
      default: return map.add("do", spelling_of(intercept.action, spellings::drops)).flow();
    }
  }
  std::string operator()(const DiskFault& fault) const {
    if (fault == DiskFault{} && step.verb != Verb::slow_disk) return targets(step.targets);
    Map map = on_host().unless("dir", fault.dir, {});
    if (fault.partition) map.add("partition", fault.partition->text());
    if (step.verb == Verb::slow_disk) map.add("latency", fault.latency);
    return map.flow();
  }
  std::string operator()(const Span& span) const {
    return step.verb == Verb::skip ? duration_text(span.length) : on_host().add("by", span.length).flow();
  }
  std::string operator()(const OfTopic& of) const {
    if (of.topic.empty()) return scalar(of.cluster.empty() ? "all" : of.cluster + "/all");
    return of.partition ? topic_fields(of).flow() : scalar(of.topic);
  }
  std::string operator()(const AddPartitions& add) const {
    return Map{}.add("topic", add.topic).add("to", add.to).flow();
  }
  std::string operator()(const TopicSpec& topic) const {
    return add_topic(Map{}.add("topic", topic.name), topic).flow();
  }
  std::string operator()(const DeleteRecords& deletion) const {
    return topic_fields(deletion.of).add("before", deletion.before).flow();
  }
  std::string operator()(const AlterConfig& change) const {
    Map map = change.topic.empty() ? Map{}.unless("cluster", change.cluster, {}) : Map{}.add("topic", change.topic);
    map.yaml("config", config(change.settings).flow());
    if (!change.unset.empty()) map.yaml("unset", texts(change.unset));
    return map.flow();
  }
  std::string operator()(const Reassign& reassign) const {
    const auto one = [](const Reassign::Move& move) {
      Map map = Map{}.add("partition", move.partition.text());
      return (move.replicas.empty() ? map.add("broker", move.broker).add("dir", move.dir)
                                    : map.yaml("to", numbers(move.replicas)))
          .flow();
    };
    return reassign.moves.size() == 1 ? one(reassign.moves.front()) : list(reassign.moves, one);
  }
  std::string operator()(const AddBroker& add) const {
    return scalar(fmt::format("{}{}broker-{}", add.cluster, add.cluster.empty() ? "" : "/", add.id));
  }
  std::string operator()(const ResetOffsets& reset) const {
    Map map = (reset.of ? topic_fields(*reset.of) : Map{}).add("group", reset.consumer);
    return (reset.to == ResetOffsets::To::offset ? map.add("to", reset.offset)
                                                 : map.add("to", spelling_of(reset.to, spellings::offset_resets)))
        .flow();
  }
};

// A top-level key with a line for each of `specs`.
template <class Spec, class Write>
std::string section(std::string_view key, const std::vector<Spec>& specs, Write write) {
  Map map;
  for (const Spec& spec : specs) map.yaml(spec.name, write(spec).flow());
  return map.empty() ? "" : fmt::format("{}:\n{}", key, map.lines("  "));
}

std::string step_list(std::string_view key, const std::vector<Step>& steps) {
  std::string text = steps.empty() ? "" : fmt::format("{}:\n", key);
  for (const Step& step : steps) text += "  - " + step.text() + "\n";
  return text;
}

Map heading(const Scenario& scenario) {
  Map bugs;
  for (const BugSwitch& bug : scenario.bugs) bugs.yaml(bug.id, bug.present ? "true" : "false");
  Map map;
  map.add("name", scenario.name)
      .unless("about", scenario.about, {})
      .yaml("kafka", fmt::format("\"{}\"", scenario.kafka.name()))
      .add("bugs", bugs);
  if (scenario.seed) map.yaml("seed", std::to_string(*scenario.seed));
  map.add("network", Map{}.add("latency", scenario.network.latency).add("jitter", scenario.network.jitter));
  return map.add("registry", Map{}.unless("compatibility", scenario.registry.compatibility,
                                          RegistrySpec{}.compatibility, spellings::compatibilities));
}

Map ending(const Scenario& scenario) {
  Map map;
  if (const auto& faults = scenario.faults) {
    const std::string kinds = list(faults->kinds, [](Verb verb) { return std::string{verb_name(verb)}; });
    map.add("faults", Map{}
                          .yaml("kinds", kinds)
                          .yaml("targets", targets(faults->targets))
                          .add("from", faults->from)
                          .add("max", faults->max)
                          .add("max_down", faults->max_down));
  }
  Map expect;
  for (const Expectation& expectation : scenario.expect)
    expect.add(expectation.quantity.text(), expectation.bound.text());
  return map.add("until", scenario.until).unless("settle", scenario.settle, Scenario{}.settle).add("expect", expect);
}

}  // namespace

std::string Step::text() const {
  Map map;
  map.add("at", at).add("after", after);
  if (when) map.add("when", when->text()).add("not_before", not_before).add("within", within);
  map.yaml(verb_name(verb), std::visit(ArgumentsText{*this}, arguments));
  return map.add("for", lasts).flag("optional", optional).add("max_down", max_down).flow();
}

std::string write_scenario(const Scenario& scenario) {
  const protocol::Release release = scenario.kafka;
  std::string text = std::string{written_by} + heading(scenario).lines("");
  if (scenario.clusters.front().name.empty()) {
    text += Map{}.add("cluster", cluster_map(scenario.clusters.front(), release)).lines("");
  } else {
    text += section("clusters", scenario.clusters,
                    [&](const ClusterSpec& cluster) { return cluster_map(cluster, release); });
  }
  text += section("topics", scenario.topics, [](const TopicSpec& topic) {
    Map map;
    return add_topic(map, topic);
  });
  text += section("producers", scenario.producers,
                  [&](const ProducerSpec& producer) { return producer_map(producer, release); });
  text += section("consumers", scenario.consumers,
                  [&](const ConsumerSpec& consumer) { return consumer_map(consumer, release); });
  text += section("mirrors", scenario.mirrors, [&](const MirrorSpec& mirror) { return mirror_map(mirror, release); });
  text += section("programs", scenario.programs, program_map);
  return text + step_list("steps", scenario.steps) + step_list("meanwhile", scenario.meanwhile) +
         ending(scenario).lines("");
}

}  // namespace klamm::scenarios
