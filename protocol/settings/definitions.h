// The table of Kafka's settings: for each its type, range, releases and defaults.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/settings/settings.h"

namespace klamm::protocol {

struct Definition {
  enum class Type : uint8_t { flag, integer, fraction, text, choice, list, alias };

  template <class Value>
  struct From {
    Release release = never;
    Value value{};
  };

  static constexpr Release never{99, 0, 0};

  std::string_view name;
  Type type = Type::text;
  std::string_view first_default;  // empty: none
  From<std::string_view> later_default;
  int64_t min = 0;
  int64_t max = 0;
  From<int64_t> later_min;
  // "0|1|all=-1|zstd@2.1": after `=` comes another spelling, after `@` the first release with that choice.
  std::string_view choices;
  // Of a topic's setting: the broker's counterparts, strongest first, parted by `|`. Of an alias: the main name.
  std::string_view counterparts;
  Release added_in{0, 0, 0};
  Release removed_in = never;

  [[nodiscard]] bool exists_in(Release release) const { return added_in <= release && release < removed_in; }
  [[nodiscard]] std::string_view default_in(Release release) const {
    return later_default.release <= release ? later_default.value : first_default;
  }
};

// The settings that Klamm models. Follows librdkafka's aliases; null for any other name.
[[nodiscard]] const Definition* find_definition(Scope scope, std::string_view name);
// All of them but the aliases, in order of name.
[[nodiscard]] std::vector<const Definition*> definitions(Scope scope);

// Whether Kafka has this setting and Klamm does not model it. Settings::set takes these and keeps nothing.
[[nodiscard]] bool is_unmodelled(Scope scope, std::string_view name);

// Whether a running broker takes a new value for this setting of its own.
[[nodiscard]] bool is_dynamic(std::string_view broker_setting);

// What Kafka would take for `text`: "604800000" for "7d", "all" for "-1". Throws BadSetting.
[[nodiscard]] std::string canonical_value(const Definition& definition, Release release, std::string_view text);

// Why `name` is no setting of this scope, with the one that was probably meant.
[[nodiscard]] std::string explain_unknown_setting(Scope scope, std::string_view name);

}  // namespace klamm::protocol
