#include "protocol/settings/catalogue/catalogue.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <span>

#include "sim/text/words.h"

namespace klamm::protocol {
namespace catalogue {
namespace {

using enum Listing::Type;
using enum Listing::Trait;

// A name has one row for each run of releases in which nothing about it changed.
constexpr Listing of_broker[] = {
#include "protocol/settings/catalogue/broker.inc"
};
constexpr Listing of_topic[] = {
#include "protocol/settings/catalogue/topic.inc"
};
constexpr Listing of_group[] = {
#include "protocol/settings/catalogue/group.inc"
};

std::span<const Listing> rows_of(Scope scope) {
  switch (scope) {
    case Scope::broker: return of_broker;
    case Scope::topic: return of_topic;
    case Scope::group: return of_group;
    default: return {};
  }
}

auto rows_named(Scope scope, std::string_view name) {
  return std::ranges::equal_range(rows_of(scope), name, {}, &Listing::name);
}

bool is_in(const Listing& row, Release release) { return row.added_in <= release && release < row.removed_in; }

template <class Number>
std::optional<Number> number_in(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  return error == std::errc{} && end == word.data() + word.size() ? std::optional{number} : std::nullopt;
}

bool is_allowed(const Listing& listing, std::string_view value) {
  return listing.allowed.empty() || std::ranges::any_of(split(listing.allowed, '|'), [&](std::string_view choice) {
           const size_t dots = choice.find("..");
           if (dots == std::string_view::npos) return choice == value;
           const double number = number_in<double>(value).value_or(0);
           return number_in<double>(choice.substr(0, dots)).value_or(number) <= number &&
                  number <= number_in<double>(choice.substr(dots + 2)).value_or(number);
         });
}

// "*" alone, or PARTITION:BROKER for each.
bool names_replicas(const std::vector<std::string_view>& items) {
  const auto is_pair = [](std::string_view item) {
    return std::ranges::count(item, ':') == 1 && item.find_first_not_of("0123456789:") == std::string_view::npos;
  };
  return (items.size() == 1 && items.front() == "*") || std::ranges::all_of(items, is_pair);
}

template <class Number>
std::optional<std::string> as_number(std::string_view word) {
  const std::optional<Number> number = number_in<Number>(word);
  return number ? std::optional{fmt::to_string(*number)} : std::nullopt;
}

std::optional<std::string> of_its_type(const Listing& listing, std::string_view word) {
  switch (listing.type) {
    case flag: return is_listed(lower_case(word), "true false") ? std::optional{lower_case(word)} : std::nullopt;
    case int16: return as_number<int16_t>(word);
    case int32: return as_number<int32_t>(word);
    case int64: return as_number<int64_t>(word);
    case fraction: return as_number<double>(word);
    default: return std::string{word};
  }
}

std::optional<std::string> checked(const Listing& listing, std::string_view word) {
  if (listing.type != list) {
    const std::optional<std::string> value = of_its_type(listing, word);
    return value && is_allowed(listing, *value) ? value : std::nullopt;
  }
  const std::vector<std::string_view> items = split(word, ',');
  const bool fits = listing.name.ends_with(".throttled.replicas")
                        ? names_replicas(items)
                        : std::ranges::all_of(items, [&](std::string_view item) { return is_allowed(listing, item); });
  return fits ? std::optional{fmt::to_string(fmt::join(items, ","))} : std::nullopt;
}

}  // namespace
}  // namespace catalogue

std::vector<const Listing*> listings(Scope scope, Release release) {
  std::vector<const Listing*> found;
  for (const Listing& row : catalogue::rows_of(scope)) {
    if (catalogue::is_in(row, release)) found.push_back(&row);
  }
  return found;
}

const Listing* find_listing(Scope scope, std::string_view name, Release release) {
  for (const Listing& row : catalogue::rows_named(scope, name)) {
    if (catalogue::is_in(row, release)) return &row;
  }
  return nullptr;
}

bool is_listed_in_any_release(Scope scope, std::string_view name) {
  return !catalogue::rows_named(scope, name).empty();
}

std::string listed_value(const Listing& listing, std::string_view text) {
  std::optional<std::string> value = catalogue::checked(listing, trim(text));
  if (!value) throw BadSetting(fmt::format("{}: the value is not of its type, or not in its range", listing.name));
  return std::move(*value);
}

}  // namespace klamm::protocol
