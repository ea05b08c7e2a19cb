// Every setting that Kafka's brokers, topics and groups have in each release, modelled or not. It is what clients are
// told; where a name has a Definition too, that decides its value.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/settings/settings.h"

namespace klamm::protocol {

struct Listing {
  // Numbered as in DescribeConfigs.
  enum class Type : int8_t { unknown, flag, text, int32, int16, int64, fraction, list, class_name, password };
  enum Trait : uint8_t {
    dynamic = 1,   // can change while a broker runs
    unlisted = 2,  // shown only where it is set
    quota = 4,     // can change too, though Kafka calls it read-only
  };

  std::string_view name;
  Release added_in;
  Release removed_in;
  Type type;
  uint8_t traits;
  std::optional<std::string_view> default_value;
  std::string_view allowed{};      // "1..9|-1", "0.." or "a|b". Empty: any value of its type
  std::string_view counterpart{};  // the broker's setting that a topic or group falls back on

  [[nodiscard]] bool is(Trait trait) const { return (traits & trait) != 0; }
};

// In order of name.
[[nodiscard]] std::vector<const Listing*> listings(Scope scope, Release release);
[[nodiscard]] const Listing* find_listing(Scope scope, std::string_view name, Release release);
[[nodiscard]] bool is_listed_in_any_release(Scope scope, std::string_view name);

// `text` as Kafka would show it. Throws BadSetting.
[[nodiscard]] std::string listed_value(const Listing& listing, std::string_view text);

}  // namespace klamm::protocol
