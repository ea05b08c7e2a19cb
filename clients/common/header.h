// A record's header, as applications see it.
#pragma once

#include <optional>
#include <string>

namespace klamm::clients {

struct Header {
  std::string key;
  std::optional<std::string> value;

  friend bool operator==(const Header&, const Header&) = default;
};

}  // namespace klamm::clients
