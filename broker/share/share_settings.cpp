#include "broker/share/share_settings.h"

#include "broker/metadata/cluster_link.h"

namespace klamm::broker {

const ShareSettings::Values& ShareSettings::now() {
  using protocol::Rule;
  const MetadataImage& image = broker_.cluster->image();
  const auto own = image.group_configs().find(group_id_);
  const bool has_own = own != image.group_configs().end();
  if (read_from_ && (has_own ? *read_from_ == own->second : read_from_->empty())) return values_;

  read_from_ = has_own ? own->second : ConfigMap{};
  const protocol::Settings settings = image.group_settings(group_id_, broker_.config.settings);
  const bool reads_committed = settings.text("share.isolation.level") == "read_committed";
  values_ = {.session_timeout = settings.duration("share.session.timeout.ms"),
             .heartbeat_interval_ms = static_cast<int32_t>(settings.integer("share.heartbeat.interval.ms")),
             .assignment_interval_ms = settings.integer("share.assignment.interval.ms"),
             .delivery = {.max_deliveries = settings.integer("share.delivery.count.limit"),
                          .max_in_flight = settings.integer("share.partition.max.record.locks"),
                          .lock_duration = settings.duration("share.record.lock.duration.ms"),
                          .may_renew = settings.flag("share.renew.acknowledge.enable"),
                          .throttles = broker_.has(Rule::share_deliveries_are_throttled),
                          .caps_fetch = broker_.has(Rule::share_window_caps_fetch),
                          .closing_counts = broker_.has(Rule::closed_share_session_counts_delivery)},
             .isolation = reads_committed ? Isolation::last_stable_offset : Isolation::high_watermark,
             .auto_offset_reset = std::string{settings.text("share.auto.offset.reset")}};
  return values_;
}

}  // namespace klamm::broker
