// The cures that change topics and clusters.
#include <fmt/format.h>

#include <algorithm>

#include "scenarios/advice/cures.h"
#include "scenarios/model/limits.h"
#include "sim/text/figures.h"

namespace klamm::scenarios {
namespace {

using check::PartitionFacts;
using check::Trouble;

const ClusterSpec& cluster_spec(Remedy& remedy, std::string_view cluster) {
  return *remedy.scenario.find_cluster(remedy.brokers(cluster).name);
}

void change_cluster(Remedy& remedy, std::string_view cluster, const Path& keys, int64_t value, std::string words) {
  Path path = remedy.brokers(cluster).path;
  path.insert(path.end(), keys.begin(), keys.end());
  remedy.change(std::move(path), std::to_string(value), std::move(words));
}

// Applies `edit` to the topic wherever it is made. False if only the brokers or a real client make it.
bool reshape_topic(Remedy& remedy, const std::string& name, const std::string& words, const auto& edit) {
  bool found = false;
  if (const TopicSpec* declared = remedy.scenario.find_topic(name)) {
    TopicSpec spec = *declared;
    edit(spec);
    if (spec.partitions != declared->partitions)
      remedy.change({"topics", name, "partitions"}, std::to_string(*spec.partitions));
    if (spec.replicas != declared->replicas)
      remedy.change({"topics", name, "replicas"}, std::to_string(*spec.replicas));
    std::vector<std::string> lists;
    for (const std::vector<int32_t>& ids : spec.assignment) lists.push_back(fmt::format("[{}]", fmt::join(ids, ",")));
    if (spec.assignment != declared->assignment)
      remedy.change({"topics", name, "assignment"}, fmt::format("[{}]", fmt::join(lists, ",")));
    found = true;
  }
  for (std::vector<Step>& steps : remedy.step_lists()) {
    for (Step& step : steps) {
      auto* created = std::get_if<TopicSpec>(&step.arguments);
      if (created == nullptr || created->name != name) continue;
      edit(*created);
      found = true;
    }
  }
  if (found) remedy.describe(words);
  return found;
}

void replicate(Remedy& remedy, const PartitionFacts& partition, int64_t count) {
  if (std::ssize(partition.assigned) >= count) return;
  const Configurable& topic = remedy.topic(partition.topic);
  const std::string_view cluster = cluster_of(topic.name);
  if (cluster_spec(remedy, cluster).brokers < count)
    change_cluster(remedy, cluster, {"brokers"}, count, fmt::format("run {} brokers", count));
  const std::string words = fmt::format("give {} {} replicas", topic.name, count);
  const bool is_stated = reshape_topic(remedy, topic.name, words, [count](TopicSpec& spec) {
    if (spec.replicas || spec.assignment.empty()) spec.replicas = static_cast<int32_t>(count);
    for (std::vector<int32_t>& ids : spec.assignment) {
      for (int32_t id = 1; std::ssize(ids) < count; ++id) {
        if (std::ranges::count(ids, id) == 0) ids.push_back(id);
      }
    }
  });
  if (is_stated) return;
  if (topic.is_real()) return remedy.tell(words);
  remedy.raise(remedy.brokers(cluster),
               partition.internal ? "offsets.topic.replication.factor" : "default.replication.factor", count);
}

bool destroys_data(Trouble trouble) { return trouble == Trouble::wiped || trouble == Trouble::disk_failed; }

void outlive_disks(Remedy& remedy, const PartitionFacts& partition) {
  const int64_t gone = std::max<int64_t>(replicas_hit(remedy, partition, {}, check::never, destroys_data), 1);
  if (aims_at(remedy.scenario, {Verb{"wipe"}}, {Target::Kind::brokers, Target::Kind::all}) || gone > 2) {
    return remedy.otherwise("Only a copy outside the cluster outlives the loss of every replica's disk.");
  }
  replicate(remedy, partition, 2 * gone + 1);
  if (partition.min_isr <= gone)
    remedy.set(remedy.topic(partition.topic), "min.insync.replicas", std::to_string(gone + 1));
  // Without these the last member of the ISR leads again, whatever it has lost.
  upgrade_for(remedy, protocol::Rule::eligible_leader_replicas, cluster_of(remedy.facts.text_of(partition.topic)),
              nullptr);
}

}  // namespace

void keep_acked(Remedy& remedy, const Evidence& evidence) {
  const check::Facts& facts = remedy.facts;
  if (evidence.producer != check::none && facts.producers[evidence.producer].settings.acks != -1)
    remedy.set(remedy.producer(evidence.producer), "acks", "all");
  if (evidence.partition == check::none) return;
  const PartitionFacts& partition = facts.partitions[evidence.partition];
  Configurable& topic = remedy.topic(partition.topic);
  const auto any_term = [&](const auto& holds) { return std::ranges::any_of(partition.terms, holds); };
  const bool was_unclean =
      any_term([](const check::Term& term) { return term.election == protocol::events::Election::unclean; });
  const bool led_damaged = any_term([](const check::Term& term) { return term.damage != check::none; });
  if (was_unclean) remedy.set(topic, "unclean.leader.election.enable", "false");
  if ((was_unclean || led_damaged) && replicas_hit(remedy, partition, {}, check::never, destroys_data) > 0)
    return outlive_disks(remedy, partition);
  const auto cuts_power = [](Trouble trouble) { return trouble == Trouble::powered_off; };
  // One broker's loss of power is no reason to flush, unless it then led with less than it had.
  if (replicas_hit(remedy, partition, {}, check::never, cuts_power) > (led_damaged ? 0 : 1)) {
    remedy.set(topic, "flush.messages", "1");
    const bool in_transactions = evidence.producer != check::none && facts.producers[evidence.producer].transactional();
    for (const PartitionFacts& other : facts.partitions) {
      if ((in_transactions || !other.internal) && other.cluster == partition.cluster &&
          std::ranges::any_of(other.terms, &check::Term::cuts))
        remedy.set(remedy.topic(other.topic), "flush.messages", "1");
    }
  } else if (!remedy.empty() && partition.assigned.size() >= 3 && partition.min_isr < 2) {
    remedy.set(topic, "min.insync.replicas", "2");
  }
}

void outlive_brokers(Remedy& remedy, const PartitionFacts& partition, int64_t down) {
  using Kind = Target::Kind;
  const int64_t needed = partition.min_isr + down;
  if (down == 0 && needed > std::ssize(partition.assigned) && needed > 3) {
    return remedy.lower(remedy.topic(partition.topic), "min.insync.replicas", std::ssize(partition.assigned));
  }
  if (down > 0 && aims_at(remedy.scenario, {}, {Kind::brokers, Kind::all, Kind::followers})) return;
  if (needed > std::ssize(partition.assigned) && needed <= limits::replicas)
    replicate(remedy, partition, std::max<int64_t>(needed, 3));
}

void keep_controllers(Remedy& remedy, std::string_view cluster) {
  using Kind = Target::Kind;
  const ClusterSpec& spec = cluster_spec(remedy, cluster);
  if (aims_at(remedy.scenario, {}, {Kind::controllers, Kind::all})) return;
  if (spec.combined)
    return change_cluster(remedy, cluster, {"controllers"}, 3, "run 3 controllers apart from the brokers");
  const int32_t count = spec.controllers + 2;
  if (count <= 5) change_cluster(remedy, cluster, {"controllers"}, count, fmt::format("run {} controllers", count));
}

void make_disk_room(Remedy& remedy, const Evidence& evidence) {
  const check::Facts& facts = remedy.facts;
  const sim::HostId host = evidence.full_disk != nullptr ? evidence.full_disk->host : evidence.host;
  const std::string_view cluster = cluster_of(facts.text_of(facts.hosts[host].name));
  const auto filled_it = [&](const check::Fault& fault) {
    return fault.host == host && fault.trouble == Trouble::disk_full;
  };
  if (std::ranges::any_of(facts.faults, filled_it)) {
    for (const PartitionFacts& partition : facts.partitions) {
      if (remedy.empty() && !partition.internal && partition.replica_on(host) != nullptr)
        outlive_brokers(remedy, partition, 1);
    }
    return remedy.otherwise("Watch the free space of each disk.");
  }
  const std::optional<int64_t> size = cluster_spec(remedy, cluster).disk_size;
  if (!size) return;
  int64_t wanted = 0;
  for (const ProducerSpec& producer : remedy.scenario.producers) wanted += producer.count * (producer.size + 100);
  constexpr int64_t mebibyte = 1 << 20;
  wanted = (2 * std::max(wanted, *size) + mebibyte - 1) / mebibyte * mebibyte;
  remedy.explain("retention.bytes limits each replica by itself, and new ones are placed by number, not by size.");
  change_cluster(remedy, cluster, {"disk", "size"}, wanted,
                 fmt::format("give each log directory {}", size_text(wanted)));
}

void retain_longer(Remedy& remedy, const Evidence& evidence) {
  using protocol::events::LogStartReason;
  const check::Facts& facts = remedy.facts;
  const check::Copy copy = facts.copies[evidence.copy];
  const PartitionFacts& partition = facts.partitions[copy.partition];
  const check::Removal* removal = partition.removal_of(copy.offset);
  Configurable& topic = remedy.topic(partition.topic);
  if (removal == nullptr) return;
  if (removal->reason == LogStartReason::retention_size) return remedy.set(topic, "retention.bytes", "-1");
  if (removal->reason != LogStartReason::retention_time)
    return remedy.otherwise("Delete records only once every group has read them.");
  const auto moved_broker = [&](const check::Fault& fault) {
    return fault.trouble == Trouble::clock_skewed && facts.hosts[fault.host].broker >= 0;
  };
  if (removal->at - copy.at < sim::millis(removal->limit) / 2 && std::ranges::none_of(facts.faults, moved_broker)) {
    remedy.explain("Retention goes by the records' own timestamps, which must be milliseconds of a true clock.");
    remedy.set(topic, "message.timestamp.type", "LogAppendTime");
  }
  if (const sim::Duration age = greatest_age(remedy); age > sim::millis(removal->limit))
    remedy.raise(topic, "retention.ms", round_millis(2 * (age + remedy.scenario.settle)));
}

void keep_tombstones(Remedy& remedy, const Evidence& evidence) {
  remedy.explain("A tombstone must stay until the slowest reader or replica has passed it.");
  remedy.raise(remedy.topic(remedy.facts.partitions[evidence.partition].topic), "delete.retention.ms",
               round_millis(2 * (greatest_age(remedy) + remedy.scenario.settle)));
}

void add_partitions(Remedy& remedy, sim::Name topic, int64_t count) {
  const Configurable& subject = remedy.topic(topic);
  const std::string words = fmt::format("create {} with {} partitions", subject.name, count);
  const bool is_stated = reshape_topic(remedy, subject.name, words, [count](TopicSpec& spec) {
    if (spec.partitions || spec.assignment.empty()) spec.partitions = static_cast<int32_t>(count);
    for (size_t next = 0; !spec.assignment.empty() && std::ssize(spec.assignment) < count; ++next)
      spec.assignment.push_back(spec.assignment[next]);
  });
  if (is_stated) return;
  if (subject.is_real()) return remedy.tell(words);
  remedy.raise(remedy.brokers(cluster_of(subject.name)), "num.partitions", count);
}

}  // namespace klamm::scenarios
