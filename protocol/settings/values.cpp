// Checks a setting's value and puts it in the form that Kafka takes.
#include <fmt/core.h>

#include <algorithm>

#include "protocol/settings/by_duration.h"
#include "protocol/settings/table.h"
#include "sim/text/units.h"
#include "sim/text/words.h"

namespace klamm::protocol {
namespace {

int64_t in_own_unit(std::string_view name, std::string_view text) {
  const int64_t microseconds = table::microseconds_in_unit(name);
  const int64_t bytes = table::bytes_in_unit(name);
  if (!has_unit(text) || microseconds + bytes == 0) return parse_integer(text);
  const int64_t amount = microseconds > 0 ? parse_duration(text).count() : parse_size(text);
  if (amount < 0) throw BadValue(in_quotes(text) + " is negative");
  if (amount % (microseconds + bytes) != 0) {
    throw BadValue(fmt::format("{} is not a whole number of {}", in_quotes(text), name.substr(name.rfind('.') + 1)));
  }
  return amount / (microseconds + bytes);
}

template <class Number>
std::string within_range(const Definition& definition, Release release, Number value) {
  const bool raised = definition.later_min.release <= release;
  const int64_t min = raised ? definition.later_min.value : definition.min;
  if (value < static_cast<Number>(min)) {
    throw BadValue(fmt::format("{} is below the lower limit of {}{}", value, min,
                               raised ? " that Kafka " + release.name() + " has" : ""));
  }
  if (value > static_cast<Number>(definition.max)) {
    throw BadValue(fmt::format("{} is above the limit of {}", value, definition.max));
  }
  return fmt::format("{}", value);
}

std::string chosen(const Definition& definition, Release release, std::string_view text) {
  if (definition.choices.find(by_duration_prefix) != std::string_view::npos && look_back_ms(text))
    return fmt::format("{}{}", by_duration_prefix, text.substr(by_duration_prefix.size()));
  std::vector<std::string_view> names;
  for (const std::string_view choice : split(definition.choices, '|')) {
    const std::vector<std::string_view> parts = split(choice, '@');
    const std::vector<std::string_view> spellings = split(parts.front(), '=');
    const bool is_class = spellings.front().starts_with("org.");
    names.push_back(spellings[is_class ? 1 : 0]);
    if (std::none_of(spellings.begin(), spellings.end(), [&](auto one) { return equal_ignoring_case(one, text); })) {
      continue;
    }
    if (parts.size() > 1) {
      Release first = *find_release(parts[1]);
      first.patch = 0;
      if (release < first)
        throw BadValue(fmt::format("{} needs Kafka {}, and this is {}", in_quotes(text), parts[1], release.name()));
    }
    return std::string{spellings.front()};
  }
  const std::string_view near = nearest(text, names);
  throw BadValue(fmt::format("{} is not one of {}{}", in_quotes(text), alternatives(names),
                             near.empty() ? "" : fmt::format("; did you mean '{}'?", near)));
}

std::string listed(const Definition& definition, Release release, std::string_view text) {
  constexpr size_t most_items = 1000;
  const std::vector<std::string_view> pieces = split(text, ',');
  if (pieces.size() > most_items) throw BadValue(fmt::format("the list is past the limit of {} items", most_items));
  std::vector<std::string> items;
  std::string joined;
  for (const std::string_view piece : pieces) {
    std::string item = definition.choices.empty() ? std::string{piece} : chosen(definition, release, piece);
    if (std::count(items.begin(), items.end(), item) > 0)
      throw BadValue(fmt::format("item {} is listed twice", items.size() + 1));
    joined += (items.empty() ? "" : ",") + item;
    items.push_back(std::move(item));
  }
  return joined;
}

std::string canonical(const Definition& definition, Release release, std::string_view text) {
  // From 4.2 a topic may have no cleanup policy at all, and then keeps everything. The others are empty by default.
  const bool may_be_empty =
      (definition.name.ends_with("cleanup.policy") && release >= Release{4, 2, 0}) ||
      is_listed(definition.name, "authorizer.class.name client.rack replica.selector.class super.users");
  if (split(text, ',').empty() && !may_be_empty) throw BadValue("the value is missing");
  switch (definition.type) {
    case Definition::Type::flag: return parse_flag(text) ? "true" : "false";
    case Definition::Type::integer: return within_range(definition, release, in_own_unit(definition.name, text));
    case Definition::Type::fraction: {
      const bool is_duration = has_unit(text) && table::microseconds_in_unit(definition.name) > 0;
      return within_range(definition, release,
                          is_duration ? sim::to_seconds(parse_duration(text) * 1000) : parse_number(text));
    }
    case Definition::Type::choice: return chosen(definition, release, text);
    case Definition::Type::list: return listed(definition, release, text);
    default: return std::string{text};
  }
}

}  // namespace

std::string canonical_value(const Definition& definition, Release release, std::string_view text) {
  try {
    return canonical(definition, release, trim(text));
  } catch (const BadValue& error) {
    throw BadSetting(fmt::format("{}: {}", definition.name, error.what()));
  }
}

}  // namespace klamm::protocol
