// Reads `consumers`.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "scenarios/file/read/sections.h"
#include "scenarios/model/limits.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

std::vector<RecordName> read_record_names(const ScenarioBuilder& builder, const Node& node) {
  std::vector<RecordName> names;
  for (const Node& item : node.list()) {
    const auto name = split_number(item.word());
    if (!name) item.refuse(in_quotes(item.word()) + " is not the name of a record, such as shop-23");
    builder.require(item, name->first, {Named::Kind::producer}, "producer");
    if (const int64_t count = builder.scenario.find_producer(name->first)->count;
        name->second < 1 || name->second > count) {
      item.refuse(fmt::format("there is no record {}; they run from {}-1 to {}-{}", in_quotes(item.word()), name->first,
                              name->first, count));
    }
    names.push_back({name->first, name->second});
  }
  return names;
}

void require_same_cluster(const Node& at, const std::string& topic, const ConsumerSpec& consumer) {
  if (cluster_of(topic) == consumer.cluster) return;
  at.refuse(fmt::format("{} is in another cluster than this consumer's first topic; only a mirror spans two",
                        in_quotes(topic)));
}

void read_subscription(ScenarioBuilder& builder, const Node& node, const Fields& fields, ConsumerSpec& consumer) {
  const Node* source = fields.one_of({"topics", "assign"});
  if (source == nullptr) node.refuse("'topics' is missing");
  if (source->list().empty()) source->refuse("the list is empty");
  consumer.cluster = cluster_of(source->list().front().word());
  std::set<std::string> seen;
  for (const Node& item : source->list()) {
    if (!seen.insert(item.word()).second) item.refuse(in_quotes(item.word()) + " is listed twice");
    if (source == fields.find("topics")) {
      consumer.topics.push_back(builder.use_topic(item, item.word()));
    } else {
      consumer.assign.push_back(builder.partition(item, item.word()));
    }
    require_same_cluster(item, item.word(), consumer);
  }
}

void read_commit(ScenarioBuilder& builder, const Node* node, ConsumerSpec& consumer) {
  constexpr std::string_view setting = "enable.auto.commit";
  const bool enabled = consumer.settings.flag(setting);
  if (node == nullptr) {
    consumer.commit = enabled ? CommitMode::automatic : CommitMode::after_batch;
    return;
  }
  consumer.commit = node->choice(spellings::commits);
  if (consumer.shares) return;
  if (consumer.commit == CommitMode::automatic) {
    if (!enabled) node->refuse("'auto' contradicts enable.auto.commit: false");
    return;
  }
  if (enabled && consumer.settings.is_stated(setting)) {
    builder.warn(node->place(), "this 'commit' turns enable.auto.commit off, though the config turns it on");
  }
  consumer.settings.set(setting, "false");
}

void read_process(const Node& node, ConsumerSpec& consumer) {
  if (!node.is_map()) {
    consumer.process_record = node.duration();
    return;
  }
  const Fields fields{node, keys::process};
  if (const Node* batch = fields.find("batch")) consumer.process_batch = batch->duration();
  if (const Node* record = fields.find("record")) consumer.process_record = record->duration();
}

FailSpec read_fail(const ScenarioBuilder& builder, const Node& node) {
  const Fields fields{node, keys::fail};
  const Node* which = fields.one_of({"records", "every"});
  if (which == nullptr) node.refuse("say which records fail, with 'records' or 'every'");
  FailSpec fail;
  if (which == fields.find("records")) {
    fail.records = read_record_names(builder, *which);
  } else {
    fail.every = which->integer(1, limits::records);
  }
  if (const Node* times = fields.find("times")) fail.times = times->times();
  if (const Node* in = fields.find("in")) fail.in = in->choice(spellings::failure_places);
  return fail;
}

WorkersSpec read_workers(const Node& node) {
  if (!node.is_map()) return {.count = node.small_integer(1, limits::threads)};
  const Fields fields{node, keys::workers};
  WorkersSpec workers;
  if (const Node* count = fields.find("count")) workers.count = count->small_integer(1, limits::threads);
  if (const Node* queue = fields.find("queue"); queue != nullptr && !queue->is("unbounded"))
    workers.queue = queue->integer(1, limits::records);
  if (const Node* commit = fields.find("commit")) workers.commit = commit->choice(spellings::worker_commits);
  return workers;
}

OutputSpec read_output(ScenarioBuilder& builder, const Node& node, const ConsumerSpec& consumer) {
  const Node* topic = &node;
  const Node* config = nullptr;
  OutputSpec output;
  if (node.is_map()) {
    const Fields fields{node, keys::output};
    topic = &fields.need("topic");
    config = fields.find("config");
    if (const Node* drop_every = fields.find("drop_every")) output.drop_every = drop_every->integer(0, limits::records);
  }
  output.topic = builder.use_topic(*topic, topic->word());
  require_same_cluster(*topic, output.topic, consumer);
  if (std::count(consumer.topics.begin(), consumer.topics.end(), output.topic) > 0) {
    topic->refuse(
        fmt::format("this consumer also reads {}, so its records would go round without end", in_quotes(output.topic)));
  }
  output.settings = read_output_settings(builder, config, consumer);
  if (output.settings.has_value("transactional.id")) make_transactional(builder, node, consumer, output.settings);
  check_producer_settings(builder, consumer, output.settings);
  return output;
}

void read_reaction(ScenarioBuilder& builder, const Node& node, ConsumerSpec& consumer) {
  consumer.on_error = read_on_error(builder, node, false);
  const OnError& on_error = consumer.on_error;
  if (!on_error.topic.empty()) return require_same_cluster(node, on_error.topic, consumer);
  if (!on_error.may_dead_letter()) return;
  for (const std::string& topic : consumer.topics) builder.use_topic(node, topic + ".DLT", TopicUse::made_on_demand);
  for (const PartitionName& partition : consumer.assign)
    builder.use_topic(node, partition.topic + ".DLT", TopicUse::made_on_demand);
}

void check_share_keys(const Fields& fields, const ConsumerSpec& consumer) {
  if (const Node* assign = fields.find("assign"))
    assign->refuse("a share consumer cannot choose its partitions; name its 'topics'");
  if (consumer.workers)
    fields.need("workers").refuse("a share consumer takes none; run more 'instances', beyond the partitions too");
  if (consumer.commit == CommitMode::external || consumer.commit == CommitMode::none)
    fields.need("commit").refuse(
        "a share consumer has no offsets, and must acknowledge its records; use 'auto', 'before', 'after-batch' or "
        "'after-record'");
  if (consumer.commit == CommitMode::after_record && !consumer.acknowledges_explicitly())
    fields.need("commit").refuse("with share.acknowledgement.mode=implicit, a commit accepts the whole poll");
  if (consumer.is_transactional())
    fields.need("output").refuse(
        "a share consumer's acknowledgements cannot join a transaction; leave out transactional.id");
}

}  // namespace

void read_consumer(ScenarioBuilder& builder, const Node::Entry& entry) {
  builder.add_client(entry.key, entry.key.word(), Named::Kind::consumer);
  const Fields fields{entry.value, keys::consumer};
  ConsumerSpec consumer;
  read_subscription(builder, entry.value, fields, consumer);
  read_client(builder, entry.key, fields, protocol::Scope::consumer, consumer);
  if (const Node* share = fields.find("share")) consumer.shares = share->flag();
  if (consumer.shares) {
    // An older client is no more to blame than its cluster.
    if (fields.find("client") == nullptr && !consumer.settings.exists("share.acknowledgement.mode"))
      check_share_cluster(builder, consumer);
    check_share_settings(consumer, read_config(fields.find("config")));
  }
  if (const Node* instances = fields.find("instances")) consumer.instances = instances->small_integer(1, limits::hosts);
  for (int32_t instance = 1; instance <= consumer.instances; ++instance) {
    builder.add_host(entry.key, fmt::format("{}-{}", consumer.name, instance), Named::Kind::instance);
  }
  if (const Node* poll = fields.find("poll")) {
    consumer.poll = poll->duration();
    if (consumer.poll < std::chrono::milliseconds{1}) poll->refuse("the least is 1ms");
  }
  if (const Node* process = fields.find("process")) read_process(*process, consumer);
  if (const Node* rate = fields.find("rate")) consumer.rate = rate->integer(1, limits::records);
  read_commit(builder, fields.find("commit"), consumer);
  if (const Node* deduplicate = fields.find("deduplicate")) consumer.deduplicate = deduplicate->flag();
  if (const Node* fail = fields.find("fail")) consumer.fail = read_fail(builder, *fail);
  if (const Node* slow = fields.find("slow")) {
    const Fields slow_fields{*slow, keys::slow_records};
    consumer.slow =
        SlowSpec{read_record_names(builder, slow_fields.need("records")), slow_fields.need("process").duration()};
  }
  if (const Node* on_error = fields.find("on_error")) read_reaction(builder, *on_error, consumer);
  if (const Node* workers = fields.find("workers")) {
    consumer.workers = read_workers(*workers);
    builder.workers.add(*workers, consumer.workers->count * consumer.instances);
  }
  if (const Node* schema = fields.find("schema")) consumer.schema = read_schema(builder, *schema);
  if (const Node* output = fields.find("output")) consumer.output = read_output(builder, *output, consumer);
  if (consumer.shares) check_share_keys(fields, consumer);
  if (consumer.workers && (consumer.commit == CommitMode::external || consumer.is_transactional())) {
    fields.need("workers").refuse(
        "workers together with 'commit: external' or a transactional output are not supported yet");
  }
  if (consumer.on_error.whole_batch && consumer.workers)
    fields.need("workers").refuse("workers take records one by one, so they cannot go with 'whole_batch'");
  if (consumer.on_error.whole_batch && consumer.commit == CommitMode::after_record)
    fields.need("commit").refuse("with 'whole_batch' no record is finished by itself; use 'after-batch'");
  check_consumer_settings(builder, consumer);
  builder.scenario.consumers.push_back(std::move(consumer));
}

}  // namespace klamm::scenarios
