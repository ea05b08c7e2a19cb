// The arguments of `upgrade` and `set_features`: for each shape its keys, reader and writer.
#include <algorithm>

#include "scenarios/file/shapes.h"
#include "scenarios/real/installed.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

constexpr Key upgrade_keys[] = {
    {"host", "[target]", "Which brokers and controllers, in this order", keys::required},
    {"to", "release", "The release that they then run", keys::required},
};

void read_upgrade(ScenarioBuilder& builder, const Node& node, Step& step) {
  const Fields fields{node, upgrade_keys};
  const Node& hosts = fields.need("host");
  const Node& to = fields.need("to");
  set_upgrade(builder, hosts, to, step, read_targets(builder, hosts), to.word());
  const protocol::Release release = std::get<Upgrade>(step.arguments).to;
  if (builder.real && !step.optional && !find_kafka_beside(*builder.real, release))
    to.refuse(missing_beside(*builder.real, release));
}

Yaml write_upgrade(const Step& step) {
  return Yaml{}
      .add("host", Yaml{step.targets}.or_lone())
      .add("to", Yaml{std::get<Upgrade>(step.arguments).to.name()}.quoted());
}

void read_feature_levels(ScenarioBuilder& builder, const Node& node, Step& step) {
  if (!node.is_map()) node.refuse("expected features and their levels, as in {transaction.version: 2}");
  StatedSettings levels = read_config(&node);
  const auto of_cluster =
      std::ranges::find(levels, "cluster", [](const StatedSetting& each) { return folded(each.name); });
  if (of_cluster == levels.end()) return set_feature_change(builder, node, step, builder.cluster(node, ""), levels);
  const ClusterSpec& cluster =
      builder.cluster(of_cluster->value_at, of_cluster->value_at.word(of_cluster->value(false)));
  levels.erase(of_cluster);
  set_feature_change(builder, node, step, cluster, levels);
}

Yaml write_feature_levels(const Step& step) {
  const auto& change = std::get<SetFeatures>(step.arguments);
  Yaml map = Yaml{}.unless("cluster", change.cluster, {});
  for (const auto& [name, level] : change.levels) map.add(name, protocol::level_text(name, level));
  return map;
}

}  // namespace

namespace shapes {

const Shape upgrade{"upgrade", {"upgrade", upgrade_keys}, read_upgrade, write_upgrade};
const Shape feature_levels{"set_features", {}, read_feature_levels, write_feature_levels};

}  // namespace shapes
}  // namespace klamm::scenarios
