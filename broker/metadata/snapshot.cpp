#include "broker/metadata/snapshot.h"

#include <type_traits>
#include <utility>

#include "protocol/records/batch_builder.h"

namespace klamm::broker {
namespace {

// It has a `save` for each kind of MetadataRecord, so a new kind does not compile until snapshots keep what it says.
class SnapshotWriter {
 public:
  explicit SnapshotWriter(const MetadataImage& image) : image_(image) {}

  template <class... Records>
  sim::Bytes save_all(std::type_identity<std::variant<Records...>> /*kinds*/) {
    (save(std::type_identity<Records>{}), ...);
    return batch_.finish();
  }

 private:
  template <class Record>
  using Every = std::type_identity<Record>;

  // What these removed is not in the image.
  void save(Every<UnregisterBrokerRecord> /*kind*/) {}
  void save(Every<RemoveTopicRecord> /*kind*/) {}

  void save(Every<FeatureLevelRecord> /*kind*/) {
    for (const auto& [name, level] : image_.features()) write(FeatureLevelRecord{name, level});
  }

  void save(Every<SupportedFeaturesRecord> /*kind*/) {
    for (const auto& [node, ranges] : image_.supported_features()) write(SupportedFeaturesRecord{node, ranges});
  }

  void save(Every<BrokerRecord> /*kind*/) {
    for (const auto& [id, broker] : image_.brokers()) write(BrokerRecord{broker});
  }

  void save(Every<TopicRecord> /*kind*/) {
    for (const auto& [name, topic] : image_.topics()) write(TopicRecord{name, topic.id});
  }

  void save(Every<PartitionRecord> /*kind*/) {
    for (const auto& [name, topic] : image_.topics()) {
      for (PartitionIndex index = 0; const PartitionState* partition = topic.partition(index); ++index)
        write(PartitionRecord{topic.id, index, *partition});
    }
  }

  void save(Every<ConfigRecord> /*kind*/) {
    for (const auto& [name, topic] : image_.topics()) write_config(ConfigResource::topic, name, topic.config);
    for (const auto& [name, config] : image_.broker_configs()) write_config(ConfigResource::broker, name, config);
    for (const auto& [name, config] : image_.group_configs()) write_config(ConfigResource::group, name, config);
  }

  void save(Every<ProducerIdsRecord> /*kind*/) { write(ProducerIdsRecord{image_.next_producer_id()}); }

  void save(Every<ScramRecord> /*kind*/) {
    for (const auto& [key, record] : image_.scram_records()) write(record);
  }

  void save(Every<AclRecord> /*kind*/) {
    for (const protocol::Acl& acl : image_.acls()) write(AclRecord{acl});
  }

  void write_config(ConfigResource resource, const std::string& owner, const ConfigMap& config) {
    for (const auto& [name, value] : config) write(ConfigRecord{resource, owner, name, value});
  }

  void write(const MetadataRecord& record) {
    value_.resize(0);
    encode_metadata_record(value_, record);
    batch_.append(0, std::nullopt, sim::as_text(value_.span()));
  }

  const MetadataImage& image_;
  protocol::BatchBuilder batch_{protocol::BatchOptions{}};
  sim::ByteBuffer value_;
};

}  // namespace

sim::Bytes snapshot_of(const MetadataImage& image) {
  return SnapshotWriter{image}.save_all(std::type_identity<MetadataRecord>{});
}

MetadataImage replay_metadata(const sim::Bytes& snapshot, std::span<const raft::Batch> after) {
  MetadataImage image;
  const auto apply = [&](Offset, MetadataRecord record) { image.apply(std::move(record)); };
  for_each_metadata_record(snapshot, apply);
  for (const raft::Batch& batch : after) for_each_metadata_record(batch.bytes, apply);
  return image;
}

}  // namespace klamm::broker
