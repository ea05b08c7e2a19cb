#include "broker/metadata/cluster_link.h"

#include "broker/metadata/broker_lifecycle.h"
#include "broker/metadata/directory_reporter.h"
#include "broker/metadata/producer_id_pool.h"
#include "broker/metadata/topic_creator.h"

namespace klamm::broker {

ClusterLink::ClusterLink(sim::Host& host, const NodeConfig& config)
    : host_(host),
      config_(config),
      settings_(config.settings),
      locator_(std::make_unique<ControllerLocator>(host, config)),
      follower_(std::make_unique<MetadataFollower>(host, *locator_, image_,
                                                   [this](const MetadataDelta& delta) { publish(delta); })),
      lifecycle_(std::make_unique<BrokerLifecycle>(host, *locator_, *follower_)),
      topic_creator_(std::make_unique<TopicCreator>(host, config, *this)),
      producer_ids_(std::make_unique<ProducerIdPool>(host, config, *this)),
      directories_(std::make_unique<DirectoryReporter>(host, config, *this)) {}

ClusterLink::~ClusterLink() = default;

void ClusterLink::on_change(Listener listener) { listeners_.push_back(std::move(listener)); }

void ClusterLink::publish(const MetadataDelta& delta) try {
  if (delta.broker_config_changed) {
    settings_ = config_.settings;
    for (const auto& [name, value] : image_.broker_config(config_.node_id)) settings_.set(name, value);
  }
  for (const Listener& listener : listeners_) listener(image_, delta);
} catch (const protocol::BadSetting& bad) {
  // It was stored under another release.
  host_.exit(refusal_of_setting(config_.rules.release(), bad));
}

bool ClusterLink::join(std::vector<Uuid> online_directories, BrokerEpoch previous_epoch) {
  return lifecycle_->join(std::move(online_directories), previous_epoch);
}

void ClusterLink::leave() {
  lifecycle_->leave();
  follower_->stop();
}

Offset ClusterLink::image_offset() const { return follower_->applied_offset(); }

// The log can bring the registration before the controller's answer does.
BrokerEpoch ClusterLink::broker_epoch() const { return std::max(lifecycle_->epoch(), follower_->broker_epoch()); }

Offset ClusterLink::metadata_offset() const { return follower_->published_offset(); }

void ClusterLink::create_topic(const std::string& name) { topic_creator_->request(name); }

std::optional<protocol::ProducerId> ClusterLink::next_producer_id() { return producer_ids_->next(); }

void ClusterLink::assign_to_directory(const Uuid& topic_id, PartitionIndex partition, const Uuid& directory) {
  directories_->assign(topic_id, partition, directory);
}

void ClusterLink::report_failed_directory(const Uuid& directory) { lifecycle_->report_failed_directory(directory); }

}  // namespace klamm::broker
