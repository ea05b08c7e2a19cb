#include "protocol/settings/settings.h"

#include <algorithm>
#include <charconv>

#include "protocol/settings/table.h"
#include "sim/defect.h"
#include "sim/text/words.h"

namespace klamm::protocol {
namespace {

template <class List>
auto position_of(List& list, std::string_view name) {
  return std::lower_bound(list.begin(), list.end(), name,
                          [](const Settings::Stated& one, std::string_view key) { return one.name < key; });
}

const std::string* find_value(const std::vector<Settings::Stated>& list, std::string_view name) {
  const auto found = position_of(list, name);
  return found != list.end() && found->name == name ? &found->value : nullptr;
}

void put(std::vector<Settings::Stated>& list, Settings::Stated stated) {
  const auto found = position_of(list, stated.name);
  if (found != list.end() && found->name == stated.name) {
    *found = std::move(stated);
  } else {
    list.insert(found, std::move(stated));
  }
}

template <class Number>
Number to_number(std::string_view text) {
  Number number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

}  // namespace

Settings::Settings(Scope scope, Release release) : scope_(scope), release_(release) {}

Settings Settings::inheriting(Scope scope, const Settings& broker) {
  Settings heir{scope, broker.release_};
  if (broker.stated_.empty()) return heir;
  for (const Definition& setting : scope == Scope::topic ? table::topic_table() : table::group_table()) {
    for (const std::string_view name : split(setting.counterparts, '|')) {
      const std::string* value = find_value(broker.stated_, name);
      if (value == nullptr) continue;
      const int64_t millis_in_unit = table::microseconds_in_unit(name) / 1000;
      const bool rescale = millis_in_unit > 1 && *value != "-1";
      heir.inherited_.push_back(
          {setting.name, rescale ? std::to_string(to_number<int64_t>(*value) * millis_in_unit) : *value});
      break;
    }
  }
  return heir;
}

void Settings::set(std::string_view name, std::string_view value) {
  const Definition* found = find_definition(scope_, name);
  if (found == nullptr) {
    if (is_unmodelled(scope_, name)) return;
    throw BadSetting(explain_unknown_setting(scope_, name));
  }
  if (scope_ == Scope::librdkafka && found->type == Definition::Type::flag && (value == "0" || value == "1")) {
    value = value == "1" ? "true" : "false";
  }
  std::string canonical = canonical_value(*found, release_, value);
  if (found->exists_in(release_)) put(stated_, {found->name, std::move(canonical)});
}

void Settings::unset(std::string_view name) {
  if (const Definition* found = find_definition(scope_, name)) {
    std::erase_if(stated_, [&](const Stated& stated) { return stated.name == found->name; });
  }
}

void Settings::merge(const Settings& other) {
  for (const Stated& stated : other.stated_) put(stated_, stated);
}

bool Settings::exists(std::string_view name) const {
  const Definition* found = find_definition(scope_, name);
  return found != nullptr && found->exists_in(release_);
}

bool Settings::is_stated(std::string_view name) const {
  const Definition* found = find_definition(scope_, name);
  return found != nullptr && find_value(stated_, found->name) != nullptr;
}

bool Settings::has_value(std::string_view name) const { return !text(name).empty(); }

int64_t Settings::integer(std::string_view name) const {
  const std::string_view value = text(name);
  return value == "all" ? -1 : to_number<int64_t>(value);
}

sim::Duration Settings::duration(std::string_view name) const {
  const Definition& setting = definition(name);
  const int64_t unit = table::microseconds_in_unit(setting.name);
  KLAMM_ASSERT(unit > 0);
  if (setting.type == Definition::Type::fraction) {
    return sim::Duration{static_cast<int64_t>(to_number<double>(value_of(setting)) * static_cast<double>(unit))};
  }
  const auto count = to_number<int64_t>(value_of(setting));
  return count < 0 || count >= sim::forever.count() / unit ? sim::forever : sim::Duration{count * unit};
}

bool Settings::flag(std::string_view name) const { return text(name) == "true"; }

double Settings::number(std::string_view name) const { return to_number<double>(text(name)); }

std::string_view Settings::text(std::string_view name) const { return value_of(definition(name)); }

std::vector<std::string> Settings::list(std::string_view name) const {
  const std::vector<std::string_view> pieces = split(text(name), ',');
  return {pieces.begin(), pieces.end()};
}

const Definition& Settings::definition(std::string_view name) const {
  const Definition* found = find_definition(scope_, name);
  if (found == nullptr) throw sim::Defect("Klamm read an " + explain_unknown_setting(scope_, name));
  return *found;
}

std::string_view Settings::value_of(const Definition& definition) const {
  if (const std::string* value = find_value(stated_, definition.name)) return *value;
  if (const std::string* value = find_value(inherited_, definition.name)) return *value;
  return definition.default_in(release_);
}

}  // namespace klamm::protocol
