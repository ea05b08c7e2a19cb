// An event's fields in printable form, for logs and trace files.
#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sim/event.h"

namespace klamm::sim {

struct EventField {
  std::string_view name;
  std::variant<int64_t, std::string_view> value;
};

class World;

std::vector<EventField> fields_of(const Event& event, const World& world);

// "truncated partition=orders-0 to=101"
std::string describe(const Event& event, const World& world);

}  // namespace klamm::sim
