#include "broker/replication/replica_manager.h"

#include <algorithm>
#include <mutex>

#include "broker/log/log_manager.h"
#include "broker/metadata/cluster_link.h"
#include "broker/replication/alter_partition_manager.h"
#include "broker/replication/delayed_produce.h"
#include "broker/replication/directory_mover.h"
#include "broker/replication/partition.h"
#include "broker/replication/replica_fetcher.h"

namespace klamm::broker {
namespace {

using protocol::Rule;
using Role = Partition::Role;

sim::Duration isr_check_period(const ReplicationConfig& config) {
  return std::max<sim::Duration>(config.max_lag / 2, 1ms);
}

}  // namespace

ReplicaManager::ReplicaManager(Broker& broker)
    : broker_(broker),
      config_(broker.config.settings),
      changing_roles_(broker.host),
      isr_check_(broker.host, sim::TimerKind::beat, [this] { check_isrs(); }),
      isr_changes_(std::make_unique<AlterPartitionManager>(broker)),
      mover_(std::make_unique<DirectoryMover>(broker, config_, [this](Partition& moved) { report_directory(moved); })) {
  isr_check_.arm(isr_check_period(config_));
  broker.cluster->on_change([this](const MetadataImage& image, const MetadataDelta& delta) { apply(image, delta); });
  broker.logs->on_directory_failure([this](LogDirectory& directory) {
    directory_failures_.push_back(broker_.host.spawn([this, &directory] { take_offline(directory); }));
  });
  broker.logs->on_retention([this](Log& log) {
    if (Partition* moved = partition(log.partition().topic, log.partition().partition)) moved->on_log_start_moved();
  });
}

// The logs outlive this, to be shut down cleanly.
ReplicaManager::~ReplicaManager() {
  broker_.logs->on_directory_failure([](LogDirectory&) {});
  broker_.logs->on_retention([](Log&) {});
}

void ReplicaManager::listen(std::string_view topic, TopicListener& listener) { listeners_.emplace(topic, &listener); }

LeaderAppend ReplicaManager::append(std::string_view topic, PartitionIndex partition, const sim::Bytes& batch,
                                    VerificationGuard guard) {
  const auto [led, error] = find_led(topic, partition);
  if (!led) return {.error = error};
  return led->append(batch.span(), {.origin = AppendOrigin::coordinator, .guard = guard}, true);
}

ErrorCode ReplicaManager::await_replication(const LeaderAppend& append, sim::Duration timeout) {
  ErrorCode outcome = ErrorCode::none;
  DelayedProduce delayed{broker_.host, 1};
  delayed.add(append, outcome);
  delayed.wait(timeout);
  return outcome;
}

Log* ReplicaManager::leader_log(std::string_view topic, PartitionIndex partition) const {
  const Partition* led = find_led(topic, partition).first;
  return led ? led->log() : nullptr;
}

std::pair<Partition*, ErrorCode> ReplicaManager::find_led(std::string_view topic, PartitionIndex index,
                                                          LeaderEpoch epoch) const {
  const KnownTopic* known = this->topic(topic);
  if (!known) return {nullptr, ErrorCode::unknown_topic_or_partition};
  Partition* found = known->partition(index);
  const ErrorCode error = found ? found->check_leader(epoch) : known->error_for(index);
  return {error == ErrorCode::none ? found : nullptr, error};
}

const KnownTopic* ReplicaManager::topic(std::string_view name) const {
  const auto found = topics_by_name_.find(name);
  return found == topics_by_name_.end() ? nullptr : found->second;
}

const KnownTopic* ReplicaManager::topic(const Uuid& id) const {
  const auto found = topics_by_id_.find(id);
  return found == topics_by_id_.end() ? nullptr : found->second;
}

Partition* ReplicaManager::partition(std::string_view topic, PartitionIndex index) const {
  const KnownTopic* found = this->topic(topic);
  return found ? found->partition(index) : nullptr;
}

void ReplicaManager::apply(const MetadataImage& image, const MetadataDelta& delta) {
  const std::lock_guard lock{changing_roles_};
  for (const MetadataDelta::DeletedTopic& deleted : delta.deleted_topics) delete_topic(deleted.id);
  if (delta.is_first || delta.broker_config_changed) {
    topic_defaults_ = protocol::Settings::topic_defaults(broker_.cluster->settings());
    for (const auto& [id, topic] : topics_by_id_) configure(*topic, *image.topic(id));
  }
  for (const MetadataDelta::ChangedTopic& changed : delta.topics) {
    const bool is_new = !topics_by_id_.contains(changed.topic->id);
    KnownTopic& topic = learn_topic(*changed.topic);
    if (is_new || changed.config_changed) configure(topic, *changed.topic);
    for (const PartitionIndex index : changed.partitions) {
      const PartitionState& state = changed.topic->partitions[index];
      Partition* partition = topic.partition(index);
      if (!partition && contains(state.replicas, broker_.id())) {
        topic.hosted[index] = std::make_unique<Partition>(broker_, config_, *isr_changes_, topic, index);
        partition = topic.partition(index);
      }
      if (partition) apply(*partition, state);
    }
  }
  if (delta.is_first) broker_.logs->remove_strays();
  for (const auto& [key, fetcher] : fetchers_) {
    fetcher->disconnect_if_unused();
    const BrokerRegistration* leader = delta.brokers_changed ? image.broker(key.first) : nullptr;
    if (leader) fetcher->turn_to(*leader);
  }
}

KnownTopic& ReplicaManager::learn_topic(const TopicImage& image) {
  KnownTopic*& topic = topics_by_id_[image.id];
  if (!topic) {
    topic = topics_.emplace_back(std::make_unique<KnownTopic>(KnownTopic{image.name, image.id})).get();
    topics_by_name_[topic->name] = topic;
    if (const auto listener = listeners_.find(image.name); listener != listeners_.end())
      topic->listener = listener->second;
  }
  topic->partition_count = static_cast<int32_t>(image.partitions.size());
  return *topic;
}

void ReplicaManager::configure(KnownTopic& topic, const TopicImage& image) {
  protocol::Settings settings = topic_defaults_;
  for (const auto& [name, value] : image.config) settings.set(name, value);
  topic.config = LogConfig::from(settings);
  for (const auto& [index, partition] : topic.hosted) partition->apply_topic_config();
}

void ReplicaManager::delete_topic(const Uuid& id) {
  const auto found = topics_by_id_.find(id);
  if (found == topics_by_id_.end()) return;
  KnownTopic& topic = *found->second;

  for (const auto& [index, partition] : topic.hosted) {
    remove_replica(*partition);
    partition->release(Role::deleted);
  }
  topics_by_name_.erase(topic.name);
  topics_by_id_.erase(found);
}

void ReplicaManager::apply(Partition& partition, const PartitionState& state) {
  if (!contains(state.replicas, broker_.id())) return remove_replica(partition);
  if (!open_log(partition, state)) return;
  if (state.leader == broker_.id()) {
    stop_fetching(partition);
    partition.make_leader(state);
  } else {
    follow(partition, state);
  }
  report_directory(partition);
}

// Returns whether the partition has a log.
bool ReplicaManager::open_log(Partition& partition, const PartitionState& state) {
  if (partition.role() != Role::none) return partition.log() != nullptr;
  // A replica that may lie in a failed directory must not start again from nothing in another (KIP-858).
  const Uuid assigned = state.directory_of(broker_.id());
  const std::vector<Uuid> online = assigned.is_zero() ? std::vector<Uuid>{} : online_directories();
  const bool may_create = assigned.is_zero() || std::find(online.begin(), online.end(), assigned) != online.end();
  const KnownTopic& topic = partition.topic();
  Log* log = broker_.logs->open({topic.name, partition.index()}, topic.id, topic.config, may_create);
  if (!log || !log->is_online()) {
    partition.release(Role::offline);
    return false;
  }
  partition.set_log(*log);
  if (broker_.logs->future_of(*log)) mover_->add(partition);
  return true;
}

void ReplicaManager::remove_replica(Partition& partition) {
  stop_fetching(partition);
  Log* log = partition.log();
  partition.release(Role::none);
  if (log) broker_.logs->remove(*log);
}

void ReplicaManager::follow(Partition& partition, const PartitionState& state) {
  const bool fences = broker_.has(Rule::fetch_fenced_by_leader_epoch);
  const bool was_following = partition.role() == Role::follower;
  const bool leaves = shutting_down_ && !contains(state.isr, broker_.id());
  // Before KIP-320 a new epoch under the same leader meant nothing to a follower (KAFKA-6880).
  const bool is_news = state.leader != partition.leader() || (fences && state.leader_epoch != partition.leader_epoch());
  if (was_following && !is_news && !leaves) return partition.make_follower(state);

  const bool checks_divergence = fences || !was_following || state.leader != partition.last_leader();
  stop_fetching(partition);
  partition.make_follower(state);
  const BrokerRegistration* leader = broker_.cluster->image().broker(state.leader);
  if (!leader || leaves) return;
  std::unique_ptr<ReplicaFetcher>& fetcher = fetchers_[fetcher_key(partition)];
  if (!fetcher) fetcher = std::make_unique<ReplicaFetcher>(broker_, config_, *leader);
  fetcher->add(partition, checks_divergence);
}

std::pair<NodeId, uint64_t> ReplicaManager::fetcher_key(const Partition& partition) const {
  return {partition.leader(), (partition.topic().id.low + partition.index()) % config_.fetchers_per_leader};
}

void ReplicaManager::stop_fetching(const Partition& partition) {
  if (partition.role() != Role::follower) return;
  const auto found = fetchers_.find(fetcher_key(partition));
  if (found != fetchers_.end()) found->second->remove(partition);
}

void ReplicaManager::check_isrs() {
  isr_check_.arm(isr_check_period(config_));
  bool unsettled = false;
  for (const auto& [id, topic] : topics_by_id_) {
    for (const auto& [index, partition] : topic->hosted) {
      if (partition->is_leader() && partition->shrink_isr_if_lagging()) unsettled = true;
    }
  }
  // `skip` must not stop the clock of a follower whose time is running out.
  if (unsettled) broker_.host.note_change();
}

ErrorCode ReplicaManager::move_to_directory(const protocol::TopicPartition& partition, std::string_view path) {
  LogDirectory* destination = broker_.logs->find_directory(path);
  if (!destination) return ErrorCode::log_dir_not_found;
  Partition* found = this->partition(partition.topic, partition.partition);
  if (!destination->is_online() || (found && found->role() == Role::offline)) return ErrorCode::kafka_storage_error;
  if (!found || !found->log()) {
    broker_.logs->prefer_directory(partition, *destination);
    const bool exists = broker_.cluster->image().partition(partition.topic, partition.partition) != nullptr;
    return exists ? ErrorCode::replica_not_available : ErrorCode::unknown_topic_or_partition;
  }

  Log& log = *found->log();
  const Log* future = broker_.logs->future_of(log);
  if (future && &future->directory() == destination) return ErrorCode::none;
  if (future) broker_.logs->remove_future(log);
  if (&log.directory() == destination) return ErrorCode::none;
  if (!broker_.logs->create_future(log, *destination).is_online()) return ErrorCode::kafka_storage_error;
  mover_->add(*found);
  return ErrorCode::none;
}

Uuid ReplicaManager::id_of(const LogDirectory& directory) const {
  const auto& directories = broker_.logs->directories();
  return directory_id(broker_.id(),
                      std::find(directories.begin(), directories.end(), &directory) - directories.begin());
}

std::vector<Uuid> ReplicaManager::online_directories() const {
  std::vector<Uuid> online;
  for (const LogDirectory* directory : broker_.logs->directories()) {
    if (directory->is_online()) online.push_back(id_of(*directory));
  }
  return online;
}

void ReplicaManager::report_directory(const Partition& partition) {
  // A lone directory fails together with its broker, so the controller need not know what it holds.
  if (broker_.logs->directories().size() == 1 || !partition.log()) return;
  const PartitionState* state = broker_.cluster->image().partition(partition.topic().name, partition.index());
  const Uuid directory = id_of(partition.log()->directory());
  if (state && state->directory_of(broker_.id()) != directory) {
    broker_.cluster->assign_to_directory(partition.topic().id, partition.index(), directory);
  }
}

void ReplicaManager::take_offline(const LogDirectory& directory) {
  const std::lock_guard lock{changing_roles_};
  for (const auto& [id, topic] : topics_by_id_) {
    for (const auto& [index, partition] : topic->hosted) {
      if (!partition->log() || &partition->log()->directory() != &directory) continue;
      stop_fetching(*partition);
      partition->release(Role::offline);
    }
  }
  broker_.cluster->report_failed_directory(id_of(directory));
}

}  // namespace klamm::broker
