// What a step's `when` asks of the history.
#include "scenarios/run/topology.h"

namespace klamm::scenarios {
namespace {

using Kind = Condition::Kind;
using Gauge = std::function<std::optional<int64_t>()>;

Gauge count_of(const Quantity& quantity, Topology& topology) {
  const check::History& history = topology.simulation().history();
  const sim::Name scope = topology.name(quantity.scope);
  if (const std::string_view error = check::error_in(quantity.name); !error.empty()) {
    return [&history, scope, name = topology.name(error)] { return history.errors(name, scope); };
  }
  return [&history, scope, metric = *check::find_metric(quantity.name)] { return history.count(metric, scope); };
}

Gauge state_of(const Condition& condition, Topology& topology) {
  const sim::Name partition = topology.name(condition.partition.text());
  return [&topology, partition, kind = condition.kind, replica = condition.name]() -> std::optional<int64_t> {
    const check::History& history = topology.simulation().history();
    std::optional<check::PartitionState> state = history.partition(partition);
    if (state && !replica.empty()) {
      const sim::Host* host = topology.simulation().world().find_host(replica);
      state = host ? history.partition_on(partition, host->id()) : std::nullopt;
    }
    if (!state) return std::nullopt;
    switch (kind) {
      case Kind::isr: return std::ssize(state->isr);
      case Kind::log_end: return state->end;
      case Kind::log_start: return state->start;
      case Kind::high_watermark: return state->high_watermark;
      default: return state->leader_id;
    }
  };
}

}  // namespace

world::Predicate Topology::watch(const Condition& condition) {
  const sim::World& world = simulation_.world();
  if (condition.kind == Kind::stable) {
    if (serve_hooks_ != nullptr && !scenario_.find_consumer(condition.name) && !scenario_.find_mirror(condition.name))
      return [this, group = name(condition.name)] { return serve_hooks_->group_is_stable(group); };
    // A C++ test's host has a group only once it has made its consumer.
    return world::once_per_event(
        world, [this, client = condition.name] { return simulation_.history().group_is_stable(group_of(client)); });
  }
  Gauge read = condition.kind == Kind::count ? count_of(condition.quantity, *this) : state_of(condition, *this);
  return world::once_per_event(world, [read = std::move(read), bound = condition.bound] {
    const std::optional<int64_t> value = read();
    return value && bound.holds(*value);
  });
}

}  // namespace klamm::scenarios
