// The notation that the tables of settings are written in. Only protocol/settings/ includes this.
#pragma once

#include <limits>
#include <span>

#include "protocol/settings/definitions.h"

namespace klamm::protocol::table {

struct Row : Definition {
  constexpr Row range(int64_t low, int64_t high) {
    min = low;
    max = high;
    return *this;
  }
  constexpr Row at_least(int64_t low) { return range(low, max); }
  constexpr Row added(int major_number, int minor_number) {
    added_in = {major_number, minor_number, 0};
    return *this;
  }
  constexpr Row removed(int major_number, int minor_number) {
    removed_in = {major_number, minor_number, 0};
    return *this;
  }
  // The default from that release on.
  constexpr Row then(int major_number, int minor_number, std::string_view value) {
    later_default = {{major_number, minor_number, 0}, value};
    return *this;
  }
  constexpr Row then_at_least(int major_number, int minor_number, int64_t low) {
    later_min = {{major_number, minor_number, 0}, low};
    return *this;
  }
  constexpr Row inherits(std::string_view broker_names) {
    counterparts = broker_names;
    return *this;
  }
};

inline constexpr std::string_view int_max = "2147483647";
inline constexpr std::string_view long_max = "9223372036854775807";

constexpr Row row(Definition::Type type, std::string_view name, std::string_view value, std::string_view choices = {}) {
  return {{.name = name, .type = type, .first_default = value, .choices = choices}};
}
constexpr Row flag(std::string_view name, std::string_view value) { return row(Definition::Type::flag, name, value); }
constexpr Row text(std::string_view name, std::string_view value) { return row(Definition::Type::text, name, value); }
constexpr Row fraction(std::string_view name, std::string_view value) {
  return row(Definition::Type::fraction, name, value);
}
constexpr Row int32(std::string_view name, std::string_view value) {
  return row(Definition::Type::integer, name, value).range(0, std::numeric_limits<int32_t>::max());
}
constexpr Row int64(std::string_view name, std::string_view value) {
  return row(Definition::Type::integer, name, value).range(0, std::numeric_limits<int64_t>::max());
}
constexpr Row choice(std::string_view name, std::string_view value, std::string_view choices) {
  return row(Definition::Type::choice, name, value, choices);
}
constexpr Row list(std::string_view name, std::string_view value, std::string_view choices = {}) {
  return row(Definition::Type::list, name, value, choices);
}
constexpr Row alias(std::string_view name, std::string_view main_name) {
  return row(Definition::Type::alias, name, {}).inherits(main_name);
}

std::span<const Definition> broker_table();
std::span<const Definition> topic_table();
std::span<const Definition> group_table();
std::span<const Definition> client_table();
std::span<const Definition> producer_table();
std::span<const Definition> consumer_table();
std::span<const Definition> admin_table();
std::span<const Definition> librdkafka_table();

// What the end of a name says that its numbers count: microseconds or bytes for each one, or 0.
int64_t microseconds_in_unit(std::string_view name);
int64_t bytes_in_unit(std::string_view name);

}  // namespace klamm::protocol::table
