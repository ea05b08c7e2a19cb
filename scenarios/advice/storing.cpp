// The cures that change topics and clusters.
#include <fmt/format.h>

#include <algorithm>

#include "scenarios/advice/cures.h"
#include "scenarios/model/in_effect.h"
#include "scenarios/model/limits.h"
#include "sim/text/figures.h"

namespace klamm::scenarios {
namespace {

using check::FaultKind;

void change_cluster(AdviceBuilder& advice, std::string_view cluster, const Path& keys, int64_t value,
                    std::string words) {
  advice.change(below(advice.brokers(cluster).path, keys), std::to_string(value), std::move(words));
}

// Applies `edit` to the topic wherever it is made. If only the brokers make it, raises their `setting` to `count`.
void reshape_topic(AdviceBuilder& advice, const std::string& name, const std::string& words, std::string_view setting,
                   int64_t count, const auto& edit) {
  const Configurable& topic = advice.topic(name);
  bool found = false;
  if (const TopicSpec* declared = advice.scenario.find_topic(name)) {
    TopicSpec spec = *declared;
    edit(spec);
    if (spec.partitions != declared->partitions)
      advice.change({"topics", name, "partitions"}, std::to_string(*spec.partitions));
    if (spec.replicas != declared->replicas)
      advice.change({"topics", name, "replicas"}, std::to_string(*spec.replicas));
    std::vector<std::string> lists;
    for (const std::vector<int32_t>& ids : spec.assignment) lists.push_back(fmt::format("[{}]", fmt::join(ids, ",")));
    if (spec.assignment != declared->assignment)
      advice.change({"topics", name, "assignment"}, fmt::format("[{}]", fmt::join(lists, ",")));
    found = true;
  }
  for (Step& step : advice.steps()) {
    auto* created = std::get_if<TopicSpec>(&step.arguments);
    if (created == nullptr || created->name != name) continue;
    edit(*created);
    found = true;
  }
  if (found) return advice.describe(words);
  if (topic.is_real()) return advice.tell(words);
  advice.raise(advice.brokers(cluster_of(name)), setting, count);
}

void replicate(AdviceBuilder& advice, const Postmortem::Partition& partition, int64_t count) {
  if (std::ssize(partition.assigned) >= count) return;
  const std::string_view cluster = cluster_of(partition.topic);
  if (advice.cluster_spec(cluster).brokers < count)
    change_cluster(advice, cluster, {"brokers"}, count, fmt::format("run {} brokers", count));
  const std::string words = fmt::format("give {} {} replicas", partition.topic, count);
  const char* setting = partition.internal ? "offsets.topic.replication.factor" : "default.replication.factor";
  reshape_topic(advice, partition.topic, words, setting, count, [count](TopicSpec& spec) {
    if (spec.replicas || spec.assignment.empty()) spec.replicas = static_cast<int32_t>(count);
    for (std::vector<int32_t>& ids : spec.assignment) {
      for (int32_t id = 1; std::ssize(ids) < count; ++id) {
        if (std::ranges::count(ids, id) == 0) ids.push_back(id);
      }
    }
  });
}

bool destroys_data(FaultKind kind) { return kind == FaultKind::wiped || kind == FaultKind::disk_failed; }

// Returns whether the brokers ask for enough replicas in sync, and only the controllers' own file stands in the way.
bool heed_minimum_of_brokers(AdviceBuilder& advice, const Postmortem::Partition& partition, int64_t least) {
  constexpr std::string_view name = "min.insync.replicas";
  Configurable& brokers = advice.brokers(cluster_of(partition.topic));
  const ClusterSpec& spec = advice.cluster_spec(brokers.name);
  const int64_t meant = spec.settings.integer(name);
  const auto is_set_by_step = [&](const Step& step) {
    const auto* altered = std::get_if<AlterConfig>(&step.arguments);
    return altered != nullptr && altered->settings.is_stated(name);
  };
  if (!is_up_to_controller_config(spec, name) || meant < least ||
      meant >= std::max<int64_t>(std::ssize(partition.assigned), 2 * least - 1) ||
      advice.topic(partition.topic).settings.is_stated(name) || advice.scenario.any_step(is_set_by_step))
    return false;
  advice.explain("With eligible leader replicas, the controller's min.insync.replicas wins over the brokers' own.");
  advice.set(brokers, name, std::to_string(meant));
  return true;
}

void require_in_sync(AdviceBuilder& advice, const Postmortem::Partition& partition, int64_t count) {
  if (!heed_minimum_of_brokers(advice, partition, count))
    advice.set(advice.topic(partition.topic), "min.insync.replicas", std::to_string(count));
}

void outlive_disks(AdviceBuilder& advice, const Postmortem::Partition& partition) {
  const int64_t gone = std::max<int64_t>(replicas_hit(advice, partition, {}, check::never, destroys_data), 1);
  if (aims_at(advice.scenario, {Verb{"wipe"}}, {Target::Kind::brokers, Target::Kind::all}) || gone > 2) {
    return advice.otherwise("Only a copy outside the cluster outlives the loss of every replica's disk.");
  }
  replicate(advice, partition, 2 * gone + 1);
  if (partition.min_isr <= gone) require_in_sync(advice, partition, gone + 1);
  // Without these the last member of the ISR leads again, whatever it has lost.
  upgrade_for(advice, protocol::Rule::eligible_leader_replicas, cluster_of(partition.topic), nullptr);
}

}  // namespace

void keep_acked(AdviceBuilder& advice, const Evidence& evidence) {
  const Postmortem& run = advice.run;
  if (evidence.producer != check::none && run.producers[evidence.producer].acks != -1)
    advice.set(advice.producer(evidence.producer), "acks", "all");
  if (evidence.partition == check::none) return;
  const Postmortem::Partition& partition = run.partitions[evidence.partition];
  Configurable& topic = advice.topic(partition.topic);
  const bool was_unclean = partition.was_elected_unclean;
  const bool led_damaged = partition.was_led_from_damaged_disk;
  if (was_unclean) advice.set(topic, "unclean.leader.election.enable", "false");
  if ((was_unclean || led_damaged) && replicas_hit(advice, partition, {}, check::never, destroys_data) > 0)
    return outlive_disks(advice, partition);
  const auto cuts_power = [](FaultKind kind) { return kind == FaultKind::powered_off; };
  // One broker's loss of power is no reason to flush, unless it then led with less than it had.
  if (replicas_hit(advice, partition, {}, check::never, cuts_power) > (led_damaged ? 0 : 1)) {
    advice.set(topic, "flush.messages", "1");
    const bool in_transactions = evidence.producer != check::none && run.producers[evidence.producer].transactional;
    for (const Postmortem::Partition& other : run.partitions) {
      if ((in_transactions || !other.internal) && cluster_of(other.topic) == cluster_of(partition.topic) &&
          other.was_cut)
        advice.set(advice.topic(other.topic), "flush.messages", "1");
    }
  } else if (!advice.empty() && partition.assigned.size() >= 3 && partition.min_isr < 2) {
    require_in_sync(advice, partition, 2);
  }
}

void outlive_brokers(AdviceBuilder& advice, const Postmortem::Partition& partition, int64_t down) {
  using Kind = Target::Kind;
  const int64_t needed = partition.min_isr + down;
  if (down == 0 && needed > std::ssize(partition.assigned) && needed > 3) {
    return advice.lower(advice.topic(partition.topic), "min.insync.replicas", std::ssize(partition.assigned));
  }
  if (down > 0 && aims_at(advice.scenario, {}, {Kind::brokers, Kind::all, Kind::followers})) return;
  if (needed > std::ssize(partition.assigned) && needed <= limits::replicas)
    replicate(advice, partition, std::max<int64_t>(needed, 3));
}

void keep_controllers(AdviceBuilder& advice, std::string_view cluster) {
  using Kind = Target::Kind;
  const ClusterSpec& spec = advice.cluster_spec(cluster);
  if (aims_at(advice.scenario, {}, {Kind::controllers, Kind::all}) || spread_controllers(advice, cluster)) return;
  if (spec.combined)
    return change_cluster(advice, cluster, {"controllers"}, 3, "run 3 controllers apart from the brokers");
  const int32_t count = spec.controllers + 2;
  if (count <= 5) change_cluster(advice, cluster, {"controllers"}, count, fmt::format("run {} controllers", count));
}

void make_disk_room(AdviceBuilder& advice, sim::HostId broker) {
  const Postmortem& run = advice.run;
  const std::string cluster{cluster_of(run.host(broker).name)};
  const auto filled_it = [&](const check::Fault& fault) {
    return fault.host == broker && fault.kind == FaultKind::disk_full;
  };
  if (std::ranges::any_of(run.faults, filled_it)) {
    for (const Postmortem::Partition& partition : run.partitions) {
      if (advice.empty() && !partition.internal && std::ranges::count(partition.replicas, broker) > 0)
        outlive_brokers(advice, partition, 1);
    }
    return advice.otherwise("Watch the free space of each disk.");
  }
  const std::optional<int64_t> size = advice.cluster_spec(cluster).disk_size;
  if (!size) return;
  int64_t wanted = 0;
  for (const ProducerSpec& producer : advice.scenario.producers) wanted += producer.count * (producer.size + 100);
  constexpr int64_t mebibyte = 1 << 20;
  wanted = (2 * std::max(wanted, *size) + mebibyte - 1) / mebibyte * mebibyte;
  advice.explain(
      run.filled_for_want_of_store(broker)
          ? "A disk needs room for all that is written while the object store is away."
          : "retention.bytes limits each replica by itself, and new ones are placed by number, not by size.");
  change_cluster(advice, cluster, {"disk", "size"}, wanted,
                 fmt::format("give each log directory {}", size_text(wanted)));
}

void retain_longer(AdviceBuilder& advice, const Evidence& evidence) {
  using protocol::events::LogStartReason;
  const Postmortem& run = advice.run;
  const Postmortem::Copy copy = run.copy(evidence.copy);
  Configurable& topic = advice.topic(run.partitions[copy.partition].topic);
  if (!copy.removed_for) return;
  if (copy.removed_for == LogStartReason::retention_size) return advice.set(topic, "retention.bytes", "-1");
  if (copy.removed_for == LogStartReason::tiering_off)
    return advice.otherwise(
        "To keep what the object store has, set remote.log.copy.disable and leave tiered storage on.");
  if (copy.removed_for != LogStartReason::retention_time)
    return advice.otherwise("Delete records only once every group has read them.");
  const auto moved_broker = [&](const check::Fault& fault) {
    return fault.kind == FaultKind::clock_skewed && run.host(fault.host).broker >= 0;
  };
  if (copy.removed_after < sim::millis(copy.retention_limit) / 2 && std::ranges::none_of(run.faults, moved_broker)) {
    advice.explain("Retention goes by the records' own timestamps, which must be milliseconds of a true clock.");
    advice.set(topic, "message.timestamp.type", "LogAppendTime");
  }
  if (const sim::Duration age = greatest_age(advice); age > sim::millis(copy.retention_limit))
    advice.raise(topic, "retention.ms", round_millis(2 * (age + advice.scenario.settle)));
}

void outwait_store(AdviceBuilder& advice, check::PartitionId id) {
  constexpr std::string_view setting = "remote.fetch.max.wait.ms";
  // Below a consumer's request.timeout.ms.
  constexpr int64_t longest_ms = 25'000;
  const std::string& topic = advice.run.partitions[id].topic;
  advice.otherwise(
      fmt::format("Raise local.retention.ms of {}, so that its readers do not depend on the object store.", topic));
  const auto is_away = [&](const check::Fault& fault) {
    return without_cluster(advice.run.host(fault.host).name) == protocol::object_store_name &&
           check::takes_down(fault.kind);
  };
  Configurable& brokers = advice.brokers(cluster_of(topic));
  if (advice.run.longest_store_wait(id) == 0s || !brokers.settings.exists(setting) ||
      std::ranges::any_of(advice.run.faults, is_away))
    return;
  advice.explain("A read of the object store that outlasts its fetch is thrown away, and the next fetch starts over.");
  advice.raise(brokers, setting, std::min(longest_ms, round_millis(20 * advice.run.longest_store_wait(id))));
}

void keep_tombstones(AdviceBuilder& advice, const Evidence& evidence) {
  advice.explain("A tombstone must stay until the slowest reader or replica has passed it.");
  advice.raise(advice.topic(advice.run.partitions[evidence.partition].topic), "delete.retention.ms",
               round_millis(2 * (greatest_age(advice) + advice.scenario.settle)));
}

void add_partitions(AdviceBuilder& advice, const std::string& topic, int64_t count) {
  const std::string words = fmt::format("create {} with {} partitions", topic, count);
  reshape_topic(advice, topic, words, "num.partitions", count, [count](TopicSpec& spec) {
    if (spec.partitions || spec.assignment.empty()) spec.partitions = static_cast<int32_t>(count);
    for (size_t next = 0; !spec.assignment.empty() && std::ssize(spec.assignment) < count; ++next)
      spec.assignment.push_back(spec.assignment[next]);
  });
}

}  // namespace klamm::scenarios
