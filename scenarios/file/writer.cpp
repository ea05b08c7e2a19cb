#include "scenarios/file/writer.h"

#include "scenarios/file/shapes.h"

namespace klamm::scenarios {
namespace {

Yaml acl_map(const protocol::Acl& acl) {
  using protocol::AclResource;
  Yaml map = Yaml{}.add("user", acl.principal);
  map.add(acl.permission == protocol::AclPermission::allow ? "allow" : "deny", name_of(acl.operation));
  if (acl.resource == AclResource::cluster) return map.add("cluster", true);
  return map.add(acl.resource == AclResource::transactional_id ? "transactional_id" : name_of(acl.resource),
                 acl.name + (acl.pattern == protocol::AclPattern::prefixed ? "*" : ""));
}

Yaml security_map(const protocol::Security& security) {
  if (security == protocol::Security{}) return {};
  Yaml users;
  for (const protocol::User& user : security.users)
    users.set(user.name, Yaml{}.add("hash", user.hash).unless("stand_in", user.stand_in, {}));
  Yaml map = Yaml{}.add("protocol", security.name()).add("users", users).add("certificates", security.certificates);
  if (security.acls) map.set("acls", Yaml{*security.acls, acl_map});
  return map;
}

Yaml cluster_map(const ClusterSpec& cluster) {
  Yaml map = Yaml{}.add("brokers", cluster.brokers);
  if (cluster.combined) map.add("controllers", "combined");
  if (!cluster.combined) map.unless("controllers", cluster.controllers, 1);
  if (const bool zookeeper = cluster.rules.has(protocol::Rule::zookeeper);
      zookeeper != protocol::Rules{cluster.settings.release()}.has(protocol::Rule::zookeeper)) {
    map.add("mode", zookeeper ? "zookeeper" : "kraft");
  }
  map.add("security", security_map(cluster.security));
  map.add("racks", cluster.racks);
  if (cluster.advertised) map.add("advertise", spelling_of(*cluster.advertised, spellings::advertised));
  map.add("disk", Yaml{}.add("size", cluster.disk_size).add("latency", cluster.disk_latency));
  map.add("config", Yaml{cluster.settings, cluster.other_settings});
  // An empty map says that they have Kafka's defaults.
  if (cluster.controller_settings)
    map.set("controller_config", Yaml{*cluster.controller_settings, cluster.other_controller_settings});
  return map.add("features", OtherSettings{cluster.features.begin(), cluster.features.end()});
}

Yaml& add_client(Yaml& map, const ClientSpec& client, protocol::Release release) {
  if (client.start) map.unless("start", *client.start, {});
  if (!client.start) map.add("start", "manual");
  map.add("rack", Yaml{client.racks}.or_lone());
  if (client.rules.has(protocol::Rule::librdkafka)) {
    map.add("client", "librdkafka");
  } else if (client.settings.release() != release) {
    map.add("client", "java " + client.settings.release().name());
  }
  return map.add("config", client.settings);
}

template <size_t count>
void add_on_error(Yaml& map, const OnError& on_error, const OnError& standard,
                  const Spelling<OnError::Action> (&words)[count]) {
  Yaml details = Yaml{}.add("do", spelling_of(on_error.action, words));
  details.add("attempts", on_error.attempts).unless("backoff", on_error.backoff, {});
  details.unless("then", on_error.then, standard.then, words).unless("topic", on_error.topic, {});
  details.unless("whole_batch", on_error.whole_batch, false);
  if (on_error != standard) map.add("on_error", details);
}

Yaml record_map(const RecordSpec& record) {
  Yaml map = Yaml{}.add("key", record.key).add("value", record.value);
  if (record.tombstone) map.add("value", nullptr);
  map.add("size", record.size).add("partition", record.partition);
  return map.add("timestamp", record.timestamp).add("headers", record.headers);
}

void add_partitioner(Yaml& map, const PartitionerSpec& partitioner) {
  using Kind = PartitionerSpec::Kind;
  if (partitioner.kind == Kind::pin) {
    map.add("partitioner", Yaml{}.set("pin", partitioner.pinned));
  } else if (partitioner.kind == Kind::spread) {
    map.add("partitioner", Yaml{}.set("spread", partitioner.spread));
  } else {
    map.unless("partitioner", partitioner.kind, Kind::standard, spellings::partitioners);
  }
}

Yaml producer_map(const ProducerSpec& producer, protocol::Release release) {
  const ProducerSpec standard;
  Yaml map = Yaml{}.add("topic", producer.topic).add("records", Yaml{producer.records, record_map});
  if (producer.records.empty()) map.add("count", producer.count);
  map.add("every", producer.every).unless("size", producer.size, standard.size);
  map.add("value", producer.value).unless("keys", producer.key_count, 0).add("keys", producer.keys);
  map.add("timestamp", producer.timestamp).add("headers", producer.headers);
  map.unless("send", producer.send, standard.send, spellings::sends).add("wait", producer.wait);
  map.add("max_pending", producer.max_pending).unless("prefetch_metadata", producer.prefetch_metadata, false);
  map.unless("close", producer.close, standard.close, spellings::closes);
  add_on_error(map, producer.on_error, standard.on_error, spellings::producer_reactions);
  if (const auto& transaction = producer.transaction) {
    Yaml details = Yaml{}.add("size", transaction->size).unless("abort_every", transaction->abort_every, 0);
    map.add("transaction", details.unless("hold", transaction->hold, {}));
  }
  add_partitioner(map, producer.partitioner);
  return add_client(map.add("schema", producer.schema), producer, release);
}

Yaml consumer_map(const ConsumerSpec& consumer, protocol::Release release) {
  const ConsumerSpec standard;
  Yaml map = Yaml{}.add("topics", consumer.topics).add("assign", consumer.assign);
  map.unless("share", consumer.shares, false);
  map.unless("instances", consumer.instances, 1).unless("poll", consumer.poll, standard.poll);
  if (consumer.process_batch.count() == 0) map.unless("process", consumer.process_record, {});
  if (consumer.process_batch.count() != 0)
    map.add("process", Yaml{}.add("batch", consumer.process_batch).add("record", consumer.process_record));
  map.add("rate", consumer.rate).unless("commit", consumer.commit, standard.commit, spellings::commits);
  map.unless("deduplicate", consumer.deduplicate, false);
  if (const auto& fail = consumer.fail) {
    Yaml which = fail->every > 0 ? Yaml{}.add("every", fail->every) : Yaml{}.set("records", fail->records);
    which.times("times", fail->times).unless("in", fail->in, FailSpec::In::process, spellings::failure_places);
    map.add("fail", which);
  }
  if (const auto& slow = consumer.slow)
    map.add("slow", Yaml{}.set("records", slow->records).add("process", slow->process));
  add_on_error(map, consumer.on_error, standard.on_error, spellings::consumer_reactions);
  if (const auto& workers = consumer.workers) {
    Yaml pool = Yaml{}.add("count", workers->count).add("queue", workers->queue);
    map.add("workers", pool.add("commit", spelling_of(workers->commit, spellings::worker_commits)));
  }
  map.add("schema", consumer.schema);
  if (const auto& output = consumer.output) {
    Yaml details = Yaml{}.add("topic", output->topic).unless("drop_every", output->drop_every, 0);
    map.add("output", details.add("config", output->settings));
  }
  return add_client(map, consumer, release);
}

Yaml offset_sync_map(const clients::TranslationConfig& config) {
  const clients::TranslationConfig standard;
  if (config == standard) return true;
  return Yaml{}
      .unless("offset.lag.max", config.max_lag, standard.max_lag)
      .unless("offset.flush.interval.ms", config.flush_interval, standard.flush_interval)
      .unless("emit.checkpoints.interval.seconds", config.checkpoint_interval, standard.checkpoint_interval)
      .unless("sync.group.offsets.interval.seconds", config.sync_interval, standard.sync_interval)
      .unless("refresh.groups.interval.seconds", config.refresh_interval, standard.refresh_interval);
}

Yaml mirror_map(const MirrorSpec& mirror, protocol::Release release) {
  Yaml map = Yaml{}.add("from", mirror.cluster).add("to", mirror.to).add("topics", mirror.topics);
  map.unless("transactional", mirror.transactional, false)
      .add("output", Yaml{}.add("config", mirror.producer_settings));
  if (mirror.sync_offsets) map.add("sync_offsets", offset_sync_map(*mirror.sync_offsets));
  return add_client(map, mirror, release);
}

Yaml invocation_map(const ProgramSpec& program) {
  const ProgramSpec standard;
  Yaml map = Yaml{}.add("run", program.run).add("env", program.env).add("folder", program.folder);
  map.unless("cluster", program.cluster, {}).unless("user", program.user, standard.user);
  return map.unless("watchdog", program.watchdog, standard.watchdog);
}

Yaml program_map(const ProgramSpec& program) {
  const ProgramSpec standard;
  Yaml map = invocation_map(program);
  if (const auto& input = program.input)
    map.add("input", Yaml{}.add("count", input->count).add("every", input->every).unless("size", input->size, 0));
  map.unless("group", program.group, {}).unless("output", program.output, {}).add("topics", program.topics);
  map.unless("restart", program.restart, standard.restart, spellings::restarts).add("instances", program.instances);
  map.add("names", program.names)
      .unless("stop_signal", program.stop_signal, standard.stop_signal, spellings::stop_signals);
  return add_client(map, program, program.settings.release());
}

Yaml database_map(const DatabaseSpec& database) {
  Yaml map = Yaml{}.add("kind", spelling_of(database.kind, spellings::database_kinds));
  map.add("init", Yaml{database.init}.or_lone()).add("folder", database.folder);
  return map.add("config", database.config).add("names", database.names);
}

Yaml caller_map(const CallerSpec& caller) {
  Yaml map = Yaml{}.add(spelling_of(caller.method, spellings::methods), caller.url());
  map.unless("body", caller.body, {}).add("headers", caller.headers).unless("topic", caller.topic, {});
  map.add("count", caller.count).add("every", caller.every).unless("timeout", caller.timeout, CallerSpec{}.timeout);
  return add_client(map, caller, caller.settings.release());
}

Yaml check_map(const CheckSpec& check) {
  return invocation_map(check).unless("in", check.in, {}).unless("timeout", check.timeout, CheckSpec{}.timeout);
}

Yaml step_map(const Step& step) {
  Yaml map = Yaml{}.add("at", step.at).add("after", step.after);
  if (step.when) map.add("when", step.when).add("not_before", step.not_before).add("within", step.within);
  map.set(step.verb->name, step.verb->shape.write(step)).add("for", step.lasts);
  return map.unless("optional", step.optional, false).add("max_down", step.max_down);
}

Yaml faults_map(const FaultsSpec& faults) {
  Yaml map = Yaml{}.add("kinds", Yaml{faults.kinds, [](Verb verb) { return verb->name; }});
  map.add("targets", Yaml{faults.targets}.or_lone()).add("from", faults.from);
  return map.add("max", faults.max).add("max_down", faults.max_down);
}

// A line for each of `specs`.
template <class Spec, class Write, class... More>
Yaml by_name(const std::vector<Spec>& specs, Write write, More... more) {
  Yaml map;
  for (const Spec& spec : specs) map.set(spec.name, write(spec, more...));
  return map.in_lines();
}

Yaml start_up_map(const StartUpSpec& start_up) {
  return Yaml{}.add("seed", start_up.seed).unless("at_least", start_up.at_least, {}).add("at_most", start_up.at_most);
}

}  // namespace

Yaml with_topic(Yaml map, const TopicSpec& topic) {
  map.add("partitions", topic.partitions).add("replicas", topic.replicas);
  return map.add("assignment", topic.assignment).add("config", Yaml{topic.settings, topic.other_settings});
}

std::string Step::text() const { return step_map(*this).emit(); }

std::string write_scenario(const Scenario& scenario) {
  Yaml bugs;
  for (const BugSwitch& bug : scenario.bugs) bugs.add(bug.id, bug.present);
  Yaml expect;
  for (const Expectation& each : scenario.expect) expect.add(each.quantity.text(), each.bound);

  Yaml file = Yaml{}.add("name", scenario.name).unless("about", scenario.about, {});
  file.add("kafka", Yaml{scenario.kafka.name()}.quoted()).add("bugs", bugs).add("seed", scenario.seed);
  if (scenario.start_up) file.add("start_up", start_up_map(*scenario.start_up));
  file.add("network", Yaml{}.add("latency", scenario.network.latency).add("jitter", scenario.network.jitter));
  file.add("registry",
           Yaml{}.unless("compatibility", scenario.registry, Scenario{}.registry, spellings::compatibilities));
  if (scenario.clusters.front().name.empty()) {
    file.add("cluster", cluster_map(scenario.clusters.front()));
  } else {
    file.add("clusters", by_name(scenario.clusters, cluster_map));
  }
  file.add("topics", by_name(scenario.topics, [](const TopicSpec& topic) { return with_topic({}, topic); }));
  file.add("groups",
           by_name(scenario.groups, [](const GroupSpec& group) { return Yaml{}.add("config", Yaml{group.settings}); }));
  file.add("producers", by_name(scenario.producers, producer_map, scenario.kafka));
  file.add("consumers", by_name(scenario.consumers, consumer_map, scenario.kafka));
  file.add("mirrors", by_name(scenario.mirrors, mirror_map, scenario.kafka));
  file.add("databases", by_name(scenario.databases, database_map));
  file.add("programs", by_name(scenario.programs, program_map));
  file.add("callers", by_name(scenario.callers, caller_map));
  file.add("checks", by_name(scenario.checks, check_map));
  file.add("steps", Yaml{scenario.steps, step_map}.in_lines());
  file.add("meanwhile", Yaml{scenario.meanwhile, step_map}.in_lines());
  if (scenario.faults) file.add("faults", faults_map(*scenario.faults));
  file.add("until", scenario.until).unless("settle", scenario.settle, Scenario{}.settle).add("expect", expect);
  return std::string{written_by} + file.in_lines().emit() + "\n";
}

}  // namespace klamm::scenarios
