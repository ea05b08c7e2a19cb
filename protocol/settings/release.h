// Kafka's releases, 0.10.2 to 4.4. A release chooses defaults (settings.h) and rules (rules.h); other code never
// compares release numbers.
#pragma once

#include <compare>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace klamm::protocol {

struct Release {
  // The patch of a release given as X.Y, which means the last patch of that line.
  static constexpr int last_patch = 99;

  int major_number = 4;
  int minor_number = 2;
  int patch = last_patch;

  // "2.8", "3.2.1" or "0.10.2".
  [[nodiscard]] std::string name() const;

  friend constexpr auto operator<=>(const Release&, const Release&) = default;
};

// The release of a scenario that names none. It stays 4.2 when later ones are added.
inline constexpr Release default_release{};

// Nothing unless Kafka made that release and Klamm knows it: "2.10" and "2.8.7" are not releases.
[[nodiscard]] std::optional<Release> find_release(std::string_view name);

// One for each X.Y, oldest first.
[[nodiscard]] std::span<const Release> release_lines();

}  // namespace klamm::protocol
