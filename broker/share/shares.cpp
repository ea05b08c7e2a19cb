#include "broker/share/shares.h"

#include "broker/groups/group_coordinator.h"
#include "broker/groups/share/share_group.h"
#include "broker/metadata/cluster_link.h"

namespace klamm::broker {

Shares::Shares(Broker& broker)
    : coordinator(broker), persister(broker, coordinator.topic()), leader(broker, persister) {
  broker.cluster->on_change([this, &broker](const MetadataImage& /*image*/, const MetadataDelta& delta) {
    if (!broker.has(protocol::Rule::share_groups)) leader.forget_all();
    for (const MetadataDelta::DeletedTopic& topic : delta.deleted_topics) {
      coordinator.forget_topic(topic.id);
      for (const auto& [group_id, group] : broker.groups->groups()) {
        if (auto* share_group = group->as<ShareGroup>()) share_group->forget_topic(topic.id);
      }
    }
  });
}

}  // namespace klamm::broker
