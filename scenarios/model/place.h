// Where something stands in a scenario file, and the error that names such a place.
#pragma once

#include <stdexcept>
#include <string>

namespace klamm::scenarios {

struct Place {
  std::string file;  // a path, a built-in name, or the flag that the value came from
  int line = 0;      // from 1; 0 if there is none
  int column = 0;

  // "orders.yaml:12:5: cause".
  [[nodiscard]] std::string describe(const std::string& cause) const;

  // Where a thing was written is no part of what it means, so scenarios compare equal wherever they came from.
  friend bool operator==(const Place&, const Place&) { return true; }
};

// The user's input is wrong; the command line exits with status 2.
class BadInput : public std::runtime_error {
 public:
  BadInput(const Place& place, const std::string& cause) : std::runtime_error(place.describe(cause)) {}
};

}  // namespace klamm::scenarios
