#include "sim/event_fields.h"

#include <fmt/format.h>

#include "sim/world.h"

namespace klamm::sim {
namespace {

std::string_view take_until(std::string_view& text, char separator) {
  const size_t end = text.find(separator);
  const std::string_view head = text.substr(0, end);
  text = end == std::string_view::npos ? std::string_view{} : text.substr(end + 1);
  return head;
}

decltype(EventField::value) printable(int64_t value, std::string_view kind, const World& world) {
  if (kind.empty()) return value;
  if (kind == "name") return world.names().text_of(static_cast<Name>(value));
  if (kind == "host") return value == no_host ? std::string_view{} : world.host(static_cast<HostId>(value)).name();
  for (int64_t index = 0; !kind.empty(); ++index) {
    const std::string_view label = take_until(kind, '|');
    if (index == value) return label;
  }
  return value;
}

}  // namespace

std::vector<EventField> fields_of(const Event& event, const World& world) {
  std::vector<EventField> fields;
  for (std::string_view rest = event.type->fields; !rest.empty();) {
    std::string_view kind = take_until(rest, ' ');
    const std::string_view name = take_until(kind, ':');
    fields.push_back({name, printable(event.field(fields.size()), kind, world)});
  }
  return fields;
}

std::string describe(const Event& event, const World& world) {
  std::string text{event.type->name};
  for (const auto& [name, value] : fields_of(event, world)) {
    if (const auto* number = std::get_if<int64_t>(&value)) {
      text += fmt::format(" {}={}", name, *number);
    } else {
      text += fmt::format(" {}={:?}", name, std::get<std::string_view>(value));
    }
  }
  return text;
}

}  // namespace klamm::sim
