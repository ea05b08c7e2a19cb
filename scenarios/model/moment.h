// The moments that a step can wait for, as in `when: next election of orders-0`.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "sim/event.h"

namespace klamm::scenarios {

struct Moment {
  enum class Of : uint8_t { nothing, partition, group };

  std::string_view name;
  // What may follow "of". Where a partition may, so may a topic; a group goes by its consumer's name.
  Of of;
  // The partition or group that the event concerns (none, if there is no such thing), or nothing if the event is not
  // this moment.
  std::optional<sim::Name> (*subject_of)(const sim::Event& event);
};

[[nodiscard]] std::span<const Moment> all_moments();
// Null if there is none.
[[nodiscard]] const Moment* find_moment(std::string_view name);

}  // namespace klamm::scenarios
