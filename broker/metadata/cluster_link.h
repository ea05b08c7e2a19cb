// A broker's tie to the controllers: it registers, heartbeats, follows the metadata log and asks for things.
//
//   link.on_change([&](const MetadataImage& image, const MetadataDelta& delta) { ... });
//   if (link.join(online_directories, previous_epoch)) { serve until asked to stop }
//   link.leave();
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "broker/metadata/image.h"
#include "broker/node.h"

namespace klamm::broker {

class BrokerLifecycle;
class ControllerLocator;
class DirectoryReporter;
class MetadataFollower;
class ProducerIdPool;
class TopicCreator;

class ClusterLink {
 public:
  // Listeners run on one fiber, in the order they were added, and may block: the image stands still until all have
  // returned. The first call comes once the image holds this process's own registration.
  using Listener = std::function<void(const MetadataImage&, const MetadataDelta&)>;

  ClusterLink(sim::Host& host, const NodeConfig& config);
  ~ClusterLink();

  void on_change(Listener listener);

  // Registers, catches up with the metadata log (the listeners' first call) and waits to be unfenced. Returns false
  // if the host is asked to stop first. Listen for clients and followers before calling it or right after.
  // `online_directories` are directory_id()s. `previous_epoch` is the broker epoch that the last clean shutdown saved,
  // or no_broker_epoch after a crash or on an empty disk (KIP-966).
  bool join(std::vector<Uuid> online_directories, BrokerEpoch previous_epoch);
  // Controlled shutdown: returns once the controller has moved this broker's leaderships, or has been given up on.
  // No listener is called after it.
  void leave();

  // Not to be acted on before the listeners' first call.
  const MetadataImage& image() const { return image_; }
  // Of the last record in the image.
  Offset image_offset() const;
  BrokerEpoch broker_epoch() const;
  // Of the last record that the listeners have been told of.
  Offset metadata_offset() const;
  // The settings of this broker's file with its dynamic ones on top; current by the time listeners are called.
  const protocol::Settings& settings() const { return settings_; }

  // Asks in the background for a topic with the broker's defaults; the internal topics get their own settings.
  // Returns at once. Asking again while a request is out does nothing.
  void create_topic(const std::string& name);
  // None while a new block of ids is on its way: answer COORDINATOR_LOAD_IN_PROGRESS. May wait briefly for it.
  std::optional<protocol::ProducerId> next_producer_id();

  // KIP-858. Tell of a replica's directory whenever it differs from PartitionState::directory_of. Both return at once.
  void assign_to_directory(const Uuid& topic_id, PartitionIndex partition, const Uuid& directory);
  void report_failed_directory(const Uuid& directory);

  // For ControllerChannel.
  ControllerLocator& locator() { return *locator_; }

 private:
  void publish(const MetadataDelta& delta);

  sim::Host& host_;
  const NodeConfig& config_;
  protocol::Settings settings_;
  MetadataImage image_;
  std::vector<Listener> listeners_;
  std::unique_ptr<ControllerLocator> locator_;
  std::unique_ptr<MetadataFollower> follower_;
  std::unique_ptr<BrokerLifecycle> lifecycle_;
  std::unique_ptr<TopicCreator> topic_creator_;
  std::unique_ptr<ProducerIdPool> producer_ids_;
  std::unique_ptr<DirectoryReporter> directories_;
};

}  // namespace klamm::broker
