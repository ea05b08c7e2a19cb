// The cluster's metadata at one offset of the metadata log. Brokers and controllers each build their own.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "broker/metadata/records.h"
#include "protocol/settings/settings.h"

namespace klamm::broker {

inline constexpr std::string_view offsets_topic = "__consumer_offsets";
inline constexpr std::string_view transaction_state_topic = "__transaction_state";
inline constexpr std::string_view share_state_topic = "__share_group_state";

inline bool is_internal_topic(std::string_view name) {
  return name == offsets_topic || name == transaction_state_topic || name == share_state_topic;
}

bool is_valid_topic_name(std::string_view name);

// Dynamic settings by Kafka's names.
using ConfigMap = std::map<std::string, std::string, std::less<>>;

struct TopicImage {
  std::string name;
  Uuid id;
  std::vector<PartitionState> partitions;  // by index
  ConfigMap config;                        // only what was set on the topic itself

  const PartitionState* partition(PartitionIndex index) const {
    return index >= 0 && static_cast<size_t>(index) < partitions.size() ? &partitions[index] : nullptr;
  }
};

// What a run of records changed. Each thing is named once; the image holds its new state.
struct MetadataDelta {
  struct ChangedTopic {
    const TopicImage* topic = nullptr;
    std::vector<PartitionIndex> partitions;  // new or changed, ascending
    bool config_changed = false;
  };
  struct DeletedTopic {
    std::string name;
    Uuid id;
    int32_t partition_count = 0;
  };

  // The first delta of a process names everything. Whatever is on disk and not in the image is then a stray.
  bool is_first = false;
  std::vector<DeletedTopic> deleted_topics;  // handle these first: a changed topic may reuse a name
  std::vector<ChangedTopic> topics;
  bool brokers_changed = false;
  bool broker_config_changed = false;  // any topic's effective settings may have changed
  bool features_changed = false;

  bool empty() const {
    return deleted_topics.empty() && topics.empty() && !brokers_changed && !broker_config_changed && !features_changed;
  }
};

// Pointers into an image are good until its next record, so look again after anything that blocks.
class MetadataImage {
 public:
  using Topics = std::map<std::string, TopicImage, std::less<>>;
  using Brokers = std::map<NodeId, BrokerRegistration>;
  using ScramRecords = std::map<std::pair<std::string, protocol::Scram>, ScramRecord>;
  using ConfigsByName = std::map<std::string, ConfigMap, std::less<>>;

  MetadataImage() = default;
  MetadataImage(const MetadataImage&) = delete;
  MetadataImage& operator=(const MetadataImage&) = delete;
  MetadataImage(MetadataImage&&) = default;
  MetadataImage& operator=(MetadataImage&&) = default;
  ~MetadataImage() = default;

  // Notes what changed in `delta`, if there is one.
  void apply(MetadataRecord record, MetadataDelta* delta = nullptr);
  // A delta from nothing to this image.
  MetadataDelta everything() const;
  // Becomes `later`, as from a snapshot. `delta` goes on naming what it did, and names what differs too.
  void replace_with(MetadataImage later, MetadataDelta& delta);

  const protocol::FeatureLevels& features() const { return features_; }
  // By node; see SupportedFeaturesRecord.
  const std::map<NodeId, protocol::FeatureRanges>& supported_features() const { return supported_features_; }

  const Topics& topics() const { return topics_; }
  const TopicImage* topic(std::string_view name) const;
  const TopicImage* topic(const Uuid& id) const;
  const PartitionState* partition(std::string_view topic_name, PartitionIndex index) const;

  // Every registration, fenced or not.
  const Brokers& brokers() const { return brokers_; }
  const BrokerRegistration* broker(NodeId id) const;
  // Null unless the broker is unfenced: these are the ones that clients are told about.
  const BrokerRegistration* alive_broker(NodeId id) const;
  bool is_active(NodeId id) const;
  // Those on a fenced broker or a failed disk.
  Replicas offline_replicas(const PartitionState& partition) const;

  // The dynamic settings that hold on a broker: its own over the default of all brokers.
  ConfigMap broker_config(NodeId id) const;
  // Those set on one resource: a broker's id in decimal, or empty for the default of all brokers.
  const ConfigMap* broker_resource_config(std::string_view resource_name) const;
  const ConfigsByName& broker_configs() const { return broker_configs_; }

  const std::set<protocol::Acl>& acls() const { return acls_; }
  // The last for each user and mechanism. A removal stays, as it hides what the cluster was set up with.
  const ScramRecords& scram_records() const { return scram_records_; }

  // Of each group that has settings of its own. It need not exist.
  const ConfigsByName& group_configs() const { return group_configs_; }
  // What holds for a group: its own settings over those of the broker's file.
  protocol::Settings group_settings(std::string_view group_id, const protocol::Settings& broker) const;

  protocol::ProducerId next_producer_id() const { return next_producer_id_; }

 private:
  void replay(FeatureLevelRecord& record, MetadataDelta* delta);
  void replay(SupportedFeaturesRecord& record, MetadataDelta* delta);
  void replay(BrokerRecord& record, MetadataDelta* delta);
  void replay(UnregisterBrokerRecord& record, MetadataDelta* delta);
  void replay(TopicRecord& record, MetadataDelta* delta);
  void replay(RemoveTopicRecord& record, MetadataDelta* delta);
  void replay(PartitionRecord& record, MetadataDelta* delta);
  void replay(AclRecord& record, MetadataDelta* delta);
  void replay(ScramRecord& record, MetadataDelta* delta);
  void replay(ConfigRecord& record, MetadataDelta* delta);
  void replay(ProducerIdsRecord& record, MetadataDelta* delta);

  protocol::FeatureLevels features_;
  std::map<NodeId, protocol::FeatureRanges> supported_features_;
  Topics topics_;
  std::map<Uuid, TopicImage*> topics_by_id_;
  Brokers brokers_;
  ScramRecords scram_records_;
  std::set<protocol::Acl> acls_;
  ConfigsByName broker_configs_;
  ConfigsByName group_configs_;
  protocol::ProducerId next_producer_id_ = 0;
};

}  // namespace klamm::broker
