// Reads `mirrors`.
#include <fmt/core.h>

#include "scenarios/file/read/sections.h"

namespace klamm::scenarios {
namespace {

// A bare number is in the unit that the setting's name ends with.
void read_interval(const Node* node, sim::Duration unit, sim::Duration& interval) {
  if (node == nullptr) return;
  const bool is_bare = node->word().find_first_not_of("+-0123456789_") == std::string::npos;
  interval = is_bare ? unit * node->integer(1, INT32_MAX) : node->duration();
  if (interval < unit || interval % unit != sim::Duration{})
    node->refuse(fmt::format("MirrorMaker takes whole {}, from 1", unit == std::chrono::seconds{1} ? "seconds" : "ms"));
}

std::optional<clients::TranslationConfig> read_offset_sync(const Node& node, const MirrorSpec& mirror) {
  if (!node.is_map() && !node.flag()) return std::nullopt;
  if (!mirror.rules.has(protocol::Rule::mirror_syncs_group_offsets)) {
    node.refuse(fmt::format("MirrorMaker {} cannot do that; it came in 2.7, which 'client: java 2.7' gives this mirror",
                            mirror.rules.release().name()));
  }
  clients::TranslationConfig config;
  if (!node.is_map()) return config;
  const Fields fields{node, keys::offset_sync};
  constexpr std::chrono::seconds second{1};
  if (const Node* lag = fields.find("offset.lag.max")) config.max_lag = lag->integer();
  read_interval(fields.find("offset.flush.interval.ms"), std::chrono::milliseconds{1}, config.flush_interval);
  read_interval(fields.find("emit.checkpoints.interval.seconds"), second, config.checkpoint_interval);
  read_interval(fields.find("sync.group.offsets.interval.seconds"), second, config.sync_interval);
  read_interval(fields.find("refresh.groups.interval.seconds"), second, config.refresh_interval);
  return config;
}

}  // namespace

void read_mirror(ScenarioBuilder& builder, const Node::Entry& entry) {
  const Fields fields{entry.value, keys::mirror};
  MirrorSpec mirror;
  builder.add_client(entry.key, entry.key.word(), Named::Kind::mirror);
  mirror.cluster = builder.cluster(fields.need("from"), fields.need("from").word()).name;
  mirror.to = builder.cluster(fields.need("to"), fields.need("to").word()).name;
  if (mirror.to == mirror.cluster) fields.need("to").refuse("a mirror copies to another cluster than it reads");
  read_client(builder, entry.key, fields, protocol::Scope::consumer, mirror);
  for (const Node& item : fields.need("topics").list()) {
    const std::string written = item.word();
    const std::string topic{cluster_of(written) == mirror.cluster ? without_cluster(written) : written};
    builder.use_topic(item, in_cluster(mirror.cluster, topic));
    builder.use_topic(item, in_cluster(mirror.to, topic), TopicUse::made_on_demand);
    add_once(item, mirror.topics, topic);
  }
  if (mirror.topics.empty()) fields.need("topics").refuse("the list is empty");
  const Node* output = fields.find("output");
  mirror.producer_settings = read_output_settings(
      builder, output != nullptr ? Fields{*output, keys::mirror_output}.find("config") : nullptr, mirror);
  const Node* transactional = fields.find("transactional");
  mirror.transactional =
      (transactional != nullptr && transactional->flag()) || mirror.producer_settings.has_value("transactional.id");
  if (mirror.transactional)
    make_transactional(builder, transactional != nullptr ? *transactional : entry.key, mirror,
                       mirror.producer_settings);
  if (const Node* sync = fields.find("sync_offsets")) mirror.sync_offsets = read_offset_sync(*sync, mirror);
  check_consumer_settings(builder, mirror);
  check_producer_settings(builder, mirror, mirror.producer_settings);
  builder.scenario.mirrors.push_back(std::move(mirror));
}

}  // namespace klamm::scenarios
