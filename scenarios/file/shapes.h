// The shapes that a verb's arguments can have. Each is defined in one place, for the reader, the writer and the schema.
#pragma once

#include "scenarios/file/read/sections.h"
#include "scenarios/file/yaml.h"

namespace klamm::scenarios {

struct Shape {
  std::string_view syntax;  // as Key::shape
  keys::Table map;          // the map of its own that `syntax` names, if there is one
  // These two deal with the step's `targets` and `arguments`.
  void (*read)(ScenarioBuilder& builder, const Node& node, Step& step);
  Yaml (*write)(const Step& step);
  // The arguments where only targets are given. Null if that is not enough.
  Step::Arguments (*unstated)() = nullptr;
};

// Adds all but the name.
[[nodiscard]] Yaml with_topic(Yaml map, const TopicSpec& topic);

namespace shapes {

// fault_shapes.cpp
extern const Shape targets, sides, direction, slow_link, intercept, disk, slow_disk, corruption, clock_skew, duration;
extern const Shape moving_brokers, idle_limit;
// admin_shapes.cpp
extern const Shape topic, topic_or_partition, any_partitions, new_topic, more_partitions, log_start, config_change,
    moves, next_broker, group_offsets;
// upgrade_shapes.cpp
extern const Shape upgrade, feature_levels;

}  // namespace shapes
}  // namespace klamm::scenarios
