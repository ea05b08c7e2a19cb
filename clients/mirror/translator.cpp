#include "clients/mirror/translator.h"

#include <algorithm>

#include "clients/common/cluster_metadata.h"
#include "protocol/events/application.h"

namespace klamm::clients {
namespace {

using protocol::TopicPartition;

// The default of groups.exclude.
bool is_excluded(std::string_view group) {
  return group.starts_with("console-consumer-") || group.starts_with("connect-") || group.starts_with("__");
}

template <class Value>
std::vector<TopicPartition> partitions_in(const std::map<TopicPartition, Value>& map) {
  std::vector<TopicPartition> partitions;
  partitions.reserve(map.size());
  for (const auto& [partition, value] : map) partitions.push_back(partition);
  return partitions;
}

}  // namespace

Admin admin_of(sim::Host& host, const ClientConfig& config) {
  const ClusterMetadata cluster{host, config, {}};
  std::vector<sim::Address> bootstrap;
  for (const Node& node : cluster.nodes()) bootstrap.push_back(node.address);
  return {host, std::move(bootstrap), &config.rules};
}

Translator::Translator(sim::Host& host, const MirrorConfig& config, TranslationStore& store)
    : host_(host), config_(config), intervals_(*config.translation), store_(store), groups_(config.known_groups) {
  std::erase_if(groups_, is_excluded);
  tasks_.push_back(every(intervals_.flush_interval, [this] { flush_syncs(); }));
  tasks_.push_back(every(intervals_.sync_interval, [this] { for_each_group(&Translator::commit_checkpoints); }));
  tasks_.push_back(every(intervals_.checkpoint_interval, [this] { for_each_group(&Translator::make_checkpoints); }));
  tasks_.push_back(host.spawn([this] {
    for (;; host_.sleep(intervals_.refresh_interval, sim::TimerKind::beat)) find_groups();
  }));
}

sim::Task Translator::every(sim::Duration interval, std::function<void()> work) {
  return host_.spawn([this, interval, work = std::move(work)] {
    for (sim::Duration spent{};;) {
      host_.sleep(interval - spent % interval, sim::TimerKind::beat);
      const sim::PulseInstant start = host_.pulse_now();
      work();
      spent = host_.pulse_now() - start;
    }
  });
}

void Translator::note_copy(const TopicPartition& partition, OffsetSync copy) {
  if (pickers_[partition].is_due(copy, intervals_.max_lag)) add_sync(partition, copy);
}

void Translator::add_sync(const TopicPartition& partition, OffsetSync sync) {
  if (const auto [entry, is_first] = store_.syncs.try_emplace(partition, sync); !is_first) entry->second.add(sync);
  host_.note_change();
}

void Translator::flush_syncs() {
  for (auto& [partition, picker] : pickers_) {
    if (const std::optional<OffsetSync> held = picker.take_held()) add_sync(partition, *held);
  }
}

void Translator::find_groups() {
  try {
    for (std::string& group : admin_of(host_, config_.source).list_groups()) {
      if (!is_excluded(group) && !config_.groups_of_mirrors.contains(group)) groups_.insert(std::move(group));
    }
  } catch (const ClientError& error) {
    host_.log(sim::LogLevel::warn, "the groups cannot be listed: {}", error.what());
  }
}

void Translator::for_each_group(void (Translator::*work)(const std::string&)) {
  for (const std::string& group : groups_) {
    try {
      (this->*work)(group);
    } catch (const ClientError& error) {
      host_.log(sim::LogLevel::warn, "the offsets of {} are not carried over: {}", group, error.what());
    }
  }
}

void Translator::make_checkpoints(const std::string& group) {
  if (store_.syncs.empty()) return;
  for (const auto& [partition, upstream] :
       admin_of(host_, config_.source).group_offsets(group, partitions_in(store_.syncs))) {
    const std::optional<protocol::Offset> downstream = store_.syncs.at(partition).translate(upstream);
    if (!downstream) continue;
    TranslationStore::Checkpoints& checkpoints = store_.checkpoints[group];
    // A checkpoint goes back only if the group has.
    const auto last = checkpoints.find(partition);
    if (last != checkpoints.end() && upstream >= last->second.upstream && *downstream <= last->second.downstream)
      continue;
    checkpoints.insert_or_assign(partition, TranslationStore::Checkpoint{upstream, *downstream, host_.now()});
    host_.note_change();
  }
}

// The coordinator refuses the commit while the group has members in the target.
void Translator::commit_checkpoints(const std::string& group) {
  TranslationStore::Checkpoints checkpoints = store_.checkpoints[group];
  if (checkpoints.empty()) return;
  Admin admin = admin_of(host_, config_.target);
  for (const auto& [partition, committed] : admin.group_offsets(group, partitions_in(checkpoints))) {
    if (committed >= checkpoints.at(partition).downstream) checkpoints.erase(partition);
  }
  if (checkpoints.empty()) return;
  GroupOffsets offsets;
  for (const auto& [partition, checkpoint] : checkpoints) offsets.emplace(partition, checkpoint.downstream);
  admin.set_group_offsets(group, offsets);
  const std::string& cluster = config_.target.cluster_id;
  for (const auto& [partition, checkpoint] : checkpoints) {
    host_.emit(protocol::events::OffsetTranslated{
        host_.intern(protocol::events::scoped_name(cluster, group)),
        host_.intern(protocol::events::partition_name(cluster, partition.topic, partition.partition.value())),
        checkpoint.upstream, checkpoint.downstream, (host_.now() - checkpoint.at).count()});
  }
}

}  // namespace klamm::clients
