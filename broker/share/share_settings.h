// The settings that hold for one share group: its own over the broker's. They can change while it runs.
#pragma once

#include <optional>
#include <string>

#include "broker/broker.h"
#include "broker/log/types.h"
#include "broker/metadata/image.h"
#include "broker/share/leader/delivery_window.h"

namespace klamm::broker {

class ShareSettings {
 public:
  struct Values {
    sim::Duration session_timeout{};
    int32_t heartbeat_interval_ms = 0;
    int64_t assignment_interval_ms = 0;
    DeliveryLimits delivery;
    Isolation isolation = Isolation::high_watermark;
    std::string auto_offset_reset;
  };

  ShareSettings(const Broker& broker, std::string group_id) : broker_(broker), group_id_(std::move(group_id)) {}

  // Cheap enough for every request.
  const Values& now();

 private:
  const Broker& broker_;
  std::string group_id_;
  std::optional<ConfigMap> read_from_;
  Values values_;
};

}  // namespace klamm::broker
